"""
Follows the first call in which a function is given a class, since that is when it fills a cache in
that class. A test that goes through all classes would otherwise tie each to all the others.
"""

from __future__ import annotations

import _thread
from collections.abc import Callable
from typing import NamedTuple

from git_tia.native import native
from git_tia.scopes import Place, Scope, Scopes

_NESTING = 2
_identity = object.__hash__


def _contents(kind: object) -> tuple[int, int]:
    return native.contents(native.own_dict(kind), _NESTING)


class _Call(NamedTuple):
    function: Place
    kind: object
    before: tuple[int, int]
    was_filled: bool  # by an earlier call of this test
    scope: Scope
    touches: Scope
    whole: Scope  # of all the function's calls


class FirstFills:
    def __init__(self, scopes: Scopes) -> None:
        self._scopes = scopes
        self.note_touches: Callable[[], None] | None = None
        self._met: set[tuple[Place, int]] = set()
        self._calls: dict[int, _Call] = {}
        self.at_import: dict[Place, Scope] = {}  # what has run in such calls before any test
        # By class, in this test: its contents after the call, and what that ran and touched.
        self._fills: dict[int, tuple[tuple[int, int], Scope] | None] = {}

    def hand_out_touches(self) -> None:
        """They go to the test, its fixtures and the calls that are followed, and to no other."""
        touches: Scope = set()
        self._scopes.pause_caches(0)
        self._scopes.enter(0, touches)
        if self.note_touches:
            self.note_touches()
        self._scopes.leave(0)
        self._scopes.resume_caches(0)
        for call in self._calls.values():
            call.touches.update(touches)

    def enter(self, function: Place, call: int, kind: object, whole: Scope) -> bool:
        """Return whether it is such a call, and is followed."""
        key = function, _identity(kind)
        if key in self._met:
            return False
        self._met.add(key)
        is_in_test = self._scopes.test is not None
        if _thread._count() or is_in_test == bool(native.statement()):
            return False
        if is_in_test:
            self.hand_out_touches()
        was_filled = key[1] in self._fills
        scope = {self._scopes.log.dependency("function", *function)}
        self._calls[call] = _Call(function, kind, _contents(kind), was_filled, scope, set(), whole)
        self._scopes.enter(call, scope)
        return True

    def leave(self, call: int) -> bool:
        """Return whether the call had a scope."""
        was_open = self._scopes.leave(call)
        if call not in self._calls:
            return was_open
        function, kind, before, was_filled, scope, touches, whole = self._calls[call]
        whole.update(scope)
        after = _contents(kind)
        if after != before and self._scopes.test is None:
            self.at_import.setdefault(function, set()).update(scope)
        elif after != before:
            is_sure = not (was_filled or _thread._count())
            self.hand_out_touches()
            touched = self._scopes.perhaps_touched(touches | scope)
            self._fills[_identity(kind)] = (after, scope | touched) if is_sure else None
        del self._calls[call]
        return was_open

    def scope_of(self, kind: object) -> Scope | None:
        """What has filled that class in this test, if it was one such call and nothing after it."""
        fill = self._fills.get(_identity(kind))
        return fill[1] if fill and fill[0] == _contents(kind) else None

    def end_test(self) -> None:
        self._fills.clear()
