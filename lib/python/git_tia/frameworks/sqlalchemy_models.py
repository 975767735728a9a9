"""
In SQLAlchemy each model holds its metadata and its registry, and through them all other models. An
entry stands for one table with its mappers. A test depends on those that its statements name.
"""

from __future__ import annotations

import gc
import sys
import warnings
from collections.abc import Iterator
from itertools import count
from typing import Any

from git_tia.classes import name_of
from git_tia.codes import identity
from git_tia.kept import Kept, spy
from git_tia.left_state import LeftState
from git_tia.native import OWN, native
from git_tia.scopes import Scope
from git_tia.sql.statements import words_of
from git_tia.tables import (
    NOTHING,
    Read,
    Settled,
    Table,
    Tables,
    Trimmer,
    attributes_of,
    has_version,
)

_SHARED = "__metadata__"  # the entry for what belongs to no table
_OF_STATE = ("lookup", "mention")  # kinds of dependency
_MAX_STATEMENTS = 5000  # whose tables are remembered


def _all(module: str, name: str) -> list[Any]:
    kind = attributes_of(sys.modules.get(module)).get(name)
    return native.instances(gc.get_objects(), [kind]) if kind else []


def _entry_of(table: Any) -> str:
    """Tables whose names differ only in case or punctuation share one."""
    name = attributes_of(table).get("name")
    return "_".join(words_of(name)) if issubclass(type(name), str) else _SHARED  # type: ignore[arg-type]


def _keep_only(*names: str) -> Trimmer:
    def trim(attributes: dict[str, Any]) -> None:
        for name in attributes.keys() - set(names):
            del attributes[name]

    return trim


class Models(Table):
    def __init__(self) -> None:
        super().__init__("sqlalchemy:models")
        self._words: dict[str, frozenset[str]] = {}  # by entry
        self._named: dict[str, list[str]] = {}  # by statement
        self._warnings: list[str] = []  # A filter can make one fail whoever uses any model.
        self._ranks: dict[int, int] = {}  # by the identity of a metadata
        self._count = count()

    def after_new_metadata(self, _call: int, metadata: object, *_: object) -> None:
        self._ranks[identity(metadata)] = next(self._count)

    def _rank(self, metadata: object) -> int:
        """The garbage collector lists objects in another order in each process."""
        return self._ranks.get(identity(metadata), -1)

    def _metadata(self) -> list[Any]:
        return sorted(_all("sqlalchemy.sql.schema", "MetaData"), key=self._rank)

    def _mappers(self) -> list[Any]:
        def place(mapper: Any) -> tuple[str, int]:
            metadata = attributes_of(mapper.local_table).get("metadata")
            return name_of(mapper.class_), self._rank(metadata)

        return sorted(_all("sqlalchemy.orm.mapper", "Mapper"), key=place)

    def hidden(self) -> Iterator[tuple[object, Trimmer | list[str]]]:
        # The first query does this: it adds backrefs, and fails if any relationship is wrong.
        if "sqlalchemy.orm" in sys.modules:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                sys.modules["sqlalchemy.orm"].configure_mappers()
            self._warnings += sorted(str(each.message) for each in caught)
        for mapper in self._mappers():
            yield mapper, _keep_only("class_")
            yield mapper.local_table, _keep_only("name", "schema")
        for metadata in self._metadata():
            yield (
                metadata,
                ["tables", "_fk_memos", "_objects", "_schemas", "_sequences", "dispatch"],
            )
        for registry in _all("sqlalchemy.orm.decl_api", "registry"):
            yield registry, ["_class_registry", "_managers", "_non_primary_mappers"]

    def entries(self) -> dict[str, object]:
        entries: dict[str, list[object]] = {_SHARED: []}
        for metadata in self._metadata():
            entries[_SHARED].append((metadata._sequences, metadata.dispatch))
            for table in metadata.tables.values():
                entries.setdefault(_entry_of(table), []).append(attributes_of(table).copy())
        for mapper in self._mappers():
            held = attributes_of(mapper).copy(), attributes_of(mapper.local_table).copy()
            for table in mapper.tables:
                entries.setdefault(_entry_of(table), []).append((held, mapper.class_manager))
        return {name: (held, *self._warnings) for name, held in entries.items()}

    def after_new_table(self, call: int, *_: object) -> None:
        name = native.argument(call, 1)
        if issubclass(type(name), str):
            self._words["_".join(words_of(name))] = frozenset(words_of(name))
            self._named.clear()

    def see_statement(self, text: object) -> None:
        if type(text) is not str:
            return
        named = self._named.get(text)
        if named is None:
            if len(self._named) > _MAX_STATEMENTS:
                self._named.clear()
            words = set(words_of(text))
            named = [entry for entry, all_ in tuple(self._words.items()) if all_ <= words]
            self._named[text] = named
        for entry in named:
            self.see(entry)

    def on_read(self, read: Read) -> Settled:
        """SQLAlchemy's own reads end in a statement, or in a result of one of its functions."""
        if read.reader.startswith("sqlalchemy."):
            return NOTHING
        own = attributes_of(read.target)
        tables = own.get("tables", [read.target]) if "class_" in own or "name" in own else None
        if tables is None:
            self.see_all(OWN)
        for table in tables or ():
            self.see(_entry_of(table))
        return None


