"""Tells lib/recorder/graph.c what each kind of object holds, without running the project's code."""

from __future__ import annotations

import gc
import sys
from _abc import _get_dump  # type: ignore[import-not-found]
from binascii import crc32
from collections import OrderedDict, defaultdict, deque
from collections.abc import Callable, Container
from contextlib import suppress
from functools import _lru_cache_wrapper, cache, partial
from types import (
    BuiltinFunctionType,
    CodeType,
    FunctionType,
    MemberDescriptorType,
    MethodDescriptorType,
    MethodType,
    ModuleType,
)
from typing import Any, Literal
from weakref import ReferenceType

from git_tia import known
from git_tia.classes import IMMUTABLE, bases_of, is_standard_module, is_tracked, name_of
from git_tia.codes import identity, module_of
from git_tia.native import native
from git_tia.paths import is_pytests
from git_tia.tables import Trimmers

Getter = Callable[[Any], Any]
# Its part; what it holds for whoever holds it; its attributes; whether an equal one is another.
Description = tuple[str | None, Getter | None, Getter | Literal[False] | None, bool]
# A class; whether it has a name; the text that stands for it; the members that do not count.
_Facts = tuple[type, bool, str, frozenset[str]]

UNREADABLE, PACKAGE = "?", "@"  # as in lib/run/read-slots.c
METADATA = ("__annotate_func__", "__annotations__", "__doc__")

_HEAP, _ABSTRACT = 1 << 9, 1 << 20
_KIND_OF_FUNCTION = 0x2AC  # the flags for *args, **kwargs, generators and coroutines
_VARIADIC = 0x4, 0x8
_NOT_SPECIAL = known.BOOKKEEPING.union(
    ("__module__", "__qualname__", "__orig_bases__", "__parameters__"), METADATA
)
# The objects of these modules hide nothing from _referents().
_TRANSPARENT = ("_typing", "builtins", "functools", "operator", "types", "typing", "weakref")
_LAYOUT = "__dict__", "__dictoffset__", "__vectorcalloffset__", "__weaklistoffset__"
_attribute = type.__getattribute__

_factory_of = defaultdict.default_factory.__get__  # type: ignore[misc,union-attr]
_PLAIN: dict[type, Getter] = {
    BaseException: BaseException.args.__get__,  # type: ignore[attr-defined]
    OrderedDict: lambda items: dict(enumerate(OrderedDict.items(items))),
    ReferenceType: ReferenceType.__call__,
    bytearray: bytearray.hex,
    bytes: bytes.hex,
    complex: complex.__repr__,
    defaultdict: lambda items: (_factory_of(items), tuple(dict.items(items))),
    deque: lambda items: (items.maxlen, *deque.__iter__(items)),
    dict: lambda items: tuple(dict.items(items)),
    float: float.__repr__,
    frozenset: lambda items: frozenset(frozenset.__iter__(items)),
    int: int.__repr__,
    list: list.copy,
    memoryview: lambda view: (view.format, view.shape, view.tobytes()),
    set: lambda items: set(set.__iter__(items)),
    str: str.__str__,
    tuple: lambda items: tuple(tuple.__iter__(items)),
}


class _Mark:
    """Gives whatever holds it a part."""

    part = ""


@cache
def _mark(part: str) -> _Mark:
    mark: _Mark = type("Mark", (_Mark,), {"part": part})()
    return mark


def members_of(kind: type) -> dict[str, Any]:
    return native.own_dict(kind) or dict(_attribute(kind, "__dict__"))


def is_on_heap(kind: type) -> bool:
    return bool(_attribute(kind, "__flags__") & _HEAP)


def is_compiled(kind: type) -> bool:
    new = members_of(kind).get("__new__")
    return _attribute(kind, "__flags__") & (_HEAP | IMMUTABLE) != _HEAP or (
        type(new) is BuiltinFunctionType and new.__self__ is kind
    )


