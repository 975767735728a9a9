"""Records the environment variables that are read."""

from __future__ import annotations

import os
from collections.abc import Iterator
from os import fsdecode
from typing import Any

from git_tia.callers import TOOL, Callers
from git_tia.scopes import Scopes

_ALL, _NAMES = "*", "="


def watch(scopes: Scopes, callers: Callers) -> None:
    environ: Any = type(os.environ)
    get_item, iterate = environ.__getitem__, environ.__iter__

    def note(name: str) -> None:
        caller = callers.find(2)
        if caller.kind is TOOL or "setenv" in caller.through or "undo" in caller.through:
            return
        is_bulk = name != _NAMES and not {"copy", "__iter__"}.isdisjoint(caller.through)
        number = scopes.add("variable", _ALL if is_bulk else name)
        if caller.is_importing:
            scopes.session.add(number)

    def __getitem__(self: object, name: object) -> object:
        __tracebackhide__ = True
        if isinstance(name, (str, bytes)) and name != "PYTEST_CURRENT_TEST":
            note(fsdecode(name))
        return get_item(self, name)

    def __iter__(self: object) -> Iterator[object]:
        note(_NAMES)
        return iterate(self)  # type: ignore[no-any-return]

    environ.__getitem__ = __getitem__
    environ.__iter__ = __iter__
