import pytest
import shop


@pytest.mark.parametrize(("prices", "total"), [([], 0), ([3], 3), ([3, 4], 7)])
def test_subtotal(prices, total):
    assert shop.subtotal(prices) == total


def test_tax():
    assert shop.tax(10) == 2


@pytest.mark.parametrize("name", ["green tea", " green tea ", "GREEN TEA"])
def test_label(name):
    assert shop.label(name) == "Green Tea"
