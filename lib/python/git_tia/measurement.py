"""
Takes from a running coverage.py what it has seen, a little at a time, and adds what it has not.
All that rests on its insides is here. Its contexts would do, but each switch writes to SQLite, the
sysmon core has none, and they are the user's.
"""

from __future__ import annotations

import copy
import os
import sys
from collections.abc import Callable, Iterable
from functools import partial
from types import CodeType, SimpleNamespace
from typing import Any

from git_tia.log import Log
from git_tia.native import native

Arc = tuple[int, int]
# By file, what coverage.py has for each line or arc: a number, a pair or a packed pair.
Taken = dict[str, frozenset[Any]]

CONTROL = "/coverage/control.py"
_HOME = os.path.dirname(os.path.dirname(os.path.realpath(__file__))) + "/"
_SYSMON_EVENTS = ("LINE", "PY_RETURN", "BRANCH_LEFT", "BRANCH_RIGHT")
_monitoring: Any = getattr(sys, "monitoring", None)
_identity = object.__hash__


def running_coverage() -> Any:
    """The Coverage that measures this process, or None. Before 6.0 it kept its data otherwise."""
    package: Any = sys.modules.get("coverage")
    version = getattr(package, "version_info", None)
    return package.Coverage.current() if type(version) is tuple and version >= (6,) else None


class _Texts(dict[Any, str]):
    """Each line or arc as two numbers for a log."""

    def __init__(self, collector: Any) -> None:
        self._arcs: list[Arc] = []
        self._has_arcs = collector.branch
        # Only the collector knows how its version packs an arc, so a copy of it does the unpacking.
        self._unpacker = copy.copy(collector)
        vars(self._unpacker).update(
            _activity=lambda: True,
            _clear_data=lambda: None,
            mapped_file_dict=dict,
            file_tracers={},
            covdata=SimpleNamespace(
                add_arcs=lambda data: self._arcs.extend(data[""]), add_file_tracers=len
            ),
        )

    def __missing__(self, key: Any) -> str:
        if self._has_arcs:
            self._unpacker.data = {"": {key}}
            type(self._unpacker).flush_data(self._unpacker)
        start, end = self._arcs.pop() if self._has_arcs else (key, key)
        text = self[key] = f"{start} {end}"
        return text


class _Sysmon:
    """That core hears of each line only once. This has it listen again to the code that has run."""

    def __init__(self, collector: Any) -> None:
        self._collector = collector
        self._ran: dict[int, CodeType] = {}
        self._callbacks: dict[int, Callable[..., object]] = {}

    def _relay(self, callback: Callable[..., object], code: CodeType, *rest: object) -> object:
        self._ran[_identity(code)] = code
        return callback(code, *rest)

    def _intercept(self, tool: int) -> bool:
        """Return whether events have gone unheard, as they do when coverage.py starts anew."""
        has_missed = False
        for event in filter(None, (getattr(_monitoring.events, x, 0) for x in _SYSMON_EVENTS)):
            found = _monitoring.register_callback(tool, event, self._callbacks.get(event))
            if found is not self._callbacks.get(event):
                has_missed = True
                found = self._callbacks[event] = found and partial(self._relay, found)
                _monitoring.register_callback(tool, event, found)
        return has_missed

    def listen_again(self) -> None:
        for tracer in self._collector.tracers:
            if not tracer.sysmon_on:
                continue
            if self._intercept(tracer.myid):
                _monitoring.restart_events()
            while self._ran:
                code = self._ran.popitem()[1]
                events = _monitoring.get_local_events(tracer.myid, code)
                _monitoring.set_local_events(tracer.myid, code, 0)
                _monitoring.set_local_events(tracer.myid, code, events)


