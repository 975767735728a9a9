"""
The pytest plugin that digests what the imports have built. Forks do that: one before any of the
project's code runs, and two after collection, of which one waits to be told which modules tests
import later. lib/run/sample.c is the other side.
"""

from __future__ import annotations

import _thread
import contextlib
import gc
import importlib
import json
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextvars import copy_context
from typing import Any

import pytest

from git_tia.native import native
from git_tia.recorder import Recorder
from git_tia.slots import Slots

# What C code of the standard library keeps for the process: the module, and the call that tells.
_SETTINGS = (
    ("_csv", "field_size_limit"),
    ("_socket", "getdefaulttimeout"),
    ("_thread", "stack_size"),
    ("gc", "get_threshold"),
    ("posix", "getcwd"),
    ("sys", "get_int_max_str_digits"),
    ("sys", "getrecursionlimit"),
    ("sys", "getswitchinterval"),
)
# The options with which plugins write a report, and what turns each off.
_NO_REPORTS = {
    "allure_report_dir": None,
    "htmlpath": None,
    "json_report": False,
    "log_file": os.devnull,
    "no_cov": True,
    "report_log": None,
    "xmlpath": None,
}


def _umask() -> int:
    mask = os.umask(0)
    os.umask(mask)
    return mask


def _settings() -> dict[str, Any]:
    import _locale
    import decimal
    import time

    calls = (
        (name, getattr(importlib.import_module(module), name, None)) for module, name in _SETTINGS
    )
    decimals = (value for key, value in copy_context().items() if key.name == "decimal_context")
    return {
        **{name: call() for name, call in calls if call},
        "decimal": next(decimals, decimal.DefaultContext),
        "locale": _locale.setlocale(_locale.LC_ALL),
        **{number.name: signal.getsignal(number) for number in signal.Signals},
        "tzname": time.tzname,
        "umask": _umask(),
    }


def _import_all(names: list[str]) -> None:
    """One that fails may only have come before a module that it needs."""
    for name in names * 2:
        with contextlib.suppress(BaseException):
            importlib.import_module(name)


def _close_all_but(kept: tuple[int, ...]) -> None:
    """The fork must hold no lock or pipe while the tests run, nor write to a file or a server."""
    null = os.open(os.devnull, os.O_RDWR)
    for number in map(int, os.listdir("/proc/self/fd")):
        if number not in (*kept, null):
            os.dup2(null, number)


def _is_like_a_survey(options: object) -> bool:
    """xdist collects in other processes, and coverage.py changes this one."""
    given = vars(options)
    measures_coverage = given.get("cov_source") and not given.get("no_cov")
    return not (given.get("numprocesses") or given.get("tx") or measures_coverage)


class Survey:
    def __init__(self, job: dict[str, Any], recorder: Recorder) -> None:
        self._folder, self._runs_tests = job["survey"], job["runs_tests"]
        self._recorder = recorder
        self._slots = Slots(recorder.codes, recorder.tables, job["root"], job["logs"])
        self._variables = dict(os.environ)
        self._first_path = sys.path.copy()
        self._files: list[str] = []
        _settings()  # Each fork then has the modules that this imports.
        self._in_fork("first", self._as_it_is)

    def _digest(self) -> bytes | None:
        now = dict(os.environ)
        changed = {name: now.get(name) for name, _ in now.items() ^ self._variables.items()}
        process = _settings()
        process["commands"] = self._recorder.commands
        # pytest puts the folders of test files there.
        process["path"] = [
            None if each in self._first_path else each
            for each in sys.path
            if not any(file.startswith(f"{each}/") for file in self._files)
        ]
        return self._slots.digest({"Sthe process": process, "V": changed})

    def _open(self, name: str, flags: int) -> int:
        return os.open(os.path.join(self._folder, name), flags, 0o600)

    def _in_fork(self, name: str, stages: Callable[[int | None], Iterator[bytes | None]]) -> None:
        """`stages` gets the pipe of signals, if the kernel keeps the fork from doing harm."""
        try:
            files = (
                self._open("alive", os.O_WRONLY | os.O_NONBLOCK),
                self._open("signals", os.O_RDONLY | os.O_NONBLOCK),
                self._open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL),
            )
        except OSError:
            # git tia has ended, or the command has started pytest before, with another state.
            with contextlib.suppress(OSError):
                os.close(self._open("spoiled", os.O_CREAT))
            return
        os.set_blocking(files[1], True)
        has_threads = _thread._count() > 0
        random: Any = sys.modules.get("random")
        generator = has_threads and random and random.getstate()  # Such a fork seeds it afresh.
        if native.fork_unseen(has_threads):
            try:
                if generator:
                    random.setstate(generator)
                self._serve(files, stages)
            finally:
                os._exit(0)
        for file in files:
            os.close(file)

    def _serve(
        self, files: tuple[int, int, int], stages: Callable[[int | None], Iterator[bytes | None]]
    ) -> None:
        alive, signals, answer = files
        self._recorder.scopes.become_child()
        gc.disable()
        os.setsid()
        _close_all_but(files)
        os.write(alive, b"%d\n" % os.getpid())
        with open(answer, "wb") as out:
            for stage in stages(signals if native.confine() else None):
                if not stage:
                    return
                out.writelines((stage, b"E"))
            out.write(b".")

    def _as_it_is(self, _signals: int | None) -> Iterator[bytes | None]:
        yield self._digest()

    def _with_later_imports(self, signals: int | None) -> Iterator[bytes | None]:
        if signals is None:
            return
        os.read(signals, 1)
        with open(os.path.join(self._folder, "later"), encoding="utf-8") as file:
            orders = json.load(file)
        later = [name for name in sorted(orders["modules"]) if name not in sys.modules]
        _import_all(later)
        digests = self._digest() if later else b""
        if digests is None:
            yield None
        elif digests := digests + self._failed_questions(orders["questions"]):
            yield digests

    def _failed_questions(self, questions: list[str]) -> bytes:
        """As slots without digests; see TIA_FAILED_QUESTIONS in lib/map/slots.h."""
        failed = [f"S{number}" for number in self._recorder.tables.find_failed(questions)]
        records = ["O?", *failed, f"Sof {len(questions)}"] if questions else []
        return b"".join(record.encode() + bytes(9) for record in records)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> Iterator[None]:
        if not self._runs_tests:
            early_config.known_args_namespace.no_cov = True
        elif not _is_like_a_survey(early_config.known_args_namespace):
            os.close(self._open("declined", os.O_CREAT))
            os._exit(0)
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Iterator[None]:
        for name in () if self._runs_tests else _NO_REPORTS.keys() & vars(config.option):
            setattr(config.option, name, _NO_REPORTS[name])
        yield

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        self._files.append(f"{collector.path}/")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool | None:
        if not session.config.pluginmanager.has_plugin("dsession"):
            self._in_fork("collected", self._as_it_is)
            self._in_fork("imported", self._with_later_imports)
        if self._runs_tests:
            return None
        gc.freeze()  # pytest would collect garbage five times as it ends.
        session.config.option.collectonly = True  # Plugins then take no test for missing.
        return True
