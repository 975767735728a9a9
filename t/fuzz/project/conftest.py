import pytest
import shop


@pytest.fixture(scope="session")
def cart():
    return shop.GiftCart(2)
