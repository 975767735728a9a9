"""Records what runs while a cache is filled, for the later tests that only read it."""

from __future__ import annotations

import gc
from _weakref import ref
from collections.abc import Callable, Iterator
from functools import _lru_cache_wrapper
from types import FunctionType

from git_tia.first_fills import FirstFills
from git_tia.lazy import LazyAttributes
from git_tia.native import native
from git_tia.plain_caches import PlainCaches
from git_tia.scopes import ANY_CLASS, Place, Scope, Scopes
from git_tia.stores import has_no_store, is_class

# By an object's identity: a weak reference, if it can have one, and what it has kept.
Owners = dict[int, tuple[Callable[[], object] | None, Scope]]

# Past this many calls in one test, a function is busy, and its objects are not told apart.
_TOLD_CALLS = 300
# The same for one that has been busy before, and so is likely to be again.
_TOLD_AGAIN = 10
# With more objects than this after a test, a busy method counts as a cache that they all share.
_MAX_SURVIVORS = 300
_identity = object.__hash__
_class_attribute = type.__getattribute__


def _weakly(owner: object) -> Callable[[], object] | None:
    return ref(owner) if _class_attribute(type(owner), "__weakrefoffset__") else None


def _scope_of(owners: Owners, owner: object) -> Scope | None:
    reference, scope = owners.get(_identity(owner), (None, None))
    return scope if reference is None or reference() is owner else None


