import subprocess
import sys

import pytest
import shop


def test_total(cart):
    assert cart.total() == 3


@pytest.mark.parametrize("name", ["refund", "no such"])
def test_handler(name):
    assert (name in shop.HANDLERS) == hasattr(shop, name)


class TestCurrency:
    def test_here(self):
        assert shop.currency()

    def test_in_a_child(self):
        subprocess.run([sys.executable, "-c", "import shop; shop.currency()"], check=True)
