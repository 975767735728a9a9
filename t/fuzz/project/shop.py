"""A little of everything that the rules of selection tell apart."""

import dataclasses
import functools
import os
from pathlib import Path

LIMIT = 10
DOUBLE_LIMIT = 2 * LIMIT
HANDLERS = {}
_seen = {}


def handler(function):
    HANDLERS[function.__name__] = function
    return function


@handler
def refund(total: int) -> int:
    """Gives it back."""
    return -total


@functools.cache
def rate():
    return float(Path(__file__).with_name("rate.txt").read_text())


def currency():
    if "code" not in _seen:
        _seen["code"] = os.environ.get("SHOP_CURRENCY", "EUR")
    return _seen["code"]


@dataclasses.dataclass
class Cart:
    size: int = 1

    def total(self):
        def taxed(price):
            return price * rate()

        return taxed(min(self.size, DOUBLE_LIMIT))


class GiftCart(Cart):
    def __len__(self):
        return self.size
