"""Starts recording in a Python process that a test has started."""

from __future__ import annotations

import atexit

from git_tia import environment, lines, measurement
from git_tia.log import Log
from git_tia.native import native
from git_tia.recorder import Recorder, start_library
from git_tia.scopes import ANY_CLASS


def install() -> None:
    start_library()
    recorder = Recorder(Log(None), {})
    native.see("class", ANY_CLASS)
    if coverage := measurement.running_coverage():
        measurement.follow_children(recorder.log, [type(coverage).start.__code__])
        measurement.follow_child(recorder.log, coverage)
    atexit.register(lines.note_last_traceback)
    atexit.register(recorder.note_modules)
    atexit.register(environment.note_places, recorder.scopes)
