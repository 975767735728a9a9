"""Tells whether a statement uses what a PostgreSQL database had before this process came to it."""

from __future__ import annotations

from contextlib import suppress
from weakref import WeakKeyDictionary

from git_tia.databases import unheard
from git_tia.sql.catalogs import Postgres
from git_tia.sql.drivers import Driver
from git_tia.sql.statements import Statement, words_of

# To drop one of these leaves the table that it names.
_PARTS = frozenset(("policy", "rule", "trigger"))


class Found:
    def __init__(self) -> None:
        self._places: WeakKeyDictionary[object, object] = WeakKeyDictionary()  # by connection
        # By place: the words of each name that it had at first and still has, and its schema.
        # A closed connection has no place.
        self._names: dict[object, dict[frozenset[str], str] | None] = {None: {}}

    def forget(self, place: object) -> None:
        """A set-up has taken that database in hand."""
        self._names[place] = {}

    def _names_for(self, driver: Driver, connection: object) -> dict[frozenset[str], str] | None:
        """None if they cannot be read."""
        if connection not in self._places:
            self._places[connection] = driver.place_of(connection)
        place = self._places[connection]
        if place not in self._names:
            self._names[place] = None
            with unheard(), suppress(Exception):
                database = driver.database_of(connection)
                names = database.list_names() if type(database) is Postgres else ()
                self._names[place] = {frozenset(words_of(name)): space for name, space in names}
        return self._names[place]

    def is_used_by(
        self, driver: Driver, connection: object, statement: Statement, *, is_in_fixture: bool
    ) -> bool:
        """A fixture looks through the catalogue in order to drop or to make tables."""
        if driver.reaches is not Postgres or (statement.is_known and not statement.words):
            return False
        names = self._names_for(driver, connection)
        if not names:
            return names is None
        if is_in_fixture and statement.verb == "drop" and not statement.words & _PARTS:
            for name, space in tuple(names.items()):
                if (
                    space in statement.words
                    if "schema" in statement.words
                    else name <= statement.words
                ):
                    names.pop(name, None)
            return False
        if not statement.is_known or (statement.sees_schema and not is_in_fixture):
            return True
        return any(name <= statement.words for name in tuple(names))
