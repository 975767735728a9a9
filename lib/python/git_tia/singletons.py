"""
A library may call the project's code once, to make an object that it keeps for the whole process.
All later tests inherit from such a call.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from contextlib import suppress
from types import CodeType, FunctionType

from git_tia.codes import Codes
from git_tia.kept import Kept, KeyOf
from git_tia.native import LIBRARY, native


def _name_given(argument: Callable[[int], object]) -> object:
    return argument(0) if type(argument(0)) is str else None


class Singletons:
    def __init__(self, codes: Codes) -> None:
        lasting = codes.scopes.lasting
        self._kept = Kept(codes, lambda _, scope: lasting.update(scope), needs_code=True)

    def follow(self, maker: object, key_of: KeyOf = lambda _: "") -> None:
        """`key_of` returns None for a call whose result does not last."""
        self._kept.follow_filler(maker, key_of)

    def _after_cache(self, _call: int, _first: object, cache: object, _has_failed: bool) -> None:
        """One that is given an object is taken to keep nothing but what that leads to."""
        is_cache = type(cache) is functools._lru_cache_wrapper
        function = vars(cache).get("__wrapped__") if is_cache else None
        code = function.__code__ if type(function) is FunctionType else None
        if code and native.owner_of(code.co_filename) == LIBRARY:
            with suppress(LookupError):
                self.follow(function, _name_given if code.co_argcount else lambda _: "")

    def follow_caches(self) -> None:
        """Those of functools, from now on."""
        for code in functools.lru_cache.__code__.co_consts:
            if type(code) is CodeType:
                native.spy(code, None, self._after_cache)
        native.spy(functools.lru_cache.__code__, None, self._after_cache)
