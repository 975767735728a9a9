"""The pytest plugin that notices a failure of the whole run, which failed tests would hide."""

from __future__ import annotations

import atexit
import sys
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

    def pytest_runtest_logreport(self, report: Any) -> None:
        self._failures += report.failed and not hasattr(report, "wasxfail")

    def pytest_collectreport(self, report: Any) -> None:
        self._failures += report.failed

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        # That is how pytest-cov fails a run that misses its threshold.
        if session.testsfailed > self._failures:
            self._log.write("red")
        atexit.register(self._check_ending, _last_error())

    def _check_ending(self, before: int) -> None:
        """A warning that counts as an error can still end pytest with a traceback."""
        if _last_error() != before and not self._log.is_child:
            self._log.write("red")
            self._log.flush()
