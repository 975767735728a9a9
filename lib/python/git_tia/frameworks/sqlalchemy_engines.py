"""A pool keeps what listeners have done to a connection, and a cache what a lambda has returned."""

from __future__ import annotations

from typing import Any

from git_tia.built import Built
from git_tia.codes import identity
from git_tia.kept import Kept
from git_tia.tables import Tables


def start(tables: Tables) -> None:
    connections = Built(tables.codes.scopes)
    statements = Kept(tables.codes, lambda *_: None, needs_code=True)

    def on_pool(namespace: dict[str, Any]) -> None:
        record = namespace["_ConnectionRecord"]
        connections.follow_user(record.get_connection)
        connections.follow_builder(record._ConnectionRecord__connect)

    def on_lambdas(namespace: dict[str, Any]) -> None:
        finder = namespace["LambdaElement"]._retrieve_tracker_rec
        statements.follow_filler(finder, lambda argument: identity(argument(1).__code__))

    tables.after_library("sqlalchemy.pool.base", on_pool)
    tables.after_library("sqlalchemy.sql.lambdas", on_lambdas)
