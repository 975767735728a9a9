"""
The pytest plugin that keeps a database's set-up apart from the tests that use it. What the set-up
runs and reads goes to no test. They depend on the tables that it has made, each by its digest, and
lib/select/rule-databases.c has it run again and compares those. Where a database cannot be read,
its users inherit from the set-up as from any fixture.
"""

from __future__ import annotations

import sys
from collections.abc import Container, Iterator
from functools import partial
from typing import Any

import pytest

from git_tia.classes import Classes
from git_tia.codes import Codes
from git_tia.databases import followed, unheard
from git_tia.left_state import LeftState
from git_tia.native import native
from git_tia.scopes import CODE, Scope
from git_tia.sql.catalogs import Database, NotNow
from git_tia.sql.drivers import Driver, Drivers
from git_tia.sql.found import Found
from git_tia.sql.made import Made
from git_tia.sql.schema import Schema, digest
from git_tia.sql.statements import Statement
from git_tia.sql.uses import Uses
from git_tia.tables import attributes_of

# The kinds of dependency whose only effect is taken to be on the database.
_COMPARED = frozenset(
    "class entry function holds imports lambda library line list lookup mention module probe "
    "ran read runs variable".split()
)
_INPUTS = "probe", "read", "variable"
_MAX_STATEMENTS = 5000  # that are kept parsed


class SetUp:
    """One call that builds a database, until its result is known."""

    def __init__(self, users: list[Scope], owner: object, *, is_apart: bool) -> None:
        self.users, self.owner, self.is_apart = users, owner, is_apart
        self.name: list[object] = []  # what tells it from others, in this run and the next
        self.scope: Scope = set()
        self.alias = ""  # of the database that it is making, if it makes only those in demand
        self.relations: dict[str, list[str]] = {}
        self.unread: dict[object, tuple[str, Database]] = {}  # by place, each with its alias
        self.results: dict[str, tuple[Schema, list[Database]]] = {}  # by alias
        self.connections: dict[int, tuple[Driver, object]] = {}
        self.moves_sequences = False
        self.settings: dict[str, str] = {}  # of its connections, which the tests may go on using


