"""The ids of the collected tests, with paths that count from the root of the repository."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import pytest

from git_tia.codes import identity


class Ids(Mapping[pytest.Item, str]):
    """An item's own hash is that of its node id, which xdist and other plugins rewrite."""

    def __init__(self) -> None:
        self._entries: dict[int, tuple[pytest.Item, str]] = {}

    def add(self, item: pytest.Item, path: str) -> None:
        _, separator, names = item.nodeid.partition("::")
        self._entries[identity(item)] = item, path + separator + names

    def __getitem__(self, item: pytest.Item) -> str:
        return self._entries[identity(item)][1]

    def __iter__(self) -> Iterator[pytest.Item]:
        return (item for item, _ in self._entries.values())

    def __len__(self) -> int:
        return len(self._entries)
