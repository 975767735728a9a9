"""Notes whose line numbers a test can have seen, so that an edit that shifts them selects it."""

from __future__ import annotations

import gc
import sys
import warnings
from types import CodeType, FrameType, TracebackType
from typing import Any

from git_tia.codes import module_of
from git_tia.native import OWN, native

_ATTRIBUTES = (
    (CodeType, "co_firstlineno"),
    (FrameType, "f_lasti"),
    (FrameType, "f_lineno"),
    (TracebackType, "tb_lasti"),
    (TracebackType, "tb_lineno"),
)


def _see(filename: object, line: object) -> None:
    path = native.source(filename) if type(filename) is str else None
    if path and type(line) is int and line > 0:
        native.see("line", path, OWN, line)


def _see_traceback(entry: object) -> None:
    while type(entry) is TracebackType:
        _see(entry.tb_frame.f_code.co_filename, entry.tb_lineno)
        entry = entry.tb_next


class _LineOfWarning:
    """C code finds the line of a warning, and keeps it in this attribute."""

    def __get__(self, message: Any, _kind: type | None = None) -> Any:
        if message is None:
            return self
        if native.are_lines_shown():
            _see(message.filename, vars(message)["lineno"])
        return vars(message)["lineno"]

    def __set__(self, message: Any, line: object) -> None:
        vars(message)["lineno"] = line


def _may_show_lines(handler: Any) -> bool:
    if module_of(type(handler)) == "_pytest.logging":
        return False
    formatter = handler.formatter
    is_plain = module_of(type(handler)) == "logging" and not handler.filters
    return not is_plain or bool(
        formatter and (module_of(type(formatter)) != "logging" or "lineno" in formatter._fmt)
    )


class Lines:
    def __init__(self) -> None:
        self.is_log_captured = False  # by the running test, which gets pytest's records

    def start(self) -> None:
        for kind, name in _ATTRIBUTES:
            [members] = gc.get_referents(vars(kind))
            native.watch_lines(kind, members, name, name.endswith("lasti"))
        warnings.WarningMessage.lineno = _LineOfWarning()  # type: ignore[assignment]

    def _is_shown(self, logger: Any) -> bool:
        if self.is_log_captured or logger.filters:
            return True
        while logger:
            if any(map(_may_show_lines, logger.handlers)):
                return True
            logger = logger.propagate and logger.parent
        return False

    def after_find_caller(self, _call: int, logger: Any, place: Any, has_failed: bool) -> None:
        """Each log record has a line, and few formats show it."""
        try:
            is_shown = not has_failed and self._is_shown(logger)
        except (AttributeError, TypeError):  # A test has put a stand-in among the handlers.
            is_shown = True
        if is_shown and type(place) is tuple:
            _see(*place[:2])
            _see_traceback(sys.exc_info()[2])


def note_last_traceback() -> None:
    """C code prints the exception that ends a process."""
    _see_traceback(getattr(sys, "last_traceback", None))
