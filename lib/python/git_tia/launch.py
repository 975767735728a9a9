"""Starts recording in the process that runs pytest, or in an xdist worker."""

from __future__ import annotations

import contextlib
import itertools
import json
import os
from collections.abc import Callable
from typing import Any

import pytest

from git_tia import container, entry, environment, frameworks
from git_tia.ending import Ending
from git_tia.left_keys import LeftKeys
from git_tia.log import Log
from git_tia.native import Blind
from git_tia.recorder import Recorder, start_library
from git_tia.selection import Selection
from git_tia.session import Session
from git_tia.skips import Skips
from git_tia.streams import Streams
from git_tia.verdict import Verdict
from git_tia.whole_report import WholeReport

HOME = os.path.dirname(os.path.dirname(__file__))
_PRELUDE = os.path.join(HOME, "prelude")


class _Workers:
    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_newgateway(self, gateway: Any) -> None:
        gateway.remote_exec(entry).waitclose()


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


def _is_foreseen(job: dict[str, Any], is_worker: bool) -> bool:
    """The plan holds for as many starts of pytest as the command was known to make."""
    if "sessions" not in job:
        return True
    if is_worker:
        return not os.path.exists(os.path.join(job["logs"], f"session-{job['sessions']}"))
    for number in itertools.count():
        with contextlib.suppress(FileExistsError):
            os.mkdir(os.path.join(job["logs"], f"session-{number}"))
            break
    return bool(number < job["sessions"])


def _start_survey(job: dict[str, Any], recorder: Recorder) -> object:
    from git_tia.survey import Survey  # Most runs do not need it.

    return Survey(job, recorder)


def start() -> Callable[[pytest.PytestPluginManager], None]:
    """Return the hook that hands the recorder's plugins to pytest."""
    with open(os.environ["GIT_TIA_JOB"], encoding="utf-8") as file:
        job = json.load(file)
    log = Log(os.path.join(job["logs"], f"pytest-{os.getpid()}"))
    _restore_import_path()
    is_worker = "PYTEST_XDIST_WORKER" in os.environ
    description = environment.describe(HOME)
    container.enter(job, description)
    if is_worker:
        log.write("worker")
    else:
        log.write("python", description)
    log.flush()
    if job.get("probe"):
        os._exit(0)
    if not _is_foreseen(job, is_worker):
        job["prune"], job["skip"], job["is_unforeseen"] = [], [], True
    if "seed" in job and os.environ.get("PYTHONHASHSEED") == job["seed"]:
        del os.environ["PYTHONHASHSEED"]
    Blind.root = job["root"]
    packages = os.path.dirname(os.path.dirname(pytest.__file__))
    start_library(job["root"], packages, os.environ["GIT_TIA_BYTECODE"])
    recorder = Recorder(log, job["fillers"])
    frameworks.start(recorder.tables)
    survey = _start_survey(job, recorder) if "survey" in job and not is_worker else None

    def pytest_addhooks(pluginmanager: pytest.PytestPluginManager) -> None:
        pluginmanager.set_blocked("pytest_tia")
        session = Session(recorder)
        keys = LeftKeys(recorder.scopes)
        frameworks.follow_storage(recorder.tables, session.set_ups, session.left_state, keys)
        pluginmanager.register(session, "git-tia-session")
        pluginmanager.register(session.set_ups, "git-tia-set-ups")
        pluginmanager.register(keys, "git-tia-keys")
        selection = Selection(job, session, log)
        pluginmanager.register(selection, "git-tia-selection")
        pluginmanager.register(WholeReport(job, recorder, session, selection), "git-tia-coverage")
        pluginmanager.register(Skips(session, log), "git-tia-skips")
        pluginmanager.register(Streams(), "git-tia-streams")
        pluginmanager.register(Verdict(log), "git-tia-verdict")
        pluginmanager.register(_Workers(), "git-tia-workers")
        if not is_worker:
            pluginmanager.register(Ending(job, log), "git-tia-ending")
        if survey:
            pluginmanager.register(survey, "git-tia-survey")

    return pytest_addhooks
