"""Sees which functions run in the project's Cython extensions, if they are built for profiling."""

from __future__ import annotations

import sys
from types import CodeType
from typing import Any

from git_tia.native import OWN, native
from git_tia.scopes import Scopes

_SOURCES = (".pyx", ".pxd", ".pxi")
_monitoring: Any = getattr(sys, "monitoring", None)

profiled: set[str] = set()  # the files of the extensions that report their functions


class Cython:
    """Extensions fire only global events, which stay off until one of the project's is loaded."""

    def __init__(self, scopes: Scopes) -> None:
        self._scopes = scopes
        self._loading: dict[str, str] = {}  # the name of an extension's first function -> its file
        self._is_listening = False

    def on_extension(self, name: str, file: object) -> None:
        if sys.version_info >= (3, 13) and type(file) is str and native.in_project(file):
            self._loading["PyInit_" + name.rpartition(".")[2]] = file
            self._listen()

    def _listen(self) -> None:
        free = [tool for tool in (5, 2) if _monitoring.get_tool(tool) is None]
        if self._is_listening or not free:
            return
        self._is_listening = True
        events = _monitoring.events
        _monitoring.use_tool_id(free[0], "git tia")
        for event in events.PY_START, events.PY_RESUME:
            _monitoring.register_callback(free[0], event, self._on_start)
        _monitoring.set_events(free[0], events.PY_START | events.PY_RESUME)

    def _on_start(self, code: CodeType, _offset: int) -> object:
        if not code.co_filename.endswith(_SOURCES):
            return _monitoring.DISABLE
        if code.co_name.startswith("PyInit_"):
            self._note_extension(code)
        else:
            native.see("cython", code.co_filename, OWN, code.co_firstlineno)
        return None

    def _note_extension(self, code: CodeType) -> None:
        scopes, file = self._scopes, self._loading.pop(code.co_name, None)
        if file:
            profiled.add(file)
            names = f"{native.in_project(file)}\n{code.co_filename}"
            scopes.session.add(scopes.log.dependency("extension", names))
