"""Finds the globals and the values of fixtures that tests have left otherwise than they were."""

from __future__ import annotations

import gc
from collections.abc import Iterable
from contextvars import ContextVar
from threading import local
from types import FunctionType
from typing import Any

from git_tia.codes import identity
from git_tia.native import native

Global = tuple[str, str]  # a path and a name
Contents = tuple[int, int]  # a size and a digest

_NESTING = 3


def _hidden_parts(value: Any) -> list[object]:
    """What an object holds that has no dictionary, found without running any of its code."""
    if type(value) is FunctionType:
        return gc.get_referents(value.__defaults__, value.__kwdefaults__, *value.__closure__ or ())
    if type(value) is ContextVar:
        return [value.get(None)]
    return [vars(value)] if type(value) is local else gc.get_referents(value)


def _hidden_contents(namespace: dict[str, Any], name: str) -> Contents:
    return native.contents(_hidden_parts(namespace.get(name)), _NESTING)


class Leftovers:
    def __init__(self) -> None:
        self.changed: set[Global] = set()  # by a passing test, even if a later one undid that
        self._containers: list[tuple[int, int, Contents, Global]] = []  # by group and step
        self._opaque: list[tuple[dict[str, Any], Contents, Global]] = []
        self._fixtures: dict[object, list[tuple[object, Contents, Global]]] = {}
        self._modules: list[tuple[str, dict[str, Any], dict[str, int]]] = []

    def watch_container(self, group: int, step: int, container: object, owner: Global) -> None:
        self._containers.append((group, step, native.contents(container, _NESTING), owner))

    def watch_opaque(self, namespace: dict[str, Any], owner: Global) -> None:
        self._opaque.append((namespace, _hidden_contents(namespace, owner[1]), owner))

    def watch_globals(self, path: str, namespace: dict[str, Any]) -> None:
        identities = {name: identity(value) for name, value in namespace.copy().items()}
        self._modules.append((path, namespace, identities))

    def watch_fixture(self, setup: object, containers: Iterable[object], owner: Global) -> None:
        self._fixtures[setup] = [
            (each, native.contents(each, _NESTING), owner) for each in containers
        ]

    def end_fixture(self, setup: object) -> None:
        for container, first, owner in self._fixtures.pop(setup, ()):
            if native.contents(container, _NESTING) != first:
                self.changed.add(owner)

    def _refilled(self) -> Iterable[Global]:
        """A change of size has been noticed after the test that made it."""
        for group, step, first, owner in self._containers:
            container = native.held(group, step)
            now = first if container is None else native.contents(container, _NESTING)
            if now != first and now[0] == first[0]:
                yield owner

    def values(self) -> Iterable[tuple[Global, object]]:
        for path, namespace, identities in self._modules:
            for name in identities:
                yield (path, name), namespace.get(name)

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
        return self.changed.union(self._refilled(), rebound, altered)
