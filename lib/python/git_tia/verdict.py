"""The pytest plugin that notices what the outcomes of the tests do not tell of a run."""

from __future__ import annotations

import atexit
import dis
import sys
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import pytest

from git_tia.codes import identity
from git_tia.log import Log

_LAST_HOOKS = ("pytest_sessionfinish", "pytest_terminal_summary", "pytest_unconfigure")


def _last_error() -> int:
    return identity(getattr(sys, "last_value", None))


def foreign_hooks(config: pytest.Config, *names: str) -> Iterator[tuple[object, FunctionType]]:
    """The implementations of these hooks, each with its plugin, but for pytest's and our own."""
    for name in names:
        for hook in getattr(config.pluginmanager.hook, name).get_hookimpls():
            function = getattr(hook.function, "__func__", hook.function)
            if type(function) is not FunctionType:
                continue
            if str(function.__module__).partition(".")[0] not in ("_pytest", "git_tia"):
                yield hook.plugin, function


def _reached_code(plugin: object, hook: FunctionType) -> Iterator[CodeType]:
    """The code of a hook, and of the functions of its own package that it names."""
    package = str(hook.__module__).partition(".")[0]
    queue, seen = [(hook.__code__, hook.__globals__)], {hook.__code__}
    for code, names in queue:
        yield code
        found = [(each, names) for each in code.co_consts if type(each) is CodeType]
        modules = [each for each in map(names.get, code.co_names) if type(each) is ModuleType]
        for space in (names, *map(vars, (*modules, *type(plugin).__mro__))):
            found += [
                (each.__code__, each.__globals__)
                for each in map(space.get, code.co_names)
                if type(each) is FunctionType
                and (code is hook.__code__ or str(each.__module__).partition(".")[0] == package)
            ]
        for entry in found:
            if entry[0] not in seen:
                seen.add(entry[0])
                queue.append(entry)


def _may_fail_green_run(plugin: object, hook: FunctionType) -> bool:
    """Whether it both looks at how the run went, and has a way to fail it."""
    looks = fails = False
    for code in _reached_code(plugin, hook):
        steps = list(dis.get_instructions(code))
        for index, step in enumerate(steps):
            words = step.argval if step.opname.startswith("LOAD_FAST_") else (step.argval,)
            words = words if type(words) is tuple else (words,)
            names = {word for word in words if type(word) is str}
            is_status = not names.isdisjoint(("exitstatus", "testsfailed"))
            if step.opname == "STORE_ATTR":
                fails |= is_status and steps[index - 2].argval not in (0, "OK")
            elif step.opname.startswith("LOAD_") and step.opname != "LOAD_CONST":
                looks |= is_status or "stats" in names
                fails |= not names.isdisjoint(("exit", "_exit", "fail", "setattr"))
            fails |= step.opname == "RAISE_VARARGS"
    return looks and fails


def _is_below_threshold(config: pytest.Config) -> bool:
    plugin: Any = config.pluginmanager.getplugin("_cov")
    total = getattr(plugin, "cov_total", None)
    return total is not None and bool(total < (plugin.options.cov_fail_under or 0))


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
        # A plugin can fail a run by adding to that count, as pytest-cov does.
        is_below = session.testsfailed > self._failures and _is_below_threshold(session.config)
        is_red = session.testsfailed > self._failures + is_below
        if is_below:
            self._log.write("below")
        # What such a plugin would say of these tests, had they passed, is not known yet.
        hooks = foreign_hooks(session.config, *_LAST_HOOKS) if self._failures else ()
        if is_red or any(_may_fail_green_run(*each) for each in hooks):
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
