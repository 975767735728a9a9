"""Gives each test the tables that its statements use, and the rows that it leaves there."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container
from typing import Any

from git_tia.databases import unheard
from git_tia.native import native
from git_tia.scopes import Scope, Scopes
from git_tia.sql.catalogs import Database
from git_tia.sql.drivers import Driver
from git_tia.sql.left_rows import Changes, LeftRows, add_changes
from git_tia.sql.made import Made
from git_tia.sql.schema import digest
from git_tia.sql.statements import Statement

Placed = tuple[Made, list[Database]]


class Uses:
    def __init__(self, scopes: Scopes) -> None:
        self._scopes, self._log = scopes, scopes.log
        self._left = LeftRows()
        # By the shared fixture, the test or None: what its set-ups have made, and where.
        self.live: dict[object, list[Placed]] = {}
        self.last: list[Placed] = []  # of the latest set-up
        # The tables that the running test has emptied, and those that it has used without that.
        self.emptied: set[str] = set()
        self._met: set[str] = set()
        self._changes: Changes = {}  # by the running test
        # By shared fixture: its scope, and what it has done to the tables so far.
        self._fixtures: dict[object, tuple[Scope, Changes]] = {}

    def _placed(self) -> list[Placed]:
        """The tables of a set-up can outlive its fixture."""
        return [each for group in tuple(self.live.values()) for each in group] or self.last

    def databases(self) -> list[Database]:
        return list({each.place: each for _, group in self._placed() for each in group}.values())

    def _reached_by(
        self, driver: Driver, connection: object, statement: Statement
    ) -> list[Made] | None:
        """None unless there are several databases. If its own is not known, it may be any."""
        if len(self.last) < 2:
            return None
        place, placed = driver.place_of(connection), self._placed()
        own = [made for made, databases in placed if any(each.place == place for each in databases)]
        if own and self.live:
            return own
        # Dropping a database goes through another, and needs none.
        needs_any = statement.verb == "begin" or any(
            made.effect_of(statement).facts for made, _ in placed
        )
        return [made for made, _ in placed] if needs_any else None

    def use(self, statement: Statement, reached: list[Made] | None = None) -> frozenset[str]:
        """Returns the tables that it may write. Any statement needs the databases in `reached`."""
        written: frozenset[str] = frozenset()
        self.emptied |= statement.emptied
        # These were set up only because a test has asked for them.
        extra = [made for made, _ in self.last[1:]]
        for made in reached or [made for made, _ in self._placed()]:
            effect = made.effect_of(statement)
            is_needed = reached or (effect.facts and made not in extra)
            met = {name: number for name, number in effect.met if name not in self.emptied}
            self._met.update(met)
            facts = [*(made.common if is_needed else ()), *effect.facts, *met.values()]
            if facts:
                self._scopes.share(facts, native.statement(), native.running_lanes())
            written |= effect.written
        return written

    def note(self, driver: Driver, connection: object, statement: Statement) -> None:
        is_open = driver.is_in_transaction(connection)
        written = self.use(statement, self._reached_by(driver, connection, statement))
        self._left.note(object.__hash__(connection), statement, written, is_open=is_open)

    def note_unheard(self, anything: Statement) -> None:
        self._left.note(0, anything, self.use(anything), is_open=False)

    def _take_changes(self, *, counts_open: bool) -> Changes:
        emptied, self.emptied = self.emptied, set()
        with unheard():
            changes = self._left.take(self.databases(), counts_open=counts_open)
        # It would have removed the set-up's rows, if an earlier test had not.
        for name in emptied & changes.keys():
            for made, group in self._placed():
                gone = made.seeds_of(name).difference(*(each.rows.get(name, ()) for each in group))
                changes[name][1].update(gone - changes[name][1].keys())
        return changes

    def credit_test(self) -> None:
        """With what has changed since anyone was last credited."""
        add_changes(self._changes, self._take_changes(counts_open=True))

    def credit_refill(self, lists: Container[str]) -> None:
        """What is new in the tables in `lists` tells only which tests have gone before."""
        for name, (added, removed) in self._take_changes(counts_open=True).items():
            emptied = self._changes[name][1] if name in self._changes else Counter()
            add_changes(
                self._changes, {name: (added & emptied if name in lists else added, removed)}
            )

    def credit_fixture(self, fixture: object, scope: Scope) -> Changes:
        """Return all that it has changed so far."""
        _, changes = self._fixtures.setdefault(fixture, (scope, {}))
        add_changes(changes, self._take_changes(counts_open=False))
        return changes

    def _note_left(self, scope: Scope, changes: Changes, summary: Callable[[Any], object]) -> None:
        for name, (added, removed) in changes.items():
            if added:
                scope.add(self._log.dependency("rows", f"{digest(summary(added))} +{name}"))
            if any(made.was_seeded(name, removed) for made, _ in self._placed()):
                scope.add(self._log.dependency("rows", f"{digest(summary(Counter()))} -{name}"))

    def end_fixture(self, fixture: Any, scope: Scope) -> None:
        """Its users inherit from it anyway. Others can meet its rows, unless a class has them."""
        _, before = self._fixtures.get(fixture, (scope, {}))
        during = {} if fixture.scope == "class" else before.copy()
        changes, name = self.credit_fixture(fixture, scope), (fixture.baseid, fixture.argname)
        self._note_left(scope, during, lambda rows: (name, "while in use", rows.total()))
        self._note_left(scope, changes, lambda rows: (name, rows.total()))
        # It may be set up again.
        ended = self._fixtures.pop(fixture)
        if any(added for added, _ in changes.values()):
            self._fixtures[name] = ended

    def begin_test(self) -> None:
        self._take_changes(counts_open=False)

    def end_test(self, scope: Scope, test_id: str) -> None:
        changes, self._changes = self._changes, {}
        self._note_left(scope, changes, lambda rows: (test_id, sorted(rows.items())))
        # Only the number of a fixture's rows is compared, since factories make up their values.
        for fixture, left in self._fixtures.values():
            if any(added and name in self._met for name, (added, _) in left.items()):
                scope.update(fixture)
        self._met.clear()
