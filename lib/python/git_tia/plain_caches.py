"""
Tells the tests in which a function has filled its cache from those in which it only read it.

That can be measured where all that the function can store in are plain containers. What else it
runs in the other tests, such as the constructor of a class that it has looked up, is not kept.
"""

from __future__ import annotations

from opcode import opmap
from types import FunctionType
from typing import Any

from git_tia.native import native
from git_tia.stores import FIXED, has_hidden_store, is_class

_NESTING = 4
_MAX_ITEMS = 1000  # in one container; as in holdings.c, which looks no deeper into a larger one
_MAX_OBJECTS = 20000
_TABLES = (dict, list, set)
# Through these, a function reaches places that are not among its globals.
_WAYS_OUT = frozenset(("getattr", "hasattr", "pytestconfig", "request"))
_STEPS_OUT = (opmap["IMPORT_NAME"], opmap["STORE_ATTR"])
_class_attribute = type.__getattribute__


def _is_plain(values: list[object]) -> bool:
    """Whether native.contents() sees all that can change in them."""
    left, count = [(value, _NESTING) for value in values], 0
    while left:
        value: Any
        value, depth = left.pop()
        kind, count = type(value), count + 1
        if kind in (tuple, frozenset):
            left += ((each, 0) for each in value)
        elif kind in _TABLES and depth:
            inner = depth - 1 if len(value) <= _MAX_ITEMS and kind is not set else 0
            left += ((each, inner) for each in (value.values() if kind is dict else value))
        elif not (kind in FIXED or kind is FunctionType or is_class(value)):
            return False
        if count > _MAX_OBJECTS:
            return False
    return True


def _is_only_called(value: object, names: tuple[str, ...]) -> bool:
    if not is_class(value):
        return type(value) is FunctionType and not vars(value)
    bases = _class_attribute(value, "__mro__") + type(value).__mro__
    return not any(name in (native.own_dict(base) or ()) for base in bases for name in names)


class PlainCaches:
    """The globals of a function that is no method."""

    def __init__(self, function: FunctionType) -> None:
        code = function.__code__
        self._namespace, self._names = function.__globals__, code.co_names
        self._can_measure = not (
            "." in function.__qualname__
            or has_hidden_store(function)
            or _WAYS_OUT.intersection(code.co_names + code.co_varnames)
            or any(step in code.co_code[::2] for step in _STEPS_OUT)
        )
        self._checked = self._before = 0, 0
        self._n_globals = 0  # To import a submodule adds one, with no assignment.

    def _contents(self) -> tuple[int, int] | None:
        if not self._can_measure:
            return None
        values = list(map(self._namespace.get, self._names))
        contents = native.contents(values, _NESTING)
        if contents != self._checked:
            self._checked = contents
            stores = [each for each in values if not _is_only_called(each, self._names)]
            self._can_measure = _is_plain(stores) and not any(
                is_class(each) or type(each) is FunctionType for each in stores
            )
        return contents if self._can_measure else None

    def begin(self) -> None:
        self._before = self._contents() or self._before
        self._n_globals = len(self._namespace)

    def may_have_changed(self) -> bool:
        """Since begin()."""
        return self._contents() != self._before or len(self._namespace) != self._n_globals
