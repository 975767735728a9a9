"""
The pytest plugin that gives coverage.py the lines of the tests that were left out, before it
reports. They come from lib/run/trace-orders.c.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from typing import Any

import pytest

from git_tia.measurement import Arc, Measurement, running_coverage
from git_tia.recorder import Recorder
from git_tia.selection import Selection
from git_tia.session import Session
from git_tia.traces import TEST, Traces

# The variables by which a child process is measured too.
_FOR_CHILDREN = ("COV_CORE_DATAFILE", "COVERAGE_PROCESS_CONFIG", "COVERAGE_PROCESS_START")


class Stored:
    """Adds up stored traces. What several tests share goes to the first, as in a full run."""

    def __init__(self, stored: dict[str, Any]) -> None:
        self._groups, self._arcs = stored["groups"], stored["arcs"]
        self._seen: set[int] = set()
        self._contexts: dict[str, set[int]] = {}

    def add(self, root: int, node: str) -> None:
        """Tests with equal lines have the same groups, and yet each has contexts of its own."""
        own = [root, *(part for part in self._groups[root][2] if self._groups[part][0])]
        self._seen.difference_update(own)
        queue = [root]
        for number in queue:
            if number not in self._seen:
                self._seen.add(number)
                context, arcs, parts, imports = self._groups[number]
                self._contexts.setdefault(context.replace(TEST, node), set()).update(arcs)
                queue += parts + imports

    def by_context(self, root: str) -> dict[str, dict[str, set[Arc]]]:
        result: dict[str, dict[str, set[Arc]]] = {}
        for context, numbers in self._contexts.items():
            files: dict[str, set[Arc]] = {}
            for path, ends in map(self._arcs.__getitem__, numbers):
                files.setdefault(path, set()).update(zip(ends[::2], ends[1::2], strict=True))
            if files:
                result[context] = {os.path.join(root, path): arcs for path, arcs in files.items()}
        return result


class WholeReport:
    def __init__(
        self, job: dict[str, Any], recorder: Recorder, session: Session, selection: Selection
    ) -> None:
        self._job, self._recorder = job, recorder
        self._session, self._selection = session, selection
        self._traces: Traces | None = None
        self._settings = "", ""

    def _describe(self, measurement: Measurement, plugin: Any) -> tuple[str, str]:
        tool, scope = measurement.settings()
        traits = {
            "pytest-cov": plugin,
            "contexts": plugin and plugin.options.cov_context,
            "children": any(map(os.environ.get, _FOR_CHILDREN)),
        }
        tool = " ".join((tool, *filter(traits.get, traits)))
        return tool, scope.replace(self._job["root"], "")

    def _has_stored_traces(self) -> bool:
        stored, (tool, scope) = self._job.get("traces"), self._settings
        if not stored or stored["tool"] != tool:
            return False
        if "secret" in self._job and stored["scope"].endswith(self._selection.token_of(scope)):
            return True
        return bool(stored["scope"] == scope)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        """By now pytest-cov has started the measurement that counts, in a worker of xdist too."""
        plugins, log = session.config.pluginmanager, self._recorder.log
        plugin: Any = plugins.getplugin("_cov")
        if plugin and not plugin.cov_controller:
            log.write("no-cov")
        coverage = running_coverage() if self._job.get("runs_tests", True) else None
        if not coverage:
            return
        plugin = plugin if plugin and plugin.cov_controller else None
        coverage = plugin.cov_controller.cov if plugin else coverage
        self._traces = Traces(self._recorder, self._session, coverage, self._job["logs"])
        plugins.register(self._traces, "git-tia-traces")
        self._settings = self._describe(self._traces.measurement, plugin)
        if self._selection.skips_any() and not self._has_stored_traces():
            log.write("untraced")
            self._selection.skip_none()
        elif self._job.get("sessions", 1) > 1 or self._job.get("traces", {}).get("is_narrowed"):
            # Only pytest knows which of the tests belong to this run.
            self._selection.collects_all = True
        if self._selection.skips_any() or "shard" in self._job:
            self._traces.measurement.expect_little()
        if plugin and plugin.options.cov_fail_under and "shard" in self._job:
            plugin.options.cov_fail_under = 0
            log.write("lifted")

    def _add_stored(self, config: pytest.Config, measurement: Measurement) -> None:
        stored = json.loads(self._job["traces"]["text"])
        total, root, skipped = Stored(stored), self._job["root"], self._selection.skipped_nodes
        top = "" if str(config.rootpath) == root else str(config.rootpath)
        has_pruned = not self._selection.collects_all
        for number in stored["uncollected"] if has_pruned else ():
            total.add(number, "")
        for test_id, number, is_uncollected in stored["tests"]:
            if test_id in skipped:
                total.add(number, skipped[test_id])
            elif is_uncollected and has_pruned:
                path, separator, names = test_id.partition("::")
                path = os.path.relpath(os.path.join(root, path), top) if top else path
                total.add(number, path + separator + names)
        measurement.add(total.by_context(root))

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Iterator[None]:
        """A run that stops early has not come to the tests that were left out, either."""
        outcome: Any = yield
        config, options = session.config, vars(session.config.option)
        # Under xdist only the workers know which tests there are, and one of them is enough.
        is_first = getattr(config, "workerinput", {}).get("workerid", "gw0") == "gw0"
        runs_tests = not any(map(options.get, ("collectonly", "setuponly", "setupplan")))
        if (
            self._traces
            and self._selection.skips_any()
            and is_first
            and runs_tests
            and not (outcome.excinfo or session.shouldfail or session.shouldstop)
            and not (config.pluginmanager.has_plugin("dsession") or self._recorder.log.is_child)
        ):
            self._add_stored(config, self._traces.measurement)

    @pytest.hookimpl(tryfirst=True)
    def pytest_unconfigure(self) -> None:
        if self._traces:
            self._traces.finish(*self._settings)