def start(tables: Tables) -> None:
    models = Models()
    # An engine keeps what it has compiled, perhaps with the project's code.
    statements = Kept(tables.codes, lambda *_: None, needs_code=True)

    def after_compiling(_call: int, compiled: object, *_: object) -> None:
        models.see_statement(attributes_of(compiled).get("string"))

    def after_executing(_call: int, _kind: object, context: object, *_: object) -> None:
        compiled = attributes_of(context).get("compiled")
        after_compiling(0, compiled)
        statements.use(identity(compiled))

    def see_all(*_: object) -> None:
        models.see_all()

    def on_core(namespace: dict[str, Any]) -> None:
        if not has_version("sqlalchemy", 2, 2):
            return
        metadata, modules = namespace["MetaData"], sys.modules
        context = modules["sqlalchemy.engine.default"].DefaultExecutionContext
        spy(metadata.__init__, None, models.after_new_metadata)
        spy(metadata._add_table, None, models.after_new_table)
        compiler = modules["sqlalchemy.sql.compiler"]
        spy(compiler.Compiled.__init__, None, after_compiling)
        statements.follow_filler(compiler.SQLCompiler.__init__, lambda given: identity(given(0)))
        spy(context._init_compiled.__func__, None, after_executing)
        visitors = modules["sqlalchemy.sql.ddl"]
        for whole in (
            metadata.sorted_tables.fget,
            visitors.SchemaGenerator.visit_metadata,
            visitors.SchemaDropper.visit_metadata,
        ):
            spy(whole, None, see_all)
        tables.watch(metadata, ["tables"], models.on_read)
        tables.watch(namespace["Table"], None, models.on_read)
        tables.add(models)

    def on_orm(namespace: dict[str, Any]) -> None:
        tables.watch(namespace["registry"], ["mappers", "_class_registry"], models.on_read)
        tables.watch(namespace["Mapper"], None, models.on_read)

    tables.after_library("sqlalchemy", on_core)
    tables.after_library("sqlalchemy.orm", on_orm)


def follow_configuring(tables: Tables, left_state: LeftState) -> None:
    """The first query gives the classes their backrefs. That does not rest on its whole test."""
    scopes = tables.codes.scopes

    def before(call: int) -> None:
        if scopes.test is not None and not scopes.log.is_child:
            left_state.enter_part()
            scopes.enter(call, set())

    def after(call: int, *_: object) -> None:
        scope = scopes.open.get(call)
        if scopes.leave(call) and scope is not None:
            # A survey configures the mappers too, and shows what follows from other state.
            kept = {each for each in scope if scopes.log.identity(each)[0] not in _OF_STATE}
            left_state.leave_part(kept)

    def on_mapper(namespace: dict[str, Any]) -> None:
        if has_version("sqlalchemy", 2, 2):
            spy(namespace["_do_configure_registries"], before, after)

    def on_arguments(_key: object, scope: Scope) -> None:
        """An edit to a function that a relationship's lambda calls leads to no survey."""
        scopes.lasting.update(each for each in scope if scopes.log.identity(each)[0] == "function")

    def on_relationships(namespace: dict[str, Any]) -> None:
        resolver = namespace["RelationshipProperty"]._process_dependent_arguments
        Kept(tables.codes, on_arguments, needs_code=True).follow_filler(resolver, lambda _: "")

    tables.after_library("sqlalchemy.orm.mapper", on_mapper)
    tables.after_library("sqlalchemy.orm.relationships", on_relationships)
