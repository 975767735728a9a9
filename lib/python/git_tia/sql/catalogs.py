"""Reads the definitions and the rows of a database, without disturbing the tests' connections."""

from __future__ import annotations

import os
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from typing import Any

from git_tia.databases import has_callbacks, is_in_transaction
from git_tia.native import native
from git_tia.sql.schema import Schema, digest
from git_tia.sql.statements import words_of

Query = Callable[[str], list[Any]]
Rows = Counter[str]  # digests of rows, without the columns that differ from run to run

# Stands for a table whose rows are the definitions of all others.
CATALOGUE = "the catalogue"

_MAX_ROWS = 100000
# Types whose values come from the clock or from chance. Django keeps a UUID in a char(32).
_VOLATILE = r"date|time|uuid|^char\(32\)$"


class NotNow(Exception):
    """The database may become readable, in another thread or when a transaction has ended."""


def _quoted(name: str, mark: str = '"') -> str:
    return mark + name.replace(mark, mark * 2) + mark


class Database:
    _catalogue = ""  # the query for that table

    def __init__(self, place: object) -> None:
        self.place = place  # equal for one database
        # By table: the queries that give each row in full, and as `Rows` has it.
        self._selects: dict[str, list[str]] = {}
        self.rows: dict[str, Rows] = {}  # as last seen

    def _open(self) -> AbstractContextManager[Query]:
        raise NotImplementedError

    def _describe(self, query: Query, schema: Schema, *, with_sequences: bool) -> None:
        raise NotImplementedError

    def _select(self, query: Query, name: str) -> list[Any]:
        selects = self._selects[name]
        return [row for select in selects for row in query(f"{select} limit {_MAX_ROWS}")]

    def add_to(self, schema: Schema, *, with_sequences: bool) -> None:
        self._selects.clear()
        with self._open() as query:
            self._describe(query, schema, with_sequences=with_sequences)
            for name in self._selects:
                rows = self._select(query, name)
                self.rows[name] = Counter(digest(part) for _, part in rows)
                schema.seeds.setdefault(name, set()).update(self.rows[name])
                # What is too large to compare never equals anything.
                whole = [each for each, _ in rows] if len(rows) < _MAX_ROWS else os.urandom(8)
                schema.table(name).parts.append(digest(whole))
            self._selects[CATALOGUE] = [self._catalogue]
            self.rows[CATALOGUE] = self._rows(query, CATALOGUE)

    def _rows(self, query: Query, name: str) -> Rows:
        return Counter(digest(part) for _, part in self._select(query, name))

    def read_rows(self, names: Iterable[str]) -> dict[str, Rows]:
        with self._open() as query:
            return {name: self._rows(query, name) for name in names}

    def locate(self) -> None:
        """Call this while its connection is in use, which may be closed when it is read."""

    def files(self) -> list[str]:
        """The keys of those that hold it."""
        return []

    def release(self) -> None:
        """From here on, keep nothing of the tests' alive."""


