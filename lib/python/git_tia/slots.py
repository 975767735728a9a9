"""Lists the slots of this process by their owners, and has the recorder digest them."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from types import FunctionType, ModuleType
from typing import Any

from git_tia import known
from git_tia.classes import bases_of, is_standard_module, is_tracked, name_of
from git_tia.codes import Codes, identity, module_of
from git_tia.native import native
from git_tia.objects import Objects, is_compiled, is_on_heap, members_of
from git_tia.paths import STDLIB, is_pytests
from git_tia.tables import Tables

# Its name, which starts with a letter of lib/map/slots.h; its slots; those that are mere functions.
Owner = tuple[str, dict[str, Any], frozenset[str]]

_NONE: frozenset[str] = frozenset()
_METHODS = (FunctionType, classmethod, staticmethod)


def _classes(kind: type, found: dict[int, type]) -> dict[int, type]:
    for each in type.__subclasses__(kind):
        if identity(each) not in found:
            found[identity(each)] = each
            _classes(each, found)
    return found


def _namespaces() -> Iterator[tuple[str, dict[str, Any]]]:
    """They come in the order that their imports ended, so an object's own module is first."""
    for name, module in tuple(sys.modules.items()):
        namespace = native.own_dict(module) if issubclass(type(module), ModuleType) else None
        if type(name) is str and namespace is not None:
            yield name, namespace


def _without(namespace: dict[str, Any], *groups: Any) -> dict[str, Any]:
    slots = namespace.copy()
    for name in (name for group in groups for name in group):
        slots.pop(name, None)
    return slots


def _is_plain_function(name: str, value: Any, namespace: dict[str, Any]) -> bool:
    """Whether its `def` alone has made it."""
    return (
        type(value) is FunctionType
        and value.__globals__ is namespace
        and value.__code__.co_name == name
        and not (value.__closure__ or vars(value))
    )


def _is_silent(kind: type) -> bool:
    return is_compiled(kind) or is_standard_module(module_of(kind))


def _methods(kind: type, slots: dict[str, Any], called_unseen: Iterable[str]) -> frozenset[str]:
    """Those that are only ever called by a name that some source spells."""
    methods = [
        name
        for name, value in slots.items()
        if type(value) in _METHODS and "_pytestfixturefunction" not in vars(value)
    ]
    if not methods or any("__getattr__" in members_of(each) for each in bases_of(kind)):
        return _NONE
    return frozenset(methods).difference(called_unseen)


def _annotations(function: FunctionType) -> object:
    """From 3.14 on, to ask for them would run the project's code."""
    return getattr(function, "__annotate__", None) or function.__annotations__


