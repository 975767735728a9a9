"""
The pytest plugin for a cache that outlives each test, such as Django's. Its values hold the time,
and cannot be compared. So lib/select/rule-left-keys.c runs a key's readers with whoever leaves it.
"""

from __future__ import annotations

from binascii import crc32
from collections.abc import Iterator
from typing import Any

import pytest

from git_tia.native import native
from git_tia.scopes import Scopes

_LEAVES, _MEETS, _CLEARS = "~", "=", "!"  # as in lib/map/fact.h


def _see(sign: str, key: str) -> None:
    """A key can be long, or a secret."""
    native.see("rows", f"0 {sign}{crc32(key.encode(errors='replace')) & 0xFFFFF:x}")


class LeftKeys:
    """A `cache` is anything that tells one from another."""

    def __init__(self, scopes: Scopes) -> None:
        self._scopes = scopes
        self._is_session_starting = False
        # By the running test itself:
        self._written: dict[object, set[str]] = {}
        self._cleared: set[object] = set()

    def _is_test_itself(self) -> bool:
        """What a shared fixture or an import does, it does for only the first of its tests."""
        return self._scopes.users()[0] is self._scopes.test and native.statement() is None

    def read(self, cache: object, key: str) -> None:
        if cache not in self._cleared and key not in self._written.get(cache, ()):
            _see(_MEETS, key)

    def write(self, cache: object, key: str) -> None:
        if self._is_test_itself():
            self._written.setdefault(cache, set()).add(key)
        else:
            _see(_LEAVES, key)

    def clear(self, cache: object) -> None:
        self._written.pop(cache, None)
        if self._is_test_itself():
            self._cleared.add(cache)
        if not self._is_session_starting:
            _see(_CLEARS, "")

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Iterator[None]:
        """An autouse fixture of the whole session comes before all tests, in any selection."""
        before = self._is_session_starting
        self._is_session_starting |= fixturedef.scope == "session" and getattr(
            fixturedef, "_autouse", False
        )
        yield
        self._is_session_starting = before

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self) -> Iterator[None]:
        yield
        self._cleared.clear()
        while self._written:
            for key in self._written.popitem()[1]:
                _see(_LEAVES, key)
