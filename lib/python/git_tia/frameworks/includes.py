"""An application that a test builds gets its routes from tables that imports have built."""

from __future__ import annotations

from _weakref import ref
from typing import Any, Generic, TypeVar

from git_tia.codes import identity

Source = TypeVar("Source")


class Includes(Generic[Source]):
    """For each object that holds routes, where they come from. None of them is kept alive."""

    def __init__(self) -> None:
        self._sources: dict[int, tuple[ref[Any], list[Source]]] = {}

    def of(self, holder: object) -> list[Source]:
        reference, sources = self._sources.get(identity(holder), (None, []))
        return sources if reference and reference() is holder else []

    def add(self, holder: object, *sources: Source) -> None:
        self._sources[identity(holder)] = ref(holder), [*self.of(holder), *sources]
