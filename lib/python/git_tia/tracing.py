"""Sees which functions run, on Python 3.10 and 3.11."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable
from types import FrameType
from typing import Any

from git_tia.codes import Codes, identity
from git_tia.paths import Paths

Tracer = Callable[[FrameType, str, Any], Any]


class Tracing:
    """
    The trace function is the cheaper hook, but coverage.py, debuggers and tests want it too. When
    one of them takes it, this moves to the profile function, and back.
    """

    def __init__(self, codes: Codes, paths: Paths) -> None:
        self._codes = codes
        self._is_installing = False
        self._trace, self._profile, self._trace_end = self._make_hooks(paths)
        self.is_watching()

    def _make_hooks(self, paths: Paths) -> tuple[Tracer, Tracer, Tracer]:
        codes, scopes = self._codes, self._codes.scopes
        hits, roles, bodies, opened = scopes.hits, codes.roles, scopes.bodies, scopes.open
        # Reading f_code raises an audit event, so most frames are dismissed by their globals.
        foreign: set[object] = set()
        own: set[object] = {None}

        def trace_end(frame: FrameType, event: str, _argument: object) -> Tracer:
            if event == "return":
                codes.end(identity(frame.f_code), frame)
            return trace_end

        def trace(frame: FrameType, _event: str, _argument: object) -> Tracer | None:
            file = frame.f_globals.get("__file__")
            if file in foreign:
                return None
            if file not in own:
                is_foreign = (
                    type(file) is str and file.endswith(".py") and paths.source(file) is None
                )
                (foreign if is_foreign else own).add(file)
            key = identity(frame.f_code)
            if key not in roles:
                if bodies:
                    scopes.follow_line()
                if key not in hits:
                    codes.hit(key)
                return None
            if frame not in opened and not (bodies and bodies[-1].frame is frame):
                codes.start(key, frame)
            frame.f_trace_lines = sys.gettrace() is not trace
            return trace_end

        def profile(frame: FrameType, event: str, argument: object) -> None:
            if event == "call":
                trace(frame, event, argument)
            elif event == "return" and (frame in opened or (bodies and bodies[-1].frame is frame)):
                trace_end(frame, event, argument)

        return trace, profile, trace_end

    def _install(self, setter: Callable[[Tracer | None], None], hook: Tracer | None) -> None:
        self._is_installing = True
        try:
            setter(hook)
        finally:
            self._is_installing = False

    def _take_trace(self) -> None:
        scopes = self._codes.scopes
        for frame in (*scopes.open, *(body.frame for body in scopes.bodies)):
            if isinstance(frame, FrameType):
                frame.f_trace = self._trace_end
        self._install(sys.settrace, self._trace)

    def _lose_sight(self) -> None:
        self._codes.scopes.add("opaque", "code under another tracer")

    def before_settrace(self, _arguments: tuple[object, ...]) -> None:
        if self._is_installing or sys.getprofile() is self._profile:
            return
        if sys.getprofile() is not None:
            self._lose_sight()
            return
        self._install(sys.setprofile, self._profile)
        if threading.getprofile() is None:
            threading.setprofile(self._profile)

    def before_setprofile(self, _arguments: tuple[object, ...]) -> None:
        if (
            self._is_installing
            or sys.gettrace() is self._trace
            or sys.getprofile() is not self._profile
        ):
            return
        if sys.gettrace() is None:
            self._take_trace()
        else:
            self._lose_sight()

    def is_watching(self) -> bool:
        """Return whether the hooks were in place, and put them there."""
        was_watching = (sys.gettrace() is self._trace or sys.getprofile() is self._profile) and (
            threading.gettrace() is self._trace or threading.getprofile() is self._profile
        )
        if sys.gettrace() is None:
            self._take_trace()
        if threading.gettrace() is None:
            threading.settrace(self._trace)
        if sys.getprofile() in (None, self._profile):
            wanted = None if sys.gettrace() is self._trace else self._profile
            if sys.getprofile() is not wanted:
                self._install(sys.setprofile, wanted)
        if threading.getprofile() in (None, self._profile):
            threading.setprofile(None if threading.gettrace() is self._trace else self._profile)
        return was_watching
