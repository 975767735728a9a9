"""
Notices the long-lived containers that a test has filled or emptied. Later tests find them so, and
then depend on what that test ran. This catches the caches that no outline shows to be one.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import _lru_cache_wrapper
from gc import disable, enable, isenabled
from threading import local
from types import FunctionType, GetSetDescriptorType, ModuleType, SimpleNamespace
from typing import Any

from git_tia.classes import is_standard_module
from git_tia.codes import Codes, identity, module_of
from git_tia.folders import Folders
from git_tia.left_globals import Global, LeftGlobals
from git_tia.left_objects import LeftObjects, at
from git_tia.native import native
from git_tia.per_class import PerClass
from git_tia.scopes import Scope
from git_tia.stores import is_class

# A global; the object in it whose container has changed, if it is any's; that container's identity.
Change = tuple[Global, object, int]

_CONTAINERS = (dict, list, set)
_PLAIN = (*_CONTAINERS, tuple, type)
_PARTS = 2  # how far attributes are followed, as in holdings.c
_INERT = (str, int, type(None), bool, ModuleType, GetSetDescriptorType)
_class_attribute = type.__getattribute__

# What Python, pytest and pydantic keep in modules and classes, as when one is copied or warns.
_BOOKKEEPING = frozenset(
    (
        "__abstractmethods__",
        "__annotate_func__",
        "__annotations__",
        "__annotations_cache__",
        "__builtins__",
        "__conditional_annotations__",
        "__pydantic_setattr_handlers__",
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
        # By the address of each container that has ever changed: its global and its identity.
        self.changed: dict[int, tuple[Global, int]] = {}

    def take_changed(self) -> list[Change]:
        changes = []
        for root, name, address, container, keeper in native.take_resized(self.group):
            if not _is_bookkeeping(container):
                owner = self.paths[root], name or "__getattr__"
                self.changed[address] = owner, identity(container)
                changes.append((owner, keeper, identity(container)))
        return changes


class LeftState:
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
        self._by_container: dict[int, Scope] = {}  # the same, by identity
        self.in_nested_class: set[Global] = set()  # whose changed container is in a nested class
        self.by_tests: set[Global] = set()  # that a test itself has changed
        self._by_calls: list[Scope] = []  # those that single calls of this test have added to
        self._test_classes: set[int] = set()  # the identities of their dicts
        self._classes: list[Any] = []  # those in which a container has changed in this test
        self.globals = LeftGlobals()
        self.per_class = PerClass(codes, self.globals)
        self.folders = Folders()
        self._objects = LeftObjects()
        self._homes: dict[Global, Global] = {}  # of the classes that other globals hold too
        # A survey shows what an import puts there, which leaves the question of who asked for it.
        codes.around_import = self.enter_part, self._leave_import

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
            if self._is_own(value) if is_class(value) else not _is_standard_cache(value):
                self._objects.watch_global(namespace, (path, name), is_class=is_class(value))
                if is_class(value) and self._home_of(value) != (path, name):
                    self._homes[path, name] = self._home_of(value)
            if type(value) not in _PLAIN and self._is_opaque(value):
                self.globals.watch_opaque(namespace, (path, name))
        self.globals.watch_globals(path, namespace)

    def watch_fixture(self, setup: object, value: object, owner: Global) -> None:
        """A bare container is there to hand things on. The caches of an object show in its code."""
        containers = list(self._containers_in(value, _PARTS, set()))
        self._objects.watch_fixture(setup, value, owner)
        if containers and not self._is_own(type(value)):
            self._by_fixture[setup] = owner, containers, list(map(_size, containers))

    def _take_changed(self, setup: object) -> list[Change]:
        owner, containers, before = self._by_fixture[setup]
        sizes = list(map(_size, containers))
        self._by_fixture[setup] = owner, containers, sizes
        rows = zip(containers, before, sizes, strict=True)
        return [
            (owner, None, 0) for each, old, new in rows if old != new and not _is_bookkeeping(each)
        ]

    def end_fixture(self, setup: object) -> None:
        self._objects.end_fixture(setup)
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
                self._objects.begin_test()
        self.folders.begin_test()
        native.take_assigned()

    def _take_near_globals(self) -> list[Change]:
        own = self._by_test_file.get(self._codes.scopes.test_path)
        return self._common.take_changed() + (own.take_changed() if own else [])

    def _credit(
        self,
        changes: list[Change],
        scope: Scope,
        *,
        has_failed: bool = False,
        are_calls: bool = False,
    ) -> None:
        """`scope` is that of a test or a fixture, or else of calls, in which no touch is seen."""
        caches = self._codes.caches
        files = caches.filling_files() if changes else set()
        by_owner: dict[Global, Scope | None] = {}
        for owner, keeper, container in changes:
            is_inner = keeper is not None and keeper is not self._value_of(owner)
            if is_class(keeper):
                self._classes.append(keeper)
                self.in_nested_class.update([owner] if is_inner else [])
            if not has_failed:
                self.globals.changed.add(owner)
            if owner[0] in files or any(self._is_global_of(each, container) for each in files):
                continue
            first = caches.first_fills.scope_of(keeper) if is_class(keeper) else None
            kept = first or (caches.kept_by(keeper, is_any_time=False) if is_inner else None)
            if kept is None:
                if owner not in by_owner:
                    by_owner[owner] = self._kept_by_value(owner)
                kept = by_owner[owner]
            for filled in (
                self._grown.setdefault(owner, set()),
                self._by_container.setdefault(container, set()),
            ):
                filled.update(scope if kept is None else kept)
                if not first and (are_calls or kept is not None):
                    self._by_calls.append(filled)

    def enter_part(self) -> None:
        """What a shared fixture or an import fills does not rest on the rest of the test."""
        self._changed_by_test += self._take_near_globals()

    def leave_part(self, scope: Scope) -> None:
        self._credit(self._take_near_globals(), scope)

    def _leave_import(self, callers: Scope) -> None:
        self._credit(self._take_near_globals(), callers, are_calls=True)

    def end_test(self, scope: Scope, test_class: object, *, has_failed: bool) -> None:
        changed, self._changed_by_test = self._changed_by_test + self._take_near_globals(), []
        for setup in tuple(self._by_fixture):
            changed += self._take_changed(setup)
        assigned = native.take_assigned()
        members = identity(native.own_dict(test_class))
        if test_class is not None:
            self._test_classes.add(members)
        # What a framework puts on the class for each test, as Django does a client, is no message.
        if assigned is not None and all(kind is not test_class for kind in assigned):
            changed = [change for change in changed if change[2] != members]
        self.by_tests.update(owner for owner, _, _ in changed)
        self._credit(changed, scope, has_failed=has_failed)
        if assigned is not None:
            self.per_class.end_test(assigned + self._classes, scope)
        self._classes.clear()
        touched = self._codes.scopes.perhaps_touched(scope) if self._by_calls else set()
        while self._by_calls:
            self._by_calls.pop().update(touched)
        self.folders.end_test()
        for file, move in self._objects.take_moves():
            scope.add(self._codes.scopes.log.dependency("touches", f"{file}:{move}"))

    def find_grown(self) -> Iterator[tuple[Global, Scope, bool]]:
        """Each global, what has filled it, and whether all that hold the same are among them."""
        containers = [
            (address, self._by_container[container], owner)
            for watched in (self._common, *self._by_test_file.values())
            for address, (owner, container) in watched.changed.items()
            if container in self._by_container
        ]
        filled = [(address, scope) for address, scope, _ in containers]
        filled += self._codes.caches.filled_caches()
        holders = self._objects.holders([address for address, _ in filled])
        grown = {owner: scope.copy() for owner, scope in self._grown.items()}
        for (_, scope), others in zip(filled, holders or (), strict=False):
            for other in filter(self._is_at_home, others):
                grown.setdefault(other, set()).update(scope)
        # The others are fixtures.
        unsure = self._grown.keys() - {owner for _, _, owner in containers if holders}
        return ((owner, scope, owner not in unsure) for owner, scope in grown.items())

    def find_changed(self, left: set[Global]) -> set[int]:
        """The identities of the containers that have changed size, and of those globals."""
        watched = self._common, *self._by_test_file.values()
        return {container for each in watched for _, container in each.changed.values()} | {
            identity(self._value_of((path, name.partition("|")[0]))) for path, name in left
        }

    def find_left(self) -> set[Global]:
        files = self.folders.find(self.globals.values())
        objects = map(self._under_own_name, self._objects.find(self._test_classes))
        return self.globals.find().union(objects, files)

    def _under_own_name(self, left: Global) -> Global:
        """Which global is the first to hold a class depends on what a run imports."""
        name, _, place = left[1].partition("|")
        home = self._homes.get((left[0], name))
        return at(home, place) if home and is_class(self._value_of(home)) else left

    def _home_of(self, kind: type) -> Global:
        return self._codes.modules.get(module_of(kind), ""), _class_attribute(kind, "__qualname__")

    def _is_at_home(self, owner: Global) -> bool:
        """A class is touched under whatever name it goes, so that its own name is enough."""
        value: Any = self._value_of(owner)
        if not is_class(value):
            return True
        home = self._home_of(value)
        return owner == home or self._value_of(home) is not value

    def _value_of(self, owner: Global) -> object:
        return self._namespaces.get(owner[0], {}).get(owner[1])

    def _is_global_of(self, path: str, container: int) -> bool:
        return container in map(identity, tuple(self._namespaces.get(path, {}).values()))

    def _kept_by_value(self, owner: Global) -> Scope | None:
        """An object that is its own cache holds only what its methods have put there."""
        value = self._value_of(owner)
        size = sum(map(_size, self._containers_in(value, _PARTS, set())))
        has_shrunk = size < self._sizes.get(owner, 0)
        self._sizes[owner] = size
        return self._codes.caches.kept_by(value, is_any_time=has_shrunk)


def _is_standard_cache(value: object) -> bool:
    """Its results cannot be changed, and a new one often has the address of one that is gone."""
    module = vars(value).get("__module__") if type(value) is _lru_cache_wrapper else None
    return type(module) is str and is_standard_module(module)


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
