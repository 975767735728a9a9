"""What one set-up has made, as the facts that a statement depends on; see lib/map/fact.h."""

from __future__ import annotations

from typing import NamedTuple

from git_tia.log import Log
from git_tia.sql.catalogs import CATALOGUE, Rows
from git_tia.sql.schema import Schema, Use, digest
from git_tia.sql.statements import DELETE, READ, WRITE, Statement

_WHOLE, _NAMES, _REST = ("*", ""), ("?", ""), ("-", "")


class Effect(NamedTuple):
    facts: list[int]
    met: list[tuple[str, int]]  # each table whose left rows it can meet, and the fact for that
    written: frozenset[str]


class Made:
    """It has no name if its users inherit from the set-up. Only its rows are followed then."""

    def __init__(self, log: Log, name: str, whole: str, schema: Schema) -> None:
        self._log, self._name, self._schema = log, name, schema
        self._digests = {
            _WHOLE: whole,
            _NAMES: digest(sorted(schema.tables)),
            _REST: digest(sorted(set(schema.rest))),
        }
        self._effects: dict[Statement, Effect] = {}
        self.common = {log.dependency("set-up", name), self._fact(_REST)} if name else set()

    def _fact(self, use: Use) -> int:
        if use not in self._digests:
            self._digests[use] = self._schema.digest_of(use)
        return self._log.dependency("table", f"{self._digests[use]} {self._name} {''.join(use)}")

    def all_facts(self) -> list[int]:
        uses = [(use, name) for name in self._schema.tables for use in (READ, WRITE, DELETE)]
        return list(map(self._fact, (_WHOLE, _NAMES, _REST, *uses))) if self._name else []

    def effect_of(self, statement: Statement) -> Effect:
        effect = self._effects.get(statement)
        if effect is None:
            effect = self._effects[statement] = self._work_out(statement)
        return effect

    def _work_out(self, statement: Statement) -> Effect:
        schema = self._schema
        uses = schema.uses_of(statement)
        reached = schema.reach(uses)
        if statement.sees_schema:
            uses.append(_WHOLE)
        # A table that is not there may come.
        if not schema.tables.keys() >= set(statement.targets):
            uses.append(_NAMES)
        met = {name for _, name in reached if name in schema.seeds}
        written = {name for use, name in reached if use != READ}
        met.update([CATALOGUE] if uses else ())
        written.update([CATALOGUE] if statement.verb in ("alter", "create", "drop") else ())
        joined = statement.targets if statement.only_inserts else ()
        signs = {name: ">" if name in joined else "?" for name in met}
        return Effect(
            list(map(self._fact, uses)) if self._name else [],
            [
                (name, self._log.dependency("rows", f"0 {sign}{name}"))
                for name, sign in signs.items()
            ],
            frozenset(written),
        )

    def was_seeded(self, name: str, rows: Rows) -> bool:
        if name == CATALOGUE:
            return bool(rows)
        return not self.seeds_of(name).isdisjoint(rows)

    def seeds_of(self, name: str) -> set[str]:
        return self._schema.seeds.get(name, set())

    def forget_statements(self) -> None:
        self._effects.clear()
