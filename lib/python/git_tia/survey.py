"""
The pytest plugin that collects all tests, runs none, and digests what the imports have built. A
fork does that, and then waits to be told which modules tests import later. lib/recording/sample.c
is the other side.
"""

from __future__ import annotations

import contextlib
import gc
import importlib
import json
import os
import signal
import sys
import warnings
from collections.abc import Iterator
from contextvars import copy_context
from posix import fork
from typing import Any

import pytest

from git_tia.codes import Codes
from git_tia.native import native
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
# Audit events by which an import can change more than its own process.
_OUTWARD = ("os.system", "socket.bind", "socket.connect", "subprocess.Popen")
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
        "signals": {number.name: signal.getsignal(number) for number in signal.Signals},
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


class Survey:
    def __init__(self, job: dict[str, Any], codes: Codes) -> None:
        self._folder = job["survey"]
        self._slots = Slots(codes, job["root"], job["logs"])
        self._variables = dict(os.environ)
        self._outward: list[object] = []
        self._files: list[str] = []
        self._first = self._digest()
        sys.addaudithook(self._audit)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _OUTWARD and native.statement():
            self._outward.append((event, arguments[1] if len(arguments) > 1 else arguments))

    def _digest(self) -> bytes | None:
        now = dict(os.environ)
        changed = {name: now.get(name) for name, _ in now.items() ^ self._variables.items()}
        process = _settings()
        process["commands"] = self._outward
        # pytest puts the folders of test files there.
        process["path"] = [
            each
            for each in sys.path
            if not any(file.startswith(f"{each}/") for file in self._files)
        ]
        return self._slots.digest({"Sthe process": process, "V": changed})

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> Iterator[None]:
        early_config.known_args_namespace.no_cov = True
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Iterator[None]:
        for name in _NO_REPORTS.keys() & vars(config.option):
            setattr(config.option, name, _NO_REPORTS[name])
        yield

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        self._files.append(f"{collector.path}/")

    def _serve(self, answer: int, signals: int) -> None:
        native.leave_run()
        os.setsid()
        _close_all_but((answer, signals))
        gc.disable()
        os.write(answer, b"%d\n" % os.getpid())
        stages = [self._first, self._digest()]
        os.read(signals, 1)
        with open(os.path.join(self._folder, "later"), encoding="utf-8") as file:
            later = [name for name in sorted(json.load(file)) if name not in sys.modules]
        if later and native.confine():
            _import_all(later)
            stages.append(self._digest())
        with open(answer, "wb") as out:
            out.writelines(stage + b"E" for stage in stages if stage and all(stages))
            out.write(b".")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        session.config.option.collectonly = True  # Plugins then take no test for missing.
        answer = os.open(os.path.join(self._folder, "answer"), os.O_WRONLY)
        signals = os.open(os.path.join(self._folder, "signals"), os.O_RDONLY)
        random: Any = sys.modules.get("random")
        generator = random and random.getstate()  # A fork seeds it afresh.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            is_fork = not fork()
        if is_fork:
            try:
                if random:
                    random.setstate(generator)
                self._serve(answer, signals)
            finally:
                os._exit(0)
        os.mkdir(os.path.join(self._folder, "forked"))
        os.close(answer)
        os.close(signals)
        return True