class Measurement:
    def __init__(self, coverage: Any, before_flush: Callable[[], None]) -> None:
        """`before_flush` is the last chance to take() what is about to go to the data file."""
        self._coverage, self._collector = coverage, coverage._collector
        self._texts = _Texts(self._collector)
        self._held: dict[str, set[Any]] = {}
        is_sysmon = self._collector.tracer_name() == "SysMonitor"
        self._sysmon = _Sysmon(self._collector) if is_sysmon else None
        self.data_file = os.path.abspath(coverage.config.data_file)
        flush = self._collector.flush_data

        def flush_data() -> object:
            before_flush()
            while self._held:
                file, arcs = self._held.popitem()
                self._collector.data.setdefault(file, set()).update(arcs)
            return flush()

        self._collector.flush_data = flush_data
        os.register_at_fork(after_in_child=self._held.clear)
        self._hide_recorder()

    def _hide_recorder(self) -> None:
        """With no source named, coverage.py would report on git tia's own files."""
        known, data = self._collector.should_trace_cache, self._collector.data
        for folder, _, names in os.walk(_HOME + "git_tia"):
            for file in (os.path.join(folder, name) for name in names if name.endswith(".py")):
                known[file] = known.get(file) or self._coverage._should_trace(file, None)
        for file, disposition in tuple(known.items()):
            if disposition and str(disposition.canonical_filename).startswith(_HOME):
                disposition.trace = False
                data.pop(file, None)
                data.pop(disposition.source_filename, None)

    def settings(self) -> tuple[str, str]:
        """How it measures, in words that are no secret; and what, in the user's words."""
        config, collector = self._coverage.config, self._collector
        how = [
            sys.modules["coverage"].__version__,
            collector.tracer_name(),
            "branches" if collector.branch else "lines",
            *(name for name in ("cover_pylib", "dynamic_context", "sigterm") if vars(config)[name]),
            *sorted({*(config.concurrency or ()), *getattr(config, "patch", ())}),
        ]
        lists = "source", "source_pkgs", "source_dirs", "run_include", "run_omit", "plugins"
        what = [",".join(map(str, getattr(config, name, None) or ())) for name in lists]
        return " ".join(how), ";".join(what)

    def context(self) -> str:
        """The dynamic part of the context that the next flush would write to."""
        whole = self._collector.covdata._current_context or ""
        static = self._collector.static_context
        return whole.removeprefix(static).removeprefix("|") if static else whole

    def take(self) -> Taken:
        """What has run since the last call. coverage.py gets it all back before it saves."""
        taken = {}
        for file, arcs in [entry for entry in self._collector.data.copy().items() if entry[1]]:
            taken[file] = mine = frozenset(arcs)
            arcs.difference_update(mine)  # Another thread may have added one meanwhile.
            self._held.setdefault(file, set()).update(mine)
        if self._sysmon:
            self._sysmon.listen_again()
        return taken

    def as_text(self, arcs: Iterable[Any]) -> str:
        return " ".join(map(self._texts.__getitem__, arcs))

    def can_keep(self, file: str) -> bool:
        """Not what a test has written, nor a file that only a plugin of coverage.py can read."""
        return file not in self._collector.file_tracers and not native.is_made(file)

    def unrun_files(self) -> list[str]:
        """Those that a report lists even if nothing in them runs."""
        found = self._coverage._inorout.find_possibly_unexecuted_files()
        return [file for file, plugin in found if not plugin]

    def expect_little(self) -> None:
        """Most tests are left out, so it is no sign of a mistake if nothing is measured."""
        self._coverage._warn_no_data = self._coverage._warn_unimported_source = False

    def add(self, contexts: dict[str, dict[str, set[Arc]]]) -> None:
        """Write arcs to the data file, by dynamic context and file, as if they had run."""
        data, name_of = self._collector.covdata, self._coverage._file_mapper
        current, static = data._current_context, self._collector.static_context
        for context, files in contexts.items():
            data.set_context("|".join(filter(None, (static, context))) or None)
            if self._collector.branch:
                data.add_arcs({name_of(file): arcs for file, arcs in files.items()})
            else:
                data.add_lines({name_of(f): {x for x, _ in arcs} for f, arcs in files.items()})
        data.set_context(current)
        self._list_packages({file for files in contexts.values() for file in files})

    def _list_packages(self, files: set[str]) -> None:
        """coverage.py looks for the files that never ran only in packages that were imported."""
        inorout, name_of = self._coverage._inorout, self._coverage._file_mapper
        for package in set(inorout.source_pkgs) - sys.modules.keys():
            ending = f"/{package.replace('.', '/')}/__init__.py"
            for folder in (os.path.dirname(file) for file in files if file.endswith(ending)):
                for file, plugin in inorout._find_executable_files(folder):
                    self._collector.covdata.touch_file(name_of(file), plugin)


def path_of(file: str) -> str:
    return native.in_project(file) or file


def log_taken(log: Log, measurement: Measurement) -> None:
    context = measurement.context()
    for file, arcs in measurement.take().items():
        text = measurement.as_text(arcs) if measurement.can_keep(file) else None
        log.write("arcs", measurement.data_file, context, path_of(file), text)


def follow_child(log: Log, coverage: Any) -> None:
    """A process that a test has started logs what coverage.py saves there."""
    collector = getattr(coverage, "_collector", None)
    if log.is_child and collector and running_coverage() and "flush_data" not in vars(collector):
        measurement: Measurement = Measurement(coverage, lambda: log_taken(log, measurement))


def follow_children(log: Log, codes: Iterable[CodeType]) -> None:
    """Among `codes` is that of Coverage.start(), which a fork of this process may call too."""
    for code in codes:
        if code.co_name == "start":
            native.spy(code, None, lambda _call, coverage, *_outcome: follow_child(log, coverage))
