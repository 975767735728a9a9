"""Records what runs while a cache is filled, for the later tests that only read it."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from types import FrameType

from git_tia.scopes import Scope, Scopes

# Past this many calls in one test, all the rest of that test counts as filling the cache.
_PRECISE_CALLS = 300
_address = object.__hash__


class Fills:
    def __init__(self, scopes: Scopes) -> None:
        self._scopes = scopes
        self.shared: dict[int, Scope] = {}  # by code
        self._kept: dict[tuple[int, int], tuple[Callable[[], object] | None, Scope]] = {}
        self._calls: dict[int, int] = {}
        self._left_open: dict[object, Scope] = {}

    def _is_precise(self, code: int) -> bool:
        calls = self._calls[code] = self._calls.get(code, 0) + 1
        return calls <= _PRECISE_CALLS

    def _leave_open(self, scope: Scope) -> None:
        if _address(scope) not in self._left_open:
            self._left_open[_address(scope)] = scope
            self._scopes.enter(_address(scope), scope)

    def enter_shared(self, code: int, frame: FrameType) -> bool:
        """Return whether further calls need to be seen."""
        scope = self.shared.setdefault(code, set())
        if self._is_precise(code):
            self._scopes.enter(frame, scope)
            return True
        self._leave_open(scope)
        return False

    def enter_own(self, code: int, frame: FrameType, name: str) -> None:
        """A method that keeps results in its object passes them on only through that object."""
        owner = frame.f_locals.get(name)
        is_precise = self._is_precise(code)
        key = code, _address(owner)
        reference, scope = self._kept.get(key, (None, None))
        if scope is None or (reference is not None and reference() is not owner):
            scope = set() if is_precise else self._left_open.setdefault(("rest", code), set())
            has_references = getattr(type(owner), "__weakrefoffset__", 0)
            self._kept[key] = weakref.ref(owner) if has_references else None, scope
        elif is_precise or _address(scope) not in self._left_open:
            self._scopes.share(scope.copy())
        if is_precise:
            self._scopes.enter(frame, scope)
        else:
            self._leave_open(scope)

    def has_filled_for(self, path: str) -> bool:
        """Whether this test ran a function of that file that is known to fill a shared cache."""
        return any(
            code in self.shared and self._scopes.places[code][1] == path for code in self._calls
        )

    def end_test(self) -> None:
        for owner in tuple(self._left_open):
            self._scopes.leave(owner)
        self._left_open.clear()
        self._calls.clear()

    def forget_dead(self) -> None:
        for key, (reference, _) in tuple(self._kept.items()):
            if reference is not None and reference() is None:
                self._kept.pop(key, None)
