"""
The pytest plugin that gives each line that coverage.py sees to one owner: a test, a shared fixture,
the import of a module or the collection of a file. lib/run/read-traces.c reads what it writes.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from typing import Any

import pytest

from git_tia.fixtures import Shared
from git_tia.log import Log
from git_tia.measurement import Measurement, Taken, follow_children, log_taken, path_of
from git_tia.recorder import Recorder
from git_tia.scopes import Scope
from git_tia.session import Session

TEST = "{test}"  # as in lib/map/trace.h


class Trace:
    def __init__(self) -> None:
        self.scope: Scope = set()  # what the recorder has seen meanwhile
        self.contexts: dict[str, Taken] = {}
        self.imports: set[str] = set()  # paths
        self.children: set[str] = set()  # the names of their logs
        self.dropped: set[str] = set()  # the paths of modules that it imported for itself alone
        self.node = ""  # the id of the test that was running, as pytest has it
        self.number: int | None = None  # once it is written

    def add(self, context: str, taken: Taken) -> None:
        files = self.contexts.setdefault(context, {})
        for file, arcs in taken.items():
            files[file] = files[file] | arcs if file in files else arcs

    def absorb(self, other: Trace) -> None:
        for context, taken in other.contexts.items():
            self.add(context, taken)
        self.scope |= other.scope
        self.imports |= other.imports
        self.dropped |= other.dropped


class Traces:
    def __init__(self, recorder: Recorder, session: Session, coverage: Any, logs: str) -> None:
        self._scopes, self._main_log, self._session = recorder.scopes, recorder.log, session
        self._log = Log(os.path.join(logs, f"traces-{os.getpid()}"))
        self.measurement = Measurement(coverage, self._take)
        self._startup, self._collection = Trace(), Trace()
        self._open: list[tuple[object, Trace]] = [(None, self._startup)]
        self._left: list[Trace] = []  # since the last test or file
        # The imports since then: the module's path and name, its trace, and that of its importer.
        self._imported: list[tuple[str, str, Trace, Trace]] = []
        self._modules = {path: Trace() for path in recorder.codes.modules.values()}
        self._startup.imports.update(self._modules)
        self._files: dict[str, Trace] = {}
        self._fixtures: dict[Shared, Trace] = {}
        self._tests: dict[str, list[int]] = {}
        self._numbers: dict[tuple[str, frozenset[Any]], int] = {}
        self._paths: dict[str, str] = {}  # by file
        self._nodes = ["", ""]  # the ids of this test and the one before, whose context lingers
        self._count = 0
        self._scopes.tracer = self
        self.innermost = self._startup.scope
        follow_children(recorder.log, [type(coverage).start.__code__])

    def _take(self) -> None:
        if self._main_log.is_child:
            log_taken(self._main_log, self.measurement)
        elif taken := self.measurement.take():
            context = self.measurement.context()
            for node in filter(None, self._nodes) if context else ():
                context = context.replace(f"{node}|", f"{TEST}|")
            self._open[-1][1].add(context, taken)

    def _enter(self, owner: object, trace: Trace) -> None:
        if not self._main_log.is_child:
            self._scopes.flush()
            self._take()
            trace.node = trace.node or self._nodes[0]
            self._open.append((owner, trace))
            self.innermost = trace.scope

    def enter_fixture(self, fixture: object) -> None:
        assert isinstance(fixture, Shared)
        self._enter(fixture, self._fixtures.setdefault(fixture, Trace()))

    def enter_import(self, owner: object, path: str, name: str) -> None:
        importer, trace = self._open[-1][1], Trace()
        importer.imports.add(path)
        self._imported.append((path, name, trace, importer))
        self._enter(owner, trace)

    def leave(self, owner: object) -> None:
        """With threads, owners need not leave in the reverse order."""
        entries = [entry for entry in self._open if entry[0] == owner]
        if entries and not self._main_log.is_child:
            self._scopes.flush()
            self._take()
            self._open.remove(entries[-1])
            self._left.append(entries[-1][1])
            self.innermost = self._open[-1][1].scope

    def _settle_imports(self) -> None:
        """An import stands for itself if it is the first, and later tests find the module there."""
        imported, self._imported = self._imported, []
        for path, name, trace, importer in reversed(imported):
            if path not in self._modules and name in sys.modules:
                self._modules[path] = trace
            else:
                importer.absorb(trace)
                importer.dropped.add(path)

    def _path_of(self, file: str) -> str:
        if file not in self._paths:
            self._paths[file] = path_of(file)
        return self._paths[file]

    def _settle(self) -> None:
        self._settle_imports()
        while self._left:
            trace = self._left.pop()
            for kind, key, _ in self._main_log.identities(trace.scope):
                if kind == "imports":
                    trace.imports.add(key)
                elif kind == "child":
                    trace.children.add(key.partition(" ")[0])
            trace.scope.clear()
            # Whoever runs a module's code needs its import, even if a library has kept the module.
            for taken in trace.contexts.values():
                trace.imports.update(map(self._path_of, taken))
            trace.imports = (trace.imports & self._modules.keys()) - trace.dropped

    def _write_arcs(self, file: str, arcs: frozenset[Any]) -> int:
        number = self._numbers.get((file, arcs))
        if number is None:
            number = self._numbers[file, arcs] = len(self._numbers)
            text = self.measurement.as_text(arcs) if self.measurement.can_keep(file) else None
            self._log.write("arcs", self._path_of(file), text)
        return number

    def _write(self, trace: Trace) -> int:
        if trace.number is None:
            contexts = {
                context: [self._write_arcs(*entry) for entry in taken.items()]
                for context, taken in trace.contexts.items()
            }
            self._log.write("trace", contexts, [*trace.imports], [*trace.children], trace.node)
            trace.number, self._count = self._count, self._count + 1
        return trace.number

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection(self) -> Iterator[None]:
        self._enter(self._collection, self._collection)
        yield
        self.leave(self._collection)
        self._settle()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Iterator[None]:
        path = self._session.path_of_collector(collector)
        if path is not None:
            self._enter(collector, self._files.setdefault(path, Trace()))
            self._files[path].imports.add(path)
        yield
        self.leave(collector)
        self._settle()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Iterator[None]:
        trace = Trace()
        self._nodes = [item.nodeid, self._nodes[0]]
        self._enter(trace, trace)
        yield
        self.leave(trace)
        self._settle()
        if not self._main_log.is_child:
            self._tests.setdefault(self._session.ids.get(item, ""), []).append(self._write(trace))

    def _give_fixtures_to_users(self) -> None:
        by_number = {fixture.number: fixture for fixture in self._fixtures}
        for fixture in self._fixtures:
            needed = [fixture]
            for each in needed:
                inner = (by_number[number] for number in by_number.keys() & each.scope)
                needed += [other for other in inner if other not in needed]
            numbers = [self._write(self._fixtures[each]) for each in needed]
            for user in self._tests.keys() & fixture.users:
                self._tests[user] += numbers

    def finish(self, tool: str, scope: str) -> None:
        """Write all that is still open. The arguments are the settings of coverage.py."""
        if self._main_log.is_child:
            return
        self._scopes.flush()
        self._take()
        self._left.append(self._startup)
        self._settle()
        self._give_fixtures_to_users()
        self._startup.add("", dict.fromkeys(self.measurement.unrun_files(), frozenset()))
        owners = {
            "startup": self._write(self._startup),
            "collection": self._write(self._collection),
            "imports": {path: self._write(trace) for path, trace in self._modules.items()},
            "files": {path: self._write(trace) for path, trace in self._files.items()},
            "tests": self._tests,
        }
        self._log.write("owners", tool, scope, self.measurement.data_file, owners)
        self._log.flush()
