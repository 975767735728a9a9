"""Finds the rows that a test or a shared fixture leaves for later tests."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from git_tia.sql.catalogs import Database, Rows
from git_tia.sql.statements import Statement

# What a part of a run has done to each table: the rows that it has added, and those removed.
Changes = dict[str, tuple[Rows, Rows]]

_UNREADABLE = "rows that cannot be read"


def add_changes(changes: Changes, later: Changes) -> None:
    for name, (added, removed) in later.items():
        more, fewer = changes.get(name, (Counter(), Counter()))
        changes[name] = (more + added) - (fewer + removed), (fewer + removed) - (more + added)


class Transaction:
    """The tables that a connection has written, and has not been seen to commit or roll back."""

    def __init__(self, *, is_explicit: bool) -> None:
        self.is_explicit = is_explicit  # If not, the driver may have committed each statement.
        self.steps: list[str | frozenset[str]] = []  # savepoints, and tables

    def tables(self) -> set[str]:
        return {name for step in self.steps if type(step) is frozenset for name in step}


class LeftRows:
    """Most tests roll back, and then no table has to be read."""

    def __init__(self) -> None:
        self._open: dict[int, Transaction] = {}  # by connection
        self._written: set[str] = set()

    def note(
        self, connection: int, statement: Statement, tables: frozenset[str], *, is_open: bool
    ) -> None:
        """`tables` are those that it may write, and `is_open` says if a transaction has begun."""
        if connection in self._open and (not is_open or statement.verb in ("commit", "end")):
            self._written |= self._open.pop(connection).tables()
        if statement.verb == "rollback" and connection in self._open:
            steps = self._open[connection].steps
            # A savepoint from before this part takes back all that the part has done.
            while steps and steps[-1] != statement.savepoint:
                steps.pop()
        elif tables or statement.verb == "savepoint":
            transaction = self._open.setdefault(connection, Transaction(is_explicit=is_open))
            transaction.steps.append(statement.savepoint or tables)

    def take(self, databases: Iterable[Database], *, counts_open: bool) -> Changes:
        """What has changed since the last call."""
        written, self._written = self._written, set()
        while self._open:
            _, transaction = self._open.popitem()
            if counts_open or not transaction.is_explicit:
                written |= transaction.tables()
        changes: Changes = {}
        for database in databases if written else ():
            names = written & database.rows.keys()
            try:
                now = database.read_rows(names) if names else {}
            except Exception:
                changes.update((name, (Counter([_UNREADABLE]), Counter())) for name in names)
                continue
            for name, rows in now.items():
                before, database.rows[name] = database.rows[name], rows
                add_changes(changes, {name: (rows - before, before - rows)})
        return changes