class Sqlite(Database):
    """Only its own connection can read a database in memory, or an open transaction."""

    _catalogue = "select 0, cast(sql as blob) from sqlite_master"

    def __init__(self, connection: object) -> None:
        super().__init__(object.__hash__(connection))
        self._connection: object | None = connection
        self._path = ""

    def locate(self) -> None:
        sqlite: Any = sys.modules["_sqlite3"]
        if not has_callbacks(sqlite, self._connection):
            query = "select cast(file as blob) from pragma_database_list"
            files = sqlite.Cursor(self._connection).execute(query).fetchall()
            self._path = os.fsdecode(files[0][0] or b"") if len(files) == 1 else ""

    def _cursor(self, sqlite: Any) -> Any:
        """None if its file has all there is to see."""
        if self._connection is None and self._path:
            return None
        try:
            cursor = sqlite.Connection.cursor(self._connection)
        except sqlite.ProgrammingError:  # It is closed, or another thread's.
            if self._path and not is_in_transaction(sqlite, self._connection):
                return None
            raise NotNow from None
        if has_callbacks(sqlite, self._connection):
            raise sqlite.NotSupportedError
        cursor.row_factory = None  # It has got that of the tests.
        return cursor

    @contextmanager
    def _open(self) -> Iterator[Query]:
        sqlite: Any = sys.modules["_sqlite3"]
        cursor = self._cursor(sqlite)
        if cursor is None:
            escaped = re.sub(r"[%?#]", lambda match: f"%{ord(match[0]):02x}", self._path)
            with closing(sqlite.Connection(f"file:{escaped}?mode=rw", timeout=0, uri=True)) as own:
                yield lambda text: own.execute(text).fetchall()
            return
        yield lambda text: cursor.execute(text).fetchall()

    def _describe(self, query: Query, schema: Schema, *, with_sequences: bool) -> None:
        def ask(source: str, *columns: str) -> list[list[str]]:
            """Only blobs pass none of the connection's factories and converters."""
            casts = ", ".join(f"cast(ifnull({column}, '') as blob)" for column in columns)
            rows = query(f"select {casts} from {source}")
            return [[os.fsdecode(value or b"") for value in row] for row in rows]

        files = {row[0]: row[1] for row in ask("pragma_database_list", "name", "file")}
        if files.keys() - {"main", "temp"} or ask("sqlite_temp_master", "name"):
            raise NotImplementedError
        schema.rest += ["sqlite", *ask("pragma_user_version", "user_version")[0]]
        schema.rest += map(str, ask("pragma_foreign_key_check", '"table"', "parent"))
        for kind, name, owner, text in ask("sqlite_master", "type", "name", "tbl_name", "sql"):
            if name == "sqlite_sequence":
                for counted, last in ask(name, "name", "seq"):
                    schema.table(counted).parts += [last] if last != "0" else []
                continue
            table, words = schema.table(owner), words_of(text)
            table.parts.append(f"{kind} {name} {text}")
            table.replaces |= "replace" in words
            if kind == "trigger":
                table.triggers.update(words)
            elif kind == "view" or words[1:2] == ["virtual"]:
                table.reads.update(words)
            if kind == "table":
                self._describe_table(ask, schema, name)
        self._path = files["main"]
        self.place = self._path or self.place
        self._connection = None if self._path else self._connection

    def _describe_table(
        self, ask: Callable[..., list[list[str]]], schema: Schema, name: str
    ) -> None:
        literal = _quoted(name, "'")
        keys = ask(
            f"pragma_foreign_key_list({literal})",
            '"table"',
            '"from"',
            '"to"',
            "on_update||on_delete",
        )
        for parent, _, column, actions in keys:
            primary = f"pragma_table_info({_quoted(parent, chr(39))}) where pk"
            columns = column or str(ask(primary, "name"))
            schema.add_key(name, parent, columns, cascades=bool(re.search("CASCADE|SET", actions)))
        referring = {column for _, column, _, _ in keys}
        whole, part = [], ["''"]
        for column, kind, rank in ask(f"pragma_table_info({literal})", "name", "type", "pk"):
            whole.append(f"quote({_quoted(column)})")
            is_key = "int" in kind.lower() and (rank != "0" or column in referring)
            part += [] if is_key or re.search(_VOLATILE, kind.lower()) else whole[-1:]
        rows = (f"cast({'||char(44)||'.join(each)} as blob)" for each in (whole, part))
        self._selects[name.lower()] = [f"select {', '.join(rows)} from {_quoted(name)}"]

    def files(self) -> list[str]:
        endings = ("", "-journal", "-shm", "-wal") if self._path else ()
        return [(native.in_project(self._path) or self._path) + ending for ending in endings]

    def release(self) -> None:
        self._connection = None


