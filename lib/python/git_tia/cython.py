"""Sees which functions run in the project's Cython extensions, if they are built for profiling."""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import CodeType
from typing import Any

from git_tia.codes import Codes, identity
from git_tia.paths import Paths

_SOURCES = (".pyx", ".pxd", ".pxi")
_monitoring: Any = getattr(sys, "monitoring", None)

profiled: set[str] = set()  # the files of the extensions that report their functions


class Cython:
    """Extensions fire only global events, which stay off until one of the project's is loaded."""

    def __init__(self, codes: Codes, paths: Paths) -> None:
        self._codes, self._paths = codes, paths
        self._loading: dict[str, str] = {}  # the name of an extension's first function -> its file
        self._alive: list[CodeType] = []  # so that no identity is used twice
        self._is_listening = False

    def audited(self) -> dict[str, Callable[[tuple[Any, ...]], None]]:
        return {"import": self._on_import} if sys.version_info >= (3, 13) else {}

    def _on_import(self, arguments: tuple[Any, ...]) -> None:
        name, file = arguments[:2]
        if type(file) is str and self._paths.in_project(file):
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
        scopes, key = self._codes.scopes, identity(code)
        if not code.co_filename.endswith(_SOURCES):
            return _monitoring.DISABLE
        if code.co_name.startswith("PyInit_"):
            self._note_extension(code)
            return None
        if key not in scopes.places:
            self._alive.append(code)
            scopes.places[key] = "cython", code.co_filename, code.co_firstlineno
        scopes.follow_line()
        self._codes.hit(key)
        return None

    def _note_extension(self, code: CodeType) -> None:
        scopes, file = self._codes.scopes, self._loading.pop(code.co_name, None)
        if file:
            profiled.add(file)
            names = f"{self._paths.in_project(file)}\n{code.co_filename}"
            scopes.session.add(scopes.log.dependency("extension", names))