class SetUps:
    def __init__(self, codes: Codes, left_state: LeftState, classes: Classes) -> None:
        self._scopes, self._log, self._modules = codes.scopes, codes.scopes.log, codes.modules
        self._left_state, self._classes = left_state, classes
        self._drivers = Drivers(self._on_statement)
        self._uses = Uses(codes.scopes)
        self._statements: dict[str | None, Statement] = {}
        self._depth = 0  # of the calls that are setting up
        self._current: SetUp | None = None  # that is running, or whose result cannot be read yet
        self._made: dict[tuple[str, str], Made] = {}  # by name and digest
        # By the shared fixture, the test or None: those through which its set-ups have worked.
        self._connections: dict[object, list[int]] = {}
        self._inputs: Scope = set()  # of all set-ups
        self._migrations: set[str] = set()  # the paths of the modules that they have loaded
        self._files: set[str] = set()  # the keys of those that hold the databases
        self._fixtures: list[Any] = []  # those that are being set up
        self._may_be_apart = False
        self._found = Found()
        self._has_looked = False  # at a database that was there before

    def begin(self, *name: object) -> None:
        self._depth += 1
        if self._depth > 1 or self._log.is_child:
            return
        self._drivers.follow_new()
        if self._scopes.test is None:
            self._classes.forget()
        else:
            self._classes.note()
        self._left_state.enter_part()
        self._scopes.flush()
        users = self._scopes.users()
        if self._current and self._current.users[0] is not users[0]:
            self._settle(is_last_chance=True)
        shared = [each for each in self._fixtures if each.scope != "function"]
        is_apart = self._may_be_apart and native.statement() is None
        owner = shared[-1] if shared else "test" if self._scopes.test is not None else None
        set_up = self._current = self._current or SetUp(users, owner, is_apart=is_apart)
        set_up.name += *name, *((each.baseid, each.argname) for each in self._fixtures[-1:])
        set_up.name += _callers()
        self._scopes.aside = set_up.scope

    def follow_drivers(self) -> None:
        """Call this before a driver that has just been imported is used."""
        self._drivers.follow_new()

    def begin_alias(self, alias: str) -> None:
        """What follows is made only if a selected test asks for it, so it is compared apart."""
        if self._current:
            self._current.alias = alias

    def add_relations(self, relations: dict[str, list[str]]) -> None:
        if self._current:
            self._current.relations.update(relations)

    def end(self, *, is_known: bool) -> None:
        """If it is not known, the call has failed, or has made something that cannot be read."""
        self._depth -= 1
        set_up = self._current
        if self._depth or not set_up or self._log.is_child:
            return
        self._classes.note()
        self._scopes.flush()
        self._scopes.aside = None
        self._left_state.leave_part(set_up.scope)
        set_up.is_apart &= self._drivers.follow_new() and is_known
        self._settle(is_last_chance=False)

    def _read(self, set_up: SetUp) -> None:
        for driver, connection in set_up.connections.values():
            if driver.hides_transactions and driver.is_in_transaction(connection):
                raise NotNow
        for place, (alias, database) in tuple(set_up.unread.items()):
            schema, databases = set_up.results.setdefault(alias, (Schema(set_up.relations), []))
            database.add_to(schema, with_sequences=set_up.moves_sequences)
            databases.append(set_up.unread.pop(place)[1])

    def _settle(self, *, is_last_chance: bool) -> None:
        set_up = self._current
        if not set_up or self._scopes.aside is not None:
            return
        self._current = None
        try:
            with unheard():
                self._read(set_up)
        except NotNow:
            if not is_last_chance:
                self._current = set_up
                return
        except Exception:
            set_up.is_apart = False
        is_read = bool(set_up.results) and not set_up.unread
        kept = set_up.scope
        if is_read:
            made = self._adopt(set_up)
            kept = self._inherited(set_up.scope) | made.common if set_up.is_apart else kept
        for scope in set_up.users:
            scope.update(kept)

    def _adopt(self, set_up: SetUp) -> Made:
        """Return what it has made first, without which it makes nothing."""
        self._uses.last = []
        for alias, (schema, databases) in set_up.results.items():
            schema.rest += map(str, set_up.settings.items())
            key = digest(set_up.name, alias) if set_up.is_apart else "", schema.close()
            if key not in self._made:
                self._made[key] = Made(self._log, *key, schema)
            self._uses.last.append((self._made[key], databases))
            for database in databases:
                self._found.forget(database.place)
            files = [file for each in databases for file in each.files()]
            self._left_state.folders.databases.update(files)
            self._files.update(files if set_up.is_apart else ())
        followed.update(set_up.connections)
        self._connections.setdefault(set_up.owner, []).extend(set_up.connections)
        self._uses.live.setdefault(set_up.owner, []).extend(self._uses.last)
        if set_up.is_apart:
            self._inputs.update(set_up.scope)
        return self._uses.last[0][0]

    def _is_migration(self, path: str) -> bool:
        """Alembic runs its files without importing them, and Django's have a class of this name."""
        names = [name for name, each in tuple(self._modules.items()) if each == path]
        return all("Migration" in attributes_of(sys.modules.get(name)) for name in names)

    def _inherited(self, scope: Scope) -> Scope:
        """Code that is no migration, such as a signal's receiver, may keep something in Python."""
        self._migrations.update(filter(self._is_migration, self._log.keys_of("runs", scope)))
        facts = {number: self._log.identity(number) for number in scope}
        inherited = {number for number, (kind, _, _) in facts.items() if kind not in _COMPARED}
        code = {
            number
            for number, (kind, path, _) in facts.items()
            if kind in CODE and path not in self._migrations
        }
        if not code:
            return inherited
        inputs = {
            number
            for number, (kind, key, _) in facts.items()
            if kind in _INPUTS and not key.endswith(".py") and key not in self._files
        }
        return inherited | code | inputs | self._scopes.perhaps_touched(scope)

    def _parse(self, text: str | None) -> Statement:
        statement = self._statements.get(text)
        if statement is None:
            if len(self._statements) > _MAX_STATEMENTS:
                self._statements.clear()
                for made in tuple(self._made.values()):
                    made.forget_statements()
            statement = self._statements[text] = Statement(text)
        return statement

    def _note_in_set_up(self, driver: Driver, connection: object, statement: Statement) -> None:
        set_up, key = self._current, object.__hash__(connection)
        if set_up and statement.setting:
            set_up.settings[statement.setting[1]] = statement.setting[2]
        if not set_up or not (statement.targets or statement.sees_schema):
            return
        self._uses.emptied |= statement.emptied
        set_up.moves_sequences |= not statement.words.isdisjoint(("restart", "setval"))
        if key not in set_up.connections:
            set_up.connections[key] = driver, connection
            database = driver.database_of(connection)
            with unheard():
                database.locate()
            self._found.forget(database.place)
            set_up.unread.setdefault(database.place, (set_up.alias, database))

    def _adopt_as_found(self, driver: Driver, connection: object) -> None:
        """It was migrated before pytest started, so any change to a file may have changed it."""
        origin = self._log.dependency("opaque", "the migration of the database")
        may_be_apart = self._scopes.test is not None or self._may_be_apart
        # Only one such database is compared by table, and only if the tests set up none.
        if may_be_apart and not (
            self._has_looked or self._uses.last or self._current or native.statement()
        ):
            self._has_looked = True
            database = driver.database_of(connection)
            self._current = SetUp(self._scopes.users(), None, is_apart=True)
            self._current.unread[database.place] = "", database
            self._settle(is_last_chance=True)
            if self._uses.last:
                self._inputs.add(origin)
                return
        self._scopes.share([origin], native.statement(), native.running_lanes())

    def _on_statement(self, driver: Driver, connection: object, text: str | None) -> None:
        if self._log.is_child:
            return
        try:
            statement = self._parse(text)
            if self._scopes.aside is not None:
                self._note_in_set_up(driver, connection, statement)
                return
            # What a statement does cannot be told from what the set-up has done.
            self._settle(is_last_chance=bool(statement.targets or statement.sees_schema))
            is_in_fixture = bool(self._fixtures) or self._scopes.test is None
            if self._found.is_used_by(driver, connection, statement, is_in_fixture=is_in_fixture):
                self._adopt_as_found(driver, connection)
            self._uses.note(driver, connection, statement)
        except Exception:
            native.see("opaque", "a database that the recorder lost track of")

    def see_table(self, name: str) -> None:
        """As if it were read, for a framework that has kept its rows."""
        if self._scopes.aside is None and not self._log.is_child:
            self._uses.use(self._parse(f"select from {name}"))

    def _note_unheard(self) -> None:
        """A child process, or a driver that is not followed, may have done anything."""
        scope = self._scopes.test
        if scope is None or not self._uses.last:
            return
        self._scopes.flush()
        kinds = list(map(type, self._uses.databases()))
        if not self._drivers.follow_new(kinds) or self._log.keys_of("child", tuple(scope)):
            self._uses.note_unheard(self._parse(None))

    def _note_test_changes(self) -> None:
        self._settle(is_last_chance=True)
        self._note_unheard()
        self._uses.credit_test()

    def begin_refill(self) -> None:
        """A framework has emptied the tables, and now makes again what its set-up had made."""
        if not self._depth and not self._log.is_child:
            self._note_test_changes()

    def end_refill(self, lists: Container[str]) -> None:
        if not self._depth and not self._log.is_child:
            self._settle(is_last_chance=True)
            self._uses.credit_refill(lists)

    def _release(self, owner: object) -> None:
        followed.difference_update(self._connections.pop(owner, ()))
        for _, databases in self._uses.live.pop(owner, ()):
            for database in databases:
                database.release()

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config: pytest.Config) -> None:
        """The controller of xdist sets up for other processes, which know nothing of it."""
        is_dealing = getattr(config.option, "dist", "no") != "no"
        self._may_be_apart = not is_dealing or hasattr(config, "workerinput")

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Iterator[None]:
        is_shared = fixturedef.scope != "function"
        scope = self._scopes.users()[0]
        if is_shared:
            self._note_test_changes()
            # Finalizers run last to first.
            fixturedef.addfinalizer(partial(self._end_fixture, fixturedef, scope))
        self._fixtures.append(fixturedef)
        yield
        self._fixtures.pop()
        if is_shared:
            self._settle(is_last_chance=True)
            self._uses.credit_fixture(fixturedef, scope)
            fixturedef.addfinalizer(self._note_test_changes)

    def _end_fixture(self, fixture: object, scope: Scope) -> None:
        self._settle(is_last_chance=True)
        self._uses.end_fixture(fixture, scope)
        self._release(fixture)
        self._claim_files(scope)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_call(self) -> Iterator[None]:
        """A test that runs migrations itself may be about anything that they do."""
        before, self._may_be_apart = self._may_be_apart, False
        yield
        self._may_be_apart = before

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: object) -> Iterator[None]:
        self._settle(is_last_chance=True)
        self._uses.begin_test()
        yield
        scope = self._scopes.test
        self._settle(is_last_chance=True)
        if scope is None or not self._uses.last:
            return
        # The last test has seen the database go, and its changes were taken before that.
        if self._uses.live or nextitem:
            self._note_test_changes()
        self._uses.end_test(scope, item.nodeid)
        self._release("test")
        self._claim_files(scope)

    def _claim_files(self, scope: Scope) -> None:
        """The file of a database that is reused counts by its tables."""
        if not self._files:
            return
        self._scopes.flush()
        files = self._log.known("read", self._files) | self._log.known("probe", self._files)
        self._inputs |= files
        self._scopes.followed_lasting |= files
        scope -= files

    @pytest.hookimpl(tryfirst=True)
    def pytest_unconfigure(self) -> None:
        self._settle(is_last_chance=True)
        if self._inputs and not self._log.is_child:
            tables = [number for made in self._made.values() for number in made.all_facts()]
            self._log.write("set-ups", list(self._inputs), tables)
        self._may_be_apart = False


def _callers() -> list[tuple[str, str]]:
    """The project's functions that are on the stack."""
    frame: Any = sys._getframe()
    callers = []
    while frame:
        if place := native.place(frame.f_code):
            callers += [(place[1], frame.f_code.co_name)] if place[0] in CODE else []
        frame = frame.f_back
    return callers
