"""
Spells a value as text that is the same in every process: sets and dicts are sorted, addresses are
left out, and cycles end in references. It runs none of the project's code but for generators.
"""

from __future__ import annotations

import enum
import hashlib
import io
import itertools
import math
import re
import sys
import weakref
from collections import OrderedDict, deque
from collections.abc import Callable, Iterable, Iterator
from types import (
    BuiltinFunctionType,
    FunctionType,
    GeneratorType,
    MappingProxyType,
    MethodType,
    ModuleType,
)
from typing import Any

from git_tia_drift import layout
from git_tia_drift.targets import identity

MAX_ITEMS = 10_000
# Encloses each float when there is a tolerance. No repr() of text holds it.
NUMBER_MARK = "\0"

_MAX_TEXT = 1 << 16
_SORTING_DEPTH = 3
_ADDRESS = re.compile(r"(?<= at )0x[0-9a-fA-F]{6,}")
# Their repr() says all, while their attributes hold caches.
_SELF_DESCRIBING = {"datetime", "decimal", "fractions", "ipaddress", "pathlib", "uuid", "zoneinfo"}
_OPAQUE = {"_thread", "asyncio", "_asyncio", "logging", "socket", "threading", "weakref"}
_SCALARS: tuple[Any, ...] = (int, float, complex, str, bytes)


def digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="backslashreplace"), digest_size=8).hexdigest()


def without_addresses(text: str) -> str:
    return _ADDRESS.sub("0x", text) if " at 0x" in text else text


def _name_of(value: Any) -> str:
    """The module is left out, as is a local name: a refactor is free to change either."""
    name = str(getattr(value, "__qualname__", "?"))
    return "(local)" if "<" in name else name


def _shorten(text: str) -> str:
    """Keeps a value that many others share from growing the text exponentially."""
    pieces = text.split(NUMBER_MARK)
    shape = "#".join(pieces[::2])
    if len(shape) <= _MAX_TEXT:
        return text
    numbers = "".join(f"{NUMBER_MARK}{number}{NUMBER_MARK}" for number in pieces[1::2])
    return f"{shape[:200]}...<digest {digest(shape)}>{numbers}"


class Speller:
    """One speller serves one outcome, so that an object in a cycle is spelled out only once."""

    def __init__(self, marks_numbers: bool, depth: int = sys.maxsize) -> None:
        self._marks_numbers = marks_numbers
        self._depth_left = depth
        # These hold each object too, lest its address go to another.
        self._open_or_cyclic: dict[int, tuple[int, object]] = {}
        self._finished: dict[int, tuple[str, object]] = {}
        self._references = 0

    def spell(self, value: Any) -> str:
        kind = type(value)
        if kind is str or kind is bytes:
            return without_addresses(repr(value))
        if value is None or kind is bool:
            return repr(value)
        if kind is int:
            return repr(value) if value.bit_length() < 4096 else hex(value)
        if kind is float:
            is_marked = self._marks_numbers and math.isfinite(value)
            return f"{NUMBER_MARK}{value!r}{NUMBER_MARK}" if is_marked else repr(value)
        key = identity(value)
        if key in self._finished:
            return self._finished[key][0]
        if key in self._open_or_cyclic:
            self._references += 1
            return f"<{_name_of(kind)} #{self._open_or_cyclic[key][0]}>"
        if not self._depth_left:
            return "..."
        return self._spell_once(value, key)

    def _spell_once(self, value: Any, key: int) -> str:
        references = self._references
        self._open_or_cyclic[key] = len(self._open_or_cyclic), value
        self._depth_left -= 1
        text = (_SPELLERS.get(type(value)) or _choose_speller(type(value)))(self, value)
        self._depth_left += 1
        if len(text) > _MAX_TEXT:
            text = _shorten(text)
        # Outside a cycle, one shared object and two equal ones are spelled alike.
        if references == self._references:
            del self._open_or_cyclic[key]
            self._finished[key] = text, value
        return text

    def spell_afresh(self, value: object) -> str:
        """For when code has run since the last value, and may have changed what that held."""
        self._finished.clear()
        return self.spell(value)

    def join(self, values: Iterable[object]) -> str:
        return ", ".join([self.spell(value) for value in values])

    def _order(self, value: object) -> str:
        if type(value) in _SCALARS:
            return self.spell(value)
        if self._depth_left < _SORTING_DEPTH:
            return ""
        return Speller(False, _SORTING_DEPTH).spell(value)

    def _unordered(self, values: Iterable[object]) -> str:
        # The order of visits numbers the cycles, and the order of texts settles the ties.
        return ", ".join(sorted([self.spell(item) for item in sorted(values, key=self._order)]))

    def _entries(self, items: Iterable[tuple[object, object]]) -> str:
        ordered = sorted(items, key=lambda item: self._order(item[0]))
        return ", ".join(sorted([f"{self.spell(key)}: {self.spell(v)}" for key, v in ordered]))

    def _fields(self, value: object) -> list[str]:
        state = layout.get_state(value)
        if state and layout.native_base(type(value)) in layout.IMMUTABLE_BASES:
            # Such links tie a constant to a family of them, which is no part of its value.
            state = {name: item for name, item in state.items() if type(item) is not type(value)}
        return [f"{name}={self.spell(state[name])}" for name in sorted(state, key=str)]

    def drain(self, iterator: Iterator[object]) -> str:
        items = []
        try:
            for item in itertools.islice(iterator, MAX_ITEMS):
                items.append(self.spell_afresh(item))
        except Exception as error:
            items.append(f"raises {self.spell_afresh(error)}")
        return f"yields [{', '.join(items)}]"

    def _instance(self, value: Any) -> str:
        base = layout.native_base(type(value))
        if base is object:
            content = []
        elif base in _SCALARS:
            content = [self.spell(base.__getnewargs__(value)[0])]
        elif base in _CONTAINERS:
            content = [_CONTAINERS[base](self, value)]
        else:
            content = [self._native(value)]
        return f"{_name_of(type(value))}({', '.join(content + self._fields(value))})"

    def _native(self, value: Any) -> str:
        try:
            reduced = layout.native_base(type(value)).__reduce_ex__(value, 4)
        except Exception:
            return without_addresses(layout.native_base(type(value)).__repr__(value))
        return repr(reduced) if isinstance(reduced, str) else self.join(reduced[1:])

    def _exception(self, error: BaseException) -> str:
        # These two quote the name of a variable, or whichever call happened to be the last.
        arguments = () if isinstance(error, (NameError, RecursionError)) else error.args
        parts = [self.spell(argument) for argument in arguments] + self._fields(error)
        if isinstance(error, OSError) and error.filename:
            parts.append(self.spell(error.filename))
        cause = f" from {_name_of(type(error.__cause__))}" if error.__cause__ else ""
        return f"{_name_of(type(error))}({', '.join(parts)}){cause}"

    def _array(self, array: Any) -> str:
        return f"{_name_of(type(array))}({self.spell(array.tolist())}, {array.dtype}{array.shape})"

    def _stream(self, stream: Any) -> str:
        if isinstance(stream, (io.StringIO, io.BytesIO)) and not stream.closed:
            return f"{_name_of(type(stream))}({self.join([stream.getvalue(), stream.tell()])})"
        return "<file>"


