"""Calls back as functions start. Nothing is wrapped, so stacks and identities stay as they are."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any

from git_tia_drift.targets import identity

# Is called two frames above the function, and returns one of the following.
Listener = Callable[[], int]
LISTEN, REST, SLEEP = range(3)  # rearm() ends a rest, and wake() a sleep too
# Is asked once for each code object.
Chooser = Callable[[FrameType], "Listener | None"]

_monitoring: Any = getattr(sys, "monitoring", None)
_RESUMABLE = 0x20 | 0x80 | 0x200
# Before 3.12 the hook sees every call, so one that gets this many in vain is taken out.
_IDLE_CALLS = 200_000


class _Monitor:
    """One tool meets each code object once. A second follows only those that have a listener."""

    def __init__(self, choose: Chooser) -> None:
        self._choose = choose
        # By identity, since equal code objects can come from different files.
        self._listeners: dict[int, tuple[Listener, CodeType]] = {}
        self._disarmed: dict[int, list[CodeType]] = {REST: [], SLEEP: []}
        self._start = _monitoring.events.PY_START
        free = [tool for tool in (4, 3, 5, 2) if _monitoring.get_tool(tool) is None]
        self._scout, self._follower = free[:2]
        for tool, callback in (self._scout, self._meet), (self._follower, self._follow):
            _monitoring.use_tool_id(tool, "git tia drift")
            _monitoring.register_callback(tool, self._start, callback)
        _monitoring.set_events(self._scout, self._start)

    def _meet(self, code: CodeType, _offset: int) -> object:
        listener = None if identity(code) in self._listeners else self._choose(sys._getframe(1))
        if listener:
            self._listeners[identity(code)] = listener, code
            _monitoring.set_local_events(self._follower, code, self._start)
            listener()
        return _monitoring.DISABLE

    def _follow(self, code: CodeType, _offset: int) -> object:
        wish = self._listeners[identity(code)][0]()
        if not wish:
            return None
        self._disarmed[wish].append(code)
        return _monitoring.DISABLE

    def wake(self) -> None:
        while self._disarmed[SLEEP]:
            self._disarmed[REST].append(self._disarmed[SLEEP].pop())
        self.rearm()

    def rearm(self) -> None:
        resting = self._disarmed[REST]
        while resting:
            code = resting.pop()
            _monitoring.set_local_events(self._follower, code, 0)
            _monitoring.set_local_events(self._follower, code, self._start)

    def stop(self) -> None:
        for tool in self._scout, self._follower:
            _monitoring.set_events(tool, 0)
            _monitoring.register_callback(tool, self._start, None)


def _is_resumed(frame: FrameType, code: CodeType) -> bool:
    if sys.version_info < (3, 11):
        return frame.f_lasti >= 0
    return code.co_code[frame.f_lasti + 1] != 0 or frame.f_lasti > _first_resume(code)


def _first_resume(code: CodeType) -> int:
    resume_opcode = 151
    return 2 * code.co_code[::2].index(resume_opcode)


class _Tracer:
    """For Python 3.10 and 3.11. It leaves the trace function to coverage.py and debuggers."""

    def __init__(self, choose: Chooser, may_rest: bool) -> None:
        self._listeners: dict[int, tuple[Listener | None, CodeType]] = {}
        self._disarmed: set[int] = set()
        self._foreign: set[int] = set()
        self._choose = choose
        self._may_rest = may_rest
        self._idle = 0
        self._hook = self._on_event
        self.rearm()

    def _on_event(self, frame: FrameType, event: str, _argument: object) -> None:
        code = frame.f_code
        key = identity(code)
        if key in self._foreign or event != "call":
            return
        if key in self._disarmed:
            self._idle += 1
            if self._idle > _IDLE_CALLS and self._may_rest:
                self.stop()
            return
        if key not in self._listeners:
            self._listeners[key] = self._choose(frame), code
        listener = self._listeners[key][0]
        if listener is None:
            self._foreign.add(key)
        elif not (code.co_flags & _RESUMABLE and _is_resumed(frame, code)) and listener():
            self._disarmed.add(key)

    def rearm(self) -> None:
        self._disarmed.clear()
        self._idle = 0
        if self._hook in (sys.gettrace(), sys.getprofile()):
            return
        if sys.gettrace() is None:
            threading.settrace(self._hook)
            sys.settrace(self._hook)
        elif sys.getprofile() is None:
            threading.setprofile(self._hook)
            sys.setprofile(self._hook)

    wake = rearm  # Sleep would save nothing here.

    def stop(self) -> None:
        if sys.gettrace() is self._hook:
            sys.settrace(None)
        if sys.getprofile() is self._hook:
            sys.setprofile(None)


def watch(choose: Chooser, *, may_rest: bool) -> _Monitor | _Tracer:
    """With `may_rest`, calls can go unseen, until the next rearm(), where that saves much time."""
    return _Monitor(choose) if _monitoring else _Tracer(choose, may_rest)