_SPACES = "select oid, nspname from pg_namespace where nspname !~ '^(pg_|information_schema$)'"
# What a statement can name, with its schema, apart from what extensions bring.
_NAMES = f"""
select name::text, lower(nspname) from (
  select oid, relname, relnamespace from pg_class where relkind not in ('i', 'I', 'S')
  union all select oid, proname, pronamespace from pg_proc
  union all select oid, typname, typnamespace from pg_type where typtype in ('d', 'e', 'r')
) own (id, name, home) join ({_SPACES}) space on space.oid = home
where not exists (select from pg_depend where objid = id and deptype = 'e')
"""
# Each row has a name, what the text is to that table, the text, and more for some kinds.
_POSTGRES = f"""
with space as ({_SPACES}), rel as (
  select c.oid, relname::text as name, relkind, nspname,
    concat_ws(' ', relkind, nspname, relrowsecurity, relforcerowsecurity, relacl, relispopulated,
              pg_get_partkeydef(c.oid), pg_get_expr(relpartbound, c.oid)) as traits
  from pg_class c join space on space.oid = relnamespace where relkind not in ('i', 'I')
), col as (
  select rel.oid, name, attnum, attname, format_type(atttypid, atttypmod) as type,
    pg_get_expr(adbin, adrelid) as fallback,
    concat_ws(' ', attnotnull, attidentity, attgenerated, attcollation::regcollation) as traits
  from rel join pg_attribute on attrelid = rel.oid and attnum > 0 and not attisdropped
  left join pg_attrdef on adrelid = rel.oid and adnum = attnum
)
select name, 'own', traits, '' from rel
union all select name, 'own', string_agg(concat_ws(' ', attname, type, fallback, traits), ','
  order by attnum), '' from col group by oid, name
union all select name, 'reads', concat_ws(' ', type, fallback), '' from col
union all select name, 'view', pg_get_viewdef(oid), '' from rel where relkind in ('v', 'm')
union all select name, 'reads', pg_get_indexdef(indexrelid), ''
  from rel join pg_index on indrelid = rel.oid
union all select name, case contype when 'f' then 'own' else 'reads' end,
  concat_ws(' ', conname, pg_get_constraintdef(c.oid)), ''
  from rel join pg_constraint c on conrelid = rel.oid
union all select rel.name,
  case when confupdtype in ('a', 'r') and confdeltype in ('a', 'r') then 'key' else 'cascade' end,
  parent.name, (select string_agg(attname, ' ') from col
                where col.oid = confrelid and attnum = any(confkey))
  from rel join pg_constraint on conrelid = rel.oid join rel parent on parent.oid = confrelid
union all select name, 'triggers', concat_ws(' ', tgenabled, pg_get_triggerdef(t.oid)), ''
  from rel join pg_trigger t on tgrelid = rel.oid and not tgisinternal
union all select name, 'calls', pg_get_ruledef(r.oid), ''
  from rel join pg_rewrite r on ev_class = rel.oid and rulename <> '_RETURN'
union all select tablename::text, 'reads', p::text, '' from pg_policies p
union all select a.name, 'view', b.name, '' from pg_inherits
  join rel a on a.oid in (inhrelid, inhparent) join rel b on b.oid in (inhrelid, inhparent)
union all select a.name, 'reads', b.name, '' from pg_depend
  join rel a on a.oid = refobjid join rel b on b.oid = objid and b.relkind = 'S'
union all select sequencename::text, 'sequence', concat_ws(' ', data_type, start_value, min_value,
  max_value, increment_by, cycle), concat(last_value) from pg_sequences
union all select proname::text, 'calls', pg_get_functiondef(p.oid), ''
  from pg_proc p join space on space.oid = pronamespace
  where prokind <> 'a' and not exists (select from pg_depend where objid = p.oid and deptype = 'e')
union all select typname::text, 'reads', concat_ws(' ', typtype, typbasetype::regtype, typnotnull,
  typdefault,
  (select string_agg(enumlabel, ',' order by enumsortorder) from pg_enum where enumtypid = t.oid),
  (select string_agg(pg_get_constraintdef(oid), ',' order by conname) from pg_constraint
   where contypid = t.oid)), ''
  from pg_type t join space on space.oid = typnamespace where typtype in ('d', 'e', 'r')
union all select '', 'rest', concat_ws(' ', extname, extversion), '' from pg_extension
union all select '', 'rest', nspname::text, '' from space
union all select '', 'rest', c.collname || concat(collcollate), ''
  from pg_collation c join space on space.oid = collnamespace
union all select '', 'rest', setconfig::text, '' from pg_db_role_setting
  join pg_database d on d.oid = setdatabase and datname = current_database()
union all select name, 'rows', format('%I.%I', nspname, name), concat((
  select string_agg(format('t.%I', attname), ',' order by attnum) from col
  where col.oid = rel.oid and type !~ 'date|time|uuid' and not (type ~ 'int' and exists (
    select from pg_constraint
    where conrelid = rel.oid and contype in ('p', 'f') and attnum = any(conkey)))))
  from rel where relkind = 'r' or (relkind = 'm' and (
    select relispopulated from pg_class where oid = rel.oid))
"""


class Postgres(Database):
    """It has a connection only while it reads, so that the tests can drop their database."""

    _catalogue = f"select 0, a || b || c from ({_POSTGRES}) own (a, b, c, d)"

    def __init__(self, place: object, connect: Callable[[], AbstractContextManager[Query]]) -> None:
        super().__init__(place)
        self._connect = connect

    @contextmanager
    def _open(self) -> Iterator[Query]:
        with self._connect() as query:
            query("select set_config('lock_timeout', '200', false)")
            yield query

    def list_names(self) -> list[Any]:
        with self._open() as query:
            return query(_NAMES)

    def _describe(self, query: Query, schema: Schema, *, with_sequences: bool) -> None:
        schema.rest.append("postgresql")
        for name, role, text, more in sorted(map(tuple, query(_POSTGRES))):
            if role == "rest":
                schema.rest.append(text)
                continue
            table = schema.table(name)
            table.parts.append(f"{role} {text}")
            if role in ("reads", "view"):
                table.reads.update(words_of(text))
            # A write to a view, or to a table with partitions, goes to what is beneath.
            if role in ("triggers", "view"):
                table.triggers.update(words_of(text))
            elif role == "calls":
                table.calls.update(words_of(text))
            elif role in ("key", "cascade"):
                schema.add_key(name, text, more, cascades=role == "cascade")
            elif role == "sequence" and with_sequences:
                table.parts.append(more)
            elif role == "rows":
                select = f"select md5((t.*)::text), md5(row({more})::text) from only {text} t"
                self._selects.setdefault(name.lower(), []).append(select)
