"""Records what runs while a cache is filled, for the later tests that only read it."""

from __future__ import annotations

from _weakref import ref
from collections.abc import Callable

from git_tia.native import native
from git_tia.scopes import Place, Scope, Scopes

# Past this many calls in one test, all the rest of that test counts as filling the cache.
_PRECISE_CALLS = 300
# Past this many, it no longer matters which object a method keeps its results in.
_CALLS_BY_OBJECT = 2000
_address = object.__hash__
_class_attribute = type.__getattribute__


class Fills:
    """Each enter_ method gets a number for the call, and returns whether to show it more calls."""

    def __init__(self, scopes: Scopes) -> None:
        self._scopes = scopes
        self.shared: dict[Place, Scope] = {}  # by function
        self._kept: dict[tuple[Place, int], tuple[Callable[[], object] | None, Scope]] = {}
        self._calls: dict[Place, int] = {}
        self._left_open: dict[object, Scope] = {}
        self._pooled: set[Place] = set()  # methods whose objects have been lumped together

    def _is_precise(self, function: Place) -> bool:
        calls = self._calls[function] = self._calls.get(function, 0) + 1
        return calls <= _PRECISE_CALLS

    def _leave_open(self, scope: Scope) -> None:
        owner = "left open", _address(scope)
        if owner not in self._left_open:
            self._left_open[owner] = scope
            self._scopes.enter(owner, scope)

    def _is_left_open(self, scope: Scope) -> bool:
        return ("left open", _address(scope)) in self._left_open

    def enter_shared(self, function: Place, call: int, _argument: object) -> bool:
        scope = self.shared.setdefault(function, set())
        if self._is_precise(function):
            self._scopes.enter(call, scope)
            return True
        self._leave_open(scope)
        return False

    def _pool(self, function: Place) -> bool:
        """This test may meet any of the method's objects, and later callers any that it fills."""
        self._pooled.add(function)
        scope = self.shared.setdefault(function, set())
        if not self._is_left_open(scope):
            for (method, _), (_, kept) in tuple(self._kept.items()):
                if method == function:
                    scope.update(kept.copy())
        self._leave_open(scope)
        return False

    def enter_own(self, function: Place, call: int, owner: object) -> bool:
        """A method that keeps results in its object passes them on only through that object."""
        if owner is None:
            return self.enter_shared(function, call, None)
        is_precise = self._is_precise(function)
        if self._calls[function] > _CALLS_BY_OBJECT:
            return self._pool(function)
        key = function, _address(owner)
        reference, scope = self._kept.get(key, (None, None))
        if scope is None or (reference is not None and reference() is not owner):
            scope = set() if is_precise else self._left_open.setdefault(("rest", function), set())
            has_references = _class_attribute(type(owner), "__weakrefoffset__")
            self._kept[key] = ref(owner) if has_references else None, scope
        elif scope and (is_precise or not self._is_left_open(scope)):
            self._scopes.share(scope.copy(), native.statement())
        if is_precise:
            self._scopes.enter(call, scope)
        else:
            self._leave_open(scope)
        return True

    def has_filled_for(self, path: str) -> bool:
        """Whether this test ran a function of that file that is known to fill a shared cache."""
        known = (self.shared.keys() & self._calls) - self._pooled
        return any(file == path for file, _ in known)

    def end_test(self) -> None:
        for owner in tuple(self._left_open):
            self._scopes.leave(owner)
        self._left_open.clear()
        self._calls.clear()

    def forget_dead(self) -> None:
        for key, (reference, _) in tuple(self._kept.items()):
            if reference is not None and reference() is None:
                self._kept.pop(key, None)
