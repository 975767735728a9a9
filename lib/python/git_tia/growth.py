"""
Notices the long-lived containers that a test has filled or emptied. Later tests find them so, and
then depend on what that test ran. This catches the caches that no outline shows to be one.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from gc import disable, enable, isenabled
from threading import local
from types import FunctionType, GetSetDescriptorType, ModuleType, SimpleNamespace
from typing import Any

from git_tia.codes import Codes, identity, module_of
from git_tia.folders import Folders
from git_tia.leftovers import Global, Leftovers
from git_tia.native import native
from git_tia.remains import Remains
from git_tia.scopes import Scope

# A global, and the object in it whose container has changed, if it is any's.
Change = tuple[Global, object]

_CONTAINERS = (dict, list, set)
_PLAIN = (*_CONTAINERS, tuple, type)
_PARTS = 2  # how far attributes are followed, as in holdings.c
_INERT = (str, int, type(None), bool, ModuleType, GetSetDescriptorType)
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


@contextmanager
def _no_collections() -> Iterator[None]:
    """Many objects are about to be made, and none of them garbage."""
    was_enabled = isenabled()
    disable()
    try:
        yield
    finally:
        if was_enabled:
            enable()


class Watched:
    """Containers, each with the global that it was found under. None of them is kept alive."""

    def __init__(self, group: int) -> None:
        self.group = group
        self.paths: dict[int, str] = {}  # by the number of a module's globals
        self.changed: dict[int, Global] = {}  # by the address of each container that ever has

    def take_changed(self) -> list[Change]:
        changes = []
        for root, name, address, container, keeper in native.take_resized(self.group):
            if not _is_bookkeeping(container):
                self.changed[address] = self.paths[root], name or "__getattr__"
                changes.append((self.changed[address], keeper))
        return changes


class Growth:
    def __init__(self, codes: Codes, test_files: Mapping[str, object]) -> None:
        self._codes, self._test_files = codes, test_files
        self._common = Watched(0)
        self._by_test_file: dict[str, Watched] = {}  # what only that file's tests use
        # A fixture's value lives until its teardown anyway. These have its containers' sizes.
        self._by_fixture: dict[object, tuple[Global, list[Any], list[int]]] = {}
        self._changed_by_test: list[Change] = []
        self._namespaces: dict[str, dict[str, Any]] = {}  # by path
        self._sizes: dict[Global, int] = {}
        self._grown: dict[Global, Scope] = {}
        self.leftovers = Leftovers()
        self.folders = Folders()
        self._remains = Remains()
        # A survey shows what an import puts there, which leaves the question of who asked for it.
        codes.around_import = self.enter_part, self.leave_part

    def _is_own(self, kind: type) -> bool:
        return module_of(kind) in self._codes.modules

    def _parts_of(self, value: Any) -> dict[Any, Any] | None:
        """None of this may run the project's code, as isinstance() or len() of a subclass can."""
        kind = type(value)
        if kind is SimpleNamespace or self._is_own(value if issubclass(kind, type) else kind):
            return native.own_dict(value)
        return None

    def _containers_in(self, value: Any, depth: int, seen: set[int]) -> Iterator[Any]:
        if identity(value) in seen:
            return
        seen.add(identity(value))
        if _is_container(value):
            yield value
        parts = self._parts_of(value) if depth else None
        if parts is not None:
            yield parts
            for _, part in _named(parts):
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
            return not self._codes.fills_shared(lookup.__code__)
        return lookup is not None

    def _watch_module(self, path: str, namespace: dict[str, Any]) -> None:
        self._namespaces[path] = namespace
        watched = self._common
        if path in self._test_files:
            watched = self._by_test_file.setdefault(path, Watched(1 + len(self._by_test_file)))
        terms = self._may_fill_unseen(namespace), self._codes.modules, _BOOKKEEPING, SimpleNamespace
        watched.paths[native.watch_globals(watched.group, namespace, *terms)] = path
        for name, value in _named(namespace):
            is_class = issubclass(type(value), type)
            if not is_class or self._is_own(value):
                self._remains.watch_global(namespace, (path, name), is_class=is_class)
            if type(value) not in _PLAIN and self._is_opaque(value):
                self.leftovers.watch_opaque(namespace, (path, name))
        self.leftovers.watch_globals(path, namespace)

    def watch_fixture(self, setup: object, value: object, owner: Global) -> None:
        """A bare container is there to hand things on. The caches of an object show in its code."""
        containers = list(self._containers_in(value, _PARTS, set()))
        self._remains.watch_fixture(setup, value, owner)
        if containers and not self._is_own(type(value)):
            self._by_fixture[setup] = owner, containers, list(map(_size, containers))

    def _take_changed(self, setup: object) -> list[Change]:
        owner, containers, before = self._by_fixture[setup]
        sizes = list(map(_size, containers))
        self._by_fixture[setup] = owner, containers, sizes
        rows = zip(containers, before, sizes, strict=True)
        return [
            (owner, None) for each, old, new in rows if old != new and not _is_bookkeeping(each)
        ]

    def end_fixture(self, setup: object) -> None:
        self._remains.end_fixture(setup)
        self.folders.end_fixture(setup)
        if setup in self._by_fixture:
            self._changed_by_test += self._take_changed(setup)
            del self._by_fixture[setup]

    def begin_test(self) -> None:
        """Modules come in the order that their imports ended, so a name's own comes first."""
        finished = self._codes.finished
        if finished:
            self._common.take_changed()
            with _no_collections():
                while finished:
                    self._watch_module(*finished.pop(0))
                self._remains.begin_test()
        self.folders.begin_test()

    def _take_near_globals(self) -> list[Change]:
        own = self._by_test_file.get(self._codes.scopes.test_path)
        return self._common.take_changed() + (own.take_changed() if own else [])

    def _credit(self, changes: list[Change], scope: Scope, *, has_failed: bool = False) -> None:
        fills = self._codes.fills
        unexplained: set[Global] = set()
        for owner, keeper in changes:
            if not has_failed:
                self.leftovers.changed.add(owner)
            if fills.has_filled_for(owner[0]):
                continue
            is_inner = keeper is not None and keeper is not self._value_of(owner)
            kept = fills.kept_by(keeper, is_any_time=False) if is_inner else None
            if kept is None:
                unexplained.add(owner)
            else:
                self._grown.setdefault(owner, set()).update(kept)
        for owner in unexplained:
            self._grown.setdefault(owner, set()).update(self._filler_of(owner, scope))

    def enter_part(self) -> None:
        """What a shared fixture or an import fills does not rest on the rest of the test."""
        self._changed_by_test += self._take_near_globals()

    def leave_part(self, scope: Scope) -> None:
        self._credit(self._take_near_globals(), scope)

    def end_test(self, scope: Scope, *, has_failed: bool) -> None:
        changed, self._changed_by_test = self._changed_by_test + self._take_near_globals(), []
        for setup in tuple(self._by_fixture):
            changed += self._take_changed(setup)
        self._credit(changed, scope, has_failed=has_failed)
        self.folders.end_test()
        for file, move in self._remains.take_moves():
            scope.add(self._codes.scopes.log.dependency("touches", f"{file}:{move}"))

    def find_grown(self) -> Iterator[tuple[Global, Scope, bool]]:
        """Each global, what has filled it, and whether all that hold the same are among them."""
        containers = [
            (address, self._grown[owner], owner)
            for watched in (self._common, *self._by_test_file.values())
            for address, owner in watched.changed.items()
            if owner in self._grown
        ]
        caches = list(self._codes.fills.filled_caches())
        filled = [(address, scope) for address, scope, _ in containers] + caches
        holders = self._remains.holders([address for address, _ in filled])
        grown = {owner: scope.copy() for owner, scope in self._grown.items()}
        for (_, scope), others in zip(filled, holders or (), strict=False):
            for other in others:
                grown.setdefault(other, set()).update(scope)
        # The others are fixtures.
        unsure = self._grown.keys() - {owner for _, _, owner in containers if holders}
        return ((owner, scope, owner not in unsure) for owner, scope in grown.items())

    def find_left(self) -> set[Global]:
        files = self.folders.find(self.leftovers.values())
        return self.leftovers.find().union(self._remains.find(), files)

    def _value_of(self, owner: Global) -> object:
        return self._namespaces.get(owner[0], {}).get(owner[1])

    def _filler_of(self, owner: Global, test: Scope) -> Scope:
        """An object that is its own cache holds only what its methods have put there."""
        value = self._value_of(owner)
        size = sum(map(_size, self._containers_in(value, _PARTS, set())))
        has_shrunk = size < self._sizes.get(owner, 0)
        self._sizes[owner] = size
        kept = self._codes.fills.kept_by(value, is_any_time=has_shrunk)
        return test if kept is None else kept


def _is_container(value: object) -> bool:
    return type(value) in _CONTAINERS or issubclass(type(value), dict)


def _size(container: Any) -> int:
    return dict.__len__(container) if issubclass(type(container), dict) else len(container)


def _named(namespace: dict[Any, Any]) -> list[tuple[str, Any]]:
    """The items that can hold state."""
    return [
        (name, value)
        for name, value in tuple(dict.items(namespace))
        if type(value) not in _INERT and type(name) is str and name not in _BOOKKEEPING
    ]


def _is_bookkeeping(container: Any) -> bool:
    """Whether that is all that a module or a class has grown by."""
    if type(container) is not dict or not ("__name__" in container or "__module__" in container):
        return False
    newest = next(reversed(container), "")
    return type(newest) is str and newest in _BOOKKEEPING
