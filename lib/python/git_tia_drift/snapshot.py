"""
Pickles arguments. The project's own objects are copied field by field: their __reduce__ or
__getstate__ could change them under a test's eyes, or drop the very state that a method acts on.
"""

from __future__ import annotations

import _thread
import enum
import importlib
import marshal
import pickle
import sys
from collections.abc import Callable
from types import CellType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

from git_tia_drift import layout, targets

_PLAIN_VALUE: dict[type, Callable[[Any], object]] = {
    tuple: lambda value: tuple(tuple.__iter__(value)),
    frozenset: lambda value: list(frozenset.__iter__(value)),
    str: str.__str__,
    int: int.__int__,
    float: float.__float__,
    bytes: lambda value: bytes(memoryview(value)),
    list: list.copy,
    dict: lambda value: dict(dict.items(value)),
    set: set.copy,
}
_LOCKS = {type(_thread.allocate_lock()): _thread.allocate_lock, _thread.RLock: _thread.RLock}
_MAX_CONSTANT_DEPTH = 4
# How often the modules are searched in vain for objects of one class: more, if some were there.
_RESCANS, _RESCANS_FOR_KIN = 2, 20

Place = tuple[str, tuple[str, ...]]
Reducer = Callable[[Any], Any]


class Unrecordable(Exception):
    pass


def _constant(module: str, path: tuple[str, ...], kind: type) -> object:
    value: object = importlib.import_module(module)
    for name in path:
        value = getattr(value, name)
    if type(value) is not kind:
        raise pickle.UnpicklingError("the name was bound only after the import")
    return value


def _instance(kind: Any, base: Any, *value: Any) -> object:
    instance = base.__new__(kind, *value)
    if base in (list, dict, set):
        base.__init__(instance, *value)
    return instance


def _exception(kind: Any, arguments: tuple[object, ...]) -> object:
    exception = _instance(kind, layout.native_base(kind))
    BaseException.__init__(exception, *arguments)  # type: ignore[arg-type]
    return exception


def _function(code: bytes, module: str, defaults: Any, cells: tuple[object, ...]) -> object:
    names = vars(importlib.import_module(module))
    closure = tuple(CellType(value) for value in cells)
    return FunctionType(marshal.loads(code), names, None, defaults, closure)


def _read_only(mapping: dict[object, object]) -> object:
    return MappingProxyType(mapping)


def _is_constant(value: object) -> bool:
    """Whether code is likely to compare it by identity, and unlikely to change it."""
    kind = type(value)
    base = layout.native_base(kind)
    if base is not object:
        return base in layout.IMMUTABLE_BASES and base is not kind
    if getattr(vars(kind).get("__dataclass_params__"), "frozen", False):
        return True
    return kind.__init__ is object.__init__ and not layout.get_state(value)


class _Constants:
    """The module-level singletons, which are pickled by name: a copy would not be identical."""

    def __init__(self, is_recorded: Callable[[object], bool]) -> None:
        self._is_recorded = is_recorded
        self._places: dict[int, tuple[Place, object]] = {}
        self._kinds: set[type] = set()
        self._rescans: dict[type, int] = {}

    def _add(self, module: str, path: tuple[str, ...], names: dict[str, Any]) -> None:
        for name, value in names.items():
            if type(name) is not str or name.startswith("__") or not _is_constant(value):
                continue
            self._kinds.add(type(value))
            place = module, (*path, name)
            known = self._places.setdefault(id(value), (place, value))[0]
            if known == place and len(path) < _MAX_CONSTANT_DEPTH:
                self._add(*place, layout.get_state(value))

    def _scan(self) -> None:
        modules = [module for module in list(sys.modules.values()) if self._is_recorded(module)]
        for module in modules:
            for prefix, names in targets.namespaces(module):
                self._add(module.__name__, tuple(prefix.split(".")[:-1]), names)

    def place_of(self, value: object) -> Place | None:
        kind = type(value)
        if id(value) not in self._places:
            limit = _RESCANS_FOR_KIN if kind in self._kinds else _RESCANS
            if self._rescans.get(kind, 0) >= limit or not _is_constant(value):
                return None
            self._scan()
            self._rescans[kind] = self._rescans.get(kind, 0) + (id(value) not in self._places)
        known = self._places.get(id(value))
        return known[0] if known and _is_constant(value) else None


