"""Django's caches, with the pages, fragments, sessions and throttles in them; see left_keys.py."""

from __future__ import annotations

from sys import _getframe
from types import FrameType, FunctionType
from typing import Any

from git_tia.classes import bases_of
from git_tia.codes import identity, module_of
from git_tia.kept import spy
from git_tia.left_keys import LeftKeys
from git_tia.native import native
from git_tia.tables import Tables, attributes_of, has_version

_READS = frozenset(("get", "get_many", "has_key"))
_WRITES = frozenset(("delete", "delete_many", "set", "set_many"))
_METHODS = _READS | _WRITES | {"add", "incr", "touch"}
# One keeps nothing, and the other has rows like any table.
_WITHOUT_STORE = "django.core.cache.backends.dummy", "django.core.cache.backends.db"
_MAX_DEPTH = 7  # from the recorder to a backend's method


def _store_of(backend: object) -> int:
    """Each thread has a backend of its own."""
    memory = attributes_of(backend).get("_cache")
    return identity(memory if issubclass(type(memory), dict) else backend)


def _method_in_progress() -> tuple[str, object]:
    frame: FrameType | None = _getframe(1)
    for _ in range(_MAX_DEPTH):
        if frame and frame.f_code.co_name in _METHODS:
            return frame.f_code.co_name, frame.f_locals.get("self")
        frame = frame and frame.f_back
    return "", None


def start(tables: Tables, keys: LeftKeys) -> None:
    def after_key(_call: int, _first: object, key: object, _has_failed: bool) -> None:
        method, backend = _method_in_progress()
        if type(key) is not str or module_of(type(backend)) in _WITHOUT_STORE:
            return
        if method not in _WRITES:
            keys.read(_store_of(backend), key)
        if method not in _READS:
            keys.write(_store_of(backend), key)

    def after_clear(_call: int, backend: object, _outcome: object, has_failed: bool) -> None:
        if not has_failed:
            keys.clear(_store_of(backend))

    def after_backend(_call: int, backend: object, *_: object) -> None:
        for kind in bases_of(type(backend)):
            clear = attributes_of(kind).get("clear")
            if type(clear) is FunctionType and module_of(kind).startswith("django.core.cache."):
                native.spy(clear.__code__, None, after_clear)

    def on_base(namespace: dict[str, Any]) -> None:
        if has_version("django", 4, 6):
            # A project can have a function of its own for keys, and a backend a method.
            spy(namespace["BaseCache"].make_key, None, after_key)
            spy(namespace["default_key_func"], None, after_key)
            spy(namespace["BaseCache"].__init__, None, after_backend)

    tables.after_library("django.core.cache.backends.base", on_base)
