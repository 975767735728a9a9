"""Finds what tests leave deep inside long-lived objects, and how far they advance generators."""

from __future__ import annotations

import random
from collections.abc import Callable, Container, Iterator
from functools import partial
from typing import Any

from git_tia import databases
from git_tia.codes import identity
from git_tia.left_globals import Global
from git_tia.native import is_loaded, native

GENERATOR = "", "the random generator"  # as in lib/select/rule-left-state.c
_MAX_MOVERS = 256
_shared_generator = random.random.__self__  # type: ignore[attr-defined]
_SHARED_ADDRESS = id(_shared_generator)


class _Blind:
    """Says what left-objects.c, moves.c and folders.c do for Python. None keeps an object alive."""

    def note_objects(
        self, snapshot: int, roots: list[object], plain: type
    ) -> list[tuple[int, bytes, int, bool]]:
        """
        Note all that the roots hold. Snapshot 0 is for globals, and `plain` is any class of Python
        code. Return each iterator, generator and connection: its root, the way from there, its
        address, and whether it is a connection.
        """
        return []

    def compare_objects(self, snapshot: int, roots: list[object]) -> list[tuple[int, int, bool]]:
        """
        The roots that hold something changed, each with a number for the place of the change, and
        whether that is in a cached result.
        """
        return []

    def find_holders(self, roots: list[object], addresses: list[int]) -> list[list[int]] | None:
        """For each address, the roots that hold the object there. None if there is too much."""

    def follow(self, root: object, way: bytes) -> object:
        """What is at the end of that way now, or None."""

    def advance(self, mover: object, position: bytes) -> tuple[bytes, str] | None:
        """If it has moved, its position and the move: "+" and a distance, or "=" and a state."""

    def take_made(self) -> list[str]:
        """The paths that this process has made since the last call."""
        return []


library: _Blind = native if is_loaded else _Blind()  # type: ignore[assignment]


def at(owner: Global, place: object) -> Global:
    """What tests have always left in one place does not hide what they now leave in another."""
    return owner[0], f"{owner[1]}|{place}"


class _Mover:
    def __init__(self, owner: Global, root: Callable[[], object], way: bytes) -> None:
        self.owner, self._root, self._way = owner, root, way
        self._position = b""
        self.take_move()

    def take_move(self) -> str | None:
        moved = library.advance(library.follow(self._root(), self._way), self._position)
        if moved:
            self._position = moved[0]
        return moved and moved[1]


class _Snapshot:
    def __init__(self, number: int) -> None:
        self.number = number
        self.movers: list[_Mover] = []
        # Where each root is found. Objects for each would slow down the garbage collector.
        self._owners: list[Global] = []
        self._namespaces: list[dict[str, Any]] = []
        self._are_classes: list[bool] = []
        self._n_noted = 0
        self._databases: list[tuple[int, bytes, databases.Tables]] = []
        self._addresses = {_SHARED_ADDRESS}

    def add(self, owner: Global, namespace: dict[str, Any], *, is_class: bool = False) -> None:
        self._owners.append(owner)
        self._namespaces.append(namespace)
        self._are_classes.append(is_class)

    def _root(self, index: int) -> object:
        value = self._namespaces[index].get(self._owners[index][1])
        if not self._are_classes[index]:
            return value
        return native.own_dict(value) if issubclass(type(value), type) else None

    def has_new(self) -> bool:
        return self._n_noted < len(self._owners)

    def note_new(self) -> None:
        first, self._n_noted = self._n_noted, len(self._owners)
        roots = list(map(self._root, range(first, self._n_noted)))
        for offset, way, address, is_database in library.note_objects(self.number, roots, _Blind):
            if address in self._addresses:
                continue
            self._addresses.add(address)
            index = first + offset
            if is_database:
                tables = databases.tables_of(library.follow(roots[offset], way))
                self._databases.append((index, way, tables))
            elif len(self.movers) < _MAX_MOVERS:
                self.movers.append(_Mover(self._owners[index], partial(self._root, index), way))

    def moves(self) -> list[Global]:
        return [at(mover.owner, move) for mover in self.movers if (move := mover.take_move())]

    def holders(self, addresses: list[int]) -> list[list[Global]] | None:
        roots = list(map(self._root, range(self._n_noted)))
        found = library.find_holders(roots, addresses)
        if found is None:
            return None
        # The walk knows an object by the first root that it is.
        aliases: dict[int, list[Global]] = {identity(roots[i]): [] for each in found for i in each}
        for owner, root in zip(self._owners, roots, strict=False):
            if identity(root) in aliases:
                aliases[identity(root)].append(owner)
        return [[owner for i in each for owner in aliases[identity(roots[i])]] for each in found]

    def changes(self, no_caches: Container[int] = ()) -> Iterator[Global]:
        """What looks like a cached result in the roots of those identities has only its address."""
        values = list(map(self._root, range(self._n_noted)))
        for index, place, is_result in set(library.compare_objects(self.number, values)):
            if not (is_result and identity(values[index]) in no_caches):
                yield at(self._owners[index], f"{place:x}")
        for index, way, first in self._databases:
            for table, _ in first ^ databases.tables_of(library.follow(self._root(index), way)):
                yield at(self._owners[index], f"{table:x}")


class LeftObjects:
    def __init__(self) -> None:
        self._globals = _Snapshot(0)
        self._globals.note_new()
        self._fixtures: dict[object, _Snapshot] = {}
        self._n_fixtures = 0
        self._moves: list[Global] = []
        self._changes: set[Global] = set()
        self._generator = _Mover(GENERATOR, lambda: _shared_generator, b"")
        self._is_seeded = False

    def watch_global(self, namespace: dict[str, Any], owner: Global, *, is_class: bool) -> None:
        self._globals.add(owner, namespace, is_class=is_class)

    def watch_fixture(self, setup: object, value: object, owner: Global) -> None:
        self._n_fixtures += 1
        snapshot = self._fixtures[setup] = _Snapshot(self._n_fixtures)
        snapshot.add(owner, {owner[1]: value})
        snapshot.note_new()

    def end_fixture(self, setup: object) -> None:
        snapshot = self._fixtures.pop(setup, None)
        if snapshot:
            self._moves += snapshot.moves()
            self._changes.update(snapshot.changes())
            snapshot.movers.clear()  # They refer to it, and would keep the value alive.

    def _draws(self) -> list[Global]:
        """Until something seeds the shared generator, no test can count on what it gives."""
        move = self._generator.take_move()
        self._is_seeded |= move is not None and move[0] == "="
        return [at(GENERATOR, move)] if move and self._is_seeded else []

    def begin_test(self) -> None:
        if self._globals.has_new():
            self._draws()
            self._globals.note_new()

    def take_moves(self) -> list[Global]:
        """What the test has done to generators, which is the same in any company."""
        moves, self._moves = self._moves + self._draws(), []
        for snapshot in self._globals, *self._fixtures.values():
            moves += snapshot.moves()
        return moves

    def holders(self, addresses: list[int]) -> list[list[Global]] | None:
        """For each address, the globals from which there is a way to the object there."""
        return self._globals.holders(addresses) if addresses else []

    def find(self, test_classes: Container[int]) -> set[Global]:
        """`test_classes` has the identities of their dicts."""
        return self._changes.union(self._globals.changes(test_classes))
