"""
The pytest plugin for a cache that outlives each test, such as Django's. Its values hold the time,
and cannot be compared. So lib/select/rule-left-keys.c runs a key's readers with whoever leaves it.
"""

from __future__ import annotations

from binascii import crc32
from collections.abc import Iterator

import pytest

from git_tia.native import native

_LEAVES, _MEETS = "~", "="  # as in lib/map/fact.h
_ANY_KEY = "*"


def _see(sign: str, key: str) -> None:
    """A key can be long, or a secret."""
    native.see("rows", f"0 {sign}{crc32(key.encode(errors='replace')) & 0xFFFFF:x}")


class LeftKeys:
    """A `store` is anything that tells one cache from another."""

    def __init__(self) -> None:
        self._left: set[str] = set()  # by earlier tests
        # By the running test:
        self._written: dict[object, set[str]] = {}
        self._cleared: set[object] = set()

    def _is_own(self, store: object, key: str) -> bool:
        return store in self._cleared or key in self._written.get(store, ())

    def read(self, store: object, key: str) -> None:
        if self._is_own(store, key):
            return
        _see(_MEETS, key)
        if key in self._left:
            _see(_MEETS, _ANY_KEY)

    def write(self, store: object, key: str) -> None:
        self._written.setdefault(store, set()).add(key)

    def clear(self, store: object) -> None:
        """A later test may need what an earlier one has left."""
        self._cleared.add(store)
        self._written.pop(store, None)
        _see(_LEAVES, _ANY_KEY)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self) -> Iterator[None]:
        yield
        self._cleared.clear()
        while self._written:
            for key in self._written.popitem()[1]:
                self._left.add(key)
                _see(_LEAVES, key)
