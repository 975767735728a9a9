"""The pytest plugin that notices what the outcomes of the tests do not tell of a run."""

from __future__ import annotations

import atexit
import sys
from collections.abc import Iterator
from typing import Any

import pytest

from git_tia.codes import identity
from git_tia.log import Log


def _last_error() -> int:
    return identity(getattr(sys, "last_value", None))


class Verdict:
    def __init__(self, log: Log) -> None:
        self._log = log
        self._failures = 0
        self._collected: list[pytest.Item] = []

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self._collected.append(item)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        rest, self._collected = iter(self._collected), []
        if not all(any(item is other for other in rest) for item in session.items):
            self._log.write("reordered")

    def pytest_runtest_logreport(self, report: Any) -> None:
        self._failures += report.failed and not hasattr(report, "wasxfail")

    def pytest_collectreport(self, report: Any) -> None:
        self._failures += report.failed

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        # That is how pytest-cov fails a run that misses its threshold.
        if session.testsfailed > self._failures:
            self._log.write("red")
        atexit.register(self._check_ending, _last_error())

    @pytest.hookimpl(hookwrapper=True, tryfirst=True, specname="pytest_sessionfinish")
    def pytest_sessionfinish_with_watch(self, session: pytest.Session) -> Iterator[None]:
        """A plugin may set the very status that a failed test has given the run already."""

        def set_status(owner: pytest.Session, status: int) -> None:
            vars(owner)["exitstatus"] = status
            if status == pytest.ExitCode.TESTS_FAILED and self._failures:
                self._log.write("red")

        kind: Any = type(session)
        kind.exitstatus = property(lambda owner: vars(owner)["exitstatus"], set_status)
        yield
        del kind.exitstatus

    def _check_ending(self, before: int) -> None:
        """A warning that counts as an error can still end pytest with a traceback."""
        if _last_error() != before and not self._log.is_child:
            self._log.write("red")
            self._log.flush()
