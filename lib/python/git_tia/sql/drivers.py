"""Hears each statement that goes to SQLite or PostgreSQL, whichever framework has made it."""

from __future__ import annotations

import _thread
import sys
from collections.abc import Callable, Container, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

from git_tia.databases import is_in_transaction, readers, unheard
from git_tia.native import native
from git_tia.sql.catalogs import Database, Postgres, Query, Sqlite

# While one of these is imported, statements may go by unheard.
_UNFOLLOWED = (
    "MySQLdb",
    "adbc_driver_manager",
    "aiomysql",
    "apsw",
    "asyncmy",
    "connectorx",
    "cx_Oracle",
    "mysql.connector",
    "oracledb",
    "pg8000",
    "pgdb",
    "psqlpy",
    "psycopg2cffi",
    "pymssql",
    "pymysql",
    "pyodbc",
    "pysqlite3",
    "sqlcipher3",
    "sqlean",
)
_GIVEN = "the first argument"
_IDLE = 0  # libpq's PQTRANS_IDLE
_PATIENCE = 10  # seconds


def _text_of(query: object) -> str | None:
    """psycopg has objects for the pieces of a statement."""
    if issubclass(type(query), str):
        return str.__str__(query)
    if type(query) is bytes:
        return query.decode(errors="replace")
    if type(query) in (list, tuple):
        pieces = list(map(_text_of, query))  # type: ignore[call-overload]
        return None if None in pieces else " ".join(pieces)
    if type(query).__module__ not in ("psycopg.sql", "psycopg2.sql"):
        return None
    own = native.own_dict(query) or {}
    is_value = type(query).__name__ in ("Literal", "Placeholder")
    return "" if is_value else _text_of(own.get("_obj", own.get("_wrapped")))


class Driver:
    module = ""
    reaches: type[Database] = Postgres
    hides_transactions = True  # whether its database is read through another connection

    def __init__(self, listener: Callable[[Driver, object, str | None], None]) -> None:
        self._listener = listener
        self.library: Any = sys.modules[self.module]

    def follow(self) -> bool:
        """Return whether the library has the shape that is known."""
        raise NotImplementedError

    def is_in_transaction(self, connection: Any) -> bool:
        raise NotImplementedError

    def database_of(self, connection: Any) -> Database:
        raise NotImplementedError

    def place_of(self, connection: object) -> object:
        """None if it is closed."""
        try:
            return self.database_of(connection).place
        except Exception:
            return None

    def _hear(self, connection: object, query: object) -> None:
        if _thread.get_ident() not in readers:
            self._listener(self, connection, _text_of(query))

    def _follow_methods(self, kind: type, texts: dict[str, str | None], *, is_cursor: bool) -> bool:
        """For a class of C code."""
        find = vars(kind)["connection"].__get__ if is_cursor else lambda connection: connection

        def before(text: str | None, owner: object, argument: object) -> None:
            self._hear(find(owner), argument if text is _GIVEN else text)

        return all(
            native.spy_on_method(vars(kind)[name], partial(before, text))
            for name, text in texts.items()
            if name in vars(kind)
        )

    def _follow_function(self, function: Any, find: Callable[[Any, Any], tuple[Any, Any]]) -> bool:
        """`find` makes the connection and the query of the first two arguments."""

        def before(call: int) -> None:
            second = native.argument(call, 1) if function.__code__.co_argcount > 1 else None
            self._hear(*find(native.argument(call, 0), second))

        return native.spy(function.__code__, before, lambda *_: None)


class Sqlite3(Driver):
    module = "_sqlite3"
    reaches = Sqlite
    hides_transactions = False

    def follow(self) -> bool:
        executing: dict[str, str | None] = dict.fromkeys(
            ("execute", "executemany", "executescript"), _GIVEN
        )
        others = {"commit": "commit", "rollback": "rollback", "close": ""}
        unknown = dict.fromkeys(("backup", "blobopen", "deserialize", "serialize"))
        return self._follow_methods(
            self.library.Cursor, executing, is_cursor=True
        ) and self._follow_methods(
            self.library.Connection, {**executing, **others, **unknown}, is_cursor=False
        )

    def is_in_transaction(self, connection: Any) -> bool:
        return is_in_transaction(self.library, connection)

    def database_of(self, connection: Any) -> Database:
        return Sqlite(connection)


@contextmanager
def _through_libpq(connect: Callable[..., Any], parameters: dict[str, Any]) -> Iterator[Query]:
    with closing(connect(**parameters)) as connection:
        connection.autocommit = True
        cursor = connection.cursor()

        def query(text: str) -> list[Any]:
            cursor.execute(text)
            return list(cursor.fetchall())

        yield query


def _postgres(connect: Any, parameters: dict[str, Any], password: str) -> Database:
    given = {**parameters, "password": password or None, "connect_timeout": _PATIENCE}
    place = tuple(map(parameters.get, ("host", "port", "dbname")))
    return Postgres(place, partial(_through_libpq, connect, given))


