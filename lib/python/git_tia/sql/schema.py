"""What a database holds, and which of its tables a statement can reach."""

from __future__ import annotations

from _blake2 import blake2b
from collections.abc import Iterable, Iterator

from git_tia.sql.statements import DELETE, READ, WRITE, Statement, words_of

Use = tuple[str, str]  # READ, WRITE or DELETE, and the name of a table


def digest(*parts: object) -> str:
    return blake2b(ascii(parts).encode(), digest_size=8).hexdigest()


class Table:
    """A table, or whatever else SQL can name: a view, a sequence, a type or a function."""

    def __init__(self) -> None:
        self.parts: list[str] = []  # its definition and its rows
        self.reads: set[str] = set()  # words that may name what any use of it reads
        self.calls: set[str] = set()  # likewise, what any use of it may change
        self.triggers: set[str] = set()  # likewise, what a change to it may change
        self.parents: set[str] = set()  # the tables that it refers to
        self.children: dict[str, bool] = {}  # the reverse, and whether a change passes to them
        self.keys: set[str] = set()  # the words of the columns that they refer to
        self.replaces = False  # whether a new row can remove an old one


class Schema:
    """Tables of one name count as one, whichever of its databases or their schemas has them."""

    def __init__(self, relations: dict[str, list[str]]) -> None:
        self.tables: dict[str, Table] = {}
        self.rest: list[str] = []  # what belongs to no table
        self.relations = relations  # by table: what a framework does on a deletion
        self.seeds: dict[str, set[str]] = {}  # by each table that can have rows: their digests
        self._by_word: dict[str, list[tuple[str, frozenset[str]]]] = {}
        self._digests: dict[str, str] = {}

    def table(self, name: str) -> Table:
        return self.tables.setdefault(name.lower(), Table())

    def add_key(self, child: str, parent: str, columns: str, *, cascades: bool) -> None:
        self.table(child).parents.add(parent.lower())
        above = self.table(parent)
        above.children[child.lower()] = cascades or above.children.get(child.lower(), False)
        above.keys.update(words_of(columns))

    def close(self) -> str:
        """Call this when all is added. Returns a digest of the whole."""
        for name, table in sorted(self.tables.items()):
            self._digests[name] = digest(name, sorted(table.parts))
            words = words_of(name)
            self._by_word.setdefault(words[0] if words else "", []).append((name, frozenset(words)))
        return digest(self._digests, sorted(self.rest), sorted(self.relations.items()))

    def named_by(self, words: frozenset[str] | set[str]) -> Iterator[str]:
        for word in *(self._by_word.keys() & words), "":
            yield from (name for name, all_ in self._by_word.get(word, ()) if all_ <= words)

    def uses_of(self, statement: Statement) -> list[Use]:
        if not statement.is_known:
            return [(DELETE, name) for name in self.tables]
        return [
            (DELETE if statement.assigned & self.tables[name].keys else statement.use, name)
            for name in self.named_by(statement.words)
        ]

    def _next(self, use: str, table: Table) -> Iterator[Use]:
        yield from ((READ, name) for name in self.named_by(table.reads))
        # A function that executes a string can name any table.
        called = self.tables if "execute" in table.calls else self.named_by(table.calls)
        yield from ((DELETE, name) for name in called)
        if use != READ:
            yield from ((READ, name) for name in table.parents)
            yield from ((DELETE, name) for name in self.named_by(table.triggers))
        if use == DELETE or (use == WRITE and table.replaces):
            yield from ((DELETE if is_so else READ, name) for name, is_so in table.children.items())

    def reach(self, uses: Iterable[Use]) -> set[Use]:
        """Those uses, and all that they lead to through views, triggers and foreign keys."""
        found = set(uses)
        todo = list(found)
        while todo:
            use, name = todo.pop()
            fresh = set(self._next(use, self.tables[name])) - found
            found |= fresh
            todo += fresh
        return found

    def digest_of(self, use: Use) -> str:
        reached = self.reach([use])
        return digest(
            sorted({self._digests[name] for _, name in reached}),
            sorted(self.relations.get(name, []) for each, name in reached if each == DELETE),
        )
