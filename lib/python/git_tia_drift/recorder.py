"""Samples the arguments of the project's functions while the suite runs."""

from __future__ import annotations

import json
import os
import sys
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

from git_tia_drift import targets
from git_tia_drift.snapshot import Snapshots
from git_tia_drift.watch import LISTEN, REST, SLEEP, Listener, watch

_VARARGS, _VARKEYWORDS = 0x04, 0x08
_MAX_INPUT_BYTES = 32 << 10
_CALLS_PER_TEST = 32
# The cases of a test function call alike: this many show whether it calls a function itself.
_TELLING_CASES = 4
_MISSING = object()


class _Quota:
    """
    How much of one function's calls to keep. Each test function gets a share, so that the inputs
    are not all from the first. Past its share, the calls that are looked at grow ever sparser.
    """

    def __init__(self, share: int, sparseness: int, bytes_per_group: int) -> None:
        self._share, self._sparseness = share, sparseness
        self._bytes_per_group = bytes_per_group
        self._group: object = None
        self._calls = self._next = 0
        self.rank = 0
        self.bytes_left = _MAX_INPUT_BYTES // 4

    def admits(self, group: object) -> bool:
        if group != self._group:
            self._group, self._calls, self._next, self.rank = group, 0, 0, 0
            self.bytes_left += self._bytes_per_group
        self._calls += 1
        if self._calls < self._next or self.bytes_left <= 0:
            return False
        self._next = self._calls + 1 + max(self.rank - self._share, 0) ** 2 // self._sparseness
        self.rank += 1
        return True

    def has_met(self, group: object) -> bool:
        return group == self._group

    def is_nearly_spent(self) -> bool:
        return self.bytes_left <= 0 or self.rank > 2 * self._share


