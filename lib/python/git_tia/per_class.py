"""
Finds the functions that keep a result in the class that they are given.

Whoever gets such a result touches that class. So what made it goes to the users of that class, and
not to all callers of the function, which would tie each subclass to all the others.
"""

from __future__ import annotations

import importlib
import sys
from types import FunctionType, ModuleType

from git_tia.codes import Codes, identity, module_of
from git_tia.left_globals import Global, LeftGlobals
from git_tia.native import native
from git_tia.scopes import ANY_CLASS, PERHAPS, Place, Scope
from git_tia.stores import FIXED, has_hidden_store, is_class

_CONTAINERS = (dict, list, set, tuple, frozenset)
_CODE = (FunctionType, ModuleType)
_class_attribute = type.__getattribute__


def _is_table_of_classes(value: object) -> bool:
    return type(value) is dict and all(map(is_class, value.values()))


class PerClass:
    def __init__(self, codes: Codes, left: LeftGlobals) -> None:
        self._codes, self._caches, self._left = codes, codes.caches, left
        # By function and class: what the one ran, and its test touched, while the other changed.
        self._made: dict[Place, dict[Global, Scope]] = {}
        self._filling: dict[Place, Scope] = {}  # by function: all that it ran in those tests
        self.nested: set[Global] = set()  # where the class is one inside that global

    def end_test(self, changed: list[type], test: Scope) -> None:
        touched: Scope | None = None
        for kind in changed:
            path = self._codes.modules.get(module_of(kind))
            name, _, inner = _class_attribute(kind, "__qualname__").partition(".")
            for function in self._caches.given(kind) if path and "<" not in inner else ():
                touched = touched or self._codes.scopes.perhaps_touched(test)
                made = self._made.setdefault(function, {}).setdefault((path or "", name), set())
                recent = self._caches.recent.get(function, set())
                self._filling.setdefault(function, set()).update(recent)
                made.update(self._caches.first_fills.scope_of(kind) or recent | touched)
                if inner:
                    self.nested.add((path or "", name))

    def _holds_no_result(self, value: object, changed: set[int]) -> bool:
        if type(value) in _CONTAINERS:
            return identity(value) not in changed
        if type(value) is FunctionType:
            return not vars(value)
        if type(value) is ModuleType:
            return vars(value).get("__name__") in self._codes.modules
        return type(value) in FIXED or is_class(value)

    def _tables(self, place: Place, changed: set[int]) -> list[object] | None:
        """The globals in which a function may have kept something, if that is known."""
        function = self._caches.function_at(place)
        if function is None:
            return None
        values = map(function.__globals__.get, function.__code__.co_names)
        return [value for value in values if not self._holds_no_result(value, changed)]

    def _has_other_store(self, place: Place) -> bool:
        function = self._caches.function_at(place)
        return not function or self._caches.keeps_in_objects(place) or has_hidden_store(function)

    def _loads_lazily(self, place: Place) -> bool:
        """A module's __getattr__ stores in that module, which shows whether it kept mere code."""
        function = self._caches.function_at(place)
        if function is None or function.__name__ != "__getattr__":
            return False
        module = sys.modules.get(function.__globals__["__name__"])
        namespaces = native.own_dict(module) or {}, native.own_dict(type(module)) or {}
        added = self._left.added_to(function.__globals__, namespaces[0])
        return (
            any(each.get("__getattr__") is function for each in namespaces)
            and not has_hidden_store(function, by_reflection=False)
            and added is not None
            and all(is_class(each) or type(each) in _CODE for each in added)
        )

    def _makes_objects(self, place: Place) -> bool:
        function = self._caches.function_at(place)
        return function is not None and function.__name__ == "__call__"

    def divide(self, changed: set[int]) -> tuple[list[tuple[Global, Scope]], dict[Place, Scope]]:
        """
        Return what the users of each class inherit, and the callers of each function that fills a
        shared cache. `changed` has the identities of the containers that tests have changed.
        """
        shared, dependency = self._caches.shared.copy(), self._codes.scopes.log.dependency
        # A survey shows what imports have put in a class. A run of few tests may fill no other.
        for function, scope in self._caches.first_fills.at_import.items():
            self._made.setdefault(function, {})
            self._filling.setdefault(function, set()).update(scope)
        made = {
            at: each
            for at, each in self._made.items()
            if self._tables(at, changed) == [] and not self._has_other_store(at)
        }
        for_objects = set().union(*(shared[at] for at in made if self._makes_objects(at)))
        for place, scope in shared.items():
            if place in made:
                shared[place] = scope - self._filling[place]
                continue
            is_loader = self._loads_lazily(place)
            tables = self._tables(place, changed) if for_objects or is_loader else None
            has_classes = tables is not None and all(
                _is_table_of_classes(each) or (is_loader and each is importlib) for each in tables
            )
            shared[place] = scope.copy()
            if has_classes:
                shared[place].add(dependency("class", ANY_CLASS + PERHAPS))
            if not has_classes or (self._has_other_store(place) and not is_loader):
                shared[place] |= self._caches.touched_by(place)
            else:
                # Such a table keeps nothing of the objects that are made from its classes.
                shared[place] -= for_objects - {dependency("function", *place)}
        return [pair for each in made.values() for pair in each.items()], shared
