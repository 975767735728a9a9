"""
Notices the long-lived containers that a test has filled or emptied. Later tests find them so, and
then depend on what that test ran. This catches the caches that no outline shows to be one.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Mapping, Sized
from contextvars import ContextVar
from threading import local
from types import FunctionType, MappingProxyType, ModuleType, SimpleNamespace
from typing import Any

from git_tia.codes import FILLS_SHARED, Codes, identity, module_of
from git_tia.leftovers import Global, Leftovers
from git_tia.scopes import Scope

_CONTAINERS = (dict, list, set)
_attribute = object.__getattribute__
_class_attribute = type.__getattribute__

# What Python and pytest themselves keep in modules and classes, as when one is copied or warns.
_BOOKKEEPING = frozenset(
    (
        "__abstractmethods__",
        "__annotate_func__",
        "__annotations__",
        "__annotations_cache__",
        "__builtins__",
        "__conditional_annotations__",
        "__slotnames__",
        "__warningregistry__",
        "_pytest_diamond_inheritance_warning_shown",
        "pytestmark",
    )
)


class Watched:
    """Containers, each with the global that it was found under."""

    def __init__(self) -> None:
        self.containers: list[Sized] = []
        self.owners: list[Global] = []
        self.sizes: list[int] = []

    def add(self, container: Sized, owner: Global) -> None:
        self.containers.append(container)
        self.owners.append(owner)
        self.sizes.append(len(container))

    def take_changed(self) -> list[tuple[Sized, Global]]:
        before, self.sizes = self.sizes, list(map(len, self.containers))
        if before == self.sizes:
            return []
        rows = zip(self.containers, self.owners, before, self.sizes, strict=False)
        return [(container, owner) for container, owner, old, new in rows if old != new]


class Growth:
    def __init__(self, codes: Codes, test_files: Mapping[str, object]) -> None:
        self._codes, self._test_files = codes, test_files
        self._seen: set[int] = set()
        self._common = Watched()
        self._by_test_file: dict[str, Watched] = {}  # what only that file's tests use
        self._by_fixture: dict[object, Watched] = {}
        self._changed_before_teardown: list[tuple[Sized, Global]] = []
        self.grown: dict[Global, Scope] = {}
        self.leftovers = Leftovers()

    def _is_own(self, kind: type) -> bool:
        return module_of(kind) in self._codes.modules

    def _containers_in(self, value: Any, depth: int, seen: set[int]) -> Iterator[Sized]:
        """None of this may run the project's code, as isinstance() or len() of a subclass can."""
        kind = type(value)
        is_class = issubclass(kind, type)
        has_parts = depth and (kind is SimpleNamespace or self._is_own(value if is_class else kind))
        if (
            not (has_parts or kind in _CONTAINERS or issubclass(kind, dict))
            or identity(value) in seen
        ):
            return
        seen.add(identity(value))
        if kind in _CONTAINERS:
            yield value
        elif issubclass(kind, dict):
            yield dict.keys(value)
        if not has_parts:
            return
        try:
            parts = (_class_attribute if is_class else _attribute)(value, "__dict__")
        except AttributeError:
            return
        yield parts
        for name, part in tuple(parts.items()):
            if type(name) is str and name not in _BOOKKEEPING:
                yield from self._containers_in(part, depth - 1, seen)

    def _is_opaque(self, value: Any) -> bool:
        """Whether it keeps state elsewhere than in a container or a dictionary of attributes."""
        kind = type(value)
        if kind is FunctionType:
            has_state = value.__closure__ or value.__defaults__ or value.__kwdefaults__
            return bool(has_state) and value.__globals__.get("__name__") in self._codes.modules
        if kind in (ContextVar, deque, local):
            return True
        return self._is_own(kind) and not _class_attribute(kind, "__dictoffset__")

    def _may_fill_unseen(self, namespace: dict[str, Any]) -> bool:
        lookup = namespace.get("__getattr__")
        if type(lookup) is FunctionType:
            return self._codes.roles.get(identity(lookup.__code__)) != FILLS_SHARED
        return lookup is not None

    def _watch_module(self, path: str, namespace: dict[str, Any]) -> None:
        is_tests = path in self._test_files
        watched = self._by_test_file.setdefault(path, Watched()) if is_tests else self._common
        found = [(namespace, "__getattr__")] if self._may_fill_unseen(namespace) else []
        for name, value in tuple(namespace.items()):
            if type(name) is str and name not in _BOOKKEEPING and type(value) is not ModuleType:
                found += [(each, name) for each in self._containers_in(value, 2, self._seen)]  # type: ignore[misc]
                if self._is_opaque(value):
                    self.leftovers.watch_opaque(value, (path, name))
        for container, name in found:
            watched.add(container, (path, name))
            self.leftovers.watch_container(container, (path, name))
        self.leftovers.watch_globals(path, namespace)

    def watch_fixture(self, setup: object, value: object, owner: Global) -> None:
        """A bare container is there to hand things on. The caches of an object show in its code."""
        containers = list(self._containers_in(value, 2, set()))
        self.leftovers.watch_fixture(setup, containers, owner)
        if not self._is_own(type(value)):
            watched = self._by_fixture[setup] = Watched()
            for container in containers:
                watched.add(container, owner)

    def end_fixture(self, setup: object) -> None:
        self.leftovers.end_fixture(setup)
        self._changed_before_teardown += self._by_fixture.pop(setup, Watched()).take_changed()

    def begin_test(self) -> None:
        """Modules come in the order that their imports ended, so a name's own comes first."""
        finished = self._codes.finished
        if finished:
            self._common.take_changed()
        while finished:
            self._watch_module(*finished.pop(0))

    def end_test(self, path: str, scope: Scope, *, has_failed: bool) -> None:
        changed, self._changed_before_teardown = self._changed_before_teardown, []
        for watched in self._common, *self._by_fixture.values():
            changed += watched.take_changed()
        if path in self._by_test_file:
            changed += self._by_test_file[path].take_changed()
        for container, owner in changed:
            if _is_bookkeeping(container):
                continue
            if not has_failed:
                self.leftovers.changed.add(owner)
            if not self._codes.fills.has_filled_for(owner[0]):
                self.grown.setdefault(owner, set()).update(scope)


def _is_bookkeeping(container: Any) -> bool:
    if type(container) is not MappingProxyType and not (
        type(container) is dict and "__name__" in container
    ):
        return False
    newest = next(reversed(container), "")
    return type(newest) is str and newest in _BOOKKEEPING