class Slots:
    def __init__(self, codes: Codes, tables: Tables, root: str, scratch: str) -> None:
        self._codes, self._tables = codes, tables
        folders = root, STDLIB[:-1], sys.prefix, sys.base_prefix, scratch, os.path.expanduser("~")
        self._folders = sorted(
            ((os.fsencode(each), number) for number, each in enumerate(folders) if len(each) > 1),
            key=lambda pair: -len(pair[0]),
        )

    def _own_module(self, path: str, namespace: dict[str, Any]) -> Owner:
        slots = _without(namespace, known.BOOKKEEPING)
        plain = (
            name for name, value in slots.items() if _is_plain_function(name, value, namespace)
        )
        return "M" + path, slots, frozenset(plain)

    def _modules(self) -> Iterator[Owner]:
        own, seen = self._codes.modules, set()
        for name, namespace in _namespaces():
            if identity(namespace) in seen:
                continue
            seen.add(identity(namespace))
            if name in own:
                yield self._own_module(own[name], namespace)
            elif not is_pytests(name) and name != "__main__":
                parts = (
                    [key for key in namespace if f"{name}.{key}" in sys.modules]
                    if "__path__" in namespace
                    else ()
                )
                submodules = [key for key in parts if issubclass(type(namespace[key]), ModuleType)]
                slots = _without(
                    namespace, known.BOOKKEEPING, known.IGNORED.get(name, ()), submodules
                )
                yield ("S" if is_standard_module(name) else "L") + name, slots, _NONE
        # Its functions keep the globals of a module that has put something else in its place.
        for path, namespace in self._codes.finished:
            if identity(namespace) not in seen and namespace.get("__name__") in sys.modules:
                yield self._own_module(path, namespace)

    def _called_unseen(self, classes: list[type]) -> dict[int, set[str]]:
        """For each class, the names that C code or the standard library may ask of it."""
        names: dict[int, set[str]] = {}
        for kind in classes:
            bases = bases_of(kind)[:-1]
            silent = [members_of(each) for each in bases if _is_silent(each)]
            for base in bases if silent else ():
                names.setdefault(identity(base), set()).update(*silent)
        return names

    def _class_owners(self, objects: Objects, classes: list[type]) -> Iterator[Owner]:
        own = self._codes.modules
        modules = list(map(module_of, classes))
        unseen = self._called_unseen(
            [kind for kind, module in zip(classes, modules, strict=True) if module in own]
        )
        tree = []
        for kind, module in zip(classes, modules, strict=True):
            is_named, name = objects.is_named(kind), name_of(kind)
            if module in own:
                tree.append((name, bases_of(kind) if is_named else ()))
            if is_named and module in own:
                slots = objects.slots_of(kind)
                yield "C" + name, slots, _methods(kind, slots, unseen.get(identity(kind), ()))
            elif is_named and not is_pytests(module) and not is_compiled(kind):
                letter = "K" if is_tracked(kind, own) else "S"
                yield letter + name, objects.slots_of(kind), _NONE
        yield "T", {"__subclasses__": tree}, _NONE

    def _metadata(self, alive: list[object]) -> Iterator[Owner]:
        docs: dict[str, dict[str, Any]] = {}
        hints: dict[str, dict[str, Any]] = {}
        functions: list[Any] = native.instances(alive, [FunctionType])
        own = [
            each
            for each in functions
            if type(each.__module__) is str and each.__module__ in self._codes.modules
        ]
        for function in sorted(
            own, key=lambda each: (each.__code__.co_filename, each.__code__.co_firstlineno)
        ):
            label = function.__qualname__.replace("<locals>.", "")
            for table, value in (docs, function.__doc__), (hints, _annotations(function)):
                if value:
                    table.setdefault(function.__module__, {}).setdefault(label, []).append(value)
        for module in self._codes.modules.keys() & sys.modules:
            yield "D" + module, docs.get(module, {}), _NONE
            yield "A" + module, hints.get(module, {}), _NONE

    def digest(self, others: Mapping[str, dict[str, Any]]) -> bytes | None:
        """`others` has the slots of further owners. None if they could not be digested."""
        gc.collect()
        classes = [each for each in _classes(object, {}).values() if is_on_heap(each)]
        entries, trimmers = self._tables.survey()
        objects = Objects(self._codes.modules, classes, trimmers)
        alive: list[object] = [None, *gc.get_objects()]
        named: list[tuple[object, str]] = [
            (sys.modules, "sys.modules"),
            (sys.argv, "sys.argv"),
            (sys.path, "sys.path"),
            (sys.path_importer_cache, "sys.path_importer_cache"),
            (os.environ, "os.environ"),
            (os.environb, "os.environb"),
            (sys.modules["posix"].environ, "posix.environ"),
        ]
        named += [(namespace, f"globals {name}") for name, namespace in _namespaces()]
        named += [(namespace, f"globals {path}") for path, namespace in self._codes.finished]
        owners = [*self._modules(), *self._class_owners(objects, classes), *self._metadata(alive)]
        owners += [(name, slots, _NONE) for name, slots in others.items()]
        owners += [("Q" + name, slots, _NONE) for name, slots in entries.items()]
        return native.digest(
            owners, (objects.describe, objects.identify, named, self._folders, alive)
        )
