"""Records what runs while a cache is filled, for the later tests that only read it."""

from __future__ import annotations

from _weakref import ref
from collections.abc import Callable

from git_tia.native import native
from git_tia.scopes import Place, Scope, Scopes

# Past this many calls in one test, a function is busy, and its objects are lumped together.
_TOLD_CALLS = 300
_address = object.__hash__
_class_attribute = type.__getattribute__


class Fills:
    """Each enter_ method gets a number for the call, and may return a slot for a busy one."""

    def __init__(self, scopes: Scopes) -> None:
        self._scopes = scopes
        self.shared: dict[Place, Scope] = {}  # by function
        self._kept: dict[tuple[Place, int], tuple[Callable[[], object] | None, Scope]] = {}
        self._calls: dict[Place, int] = {}
        self._pooled: set[Place] = set()  # methods whose objects have been lumped together

    def _is_busy(self, function: Place) -> bool:
        calls = self._calls[function] = self._calls.get(function, 0) + 1
        return calls > _TOLD_CALLS

    def enter_shared(self, function: Place, call: int, _argument: object) -> int | None:
        scope = self.shared.setdefault(function, set())
        if self._is_busy(function):
            return self._scopes.take_slot(scope)
        self._scopes.enter(call, scope)
        return None

    def _pool(self, function: Place) -> int:
        """This test may meet any of the method's objects, and later callers any that it fills."""
        self._pooled.add(function)
        scope = self.shared.setdefault(function, set())
        for (method, _), (_, kept) in tuple(self._kept.items()):
            if method == function:
                scope.update(kept.copy())
        return self._scopes.take_slot(scope)

    def enter_own(self, function: Place, call: int, owner: object) -> int | None:
        """A method that keeps results in its object passes them on only through that object."""
        if owner is None:
            return self.enter_shared(function, call, None)
        if self._is_busy(function):
            return self._pool(function)
        key = function, _address(owner)
        reference, scope = self._kept.get(key, (None, None))
        if scope is None or (reference is not None and reference() is not owner):
            scope = set()
            has_references = _class_attribute(type(owner), "__weakrefoffset__")
            self._kept[key] = ref(owner) if has_references else None, scope
        elif scope:
            self._scopes.share(scope.copy(), native.statement(), native.running_slots())
        self._scopes.enter(call, scope)
        return None

    def has_filled_for(self, path: str) -> bool:
        """Whether this test ran a function of that file that is known to fill a shared cache."""
        known = (self.shared.keys() & self._calls) - self._pooled
        return any(file == path for file, _ in known)

    def end_test(self) -> None:
        if self._scopes.free_slots():
            self._calls.clear()

    def forget_dead(self) -> None:
        for key, (reference, _) in tuple(self._kept.items()):
            if reference is not None and reference() is None:
                self._kept.pop(key, None)
