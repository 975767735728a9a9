"""Records fixtures that outlive a test, for all the tests that use them."""

from __future__ import annotations

import functools
import inspect
from typing import Any

import pytest

from git_tia.classes import Classes
from git_tia.left_state import LeftState
from git_tia.native import LIBRARY, native
from git_tia.paths import is_in_packages
from git_tia.recorder import Recorder
from git_tia.scopes import Scope


class Shared:
    """One set-up of a fixture with a wider scope than the function."""

    def __init__(self, number: int, *, is_supplied: bool) -> None:
        self.number, self.is_supplied = number, is_supplied
        self.scope: Scope = set()
        self.users: list[str] = []


def _in_use(item: pytest.Item) -> dict[str, Any]:
    """This includes what getfixturevalue() has asked for, which no public attribute does."""
    return getattr(getattr(item, "_request", None), "_fixture_defs", {})


@functools.cache
def _is_supplied(name: str, definition: Any) -> bool:
    """Whether installed code spells the name, which is then no secret."""
    code = getattr(getattr(definition, "func", None), "__code__", None)
    return name == "request" or bool(
        code and code.co_name == name and is_in_packages(code.co_filename)
    )


class Fixtures:
    def __init__(self, recorder: Recorder, left_state: LeftState, classes: Classes) -> None:
        self._classes = classes
        self._recorder, self._scopes, self._left_state = recorder, recorder.scopes, left_state
        self._all: list[Shared] = []
        self._current: dict[object, Shared] = {}  # by definition
        self.torn_down: list[Shared] = []

    def begin_setup(self, definition: Any) -> Shared:
        code = getattr(definition.func, "__code__", None)
        shared = Shared(
            self._recorder.log.dependency("scope", "", len(self._all)),
            is_supplied=code is not None and native.owner_of(code.co_filename) == LIBRARY,
        )
        self._all.append(shared)
        self._current[definition] = shared
        # Finalizers run last to first, so this one follows the fixture's own.
        definition.addfinalizer(functools.partial(self._leave, shared))
        self._left_state.folders.begin_setup(shared)
        self._enter(shared)
        return shared

    def _enter(self, shared: Shared) -> None:
        self._classes.note()
        self._left_state.enter_part()
        self._scopes.enter(shared, shared.scope)
        if self._scopes.tracer:
            self._scopes.tracer.enter_fixture(shared)

    def _leave(self, shared: Shared) -> None:
        self._classes.note()
        if not self._scopes.leave(shared):
            return
        if self._scopes.tracer:
            self._scopes.tracer.leave(shared)
        # A plugin looks through the classes of all tests, as pytest does, to see what they need.
        if shared.is_supplied:
            shared.scope -= self._classes.of_tests()
        self._left_state.leave_part(shared.scope)

    def end_setup(self, definition: Any, shared: Shared, item: pytest.Item | None) -> None:
        self._leave(shared)
        definition.addfinalizer(functools.partial(self._begin_teardown, definition, shared))
        self._watch_value(definition, shared, item)
        # The next user of this fixture will not ask again for what it asked for at run time.
        for name, other in _in_use(item).items() if item else ():
            if other in self._current and name not in getattr(item, "fixturenames", ()):
                shared.scope.add(self._current[other].number)

    def _watch_value(self, definition: Any, shared: Shared, item: pytest.Item | None) -> None:
        function = inspect.unwrap(definition.func)
        code = getattr(function, "__code__", None)
        path = native.source(code.co_filename) if code else None
        if path and definition.cached_result:
            owner = path, function.__qualname__.partition(".")[0]
            self._left_state.watch_fixture(shared, definition.cached_result[0], owner)
            factory = getattr(item.config, "_tmp_path_factory", None) if item else None
            base = str(getattr(factory, "_basetemp", ""))
            self._left_state.folders.watch_fixture(shared, owner, base)

    def _begin_teardown(self, definition: Any, shared: Shared) -> None:
        if definition.cached_result:
            self._recorder.memos.end_fixture(definition.cached_result[0], shared.scope)
        self._left_state.end_fixture(shared)
        self.torn_down.append(shared)
        self._enter(shared)

    def note_use(self, item: pytest.Item, test_id: str, scope: Scope) -> None:
        dependency = self._recorder.log.dependency
        definitions = _in_use(item)
        # A fixture whose set-up failed or skipped is not in use, and yet decides the outcome.
        declared = getattr(getattr(item, "_fixtureinfo", None), "name2fixturedefs", {})
        for name in {*definitions, *getattr(item, "fixturenames", ())}:
            definition = definitions.get(name) or declared.get(name, [None])[-1]
            scope.add(dependency("supplied" if _is_supplied(name, definition) else "fixture", name))
        for definition in {
            *definitions.values(),
            *(each for group in declared.values() for each in group),
        }:
            shared = self._current.get(definition)
            if shared:
                scope.add(shared.number)
                shared.users.append(test_id)
            code = getattr(getattr(definition, "func", None), "__code__", None)
            if code and native.owner_of(code.co_filename) == LIBRARY:
                scope.add(dependency("library", ""))

    def write(self) -> None:
        for shared in self._all:
            self._recorder.log.write("scope", shared.number, list(shared.scope))
