"""Sees which functions run, on Python 3.12 and later. Only the project's code is instrumented."""

from __future__ import annotations

import _thread
import sys
from types import CodeType
from typing import Any

from git_tia.codes import CLASS, MODULE, Codes, identity

# Arming a function again costs as much as this many calls of the callback.
_CALLS_BEFORE_DISARMING = 16

_monitoring: Any = getattr(sys, "monitoring", None)


class Monitoring:
    """One tool counts plain functions. A second follows the code whose end matters too."""

    def __init__(self, codes: Codes) -> None:
        self._codes = codes
        self._disarmed: list[CodeType] = []
        self._plain, self._special = self._claim_tools()
        self._watch_plain()
        self._watch_special()
        codes.arm = self._arm
        codes.scopes.rearm = self._rearm

    @staticmethod
    def _claim_tools() -> list[int]:
        # The other numbers are set aside for debuggers, coverage and profilers.
        free = [tool for tool in (4, 3, 5, 2) if _monitoring.get_tool(tool) is None][:2]
        for tool in free:
            _monitoring.use_tool_id(tool, "git tia")
        return free

    def _arm(self, code: CodeType, role: str | None) -> None:
        events = _monitoring.events
        wanted = events.PY_START | events.PY_RESUME
        if role:
            wanted |= events.PY_RETURN | (
                events.LINE if role in (MODULE, CLASS) else events.PY_YIELD
            )
        _monitoring.set_local_events(self._special if role else self._plain, code, wanted)

    def _rearm(self) -> None:
        """restart_events() would do this too, but for every tool, and so disturb coverage.py."""
        while self._disarmed:
            code = self._disarmed.pop()
            role = self._codes.roles.get(identity(code))
            _monitoring.set_local_events(self._special if role else self._plain, code, 0)
            self._arm(code, role)

    def _disarm(self, code: CodeType) -> object:
        self._disarmed.append(code)
        return _monitoring.DISABLE

    def _watch_plain(self) -> None:
        scopes = self._codes.scopes
        hits, log, disarm = scopes.hits, scopes.log, self._disarm
        main_thread, get_ident = _thread.get_ident(), _thread.get_ident

        def on_start(code: CodeType, _offset: int) -> object:
            key = identity(code)
            calls = hits.get(key, 0)
            hits[key] = calls + 1
            if not calls and log.is_child:
                scopes.number_of(key)
            # In another thread, disarming could cross with the main thread's arming.
            if calls > _CALLS_BEFORE_DISARMING and get_ident() == main_thread:
                return disarm(code)
            return None

        for event in _monitoring.events.PY_START, _monitoring.events.PY_RESUME:
            _monitoring.register_callback(self._plain, event, on_start)

    def _watch_special(self) -> None:
        codes, events, getframe = self._codes, _monitoring.events, sys._getframe
        roles, resting = codes.roles, codes.fills.resting

        def on_start(code: CodeType, _offset: int) -> object:
            return None if codes.start(identity(code), getframe(1)) else self._disarm(code)

        def on_end(code: CodeType, _offset: int, _value: object) -> object:
            key = identity(code)
            if key in resting:
                return self._disarm(code)
            codes.end(key, getframe(1))
            return None

        def on_unwind(code: CodeType, _offset: int, _exception: BaseException) -> None:
            if identity(code) in roles:
                codes.end(identity(code), getframe(1))

        def on_throw(code: CodeType, _offset: int, _exception: BaseException) -> None:
            codes.hit(identity(code))

        def on_line(_code: CodeType, _line: int) -> None:
            codes.scopes.follow_line()

        for event, callback in {
            events.PY_START: on_start,
            events.PY_RESUME: on_start,
            events.PY_RETURN: on_end,
            events.PY_YIELD: on_end,
            events.PY_UNWIND: on_unwind,
            events.PY_THROW: on_throw,
            events.LINE: on_line,
        }.items():
            _monitoring.register_callback(self._special, event, callback)
        _monitoring.set_events(self._special, events.PY_UNWIND | events.PY_THROW)

    def is_watching(self) -> bool:
        return bool(
            _monitoring.get_tool(self._plain) == _monitoring.get_tool(self._special) == "git tia"
        )