class Caches:
    """Each enter method gets a number for the call. For a busy function it returns a lane."""

    def __init__(self, scopes: Scopes, is_projects: Callable[[object], bool]) -> None:
        self._scopes, self._is_projects = scopes, is_projects
        self.shared: dict[Place, Scope] = {}  # by function
        self.recent: dict[Place, Scope] = {}  # likewise, but only what this test has added
        self._touched: dict[Place, Scope] = {}  # likewise; see touched_by()
        self._unseen: set[Place] = set()  # the functions that have run where no touch is seen
        self._functions: dict[Place, ref[FunctionType]] = {}
        self._plain: dict[Place, PlainCaches] = {}
        self._have_no_store: dict[Place, bool] = {}
        self._given: dict[Place, set[int]] = {}  # in this test; see given()
        self.lazy = LazyAttributes()
        self.first_fills = FirstFills(scopes)
        self._kept: dict[Place, Owners] = {}  # by method
        # By method: the identities of the objects that outlived its busy tests, and their fills.
        self._survivors: dict[Place, tuple[set[int], Scope]] = {}
        self._first: list[tuple[Callable[[], object] | None, Scope]] = []  # owners new in this test
        self._crowded: set[Place] = set()
        self._calls: dict[Place, int] = {}
        self._were_busy: set[Place] = set()
        self._busy: list[tuple[Place, list[type], Scope]] = []  # methods, and who may define them

    def _was_busy(self, function: Place) -> bool:
        limit = _TOLD_AGAIN if function in self._were_busy else _TOLD_CALLS
        return self._calls.get(function, 0) > limit

    def _is_busy(self, function: Place) -> bool:
        """Counts a call."""
        calls = self._calls[function] = self._calls.get(function, 0) + 1
        if calls > _TOLD_CALLS and function not in self.lazy.methods:
            self._were_busy.add(function)
        return self._was_busy(function)

    def add_function(self, place: Place, function: FunctionType) -> None:
        if place not in self._functions:
            self._plain[place] = PlainCaches(function)
        elif self.function_at(place) is not function:
            # A module that is run again has other globals, and a later test may use either.
            self._plain.pop(place, None)
        self._functions[place] = ref(function)

    def function_at(self, place: Place) -> FunctionType | None:
        return self._functions[place]() if place in self._functions else None

    def enter(self, place: Place, call: int, argument: object) -> int | None:
        """For one that looks as if it fills a shared cache."""
        keeps_in_object = self._have_no_store.get(place)
        if keeps_in_object is None:
            function = self.function_at(place)
            keeps_in_object = bool(function and has_no_store(function, self._is_projects))
            # Until the first test, its names may yet be bound otherwise.
            if self._scopes.test is not None:
                self._have_no_store[place] = keeps_in_object
        keeps_in_object = keeps_in_object and not is_class(argument)
        return (self.enter_own if keeps_in_object else self.enter_shared)(place, call, argument)

    def enter_shared(self, function: Place, call: int, argument: object) -> int | None:
        if self._scopes.test is None or self._scopes.aside is not None:
            self._unseen.add(function)
        scope = self.recent.get(function)
        if scope is None:
            scope = self.recent[function] = {self._scopes.log.dependency("function", *function)}
            self.shared.setdefault(function, set())
            if function in self._plain:
                self._plain[function].begin()
        if is_class(argument):
            bases = _class_attribute(argument, "__mro__") + type(argument).__mro__
            self._given.setdefault(function, set()).update(map(_identity, bases))
            if self.first_fills.enter(function, call, argument, scope):
                # More classes may follow, so it is not busy yet.
                self._were_busy.discard(function)
                self._calls[function] = 1
                return None
        is_busy = self._is_busy(function)
        self.lazy.note_call(function, argument, is_busy=is_busy)
        if is_busy:
            return self._scopes.take_lane(scope)
        self._scopes.enter(call, scope)
        return None

    def _inherit(self, scope: Scope) -> None:
        self._scopes.share(scope, native.statement(), native.running_lanes())

    def _all_kept(self, method: Place) -> Scope:
        scopes = [scope for _, scope in tuple(self._kept[method].values())]
        return set().union(*scopes, self._survivors.get(method, ((), ()))[1])

    def _kept_when_busy(self, method: Place, owner: object) -> Scope | None:
        identities, scope = self._survivors.get(method, ((), None))
        return scope if _identity(owner) in identities else None

    def _make_busy(self, method: Place, owner: object) -> int:
        """From here on, this test may meet any of the method's objects, and fill any."""
        self._inherit(self._all_kept(method))
        # Frozen objects cannot be listed, and a class is no object of the class with the method.
        if gc.get_freeze_count() or issubclass(type(owner), type):
            return self._scopes.take_lane(self.shared.setdefault(method, set()))
        scope: Scope = set()
        bases = _class_attribute(type(owner), "__mro__")
        self._busy.append(
            (method, list(filter(self._is_projects, bases)) or list(bases[:-1]), scope)
        )
        return self._scopes.take_lane(scope)

    def enter_own(self, method: Place, call: int, owner: object) -> int | None:
        """A method that keeps results in its object passes them on only through that object."""
        if owner is None or method in self._crowded:
            return self.enter_shared(method, call, None)
        owners = self._kept.setdefault(method, {})
        if self._is_busy(method):
            return self._make_busy(method, owner)
        if earlier := self._kept_when_busy(method, owner):
            self._inherit(earlier)
        scope = _scope_of(owners, owner)
        if scope is None:
            scope = set()
            owners[_identity(owner)] = _weakly(owner), scope
            self._first.append(owners[_identity(owner)])
        elif scope:
            self._inherit(scope.copy())
        self._scopes.enter(call, scope)
        return None

    def given(self, kind: object) -> list[Place]:
        """The functions whose first argument in this test may have been that class, or below it."""
        return [
            function
            for function, classes in tuple(self._given.items())
            if _identity(kind) in classes or self._was_busy(function)
        ]

    def keeps_in_objects(self, function: Place) -> bool:
        return function in self._kept

    def _may_have_filled(self, function: Place) -> bool:
        return function not in self._plain or self._plain[function].may_have_changed()

    def filling_files(self) -> set[str]:
        """Those of the functions that this test ran, and that are known to fill a shared cache."""
        ran = (self.shared.keys() & self._calls) - self._kept.keys()
        return {file for file, _ in filter(self._may_have_filled, ran)}

    def kept_by(self, owner: object, *, is_any_time: bool) -> Scope | None:
        """What an object's own methods have kept in it, if any of them ran in this test."""
        methods = self._kept.keys() if is_any_time else self._kept.keys() & self._calls
        scopes = [_scope_of(self._kept[method], owner) for method in methods]
        scopes += [self._kept_when_busy(method, owner) for method in methods]
        if any(method in methods for method, _, _ in self._busy):
            scopes += [scope for _, _, scope in self._busy] if any(scopes) else []
        scopes += map(self.recent.get, self.given(owner)) if is_class(owner) else []
        kept = [scope for scope in scopes if scope is not None]
        return set().union(*kept) if kept else None

    def _pass_to_survivors(self) -> None:
        """Most objects of a busy method, such as parsers, are gone when the test ends."""
        bases = {_identity(kind): kind for _, kinds, _ in self._busy for kind in kinds}
        candidates = native.instances(gc.get_objects(), list(bases.values()))
        for method, kinds, filled in self._busy:
            identities = set(map(_identity, native.instances(candidates, kinds)))
            if len(identities) > _MAX_SURVIVORS:
                self.shared.setdefault(method, set()).update(self._all_kept(method), filled)
                self._crowded.add(method)
                identities.clear()
            self._kept[method] = {
                key: (reference, scope)
                for key, (reference, scope) in self._kept[method].copy().items()
                if (reference() is not None if reference else key in identities)
            }
            _, earlier = self._survivors.pop(method, ((), set()))
            if identities:
                self._survivors[method] = identities, earlier | filled

    def end_test(self, test: Scope) -> None:
        """
        Credit this test's touches to the functions that it ran, and to each surviving object that
        it was the first to fill.
        """
        left = [scope for reference, scope in self._first if reference and reference() is not None]
        left += [self._touched.setdefault(function, set()) for function in tuple(self.recent)]
        touched = self._scopes.perhaps_touched(test) if left else set()
        for scope in left:
            scope.update(touched)
        self._first.clear()

    def touched_by(self, function: Place) -> Scope:
        """Touches are seen only for a test as a whole, so it may have made any of its tests'."""
        if function in self._unseen or function in self._kept or function not in self._touched:
            return {self._scopes.log.dependency("class", ANY_CLASS)}
        return self._touched[function]

    def settle(self) -> None:
        """Call this between tests."""
        are_free = self._scopes.free_lanes()
        self.first_fills.end_test()
        for function, scope in tuple(self.recent.items()):
            if self._may_have_filled(function):
                self.shared[function].update(scope)
        if are_free:
            if self._busy:
                self._pass_to_survivors()
            self._calls.clear()
            self._given.clear()
            if not self._scopes.open:
                self.recent.clear()
        else:
            # A thread keeps them busy, so their next callers can only inherit through the method.
            for method, _, filled in self._busy:
                filled.update(self.shared.get(method, ()), self._all_kept(method))
                self.shared[method] = filled
        self._busy.clear()

    def filled_caches(self) -> Iterator[tuple[int, Scope]]:
        """The address of each functools cache around a function, and what has filled it."""
        caches = native.instances(gc.get_objects(), [_lru_cache_wrapper]) if self.shared else ()
        for cache in caches:
            function = vars(cache).get("__wrapped__")
            is_global = type(function) is FunctionType and "." not in function.__qualname__
            found = native.place(function.__code__) if function and is_global else None
            if found and found[1:] in self.shared:
                own = self._scopes.log.dependency(*found)
                yield id(cache), self.shared[found[1:]] | self.touched_by(found[1:]) | {own}

    def forget_dead(self) -> None:
        for owners in tuple(self._kept.values()):
            for key, (reference, _) in tuple(owners.items()):
                if reference is not None and reference() is None:
                    owners.pop(key, None)
