"""Finds the globals that tests have bound anew, or changed where left_objects.py does not look."""

from __future__ import annotations

import gc
from collections.abc import Iterable
from contextvars import ContextVar
from threading import local
from types import FunctionType
from typing import Any

from git_tia.codes import identity
from git_tia.known import BOOKKEEPING
from git_tia.native import native

Global = tuple[str, str]  # a path and a name
Contents = tuple[int, int]  # a size and a digest

_NESTING = 3
# A reload binds these anew, to equal values.
_BY_IMPORT = BOOKKEEPING | {"__package__"}


def _hidden_parts(value: Any) -> list[object]:
    """What an object holds that has no dictionary, found without running any of its code."""
    if type(value) is FunctionType:
        return gc.get_referents(value.__defaults__, value.__kwdefaults__, *value.__closure__ or ())
    if type(value) is ContextVar:
        return [value.get(None)]
    return [vars(value)] if type(value) is local else gc.get_referents(value)


def _hidden_contents(namespace: dict[str, Any], name: str) -> Contents:
    return native.contents(_hidden_parts(namespace.get(name)), _NESTING)


class LeftGlobals:
    def __init__(self) -> None:
        self.changed: set[Global] = set()  # by a passing test, even if a later one undid that
        self._opaque: list[tuple[dict[str, Any], Contents, Global]] = []
        self._modules: list[tuple[str, dict[str, Any], dict[str, int]]] = []

    def watch_opaque(self, namespace: dict[str, Any], owner: Global) -> None:
        self._opaque.append((namespace, _hidden_contents(namespace, owner[1]), owner))

    def watch_globals(self, path: str, namespace: dict[str, Any]) -> None:
        identities = {
            name: identity(value)
            for name, value in namespace.copy().items()
            if name not in _BY_IMPORT
        }
        self._modules.append((path, namespace, identities))

    def values(self) -> Iterable[tuple[Global, object]]:
        for path, namespace, identities in self._modules:
            for name in identities:
                yield (path, name), namespace.get(name)

    def added_to(self, first: dict[str, Any], now: dict[str, Any]) -> list[object] | None:
        """What a module, or the one that took its place, has gained since its import, if known."""
        for _, namespace, identities in self._modules:
            if namespace is first or namespace is now:
                return [now[name] for name in now.keys() - identities.keys() - _BY_IMPORT]
        return None

    def find(self) -> set[Global]:
        rebound = {
            (path, name)
            for path, namespace, identities in self._modules
            for name, first in identities.items()
            if identity(namespace.get(name)) != first
        }
        altered = {
            owner
            for namespace, first, owner in self._opaque
            if _hidden_contents(namespace, owner[1]) != first
        }
        return self.changed.union(rebound, altered)