def _is_found_by_name(kind: type, module: str, own_name: str) -> bool:
    found: Any = sys.modules.get(module)
    if found is None:  # C code names its exceptions for a module that may be imported later.
        return is_standard_module(module)
    for name in own_name.split("."):
        found = dict.get(native.own_dict(found) or {}, name)
    return found is kind


def _registered(kind: type) -> list[type]:
    """The virtual subclasses of an abstract class. The rest of its data is a cache."""
    is_abstract = type(members_of(kind).get("_abc_impl")).__name__ == "_abc_data"
    return list(filter(None, (each() for each in _get_dump(kind)[0]))) if is_abstract else []


def _has_no_slots(kind: type) -> bool:
    """The standard library's other classes register themselves, as their modules are imported."""
    module = module_of(kind)
    return is_compiled(kind) and (module == "builtins" or not is_standard_module(module))


def _reduced(value: Any, base: type) -> object:
    """What C code would keep of its object for a pickle."""
    ways = ("__reduce_ex__", (4,)), ("__reduce__", ()), ("getstate", ()), ("__getstate__", ())
    for each in bases_of(base)[:-1]:
        for name, arguments in ways:
            method = members_of(each).get(name)
            if type(method) is MethodDescriptorType:
                state = method(value, *arguments)
                return state[1:] if type(state) is tuple and "reduce" in name else state
    return _mark(UNREADABLE)


def _fields_of(kind: type) -> list[MemberDescriptorType]:
    """Its slots, or the members of its struct."""
    return [
        each
        for name, each in members_of(kind).items()
        if type(each) is MemberDescriptorType and each.__objclass__ is kind and name not in _LAYOUT
    ]


def _filled(value: object, fields: list[MemberDescriptorType]) -> dict[str, Any]:
    found = {}
    for field in fields:
        with suppress(AttributeError):
            found[field.__name__] = field.__get__(value)
    return found


def _referents(base: type, fields: list[MemberDescriptorType], value: Any) -> object:
    """The garbage collector skips what cannot be in a cycle: a range, or the name of str.upper."""
    own, members = native.own_dict(value), members_of(base)
    return (
        [each for each in gc.get_referents(value) if each is not own],
        _filled(value, fields),
        members["__name__"].__get__(value) if "__name__" in members else None,
        _reduced(value, base) if "__reduce__" in members else None,
    )


def _code(code: CodeType) -> object:
    signature = code.co_argcount, code.co_posonlyargcount, code.co_flags & _KIND_OF_FUNCTION
    names = code.co_names, code.co_varnames, code.co_freevars
    return code.co_code, code.co_consts, names, signature, code.co_kwonlyargcount


def _method(method: MethodType) -> object:
    """A cache answers for its object with no touch of that object's class."""
    is_cached = type(method.__func__) is _lru_cache_wrapper
    attributes = native.own_dict(method.__self__) if is_cached else None
    return method.__func__, method.__self__, attributes and attributes.copy()


