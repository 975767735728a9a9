"""
A library may build a part of an object when that is first used, as Starlette does the middleware of
an application. Whoever uses that object later inherits from the building.
"""

from __future__ import annotations

from typing import Any
from weakref import WeakKeyDictionary

from git_tia.kept import spy
from git_tia.native import LATER_TESTS, native
from git_tia.scopes import CODE, Scope, Scopes

# The kinds of dependency that describe a test, and not what it has built.
_OF_TEST = ("fixture", "marker", "rows", "supplied", "touches")


class _Part:
    def __init__(self, scope: Scope, builder: Scope | None) -> None:
        self.scope = scope
        self.builder = builder  # the test or the set-up, which has the touched classes
        self.is_settled = False  # whether `scope` has become what later users inherit


class Built:
    def __init__(self, scopes: Scopes) -> None:
        self._scopes = scopes
        self._parts: WeakKeyDictionary[object, _Part] = WeakKeyDictionary()
        self._calls: dict[int, Scope] = {}

    def _keep(self, owner: object, scope: Scope) -> None:
        builder = self._scopes.test if self._scopes.aside is None else self._scopes.aside
        try:
            self._parts[owner] = _Part(scope, builder)
        except TypeError:
            native.see("opaque", "a framework that the recorder lost track of", LATER_TESTS)

    def follow_builder(self, method: Any) -> None:
        def before(call: int) -> None:
            self._scopes.enter(call, self._calls.setdefault(call, set()))

        def after(call: int, owner: object, *_: object) -> None:
            self._scopes.leave(call)
            if call in self._calls:
                self._keep(owner, self._calls.pop(call))

        spy(method, before, after)

    def follow_user(self, method: Any) -> None:
        spy(method, lambda call: self.use(native.argument(call, 0)), lambda *_: None)

    def credit_test(self, owner: object) -> None:
        """Where the project takes part, any of the running test may go into the building."""
        if self._scopes.test is not None:
            self._keep(owner, self._scopes.test)

    def use(self, owner: object) -> None:
        scopes = self._scopes
        try:
            part = self._parts[owner]
        except (KeyError, TypeError):
            return
        is_own = part.builder is not None and (
            part.builder is scopes.test or part.builder is scopes.aside
        )
        if is_own and len(scopes.users()) == 1:  # No shared fixture is listening.
            return
        if not (is_own or part.is_settled):
            part.scope, part.is_settled = self._inherited(part), True
        scopes.share(
            self._inherited(part) if is_own else part.scope,
            native.statement(),
            native.running_lanes(),
        )

    def _inherited(self, part: _Part) -> Scope:
        """Without the project's code, it rests only on the settings that were read."""
        kinds = {number: self._scopes.log.identity(number)[0] for number in tuple(part.scope)}
        if not any(kind in CODE for kind in kinds.values()):
            return {number for number, kind in kinds.items() if kind == "entry"}
        touched = self._scopes.perhaps_touched(part.builder or set())
        return touched.union(number for number, kind in kinds.items() if kind not in _OF_TEST)
