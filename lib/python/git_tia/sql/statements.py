"""Tells from its words alone what a statement of SQL may do. In doubt, it does more."""

from __future__ import annotations

import re

# How a table is used. Each includes those before it. These are also in lib/map/fact.h.
READ, WRITE, DELETE = "r", "w", "d"

_LONGEST_NAME = 63  # PostgreSQL cuts off the rest.
_REMOVING = frozenset(("delete", "merge", "replace", "truncate"))
_WRITING = frozenset(("copy", "insert", "update"))
_LOOKING = frozenset(("conflict", "ignore", "replace", "select"))
_DEFINING = frozenset(("alter", "create", "do", "drop", "grant", "reindex", "revoke", "vacuum"))
_OF_DATABASE = r"\s*(?:create|drop)\s+database\b[^;]*[;\s]*$"
_CATALOG = (
    r"\b(?:information_schema|table_list"
    r"|(?:pg|sqlite)_(?!(?:catalog|database|stat_activity)\b)\w+\b(?!\s*\())"
)
_TARGET = r"""\b(?:from|into|join|update|table_x?info)\b[\s("'`\[]+(\w+)"""
_SETTING = (
    r"\s*(?:pragma\s+(?=[\w.]+\s*=)|set\s+(?:session\s+)?(?!constraints|local|transaction)"
    r"|select\s+set_config\s*\(\s*')([\w.]+)([^;]*)"
)
_EMPTYING = (
    r"""\s*(?:(?:delete\s+from|drop\s+table)\s+["`]?(\w+)["`]?[\s;]*$"""
    r"""|create\s+table\s+["`]?(\w+)["`]?\s*\()"""
)


def words_of(text: str) -> list[str]:
    words: list[str] = re.findall(r"\w+", text.lower())
    return words + [word[:_LONGEST_NAME] for word in words if len(word) > _LONGEST_NAME]


class Statement:
    """`text` is None for a use of a connection whose SQL is not known."""

    def __init__(self, text: str | None) -> None:
        self.is_known = text is not None
        text = (text or "").lower()
        # Making or dropping a whole database goes through another, and uses no table.
        text = "" if re.match(_OF_DATABASE, text) else text
        order = words_of(text)
        self.words = frozenset(order)
        self.verb = order[0] if order else ""
        self.use = DELETE if self.words & _REMOVING else WRITE if self.words & _WRITING else READ
        # The rows in its own table matter to this only if they have taken its key.
        self.only_inserts = self.verb == "insert" and self.words.isdisjoint(_LOOKING)
        # An update that sets a key acts on the rows that refer to it, as a deletion does.
        last_where = len(order) - order[::-1].index("where") if "where" in order else len(order)
        self.assigned = frozenset(order[:last_where] if "update" in order else ())
        self.targets: list[str] = re.findall(_TARGET, text)
        is_script = ";" in text.rstrip("; \n")
        self.sees_schema = bool(
            not self.is_known
            or self.verb in _DEFINING
            or (is_script and self.words & _DEFINING)
            or re.search(_CATALOG, text)
        )
        self.setting = re.match(_SETTING, text)  # of the connection: its name and its value
        # The name of the savepoint that it makes, or goes back to.
        is_savepoint = self.verb == "savepoint" or (self.verb == "rollback" and "to" in order)
        self.savepoint = order[-1] if is_savepoint else None
        emptying = re.match(_EMPTYING, text)
        self.emptied = frozenset(
            order
            if self.verb == "truncate"
            else filter(None, emptying.groups() if emptying else ())
        )
