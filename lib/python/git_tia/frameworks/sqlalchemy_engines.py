"""
What SQLAlchemy keeps from one use to the next: what listeners have done to a pooled connection,
what a lambda has returned for a statement, and how a type of the project converts its values.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from git_tia.built import Built
from git_tia.codes import identity, module_of
from git_tia.kept import Kept
from git_tia.singletons import Singletons
from git_tia.tables import Tables


def start(tables: Tables, singletons: Singletons) -> None:
    connections = Built(tables.codes.scopes)
    statements = Kept(tables.codes, lambda *_: None, needs_code=True)

    def on_pool(namespace: dict[str, Any]) -> None:
        record = namespace["_ConnectionRecord"]
        connections.follow_user(record.get_connection)
        connections.follow_builder(record._ConnectionRecord__connect)

    def on_lambdas(namespace: dict[str, Any]) -> None:
        finder = namespace["LambdaElement"]._retrieve_tracker_rec
        statements.follow_filler(finder, lambda argument: identity(argument(1).__code__))

    def own_type(argument: Callable[[int], object]) -> object:
        return "" if module_of(type(argument(0))) in tables.codes.modules else None

    def on_types(namespace: dict[str, Any]) -> None:
        for name, method in vars(namespace["TypeEngine"]).items():
            if name.startswith("_cached_") or name == "_dialect_info":
                singletons.follow(method, own_type)

    tables.after_library("sqlalchemy.sql.type_api", on_types)
    tables.after_library("sqlalchemy.pool.base", on_pool)
    tables.after_library("sqlalchemy.sql.lambdas", on_lambdas)