class _Function:
    def __init__(self, recorder: Recorder, function: FunctionType, about: dict[str, Any]) -> None:
        self._recorder = recorder
        self._function = function
        self.about = about
        # The pickle, then whether the project itself made the call, its rank and its test.
        self.inputs: dict[bytes, tuple[bool, int, str]] = {}
        # What tests pass in is small and reaches far; what the project hands on is neither.
        self._quotas = _Quota(recorder.cap // 2, 50, 32 << 10), _Quota(3, 1, 48)
        self._round = self._calls_in_test = 0

    def on_call(self) -> int:
        recorder, frame = self._recorder, sys._getframe(2)
        if self._round != recorder.round:
            self._round, self._calls_in_test = recorder.round, 0
        self._calls_in_test += 1
        try:
            is_inner = recorder.is_called_by_project(frame)
            if self._quotas[is_inner].admits(recorder.group):
                self._keep(frame, is_inner)
            elif is_inner and recorder.cases.rank > _TELLING_CASES and self._has_seen_enough():
                return SLEEP
        except Exception:
            # Whatever went wrong, be it only a full stack, must not reach the test.
            return LISTEN
        return REST if self._calls_in_test >= _CALLS_PER_TEST else LISTEN

    def _has_seen_enough(self) -> bool:
        from_tests, from_project = self._quotas
        return from_project.is_nearly_spent() and not from_tests.has_met(self._recorder.group)

    def _keep(self, frame: FrameType, is_inner: bool) -> None:
        quota = self._quotas[is_inner]
        # A first input is worth more than its quota allows.
        limit = min(_MAX_INPUT_BYTES, quota.bytes_left + (4096 if self.inputs else 16384))
        data = self._recorder.snapshots.take(self._arguments(frame), limit)
        if data is None:
            quota.bytes_left -= limit // 8
        elif data in self.inputs and self.inputs[data][0] <= is_inner:
            quota.bytes_left -= len(data) // (1 if is_inner else 8)
        else:
            quota.bytes_left -= len(data)
            self.inputs[data] = is_inner, quota.rank, self._recorder.test

    def _arguments(self, frame: FrameType) -> tuple[list[object], dict[str, object]]:
        """A value that is its parameter's default is left out, so that a new default shows."""
        code, values = frame.f_code, frame.f_locals
        count = code.co_argcount + code.co_kwonlyargcount
        names, stars = code.co_varnames[: code.co_argcount], list(code.co_varnames[count:])
        extra = values[stars.pop(0)] if code.co_flags & _VARARGS else ()
        defaults = dict(zip(names[::-1], (self._function.__defaults__ or ())[::-1], strict=False))
        defaults.update(self._function.__kwdefaults__ or {})
        positional: list[object] = []
        for name in names:
            is_fixed = extra or len(positional) < code.co_posonlyargcount
            if not is_fixed and values[name] is defaults.get(name, _MISSING):
                break
            positional.append(values[name])
        named = {
            name: values[name]
            for name in code.co_varnames[len(positional) : count]
            if values[name] is not defaults.get(name, _MISSING)
        }
        if code.co_flags & _VARKEYWORDS:
            named.update(values[stars[0]])
        return [*positional, *extra], named


class Recorder:
    def __init__(self, job: dict[str, Any]) -> None:
        self._root: str = job["root"]
        self._output: str = job["output"]
        self._recorded, self._own = set(job["recorded"]), set(job["own"])
        self._paths: dict[str, str] = {}
        self._functions: dict[int, _Function] = {}
        self._pid = os.getpid()
        self.cap: int = job["cap"]
        self.test = self.group = ""
        # Of a test function with thousands of cases, most run unwatched.
        self.cases = _Quota(self.cap // 2, 20, 0)
        self.round = 0
        self.snapshots = Snapshots(
            lambda module: self._path_of_module(module) in self._recorded,
            lambda module: self._path_of_module(module) in self._own,
        )
        # Tests may replace functions of os.path, or count the calls to them.
        self._prefixes = [self._root + "/"] + [
            os.path.abspath(entry) + "/"
            for entry in sys.path
            if (os.path.realpath(entry) + "/").startswith(self._root + "/")
        ]
        self._real = {prefix: os.path.realpath(prefix) + "/" for prefix in self._prefixes}
        self._watch = watch(self._choose, may_rest=True)

    def _path_of(self, file: str) -> str:
        if file not in self._paths:
            found = [self._real[p] + file[len(p) :] for p in self._prefixes if file.startswith(p)]
            self._paths[file] = _normalize(found[-1])[len(self._root) + 1 :] if found else ""
        return self._paths[file]

    def _path_of_module(self, module: object) -> str:
        file = targets.attributes(module).get("__file__")
        return self._path_of(file) if type(file) is str else ""

    def _choose(self, frame: FrameType) -> Listener | None:
        try:
            return self._listener_for(frame)
        except Exception:
            return None

    def _listener_for(self, frame: FrameType) -> Listener | None:
        code = frame.f_code
        path = self._path_of(code.co_filename)
        if path not in self._recorded:
            return None
        module = sys.modules.get(frame.f_globals.get("__name__", ""))
        if not isinstance(module, ModuleType) or module.__name__ == "__main__":
            return None
        found = targets.locate(module, code)
        if found is None:
            return None
        label, accessor, (outer, function) = found
        assert function
        is_transparent = "__wrapped__" in targets.attributes(outer) and callable(outer)
        about = {
            "path": path,
            "module": module.__name__,
            "label": label,
            "accessor": accessor,
            "through": "name" if outer is function else "both" if is_transparent else "body",
        }
        self._functions[id(code)] = _Function(self, function, about)
        return self._functions[id(code)].on_call

    def is_called_by_project(self, frame: FrameType) -> bool:
        """Looks past one frame, which may be that of a decorator or of a comprehension."""
        caller = frame.f_back
        for _ in range(2):
            if caller is None:
                return False
            code: CodeType = caller.f_code
            if id(code) in self._functions:
                return True
            if self._path_of(code.co_filename) not in self._recorded:
                return False
            caller = caller.f_back
        return True

    def begin_test(self, file: str, name: str) -> None:
        self.test = f"{self._path_of(file)}::{name}"
        self.group = self.test.partition("[")[0]
        if not self.cases.has_met(self.group):
            self._watch.wake()
        if self.cases.admits(self.group):
            self.round += 1
            self._watch.rearm()

    def save(self) -> None:
        """Writes the pickles one after another, and an index that gives their sizes."""
        self._watch.stop()
        if os.getpid() != self._pid:
            return
        stem = os.path.join(self._output, f"calls-{self._pid}")
        functions = []
        with open(f"{stem}.pickles", "wb") as file:
            for function in self._functions.values():
                file.writelines(function.inputs)
                inputs = [
                    [len(data), is_inner, rank, test.encode(errors="replace").decode()]
                    for data, (is_inner, rank, test) in function.inputs.items()
                ]
                functions.append({**function.about, "inputs": inputs})
        modules = {
            name: self._path_of_module(module)
            for name, module in list(sys.modules.items())
            if self._path_of_module(module) in self._recorded
            and module.__name__ == name
            and name.rpartition(".")[2] != "__main__"
        }
        python = {
            "executable": sys.executable,
            "optimize": sys.flags.optimize,
            "path": [os.path.realpath(entry) for entry in sys.path],
            "modules": modules,
        }
        with open(f"{stem}.json", "w", encoding="utf-8") as index:
            index.write(json.dumps({"python": python, "functions": functions}))


def _normalize(path: str) -> str:
    parts: list[str] = []
    for part in path.split("/"):
        if part == "..":
            del parts[-1:]
        elif part not in ("", "."):
            parts.append(part)
    return "/" + "/".join(parts)
