"""
A library may run the project's code for an attribute that it keeps; see lib/recorder/memos.h. If
the object lasts as long as a shared fixture or the session, all tests of those inherit from that.
"""

from __future__ import annotations

import gc
from _weakref import ref
from collections.abc import Callable, Iterator
from typing import NamedTuple

from git_tia.codes import identity
from git_tia.left_objects import library
from git_tia.native import native
from git_tia.scopes import CODE, Scope, Scopes

# Past this many for one class in one test, each further one is taken to run what the last did.
_MAX_IN_TEST = 8
_INHERITED = (*CODE, "entry", "list", "probe", "read", "variable")


class _Memo(NamedTuple):
    owner: Callable[[], object]
    name: str
    scope: Scope


class Memos:
    def __init__(self, scopes: Scopes) -> None:
        self._scopes = scopes
        self._memos: list[_Memo] = []
        self._in_test: dict[tuple[int, str], list[Scope]] = {}  # by class and name

    def on_memo(self, owner: object, name: str) -> int | None:
        """Return the lane of what runs for it. A database's set-up is inherited anyway."""
        scopes = self._scopes
        if scopes.test is None or scopes.aside is not None:
            return None
        alike = self._in_test.setdefault((identity(type(owner)), name), [])
        is_followed = len(alike) < _MAX_IN_TEST
        scope = set() if is_followed else alike[-1]
        try:
            self._memos.append(_Memo(ref(owner), name, scope))
        except TypeError:
            return None
        alike.append(scope)
        return scopes.take_lane(scope) if is_followed else None

    def _kept(self) -> Iterator[tuple[object, _Memo]]:
        for memo in tuple(self._memos):
            owner = memo.owner()
            if owner is not None and memo.name in (native.own_dict(owner) or ()):
                yield owner, memo

    def _inherit(self, scope: Scope, memo: _Memo) -> None:
        log = self._scopes.log
        scope.update(each for each in tuple(memo.scope) if log.identity(each)[0] in _INHERITED)

    def end_test(self) -> None:
        self._in_test.clear()
        self._memos = [memo for _, memo in self._kept()]

    def end_fixture(self, value: object, scope: Scope) -> None:
        """If the value leads to too much to tell, it may lead to any of the objects."""
        self._scopes.flush()
        kept = list(self._kept()) if value is not None else []
        holders = library.find_holders([value], [id(owner) for owner, _ in kept]) if kept else []
        for index, (_, memo) in enumerate(kept):
            if holders is None or holders[index]:
                self._inherit(scope, memo)

    def end_session(self) -> None:
        if self._memos:
            gc.collect()
        for _, memo in self._kept():
            self._inherit(self._scopes.session, memo)
