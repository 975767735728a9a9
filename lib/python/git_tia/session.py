"""The pytest plugin that records each test, each file's collection and the session."""

from __future__ import annotations

import _thread
import inspect
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import _pytest.config
import pytest

from git_tia.classes import Classes
from git_tia.codes import TEMPLATE
from git_tia.environment import note_places
from git_tia.fixtures import Fixtures
from git_tia.ids import Ids
from git_tia.left_state import LeftState
from git_tia.native import native
from git_tia.paths import is_pytests
from git_tia.process import Process
from git_tia.recorder import Recorder
from git_tia.scopes import Scope
from git_tia.sql.set_ups import SetUps

_TESTS_BETWEEN_SWEEPS = 100
_TECHNICAL_MARKERS = ("parametrize", "usefixtures", "filterwarnings")


def _can_be_imported_again(name: str) -> bool:
    """One that a test has written, or has put together, can not."""
    file = (native.own_dict(sys.modules[name]) or {}).get("__file__")
    return type(file) is str and not native.is_made(file) and not is_pytests(name)


class Run:
    """The test that is running."""

    def __init__(self, item: pytest.Item, test_id: str) -> None:
        self.item, self.id = item, test_id
        self.scope: Scope = set()
        self.seconds = 0.0
        self.has_failed = self.has_verdict = self.has_ended = False


