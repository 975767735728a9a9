"""The pytest plugin that tells how pytest has ended, which a launcher's own status may not."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any

import _pytest.config
import pytest

from git_tia.log import Log


class Ending:
    def __init__(self, job: dict[str, Any], log: Log) -> None:
        self._job, self._log = job, log

    def _vouch_for_nothing(self) -> None:
        self._log.write("session", [self._log.dependency("blind", "")])
        self._log.flush()

    def _watch_for_another_run(self) -> None:
        """A script may call pytest.main() again, and nothing is recorded of those tests."""
        real = _pytest.config.get_config

        def get_config(*arguments: Any, **options: Any) -> pytest.Config:
            self._vouch_for_nothing()
            return real(*arguments, **options)

        _pytest.config.get_config = get_config

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self) -> Iterator[None]:
        outcome: Any = yield
        if outcome.excinfo or self._log.is_child:
            return
        job = self._job
        # It has run tests that the sessions before it have left out.
        if job.get("is_unforeseen"):
            self._vouch_for_nothing()
        # make would take that for a failure, and stop.
        is_selective = job["prune"] or job["skip"] or "shard" in job
        if is_selective and outcome.get_result() == pytest.ExitCode.NO_TESTS_COLLECTED:
            outcome.force_result(pytest.ExitCode.OK)
        status = Log(os.path.join(job["logs"], f"status-{os.getpid()}"))
        status.write("status", int(outcome.get_result() or 0))
        status.flush()
        self._watch_for_another_run()
