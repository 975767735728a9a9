"""The plugin that git_tia/entry.py has pytest load. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import json
import os

import pytest

from git_tia_drift.recorder import Recorder


def _start() -> Recorder:
    # It stays in sys.path, where xdist's workers get it.
    home = os.path.dirname(os.path.dirname(__file__))
    entries = [entry for entry in os.environ.pop("PYTHONPATH", "").split(os.pathsep) if entry]
    if others := [entry for entry in entries if entry not in (home, f"{home}/prelude")]:
        os.environ["PYTHONPATH"] = os.pathsep.join(others)
    with open(os.environ["GIT_TIA_JOB"], encoding="utf-8") as file:
        return Recorder(json.load(file))


_recorder = _start()


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_protocol(item: pytest.Item) -> None:
    _recorder.begin_test(str(item.path), item.nodeid.partition("::")[2])


@pytest.hookimpl(trylast=True)
def pytest_sessionfinish() -> None:
    _recorder.save()
