"""Django's caches, with the pages, fragments, sessions and throttles in them; see left_keys.py."""

from __future__ import annotations

from opcode import opmap
from sys import _getframe
from types import FrameType, FunctionType
from typing import Any

from git_tia.classes import bases_of
from git_tia.codes import identity, module_of
from git_tia.kept import spy
from git_tia.left_keys import LeftKeys
from git_tia.native import native
from git_tia.tables import Tables, attributes_of

_READS = frozenset(("get", "get_many", "has_key"))
_WRITES = frozenset(("delete_many", "set", "set_many"))
_METHODS = _READS | _WRITES | {"add", "delete", "incr", "touch"}
# One keeps nothing, and the other has rows like any table.
_WITHOUT_KEYS = "django.core.cache.backends.dummy", "django.core.cache.backends.db"
_MAX_DEPTH = 7  # from the recorder to a backend's method


def _cache_of(backend: object) -> int:
    """Each thread has a backend of its own."""
    memory = attributes_of(backend).get("_cache")
    return identity(memory if issubclass(type(memory), dict) else backend)


def _drops_result(caller: FrameType) -> bool:
    """From 3.11 on, the zeros of an inline cache come after a call."""
    following = caller.f_code.co_code[caller.f_lasti + 2 :: 2].lstrip(b"\0")
    return following[:1] == bytes([opmap["POP_TOP"]])


def _method_in_progress() -> tuple[str, object]:
    frame: FrameType | None = _getframe(1)
    for _ in range(_MAX_DEPTH):
        if frame and (name := frame.f_code.co_name) in _METHODS:
            # delete() tells whether the key was there, which few callers ask.
            is_blind = name == "delete" and frame.f_back and _drops_result(frame.f_back)
            return "set" if is_blind else name, frame.f_locals.get("self")
        frame = frame and frame.f_back
    return "", None


def start(tables: Tables, keys: LeftKeys) -> None:
    def after_key(_call: int, _first: object, key: object, _has_failed: bool) -> None:
        method, backend = _method_in_progress()
        if type(key) is not str or module_of(type(backend)) in _WITHOUT_KEYS:
            return
        if method not in _WRITES:
            keys.read(_cache_of(backend), key)
        if method not in _READS:
            keys.write(_cache_of(backend), key)

    def after_clear(_call: int, backend: object, _outcome: object, has_failed: bool) -> None:
        if not has_failed:
            keys.clear(_cache_of(backend))

    def after_backend(_call: int, backend: object, *_: object) -> None:
        for kind in bases_of(type(backend)):
            clear = attributes_of(kind).get("clear")
            if type(clear) is FunctionType and module_of(kind).startswith("django.core.cache."):
                native.spy(clear.__code__, None, after_clear)

    def on_base(namespace: dict[str, Any]) -> None:
        """In any version of Django, since no general rule would see these keys."""
        # A project can have a function of its own for keys, and a backend a method.
        spy(namespace["BaseCache"].make_key, None, after_key)
        spy(namespace["default_key_func"], None, after_key)
        spy(namespace["BaseCache"].__init__, None, after_backend)

    tables.after_library("django.core.cache.backends.base", on_base)
