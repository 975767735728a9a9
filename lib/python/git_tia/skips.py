"""The pytest plugin that records what decided each skip and each expected failure."""

from __future__ import annotations

from collections.abc import Iterator
from types import FrameType, ModuleType, TracebackType
from typing import Any

import pytest
from _pytest.skipping import xfailed_key

from git_tia.codes import identity
from git_tia.log import Log
from git_tia.session import Session
from git_tia.verdict import foreign_hooks

# lib/select/skips.h describes these.
MARK, HOOK, OUTCOME, CODE = "mark", "hook", "outcome", "code"
UNKNOWN = "unknown"
_DECIDING_MARKS = ("skip", "skipif", "xfail")
_SKIPS = (pytest.skip.Exception, pytest.xfail.Exception)


def _frames(error: BaseException) -> list[tuple[FrameType, int]]:
    frames = []
    entry: TracebackType | None = error.__traceback__
    while entry:
        frames.append((entry.tb_frame, entry.tb_lineno))
        entry = entry.tb_next
    return frames


def _raiser(error: BaseException) -> str:
    """MARK if pytest raised it for a mark, OUTCOME for a failed import, and otherwise CODE."""
    for frame, _ in reversed(_frames(error)):
        module = frame.f_globals.get("__name__")
        if module != "_pytest.outcomes":
            return MARK if module == "_pytest.skipping" else CODE
        if frame.f_code.co_name == "importorskip":
            return OUTCOME
    return CODE


def _marks(item: pytest.Item) -> list[pytest.Mark]:
    return [mark for mark in item.iter_markers() if mark.name in _DECIDING_MARKS]


def _is_skipped_by_unittest(item: pytest.Item) -> bool:
    owners = getattr(item, "cls", None), getattr(item, "function", None)
    return any(getattr(owner, "__unittest_skip__", False) is True for owner in owners)


def _may_await_others(item: pytest.Item, error: BaseException) -> bool:
    """Whether a plugin that follows the outcomes of tests raised it, as pytest-dependency does."""
    hooks = foreign_hooks(item.config, "pytest_runtest_makereport", "pytest_runtest_logreport")
    followers = {hook.__code__.co_filename for _, hook in hooks}
    # A conftest.py has unrelated fixtures beside its hooks.
    return any(
        code.co_filename in followers
        and (code.co_name.startswith("pytest_") or not code.co_filename.endswith("conftest.py"))
        for code in (frame.f_code for frame, _ in _frames(error))
    )


class Skips:
    def __init__(self, session: Session, log: Log) -> None:
        self._session, self._log = session, log
        self._declared: dict[int, int] = {}  # how many marks an item had when it was collected

    @pytest.hookimpl(tryfirst=True)
    def pytest_itemcollected(self, item: pytest.Item) -> None:
        if count := len(_marks(item)):
            self._declared[identity(item)] = count

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        plugins = session.config.pluginmanager.get_plugins()
        modules = [vars(each) for each in plugins if type(each) is ModuleType]
        if any(foreign_hooks(session.config, "pytest_ignore_collect")) or any(
            "collect_ignore" in names or "collect_ignore_glob" in names for names in modules
        ):
            self._log.write("ignores")

    def _kind(self, item: pytest.Item, error: BaseException | None) -> str:
        marks = _marks(item)
        conditions = [
            condition
            for mark in marks
            if mark.name != "skip"
            for condition in (*mark.args, mark.kwargs.get("condition"))
        ]
        # No outline shows what a condition in a string calls.
        if error is None or any(isinstance(condition, str) for condition in conditions):
            return UNKNOWN
        expected = item.stash.get(xfailed_key, None)
        if _is_skipped_by_unittest(item):
            kind = MARK
        elif expected and not isinstance(error, _SKIPS):
            kind = CODE if expected.strict or expected.raises else OUTCOME
        else:
            kind = _raiser(error)
        if len(marks) == self._declared.get(identity(item), 0):
            return kind
        return HOOK if kind is MARK else UNKNOWN

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Iterator[None]:
        outcome: Any = yield
        if not outcome.excinfo and outcome.get_result().skipped and item in self._session.ids:
            kind = self._kind(item, call.excinfo.value if call.excinfo else None)
            self._log.write("skip", self._session.ids[item], kind, self._session.own_code(item))
            error = call.excinfo.value if call.excinfo else None
            if isinstance(error, _SKIPS) and _may_await_others(item, error):
                self._log.write("awaits", self._session.ids[item], str(error.msg))

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Iterator[None]:
        outcome: Any = yield
        if outcome.excinfo or not outcome.get_result().skipped:
            return
        failure = getattr(outcome.get_result(), "call", None)
        error = failure.excinfo.value if failure and failure.excinfo else None
        lines = [
            line
            for frame, line in (_frames(error) if error else ())
            if frame.f_code.co_name == "<module>"
            and frame.f_globals.get("__file__") == str(collector.path)
        ]
        self._log.write(
            "skipped file",
            self._session.path_of(collector.path) or "",
            _raiser(error) if error else UNKNOWN,
            lines[-1] if lines else 0,
        )
