"""Reads what a connection of sqlite3 has in its tables, without running the project's code."""

from __future__ import annotations

import _thread
import gc
import sys
from binascii import crc32
from collections.abc import Iterator
from contextlib import contextmanager
from functools import _lru_cache_wrapper
from typing import Any

Tables = set[tuple[int, int]]  # digests of a name and of the rows

_MAX_ROWS = 10000

# The threads in which the recorder itself is talking to a database.
readers: set[int] = set()
# The identities of the connections whose rows git_tia/sql follows, table by table.
followed: set[int] = set()


@contextmanager
def unheard() -> Iterator[None]:
    readers.add(_thread.get_ident())
    try:
        yield
    finally:
        readers.discard(_thread.get_ident())


def _quoted(name: bytes) -> str:
    return '"' + name.decode().replace('"', '""') + '"'


def has_callbacks(sqlite: Any, connection: object) -> bool:
    """A tracer, an authorizer or a handler of progress would hear of each query."""
    if sys.version_info < (3, 11):  # They cannot be found.
        return True
    rows = sqlite.Connection.row_factory.__get__(connection)
    texts = sqlite.Connection.text_factory.__get__(connection)
    return any(
        callable(each)
        and each is not rows
        and each is not texts
        and not issubclass(type(each), (type, _lru_cache_wrapper))
        for each in gc.get_referents(connection)
    )


def is_in_transaction(sqlite: Any, connection: object) -> bool:
    try:
        return bool(sqlite.Connection.in_transaction.__get__(connection))
    except sqlite.ProgrammingError:  # It is closed.
        return False


def _read(cursor: Any) -> Tables:
    # Only blobs and numbers pass no factory and no converter.
    names = "select cast(name as blob) from sqlite_master where sql like 'create table%'"
    tables = set()
    for (name,) in cursor.execute(names).fetchall():
        query = "select cast(name as blob) from pragma_table_info(cast(? as text))"
        columns = cursor.execute(query, (name,)).fetchall()
        row = "||','||".join(f"quote({_quoted(column)})" for (column,) in columns)
        count, rows = cursor.execute(
            f"select (select count(*) from {_quoted(name)}), cast(group_concat(r) as blob) "
            f"from (select {row} as r from {_quoted(name)} limit {_MAX_ROWS})"
        ).fetchone()
        tables.add((crc32(name) & 0xFFFF, crc32(rows or b"", count)))
    return tables


def tables_of(connection: object) -> Tables:
    sqlite: Any = sys.modules.get("_sqlite3")
    if object.__hash__(connection) in followed:
        return set()
    try:
        if has_callbacks(sqlite, connection):
            return {(0, sqlite.Connection.total_changes.__get__(connection))}
        with unheard():
            return _read(sqlite.Cursor(connection))
    except Exception:  # It is closed, or another thread's.
        return set()