class Objects:
    def __init__(
        self, own_modules: Container[str], classes: list[type], trimmers: Trimmers
    ) -> None:
        self._own_modules = own_modules
        self._trimmers = trimmers
        self._trimmed_kinds = {identity(type(value)) for value, _ in trimmers.values()}
        # isinstance() answers otherwise only for the class that was registered.
        self._virtual_bases: dict[int, list[str]] = {}
        for kind in classes:
            for each in () if type(kind) is type else _registered(kind):
                self._virtual_bases.setdefault(identity(each), []).append(name_of(kind))
        self._facts: dict[int, _Facts] = {}

    def _facts_of(self, kind: type) -> _Facts:
        facts = self._facts.get(identity(kind))
        if facts is None:
            module, own_name = module_of(kind), _attribute(kind, "__qualname__")
            shape = name = f"{module}.{own_name}"
            above = list(map(self._facts_of, _attribute(kind, "__bases__")))
            is_named = _is_found_by_name(kind, module, own_name) or is_compiled(kind)
            if is_named and module in self._own_modules:
                shape = f"{name} {self._shape(kind, [each[2] for each in above]):x}"
            ignored = frozenset(known.IGNORED.get(name, ())).union(*[each[3] for each in above])
            facts = self._facts[identity(kind)] = kind, is_named, shape, ignored
        return facts

    def _shape(self, kind: type, bases: list[str]) -> int:
        """What Python asks of a class without a lookup, so that no touch shows it."""
        members = members_of(kind)
        special = [
            name + str(members[name] if name == "__slots__" else members[name] is None)
            for name in members.keys() - _NOT_SPECIAL
            if type(name) is str and name[:2] == "__" == name[-2:]
        ]
        is_abstract = _attribute(kind, "__flags__") & _ABSTRACT
        virtual = sorted(self._virtual_bases.get(identity(kind), ()))
        maker = "" if type(kind) is type else name_of(type(kind))
        text = f"{maker} {is_abstract} {bases} {virtual} {sorted(special)}"
        return crc32(text.encode(errors="replace"))

    def is_named(self, kind: type) -> bool:
        return self._facts_of(kind)[1]

    def slots_of(self, kind: type) -> dict[str, Any]:
        ignored = self._facts_of(kind)[3]
        slots = members_of(kind).copy()
        for name in (known.BOOKKEEPING | ignored if ignored else known.BOOKKEEPING).intersection(
            slots
        ):
            del slots[name]
        for name, sign in known.SPENT.items():
            if slots.get(sign) is True:
                slots.pop(name, None)
        if "_abc_impl" in slots:
            slots["_abc_impl"] = frozenset(filter(_has_no_slots, _registered(kind)))
        if identity(kind) in self._virtual_bases:
            slots["__registered__"] = frozenset(self._virtual_bases[identity(kind)])
        # To ask a class for its annotations gives it some.
        if type(slots.get("__annotations__")) is dict and not slots["__annotations__"]:
            del slots["__annotations__"]
        return self._trim(kind, slots)

    def _trim(self, value: object, attributes: dict[str, Any]) -> dict[str, Any]:
        """Leaves out what the entries of a table stand for."""
        if identity(value) in self._trimmers:
            self._trimmers[identity(value)][1](attributes)
        return attributes

    def _is_library(self, module: object) -> bool:
        return (
            type(module) is str
            and module in sys.modules
            and module not in self._own_modules
            and not (is_standard_module(module) or is_pytests(module))
        )

    def _package_mark(self, module: Any) -> _Mark | None:
        """No function start shows that a library's C code or its constants were used."""
        return _mark(PACKAGE + module.partition(".")[0]) if self._is_library(module) else None

    def identify(self, value: Any) -> str | None:
        """The text that stands for a class or for code, unless what it holds has to."""
        if type(value) is not CodeType:
            is_named = self.is_named(value)
            is_foreign = is_named and is_compiled(value) and self._is_library(module_of(value))
            return self._facts_of(value)[2] if is_named and not is_foreign else None
        rank = native.rank(value)
        is_generated = value.co_filename[:1] == "<" and value.co_filename[:8] != "<frozen "
        is_nameless = value.co_name in ("<lambda>", "__annotate__")
        if is_generated or (is_nameless and native.source(value.co_filename)):
            return None
        if rank is None:
            return f"{value.co_filename} {value.co_name} {value.co_firstlineno}"
        count = value.co_argcount + value.co_kwonlyargcount
        count += sum(value.co_flags & flag > 0 for flag in _VARIADIC)
        return (
            f"{value.co_filename} {getattr(value, 'co_qualname', value.co_name)} {rank} "
            f"{value.co_flags & _KIND_OF_FUNCTION} {value.co_posonlyargcount} "
            f"{value.co_argcount} {value.co_varnames[:count]} {value.co_freevars}"
        )

    def _class(self, kind: type) -> object:
        if is_compiled(kind):
            return name_of(kind), self._package_mark(module_of(kind))
        return name_of(kind), _attribute(kind, "__bases__"), self.slots_of(kind)

    def _module(self, module: ModuleType) -> object:
        namespace = native.own_dict(module) or {}
        name = namespace.get("__name__")
        if type(name) is str and sys.modules.get(name) is module:
            return name, self._package_mark(name)
        return {key: value for key, value in namespace.items() if key not in known.BOOKKEEPING}

    def _cache(self, cached: Any) -> object:
        """What a library has worked out for some arguments is no state. A singleton is."""
        function = vars(cached).get("__wrapped__")
        is_state = type(function) is FunctionType and (
            function.__module__ in self._own_modules
            or (self._is_library(function.__module__) and not function.__code__.co_argcount)
        )
        held = gc.get_referents(cached) if is_state else ()
        return [each for each in held if each is not vars(cached)]

    def _compiled(self, value: Any, base: type) -> object:
        module = module_of(base)
        try:
            state = _reduced(value, base)
            if type(state) is str:  # A function of C code is pickled by its name.
                module = getattr(value, "__module__", module)
        except Exception:
            state = _mark(UNREADABLE)
        held = gc.get_referents(value) if state is _mark(UNREADABLE) else ()
        return state, held, self._package_mark(module)

    def _contents(self, kind: type) -> Getter | None:
        base = next(each for each in bases_of(kind) if is_compiled(each))
        if base is dict and identity(kind) in self._trimmed_kinds:
            return lambda items: identity(items) in self._trimmers or _PLAIN[dict](items)
        for each in bases_of(base):
            if each in _PLAIN and (each is base or module_of(base) in ("builtins", "collections")):
                return _PLAIN[each]
        if base is BuiltinFunctionType or issubclass(base, BuiltinFunctionType):
            return lambda function: (function.__name__, function.__self__)
        if base is _lru_cache_wrapper:
            return self._cache
        if base is MethodType:
            return _method
        if base is CodeType:
            return _code
        if base is not object and module_of(base) in _TRANSPARENT and not hasattr(base, "__next__"):
            return partial(_referents, base, _fields_of(base))
        return None if base is object else lambda value: self._compiled(value, base)

    def _attributes(self, kind: type) -> Getter | None:
        ignored = self._facts_of(kind)[3]
        slots = [
            each
            for base in bases_of(kind)
            if "__slots__" in members_of(base) or BaseException in bases_of(base)[1:]
            for each in _fields_of(base)
        ]
        if not (slots or ignored or identity(kind) in self._trimmed_kinds):
            return None

        def attributes(value: object) -> dict[str, Any]:
            found = dict(dict.items(native.own_dict(value) or {})) | _filled(value, slots)
            for name in ignored:
                found.pop(name, None)
            return self._trim(value, found)

        return attributes

    def describe(self, kind: type) -> Description:
        bases = bases_of(kind)
        if _Mark in bases:
            return members_of(kind)["part"], None, False, False
        if type in bases:
            return None, self._class, False, False
        if ModuleType in bases:
            return None, self._module, False, False
        if (
            is_pytests(module_of(kind))
            and module_of(kind) not in self._own_modules
            and not name_of(kind).startswith(known.PYTESTS_VALUES)
        ):
            return None, None, False, False
        tracked = (
            each
            for each in bases
            if is_tracked(each, self._own_modules) and self.is_named(each) and not is_compiled(each)
        )
        part = next(map(name_of, tracked), None)
        stand_in = next(filter(None, map(known.STAND_INS.get, map(name_of, bases))), None)
        if stand_in:
            return part, _guarded(stand_in), self._attributes(kind) if part else False, False
        contents = self._contents(kind)
        has_identity = kind is object or dict in bases or (bool(part) and not contents)
        return part, contents and _guarded(contents), self._attributes(kind), has_identity


def _guarded(getter: Getter) -> Getter:
    """An object may be half made, or closed."""

    def get(value: object) -> object:
        try:
            return getter(value)
        except Exception:
            return _mark(UNREADABLE)

    return get