class _Sink:
    def __init__(self, limit: int) -> None:
        self.data = b""
        self._limit = limit

    def write(self, data: bytes) -> None:
        self.data += data
        if len(self.data) > self._limit:
            raise Unrecordable


class _Reducers(dict[type, Reducer]):
    def __init__(self, choose: Callable[[type], Reducer]) -> None:
        self._choose = choose

    def __missing__(self, kind: type) -> Reducer:
        return self.setdefault(kind, self._choose(kind))


class _Pickler(pickle.Pickler):
    def __init__(self, sink: _Sink, reducers: _Reducers, max_objects: int) -> None:
        super().__init__(sink, protocol=4)
        self._reducers = reducers
        self._objects_left = max_objects

    def reducer_override(self, value: Any) -> Any:
        self._objects_left -= 1
        if self._objects_left < 0:
            raise Unrecordable
        return self._reducers[type(value)](value)


class Snapshots:
    def __init__(
        self, is_recorded: Callable[[object], bool], is_own: Callable[[object], bool]
    ) -> None:
        """Both take a module. Own ones are all of the repository's, so they include tests."""
        self._is_recorded = is_recorded
        self._is_own = is_own
        self._constants = _Constants(is_recorded)
        self._reducers = _Reducers(self._choose_reducer)
        self._reducers |= {
            FunctionType: self._reduce_function,
            MethodType: lambda method: (getattr, (method.__self__, method.__name__)),
            ModuleType: lambda module: (importlib.import_module, (module.__name__,)),
            MappingProxyType: lambda proxy: (_read_only, (dict(proxy),)),
            object: self._reduce_own,
        }

    def take(self, arguments: object, limit: int) -> bytes | None:
        """None if they cannot be pickled, or not in `limit` bytes."""
        sink = _Sink(limit)
        try:
            # The sink hears only of whole frames, so counting objects gives up much sooner.
            _Pickler(sink, self._reducers, limit // 48).dump(arguments)
        except Exception:
            return None
        return sink.data

    def _choose_reducer(self, kind: type) -> Reducer:
        if kind in _LOCKS:
            return lambda _lock: (_LOCKS[kind], ())
        if kind.__module__ in ("itertools", "unittest.mock"):
            # Pickling the one warns, and pickling the other counts as a call.
            return _refuse
        base = layout.native_base(kind)
        is_known = base is object or base in _PLAIN_VALUE or issubclass(base, BaseException)
        is_own = self._is_own(sys.modules.get(kind.__module__))
        if is_known and is_own and not issubclass(kind, enum.Enum):
            return self._reduce_own
        return lambda _value: NotImplemented

    def _reduce_own(self, value: Any) -> Any:
        place = self._constants.place_of(value)
        if place:
            return _constant, (*place, type(value))
        kind = type(value)
        base = layout.native_base(kind)
        make: tuple[Any, tuple[object, ...]]
        if base is object:
            make = _instance, (kind, base)
        elif base in _PLAIN_VALUE:
            make = _instance, (kind, base, _PLAIN_VALUE[base](value))
        else:
            make = _exception, (kind, value.args)
        return *make, layout.get_state(value) or None, None, None, layout.set_state

    def _reduce_function(self, function: FunctionType) -> Any:
        """A test's callback goes by value. The project's own must not: it would be the old code."""
        module = sys.modules.get(function.__globals__.get("__name__", ""))
        if "<" not in function.__qualname__ or self._is_recorded(module):
            return NotImplemented
        if not self._is_own(module) or function.__kwdefaults__:
            raise Unrecordable
        cells = tuple(cell.cell_contents for cell in function.__closure__ or ())
        code = marshal.dumps(function.__code__)
        return _function, (code, function.__globals__["__name__"], function.__defaults__, cells)


def _refuse(_value: object) -> None:
    raise Unrecordable
