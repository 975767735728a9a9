"""
A library may run the project's code for an attribute that it keeps; see lib/recorder/memos.h. If
the object lasts as long as a shared fixture or the session, all tests of those inherit from that.
"""

from __future__ import annotations

import gc
from _weakref import ref
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from git_tia.left_objects import library
from git_tia.native import native
from git_tia.scopes import CODE, Scope, Scopes

# A test that computes more for one class is making objects as it goes.
_MAX_IN_TEST = 8
_INHERITED = (*CODE, "entry", "list", "probe", "read", "variable")
_identity = object.__hash__


class _Memo(NamedTuple):
    owner: Callable[[], object]
    name: str
    scope: Scope


class Memos:
    def __init__(self, scopes: Scopes) -> None:
        self._scopes = scopes
        self._memos: list[_Memo] = []
        self._counts: Counter[tuple[int, str]] = Counter()  # in this test, by class and name

    def on_memo(self, owner: object, name: str) -> int | None:
        """Return the lane of what runs for it. A database's set-up is inherited anyway."""
        scopes, key = self._scopes, (_identity(type(owner)), name)
        self._counts[key] += 1
        if scopes.test is None or scopes.aside is not None or self._counts[key] > _MAX_IN_TEST:
            return None
        try:
            self._memos.append(_Memo(ref(owner), name, set()))
        except TypeError:
            return None
        return scopes.take_lane(self._memos[-1].scope)

    def _kept(self) -> Iterator[tuple[object, _Memo]]:
        for memo in tuple(self._memos):
            owner = memo.owner()
            if owner is not None and memo.name in (native.own_dict(owner) or ()):
                yield owner, memo

    def _inherit(self, scope: Scope, memo: _Memo) -> None:
        identity = self._scopes.log.identity
        scope.update(each for each in tuple(memo.scope) if identity(each)[0] in _INHERITED)

    def end_test(self) -> None:
        self._counts.clear()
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
