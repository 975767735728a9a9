"""Sees which of the project's functions a replayed call runs."""

from __future__ import annotations

import sys
from types import FrameType

from git_tia_drift.outcome import Observer
from git_tia_drift.watch import LISTEN, REST, Listener, watch

# A file, and the first line of a function in it.
Place = tuple[str, int]

_OUTERMOST = Observer.observe.__code__


class Reach:
    def __init__(self, stage: str, keepers: list[tuple[str, int]]) -> None:
        """Keepers are the functions that keep results, so that only a first call does the work."""
        self._stage = stage + "/"
        self._keepers = {(self._stage + path, line) for path, line in keepers}
        self._keepers_run: set[Place] = set()
        self._ran: set[Place] = set()
        self._kept: set[tuple[Place, Place]] = set()
        self._told: dict[frozenset[Place], int] = {}
        self._told_kept: set[tuple[Place, Place]] = set()
        self._watch = watch(self._choose, may_rest=False)

    def _place(self, file: str, line: int) -> Place:
        return file.removeprefix(self._stage), line

    def _choose(self, first: FrameType) -> Listener | None:
        key = first.f_code.co_filename, first.f_code.co_firstlineno
        if not key[0].startswith(self._stage):
            return None
        is_module = first.f_code.co_name == "<module>"
        place, is_keeper = self._place(key[0], 0 if is_module else key[1]), key in self._keepers
        calls = 0
        keepers = {place}  # those that it is known to work for

        def on_call() -> int:
            nonlocal calls
            if place in self._ran:
                calls += 1
                # Arming a function again costs as much as many calls of this one.
                return REST if calls > 16 else LISTEN
            calls = 0
            self._ran.add(place)
            if is_keeper:
                self._keepers_run.add(place)
            if not self._keepers_run <= keepers:
                self._note_keepers(sys._getframe(2), place, keepers)
            return LISTEN

        return on_call

    def _note_keepers(self, frame: FrameType, place: Place, known: set[Place]) -> None:
        caller = frame.f_back
        while caller and (code := caller.f_code) is not _OUTERMOST:
            key = code.co_filename, code.co_firstlineno
            if key in self._keepers:
                known.add(self._place(*key))
                self._kept.add((self._place(*key), place))
            caller = caller.f_back

    def take(self, read: set[str], request: int | None) -> dict[str, object]:
        """
        What has run or been read since the last time, or an earlier request that ran the same.
        A file as a whole has the line 0.
        """
        files = {self._place(path, 0) for path in read if path.startswith(self._stage)}
        ran = frozenset(self._ran | files)
        found: dict[str, object] = {"kept": sorted(self._kept - self._told_kept)}
        self._told_kept |= self._kept
        if ran in self._told:
            found["ran_as"] = self._told[ran]
        else:
            found["ran"] = sorted(ran)
            if request is not None:
                self._told[ran] = request
        read.clear()
        self._ran.clear()
        self._kept.clear()
        self._keepers_run.clear()
        self._watch.rearm()
        return found
