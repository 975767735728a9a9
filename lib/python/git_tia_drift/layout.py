"""Reads and sets an object's state without running any of its class's code."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from types import BuiltinFunctionType, MemberDescriptorType
from typing import Any, TypeVar

from git_tia_drift.targets import attributes

IMMUTABLE_BASES: tuple[type, ...] = (tuple, str, int, float, bytes, frozenset)

_T = TypeVar("_T")
_HEAP_TYPE = 1 << 9
_IMMUTABLE_TYPE = 1 << 8


def _is_native(kind: type) -> bool:
    if not kind.__flags__ & _HEAP_TYPE or kind.__flags__ & _IMMUTABLE_TYPE:
        return True
    return kind.__module__ != "typing" and type(vars(kind).get("__new__")) is BuiltinFunctionType


def _once_for_each_class(function: Callable[[type], _T]) -> Callable[[type], _T]:
    return cache(function)


@_once_for_each_class
def native_base(kind: type) -> Any:
    """The nearest class that is written in C, and so holds state that no attribute shows."""
    return next(base for base in kind.__mro__ if _is_native(base))


@_once_for_each_class
def _slots(kind: type) -> dict[str, Any]:
    return {
        name: member
        for base in reversed(kind.__mro__)
        if "__slots__" in vars(base)
        for name, member in vars(base).items()
        if type(member) is MemberDescriptorType
    }


def get_state(value: object) -> dict[str, Any]:
    """Slots and attributes alike, so that a class can go from one to the other."""
    state = dict(attributes(value))
    for name, slot in _slots(type(value)).items():
        try:
            state[name] = slot.__get__(value)
        except AttributeError:
            continue
    return state


def set_state(value: object, state: dict[str, Any]) -> None:
    slots = _slots(type(value))
    for name, item in state.items():
        if name in slots:
            slots[name].__set__(value, item)
        else:
            object.__getattribute__(value, "__dict__")[name] = item