_Spell = Callable[[Speller, Any], str]

_CONTAINERS: dict[type, _Spell] = {
    list: lambda speller, value: f"[{speller.join(list.copy(value))}]",
    tuple: lambda speller, value: f"({speller.join(tuple.__iter__(value))})",
    dict: lambda speller, value: f"{{{speller._entries(dict.items(value))}}}",
    set: lambda speller, value: f"set({speller._unordered(set.__iter__(value))})",
    frozenset: lambda speller, value: f"frozenset({speller._unordered(frozenset.__iter__(value))})",
    deque: lambda speller, value: f"deque({speller.join(deque.__iter__(value))})",
    OrderedDict: lambda speller, value: f"ordered({speller.join(OrderedDict.items(value))})",
}

_SPELLERS: dict[type, _Spell] = {
    **_CONTAINERS,
    complex: lambda speller, value: f"complex({speller.join([value.real, value.imag])})",
    bytearray: lambda _, value: repr(value),
    range: lambda _, value: repr(value),
    memoryview: lambda _, value: f"memoryview({value.tobytes()!r})",
    MappingProxyType: lambda speller, value: f"mappingproxy({speller._entries(value.items())})",
    type({}.keys()): lambda speller, value: f"keys({speller._unordered(value)})",
    type({}.values()): lambda speller, value: f"values({speller._unordered(value)})",
    type({}.items()): lambda speller, value: f"items({speller._entries(value)})",
    re.Pattern: lambda _, value: f"re.compile({value.pattern!r}, {value.flags})",
    re.Match: lambda _, value: f"match({value.span()}, {value.group()!r}, {value.groups()!r})",
    weakref.ref: lambda _speller, _value: "<weak reference>",
    FunctionType: lambda _speller, _value: "<function>",
    BuiltinFunctionType: lambda _speller, _value: "<function>",
    MethodType: lambda _speller, _value: "<function>",
    ModuleType: lambda _, value: f"<module {value.__name__}>",
    GeneratorType: Speller.drain,
}


def _choose_speller(kind: type) -> _Spell:
    package = str(kind.__module__).partition(".")[0]
    chosen: _Spell = Speller._instance
    if issubclass(kind, type):
        chosen = lambda _, value: f"<class {_name_of(value)}>"  # noqa: E731
    elif issubclass(kind, enum.Enum):
        chosen = lambda _, value: f"{_name_of(kind)}.{value._name_ or value._value_}"  # noqa: E731
    elif issubclass(kind, BaseException):
        chosen = Speller._exception
    elif issubclass(kind, io.IOBase) and layout.native_base(kind).__module__ == "_io":
        chosen = Speller._stream
    elif package == "numpy" and hasattr(kind, "tolist"):
        chosen = Speller._array
    elif package in _SELF_DESCRIBING:
        chosen = lambda _, value: without_addresses(repr(value))  # noqa: E731
    elif package in _OPAQUE:
        chosen = lambda _speller, _value: f"<{_name_of(kind)}>"  # noqa: E731
    elif package in ("builtins", "itertools") and hasattr(kind, "__next__"):
        chosen = Speller.drain
    _SPELLERS[kind] = chosen
    return chosen
