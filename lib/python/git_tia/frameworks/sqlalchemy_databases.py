"""Where SQLAlchemy and Alembic set up a database; see git_tia/sql/set_ups.py."""

from __future__ import annotations

from typing import Any

from git_tia.kept import spy
from git_tia.native import native
from git_tia.sql.set_ups import SetUps
from git_tia.tables import Tables, has_version


def start(tables: Tables, set_ups: SetUps) -> None:
    def follow(function: Any) -> None:
        def before(call: int) -> None:
            revision = native.argument(call, 1)
            set_ups.begin(function.__name__, revision if type(revision) is str else "")

        def after(_call: int, _first: object, _outcome: object, has_failed: bool) -> None:
            set_ups.end(is_known=not has_failed)

        spy(function, before, after)

    def on_sqlalchemy(namespace: dict[str, Any]) -> None:
        if has_version("sqlalchemy", 2, 2):
            follow(namespace["MetaData"].create_all)
            follow(namespace["MetaData"].drop_all)
            # Alembic's env.py may make the first engine, which imports the driver.
            spy(namespace["Engine"].__init__, None, lambda *_: set_ups.follow_drivers())

    def on_alembic(namespace: dict[str, Any]) -> None:
        if has_version("alembic", 1, 1):
            follow(namespace["upgrade"])
            follow(namespace["downgrade"])

    tables.after_library("sqlalchemy", on_sqlalchemy)
    tables.after_library("alembic.command", on_alembic)