class Session:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder, self._scopes, self._log = recorder, recorder.scopes, recorder.log
        self._collections: dict[str, Scope] = {}
        self.left_state = LeftState(recorder.codes, self._collections)
        self._classes = Classes(recorder.codes)
        self._fixtures = Fixtures(recorder, self.left_state, self._classes)
        self.set_ups = SetUps(recorder.codes, self.left_state, self._classes)
        self._collected: set[str] = set()  # the modules that there were before the first test
        self._process: Process | None = None  # from the first test on
        self._paths: dict[Path, str | None] = {}
        self._run: Run | None = None
        self._finished = 0
        self.ids = Ids()
        self._watch_nested_runs()

    def _watch_nested_runs(self) -> None:
        """What pytest.main() or pytester collects and reads is an input of the calling test."""
        real = _pytest.config.get_config

        def get_config(*arguments: Any, **options: Any) -> pytest.Config:
            native.set_nested(True)
            return real(*arguments, **options)

        _pytest.config.get_config = get_config

    def path_of(self, file: Path) -> str | None:
        if file not in self._paths:
            self._paths[file] = native.in_project(os.path.realpath(file))
        return self._paths[file]

    def path_of_collector(self, collector: pytest.Collector) -> str | None:
        """None for one that is not a file or a part of one."""
        file = collector.getparent(pytest.File)  # type: ignore[type-abstract]
        return self.path_of(file.path) if file and not isinstance(file, pytest.Package) else None

    def own_code(self, item: pytest.Item) -> list[int]:
        """A test that is skipped depends on its function too, though it never runs it."""
        try:
            code = inspect.unwrap(item.function).__code__  # type: ignore[attr-defined]
        except (AttributeError, ValueError):
            return []
        place = native.place(code)
        return [self._log.dependency(*place)] if place else []

    def pytest_plugin_registered(self, plugin: object) -> None:
        file = getattr(plugin, "__file__", None) if inspect.ismodule(plugin) else None
        path = native.source(file) if file else None
        if path:
            self._log.write("plugin", path)
        elif file and not is_pytests(name := getattr(plugin, "__name__", "")):
            key = name.partition(".")[0] + ":pytest"
            self._scopes.session.add(self._log.dependency("named", key))

    def _note_argument_files(self, words: list[str], directory: Path) -> None:
        """pytest has read these before the recorder was loaded. One can name another."""
        for path in (directory / word[1:] for word in words if word.startswith("@")):
            keys = native.keys(str(path))
            self._scopes.session.update(self._log.dependency("read", key) for key in keys)
            with suppress(OSError, ValueError):
                self._note_argument_files(path.read_text("utf-8").splitlines(), directory)

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        config = session.config
        self._note_argument_files(config.getini("addopts"), config.invocation_params.dir)
        patterns = list(config.getini("python_files"))
        if hasattr(config.option, "doctestmodules"):
            patterns += ["*.py"] if config.option.doctestmodules else []
            patterns += config.option.doctestglob or ["test*.txt"]
        root = self.path_of(config.rootpath)
        if root is not None:
            patterns += [
                f"/{os.path.normpath(os.path.join(root, each))}/"
                for each in config.getini("testpaths")
                if each != "."
            ]
        self._log.write(
            "configuration", root, config.inipath and self.path_of(config.inipath), patterns
        )

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Iterator[None]:
        path = self.path_of_collector(collector)
        scope = self._scopes.session if path is None else self._collections.setdefault(path, set())
        previous = self._scopes.switch_base(scope)
        outcome: Any = yield
        self._scopes.switch_base(previous)
        if outcome.excinfo or outcome.get_result().failed:
            self._log.write("uncollectable", path)

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        path = self.path_of(item.path)
        if not path:
            self._scopes.session.add(
                self._log.dependency("opaque", "a test outside the repository")
            )
            return
        self.ids.add(item, path)
        self._classes.add_test_class(getattr(item, "cls", None))
        self._collections.setdefault(path, set())

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Iterator[None]:
        recorder = self._recorder
        if item not in self.ids:  # A plugin has made it, after collection.
            self.pytest_itemcollected(item)
        run = self._run = Run(item, self.ids.get(item, ""))
        path = self._scopes.test_path = run.id.partition("::")[0]
        self._scopes.test_file = self._collections.get(path, set())
        recorder.codes.caches.settle()
        self.left_state.begin_test()
        if not self._process:
            self._classes.forget()
            self._collected = set(sys.modules)
        process = self._process = self._process or Process(recorder.codes.modules)
        self._scopes.switch_test(run.scope)
        native.is_watching()
        native.see_running()
        recorder.lines.is_log_captured = False
        run.scope.update(self.own_code(item))
        self._classes.note_class(getattr(item, "cls", None))
        if _thread._count():
            recorder.codes.hit_running_threads()
        outcome: Any = yield
        self._classes.note()
        if not native.is_watching():
            self._scopes.add("opaque", "code that ran while the recorder was displaced")
        self._scopes.switch_test(None)
        native.set_nested(False)
        recorder.codes.end_test()
        recorder.memos.end_test()
        recorder.codes.caches.end_test(run.scope)
        self.left_state.end_test(run.scope, getattr(item, "cls", None), has_failed=run.has_failed)
        process.end_test(has_failed=run.has_failed)
        recorder.codes.caches.settle()
        self._run = None
        self._finish(run, was_interrupted=outcome.excinfo is not None)

    def _finish(self, run: Run, *, was_interrupted: bool) -> None:
        self._fixtures.torn_down.clear()
        self._finished += 1
        if self._finished % _TESTS_BETWEEN_SWEEPS == 0:
            self._recorder.codes.caches.forget_dead()
        has_passed = run.has_verdict and run.has_ended and not was_interrupted
        if not run.id or not (run.has_failed or has_passed):
            return
        run.scope.update(self._scopes.lasting - self._scopes.followed_lasting)
        if self._scopes.templates and self._log.dependency(*TEMPLATE) in run.scope:
            run.scope.update(self._scopes.templates - self._scopes.followed_templates)
        for marker in run.item.iter_markers():
            if marker.name not in _TECHNICAL_MARKERS:
                run.scope.add(self._log.dependency("marker", marker.name))
        status = "failed" if run.has_failed else "passed"
        self._log.write("test", run.id, status, int(run.seconds * 1e6), list(run.scope))
        if run.has_failed:
            self._log.flush()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        run = self._run
        if run is None:
            return
        run.seconds += report.duration
        run.has_failed |= report.failed
        if report.when == "teardown":
            run.has_ended = True
            # Whichever test came last takes the blame, and may pass without that fixture.
            for shared in self._fixtures.torn_down if report.failed else ():
                self._log.write("doubted", shared.users)
        elif report.when == "call" or not report.passed:
            run.has_verdict = True
            self._fixtures.note_use(run.item, run.id, run.scope)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Iterator[None]:
        self._recorder.lines.is_log_captured |= fixturedef.argname == "caplog"
        shared = None if fixturedef.scope == "function" else self._fixtures.begin_setup(fixturedef)
        yield
        if shared:
            self._fixtures.end_setup(fixturedef, shared, self._run.item if self._run else None)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_sessionfinish(self) -> Iterator[None]:
        native.set_reporting()
        # Later, pytest takes its own entries off the import path.
        note_places(self._scopes)
        yield

    def _write_caches(self) -> None:
        log, left_state = self._log, self.left_state
        left = left_state.find_left()
        classes, functions = left_state.per_class.divide(left_state.find_changed(left))
        for place, scope in functions.items():
            log.write("fills", log.dependency("function", *place), list(scope))
        for owner, scope in classes:
            log.write(
                "grown", *owner, list(scope), True, owner in left_state.per_class.nested, False
            )
        for owner, scope, is_traced in left_state.find_grown():
            traits = is_traced, owner in left_state.in_nested_class, owner in left_state.by_tests
            log.write("grown", *owner, list(scope), *traits)
        for path, name in left:
            self._scopes.session.add(log.dependency("touches", f"{path}:{name}"))

    @pytest.hookimpl(trylast=True)
    def pytest_unconfigure(self) -> None:
        scopes, codes, log = self._scopes, self._recorder.codes, self._log
        if log.is_child:
            return
        codes.caches.settle()
        scopes.flush()
        self._recorder.note_modules()
        for name, path in tuple(codes.modules.items()):
            if name in sys.modules:
                log.write("resident", path)
        for name in sys.modules.keys() - self._collected if self._process else ():
            if _can_be_imported_again(name):
                scopes.session.add(log.dependency("late", name))
        self._fixtures.write()
        for (path, line), scope in tuple(scopes.statements.items()):
            log.write("statement", path, line, list(scope))
        self._write_caches()
        self._recorder.memos.end_session()
        for name in self._process.find() if self._process else ():
            scopes.session.add(log.dependency("touches", f":{name}"))
        for path, scope in self._collections.items():
            log.write("collection", path, list(scope))
        if not native.finish():
            scopes.session.add(log.dependency("blind", ""))
        log.write("session", list(scopes.session))
        log.flush()
