"""For a library's cache whose keys are known: who asks for a key inherits from what filled it."""

from __future__ import annotations

import _thread
from collections.abc import Callable
from functools import partial
from typing import Any

from git_tia.codes import Codes
from git_tia.native import native
from git_tia.scopes import ANY_CLASS, CODE, Scope

# Gets the arguments of a call by their positions, and returns its key in the cache, or None.
KeyOf = Callable[[Callable[[int], Any]], object]


def spy(function: Any, before: Callable[[int], None] | None, after: Callable[..., None]) -> None:
    if not native.spy(function.__code__, before, after):
        raise LookupError


def _key(key_of: KeyOf, call: int) -> object:
    try:
        key = key_of(lambda position: native.argument(call, position))
    except Exception:
        return None
    return str.__str__(key) if issubclass(type(key), str) else key if type(key) is int else None


class Kept:
    """Follow all that use the cache first, so that a failure there leaves the general rule."""

    def __init__(
        self, codes: Codes, on_filled: Callable[[object, Scope], None], *, needs_code: bool = False
    ) -> None:
        """
        `on_filled` may take what is now followed out of what all later tests get. With
        `needs_code`, a filling counts only if it has run some of the project's code.
        """
        self._needs_code = needs_code
        self._scopes, self._on_filled = codes.scopes, on_filled
        self._first_fills = codes.caches.first_fills
        self._filled: dict[object, Scope] = {}
        self._calls: dict[int, tuple[object, Scope]] = {}

    def use(self, key: object) -> None:
        if filled := self._filled.get(key):
            self._scopes.share(filled.copy(), native.statement(), native.running_lanes())

    def follow_user(self, function: Any, key_of: KeyOf) -> None:
        spy(function, lambda call: self.use(_key(key_of, call)), lambda *_: None)

    def follow_filler(self, function: Any, key_of: KeyOf) -> None:
        """What an import loads may be held anywhere, so that keeps the general rule."""

        def before(call: int) -> None:
            key = _key(key_of, call)
            self.use(key)
            if key is not None and self._scopes.test is not None and not native.statement():
                self._calls[call] = key, set()
                self._scopes.enter(call, self._calls[call][1])

        spy(function, before, self._after)

    def _keep(self, key: object, scope: Scope) -> None:
        self._filled.setdefault(key, set()).update(scope)
        self._on_filled(key, scope)

    def _perhaps_touched(self, key: object) -> Scope:
        """No touch is seen within a call, so it may have made any of its test's so far."""
        scopes = self._scopes
        if scopes.test is None or scopes.aside is not None or scopes.log.is_child:
            return {scopes.log.dependency("class", ANY_CLASS)}
        # With other threads about, touches can be taken only when the test has ended.
        if _thread._count():
            scopes.awaiting_touches.append(partial(self._keep, key))
            return set()
        self._first_fills.hand_out_touches()
        return scopes.perhaps_touched(scopes.test)

    def _after(self, call: int, *_: object) -> None:
        self._scopes.leave(call)
        if call not in self._calls:
            return
        key, scope = self._calls.pop(call)
        if any(kind in CODE for kind, _, _ in self._scopes.log.identities(scope)):
            scope |= self._perhaps_touched(key)
        elif self._needs_code:
            return
        self._keep(key, scope)
