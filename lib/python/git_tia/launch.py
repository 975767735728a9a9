"""Starts recording in the process that runs pytest, or in an xdist worker."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable
from typing import Any

import pytest

from git_tia import environment, precedence
from git_tia.log import Log
from git_tia.native import Blind
from git_tia.recorder import Recorder, start_library
from git_tia.selection import Selection
from git_tia.session import Session
from git_tia.skips import Skips
from git_tia.verdict import Verdict

HOME = os.path.dirname(os.path.dirname(__file__))
_PRELUDE = os.path.join(HOME, "prelude")


class _Workers:
    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_newgateway(self, gateway: Any) -> None:
        gateway.remote_exec(precedence).waitclose()


def _restore_import_path() -> None:
    """Take the recorder out of PYTHONPATH. It stays in sys.path, where xdist's workers get it."""
    entries = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    if HOME not in entries:
        return
    entries.remove(HOME)
    # In a temporary checkout, the children of tests need the prelude too.
    if _PRELUDE in entries and "GIT_TIA_REDIRECT" not in os.environ:
        entries.remove(_PRELUDE)
    if entries:
        os.environ["PYTHONPATH"] = os.pathsep.join(entries)
    else:
        del os.environ["PYTHONPATH"]


def _start_survey(job: dict[str, Any], recorder: Recorder) -> object:
    from git_tia.survey import Survey  # Most runs do not need it.

    return Survey(job, recorder)


def start() -> Callable[[pytest.PytestPluginManager], None]:
    """Return the hook that hands the recorder's plugins to pytest."""
    if sys.version_info < (3, 10):  # noqa: UP036
        raise pytest.UsageError("git tia needs Python 3.10 or later")
    with open(os.environ["GIT_TIA_JOB"], encoding="utf-8") as file:
        job = json.load(file)
    log = Log(os.path.join(job["logs"], f"pytest-{os.getpid()}"))
    _restore_import_path()
    is_worker = "PYTEST_XDIST_WORKER" in os.environ
    if is_worker:
        log.write("worker")
    else:
        log.write("python", environment.describe(HOME))
    log.flush()
    if job.get("probe"):
        os._exit(0)
    if "seed" in job and os.environ.get("PYTHONHASHSEED") == job["seed"]:
        del os.environ["PYTHONHASHSEED"]
    Blind.root = job["root"]
    packages = os.path.dirname(os.path.dirname(pytest.__file__))
    start_library(job["root"], packages, os.environ["GIT_TIA_BYTECODE"])
    recorder = Recorder(log, job["fillers"])
    survey = _start_survey(job, recorder) if "survey" in job and not is_worker else None

    def pytest_addhooks(pluginmanager: pytest.PytestPluginManager) -> None:
        session = Session(recorder)
        pluginmanager.register(session, "git-tia-session")
        pluginmanager.register(Selection(job, session, log), "git-tia-selection")
        pluginmanager.register(Skips(session, log), "git-tia-skips")
        pluginmanager.register(Verdict(log), "git-tia-verdict")
        pluginmanager.register(_Workers(), "git-tia-workers")
        if survey:
            pluginmanager.register(survey, "git-tia-survey")

    return pytest_addhooks
