"""Decides which tests, fixtures, statements and caches get what is observed."""

from __future__ import annotations

import _thread
from collections.abc import Callable
from typing import Protocol

from git_tia.log import Log
from git_tia.native import native

Scope = set[int]
Place = tuple[str, int]  # a path and a line

# As in lib/map/fact.h.
ANY_CLASS = "*"
PERHAPS = ":"
CODE = "function", "lambda"  # the kinds of dependency that are the project's code
_N_LANES = 64  # as in busy.h


class Tracer(Protocol):
    """Is told whose the lines are that run from now on; see traces.py."""

    innermost: Scope  # gets what is observed until then

    def enter_fixture(self, fixture: object) -> None: ...
    def enter_import(self, owner: object, path: str, name: str) -> None: ...
    def leave(self, owner: object) -> None: ...


class Scopes:
    """
    An observation goes to every open scope, and to the statement that is being executed at import.
    Only when there is neither a test nor a statement does it go to `base`.
    """

    def __init__(self, log: Log) -> None:
        self.log = log
        self.add = native.see
        self.session: Scope = set()
        self.base = self.session
        self.test: Scope | None = None
        self.lasting: Scope = set()  # what all later tests get, since a library has kept it
        self.templates: Scope = set()  # likewise, but only the tests that render one
        # What need not go to those two, since each use of it is followed; see kept.py.
        self.followed_lasting: Scope = set()
        self.followed_templates: Scope = set()
        self.aside: Scope | None = (
            None  # a database's set-up, in place of the test and its fixtures
        )
        self.awaiting_touches: list[Callable[[Scope], None]] = []  # those of the running test
        self.test_path = ""  # of the running test
        self.test_file: Scope = set()  # what all tests of that file get
        self.tracer: Tracer | None = None  # only if coverage is measured
        self.open: dict[object, Scope] = {}
        self._busy: list[Scope] = []  # by lane; past the last lane, they begin to share
        self.statements: dict[Place, Scope] = {}
        self._paused: dict[int, tuple[dict[object, Scope], bytes]] = {}  # by import

    def become_child(self) -> None:
        """From here on, all that the log has is a dependency of whoever started this process."""
        self.log.restart()
        native.rearm()
        native.see("class", ANY_CLASS)

    def share(self, numbers: list[int] | Scope, statement: Place | None, lanes: int) -> None:
        while lanes:
            lane = lanes.bit_length() - 1
            lanes ^= 1 << lane
            for scope in self._busy[lane::_N_LANES]:
                scope.update(numbers)
        for owner, scope in tuple(self.open.items()):
            if self.aside is None or type(owner) is int:
                scope.update(numbers)
        if self.tracer:
            self.tracer.innermost.update(numbers)
        if statement:
            self.statements.setdefault(statement, set()).update(numbers)
        if self.aside is not None:
            self.aside.update(numbers)
        elif self.test is not None:
            self.test.update(numbers)
        elif not statement:
            self.base.update(numbers)

    def users(self) -> list[Scope]:
        """The open shared fixtures, from the innermost, and then the test or the base."""
        fixtures = [scope for owner, scope in tuple(self.open.items()) if type(owner) is not int]
        return [*reversed(fixtures), self.base if self.test is None else self.test]

    def flush(self) -> None:
        """Hand out what has been seen. This comes before each change of scopes."""
        for statement, reach, lanes, numbers in native.take(self.log.dependency):
            self.share(numbers, statement, lanes)
            if reach:
                wider = self.session, self.lasting, self.templates, self.test_file
                wider[reach - 1].update(numbers)

    def enter(self, owner: object, scope: Scope) -> None:
        self.flush()
        self.open[owner] = scope

    def leave(self, owner: object) -> bool:
        """Return whether it was open."""
        if owner not in self.open:
            return False
        self.flush()
        self.open.pop(owner, None)
        return True

    def pause_caches(self, key: int) -> None:
        """
        A function that imports a module keeps only what it takes from there, and a survey shows
        whether that differs. With other threads about, it is not known whose the open calls are.
        """
        calls = [owner for owner in self.open if type(owner) is int]
        if (calls or native.running_lanes()) and not _thread._count():
            self.flush()
            self._paused[key] = {call: self.open.pop(call) for call in calls}, native.pause_lanes()

    def resume_caches(self, key: int) -> None:
        if key in self._paused:
            self.flush()
            scopes, lanes = self._paused.pop(key)
            self.open.update(scopes)
            native.resume_lanes(lanes)

    def perhaps_touched(self, test: Scope) -> Scope:
        """Touches are seen only for a test as a whole, so a call in it may have made any."""
        return {
            self.log.dependency("class", name if name == ANY_CLASS else name + PERHAPS)
            for name in self.log.keys_of("class", tuple(test))
            if not name.endswith(PERHAPS)
        }

    def take_lane(self, scope: Scope) -> int:
        """The scope gets what is seen while a function with that lane is running."""
        self._busy.append(scope)
        lane = (len(self._busy) - 1) % _N_LANES
        self.flush()
        return lane

    def free_lanes(self) -> bool:
        """This fails while a thread is in the middle of a busy function."""
        if not self._busy:
            return True
        self.flush()
        if native.free_lanes():
            self._busy.clear()
        return not self._busy

    def switch_base(self, scope: Scope) -> Scope:
        """Return the base as it was."""
        self.flush()
        previous, self.base = self.base, scope
        return previous

    def switch_test(self, scope: Scope | None) -> None:
        self.flush()
        touched = self.perhaps_touched(self.test) if self.awaiting_touches and self.test else set()
        while self.awaiting_touches:
            self.awaiting_touches.pop()(touched)
        self.test = scope
        native.set_testing(scope is not None)