class Psycopg2(Driver):
    module = "psycopg2._psycopg"

    def follow(self) -> bool:
        executing = dict.fromkeys(("callproc", "copy_expert", "execute", "executemany"), _GIVEN)
        return self._follow_methods(
            self.library.cursor, {**executing, "copy_from": None, "copy_to": None}, is_cursor=True
        ) and self._follow_methods(
            self.library.connection, {"commit": "commit", "rollback": "rollback"}, is_cursor=False
        )

    def is_in_transaction(self, connection: Any) -> bool:
        kind = self.library.connection
        is_closed = kind.closed.__get__(connection)
        return not is_closed and kind.get_transaction_status(connection) != _IDLE

    def database_of(self, connection: Any) -> Database:
        info = self.library.ConnectionInfo(connection)
        return _postgres(sys.modules["psycopg2"].connect, info.dsn_parameters, info.password)


class Psycopg(Driver):
    module = "psycopg"

    def follow(self) -> bool:
        cursor = self.library.Cursor
        copy = getattr(cursor, "_start_copy_gen", None) or cursor._start_copy
        return all(
            self._follow_function(each, lambda cursor, query: (cursor._conn, query))
            for each in {cursor._convert_query, self.library.ClientCursor._convert_query, copy}
        ) and self._follow_function(self.library.Connection._exec_command, lambda *both: both)

    def is_in_transaction(self, connection: Any) -> bool:
        return not connection.closed and connection.pgconn.transaction_status != _IDLE

    def database_of(self, connection: Any) -> Database:
        info = connection.info
        return _postgres(self.library.Connection.connect, info.get_parameters(), info.password)


def _in_own_thread(work: Callable[[], Any]) -> Any:
    """The tests' thread may be running a loop of asyncio. threading would number the new one."""
    outcome: list[Any] = []
    done = _thread.allocate_lock()

    def run() -> None:
        try:
            with unheard():
                outcome.append(work())
        except Exception as error:
            outcome.append(error)
        finally:
            done.release()

    done.acquire()
    _thread.start_new_thread(run, ())
    done.acquire()
    if isinstance(outcome[0], Exception):
        raise outcome[0]
    return outcome[0]


@contextmanager
def _through_asyncpg(library: Any, parameters: dict[str, Any]) -> Iterator[Query]:
    asyncio: Any = sys.modules["asyncio"]
    with closing(asyncio.SelectorEventLoop()) as loop:

        def wait_for(task: object) -> Any:
            return _in_own_thread(lambda: loop.run_until_complete(task))

        connection = wait_for(library.connect(**parameters, timeout=_PATIENCE, loop=loop))
        try:
            yield lambda text: wait_for(connection.fetch(text))
        finally:
            wait_for(connection.close())


class Asyncpg(Driver):
    module = "asyncpg"

    def follow(self) -> bool:
        connection, prepared = self.library.Connection, self.library.prepared_stmt.PreparedStatement
        # It asks for types by itself, and a table's digest covers those of its columns.
        own = [each for each in vars(self.library.introspection).values() if type(each) is str]

        def given(connection: Any, query: Any) -> tuple[Any, Any]:
            return connection, "" if type(query) is str and query in own else query

        def kept(statement: Any, _: object) -> tuple[Any, Any]:
            return given(statement._connection, statement._query)

        functions = {
            connection.execute: given,
            connection._get_statement: given,
            connection._copy_in: given,
            connection._copy_out: given,
            connection.copy_records_to_table: lambda connection, _: (connection, None),
            prepared._PreparedStatement__do_execute: kept,
            prepared.cursor.__wrapped__: kept,
        }
        return all(self._follow_function(*each) for each in functions.items())

    def is_in_transaction(self, connection: Any) -> bool:
        return not connection.is_closed() and connection.is_in_transaction()

    def database_of(self, connection: Any) -> Database:
        address, given = connection._addr, connection._params
        host, port = address.rsplit("/.s.PGSQL.") if type(address) is str else address[:2]
        names = "user", "password", "database", "server_settings"
        parameters = {"host": host, "port": port, **{name: getattr(given, name) for name in names}}
        place = host, str(port), given.database
        return Postgres(place, partial(_through_asyncpg, self.library, parameters))


class Drivers:
    def __init__(self, listener: Callable[[Driver, object, str | None], None]) -> None:
        self._listener = listener
        self._left: list[type[Driver]] = [Sqlite3, Psycopg, Psycopg2, Asyncpg]
        self._has_odd_one = False

    def follow_new(self, kinds: Container[type] = (Postgres, Sqlite)) -> bool:
        """Return whether all statements to such databases were heard since the last call."""
        new = [kind for kind in self._left if kind.module in sys.modules]
        for kind in new:
            self._left.remove(kind)
            try:
                self._has_odd_one |= not kind(self._listener).follow()
            except (AttributeError, KeyError):
                self._has_odd_one = True
        is_late = any(kind.reaches in kinds for kind in new)
        return not (is_late or self._has_odd_one or any(map(sys.modules.__contains__, _UNFOLLOWED)))
