"""One worker of a replay. It reads a job, and appends a line of JSON for each request."""

from __future__ import annotations

import functools
import importlib
import json
import os
import pickle
import resource
import signal
import sys
import time
import warnings
from collections.abc import Callable
from types import ModuleType
from typing import Any

from git_tia_drift import fingerprint, targets
from git_tia_drift.guard import Guard
from git_tia_drift.outcome import Observer, Unspellable, deeply
from git_tia_drift.reach import Reach
from git_tia_drift.supervisor import Supervisor

_MAX_MEMORY = 4 << 30
_IMPORT_SECONDS = 60
# A function that runs out of time this often in a row is given up.
_MAX_STREAK = 3
_CACHE = type(functools.lru_cache(len))

Answer = dict[str, Any]


def _name_arguments(
    target: targets.Target, positional: list[object], named: dict[str, object]
) -> dict[str, object]:
    code = target.function.__code__ if target.function else None
    names = code.co_varnames[: code.co_argcount] if code else ()
    return {
        names[index] if index < len(names) else f"*{index}": value
        for index, value in enumerate(positional)
    } | dict(sorted(named.items()))


def _signature(target: targets.Target) -> str:
    import inspect

    signature = inspect.signature(target.function or target.outer, follow_wrapped=False)
    bare = [item.replace(annotation=item.empty) for item in signature.parameters.values()]
    text = str(inspect.Signature(bare))
    return fingerprint.without_addresses(text)


class Worker:
    def __init__(self, job: dict[str, Any]) -> None:
        self._job = job
        self._modules = list(job["modules"])
        self._requests = job["requests"]
        self._results = os.open(job["results"], os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        self._pickles = os.open(job["pickles"], os.O_RDONLY)
        self._guard = Guard(job["stage"], job["writable"] + "/shadows")
        self._guard.on_exec = self._refuse_work_tree
        is_survey = job["keepers"] is not None
        self._observer = Observer(self._guard, job["marks_numbers"], is_survey)
        self._reach = Reach(job["stage"], job["keepers"]) if is_survey else None
        self._importer = Supervisor(len(self._modules))
        self._caller: Supervisor
        self._caches: list[Any] = []
        self._timeouts = self._streak = 0
        self._last_timeout = -1, -1

    def _refuse_work_tree(self, file: str) -> None:
        """An editable install would fill in, from the work tree, a module that a version lacks."""
        root = self._job["root"] + "/"
        allowed = self._job["stage"], *self._job["foreign"]
        if file.startswith(root) and not file.startswith(allowed):
            raise ModuleNotFoundError(f"{file.removeprefix(root)} is not in this version")

    def _answer(self, answer: Answer) -> None:
        if self._reach:
            answer |= self._reach.take(self._guard.read, answer.get("id"))
        os.write(self._results, json.dumps(answer).encode() + b"\n")

    def run(self) -> None:
        self._importer.run(self._import, self._on_fatal_import, self._call_all)

    def _import(self, index: int) -> None:
        self._importer.allow(_IMPORT_SECONDS)
        problem = None
        self._guard.begin()
        try:
            importlib.import_module(self._modules[index])
        except BaseException as error:
            problem = (
                f"raises {type(error).__name__}({fingerprint.Speller(False).spell(str(error))})"
            )
        self._guard.end()
        self._answer({"module": self._modules[index], "problem": problem})

    def _on_fatal_import(self, index: int, death: str | None) -> None:
        sys.modules[self._modules[index]] = None  # type: ignore[assignment]
        self._answer({"module": self._modules[index], "problem": death or "does not finish"})

    def _call_all(self) -> None:
        self._caches = [
            cache
            for module in map(sys.modules.get, self._modules)
            if isinstance(module, ModuleType)
            for _, names in targets.namespaces(module)
            for value in names.values()
            if type(cache := targets.unbind(value, "")) is _CACHE
        ]
        self._caller = Supervisor(len(self._requests))
        self._caller.run(self._perform, self._on_death)

    def _on_death(self, index: int, death: str | None) -> None:
        number, function = self._requests[index][:2]
        if death is None:
            self._streak = self._streak + 1 if self._last_timeout == (function, index - 1) else 1
            self._last_timeout = function, index
            self._timeouts += 1
        outcome = self._condense({"result": death or "does not finish in time"}, explains=True)
        self._answer({"id": number, "status": "fatal", **outcome})

    def _perform(self, index: int) -> None:
        number, function, offset, size, short_limit = self._requests[index]
        if self._streak >= _MAX_STREAK and self._last_timeout[0] == function:
            answer = {"status": "skipped"}
        else:
            answer = self._replay(self._job["functions"][function], offset, size, short_limit)
        self._caller.allow(float("inf"))
        self._answer({"id": number, **answer})

    def _guarded(self, action: Callable[[], Any]) -> Any:
        """For what may import a module, or rebuild an object. None if that fails."""
        self._caller.allow(_IMPORT_SECONDS)
        self._guard.begin()
        try:
            return action()
        except BaseException:
            return None
        finally:
            self._guard.end()

    def _limit(self, short_limit: float) -> None:
        """Once a call has used up the whole time limit, the others get a short one."""
        limit = self._job["timeout"]
        if 0 < short_limit < limit and (self._reach or self._timeouts):
            self._caller.allow(min(limit, 20 * short_limit), short_limit)
        else:
            self._caller.allow(limit)

    def _replay(self, about: dict[str, str], offset: int, size: int, short_limit: float) -> Answer:
        module = sys.modules.get(about["module"]) or self._guarded(
            lambda: importlib.import_module(about["module"])
        )
        target = targets.find(module, about["label"], about["accessor"]) if module else None
        if target is None:
            return {"status": "missing"}
        if not size:
            return {"status": "done", "call": self._guarded(lambda: _signature(target)) or ""}
        load = functools.partial(pickle.loads, os.pread(self._pickles, size, offset))
        # A decorator may supply arguments itself, so the body is called apart from it too.
        is_by_name = about["through"] == "name" and callable(target.outer)
        callees = {"": target.outer if is_by_name else target.function}
        if about["through"] == "both" and callable(target.outer):
            callees["decorated, "] = target.outer
        answer: Answer = {"status": "done", "micros": 0}
        parts: dict[str, str] = {}
        for prefix, callee in callees.items():
            loaded = self._guarded(load)
            if loaded is None:
                return {"status": "unusable"}
            try:
                if self._job["explains"] and not prefix:
                    answer["call"] = self._guarded(lambda: self._show_call(target, load())) or ""
                self._limit(short_limit)
                started = time.process_time()
                observed = self._observe(target, callee or target.outer, *loaded)
            except Unspellable:
                return {"status": "unusable"}
            parts |= {prefix + name: text for name, text in observed.items()}
            answer["micros"] += int((time.process_time() - started) * 1e6)
        return answer | self._condense(parts, explains=self._job["explains"])

    def _observe(
        self, target: targets.Target, callee: Any, positional: list[object], named: dict[str, Any]
    ) -> dict[str, str]:
        for cache in self._caches:
            cache.cache_clear()
        arguments = _name_arguments(target, positional, named)
        return self._observer.observe(
            lambda: callee(*positional, **named),
            {f"{name} afterwards": value for name, value in arguments.items()},
        )

    @staticmethod
    def _show_call(target: targets.Target, loaded: Any) -> str:
        speller = fingerprint.Speller(False)
        arguments = _name_arguments(target, *loaded).items()
        return deeply(lambda: ", ".join(f"{key}={speller.spell(v)}" for key, v in arguments))

    def _condense(self, parts: dict[str, str], *, explains: bool) -> Answer:
        """A parameter's name is no part of an outcome, so the digest is of the texts alone."""
        pieces = "\n".join(parts.values()).split(fingerprint.NUMBER_MARK)
        answer: Answer = {"digest": fingerprint.digest("#".join(pieces[::2]))}
        if len(pieces) > 1:
            answer["numbers"] = [float(number) for number in pieces[1::2]]
        if explains:
            answer["parts"] = [
                [name, text.replace(fingerprint.NUMBER_MARK, "").encode(errors="replace").decode()]
                for name, text in parts.items()
            ]
        return answer


def _import_roots(stage: str, modules: dict[str, str]) -> list[str]:
    """Where the modules were found, which for an editable install need not be in sys.path."""
    roots: dict[str, None] = {}
    for name, path in modules.items():
        depth = name.count(".") + 1 + path.endswith("/__init__.py")
        roots[os.path.join(stage, *path.split("/")[:-depth])] = None
    return list(roots)


def _divert_bytecode(stage: str, writable: str) -> None:
    """The stage is read-only. With sys.pycache_prefix, every library would be compiled again."""
    loader: Any = sys.modules["_frozen_importlib_external"]
    usual = loader.cache_from_source

    def cache_from_source(*arguments: Any, **named: Any) -> str:
        path: str = usual(*arguments, **named)
        is_staged = path.startswith(stage + "/")
        return f"{writable}/bytecode{path.removeprefix(stage)}" if is_staged else path

    loader.cache_from_source = cache_from_source
    sys.dont_write_bytecode, sys.pycache_prefix = False, None


def main(job_file: str) -> None:
    with open(job_file, encoding="utf-8") as file:
        job = json.load(file)
    for limit, value in (resource.RLIMIT_CORE, 0), (resource.RLIMIT_DATA, _MAX_MEMORY):
        hard = resource.getrlimit(limit)[1]
        resource.setrlimit(limit, (value if hard < 0 else min(value, hard), hard))
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _divert_bytecode(job["stage"], job["writable"])
    os.chdir(os.environ["PWD"])
    worker = Worker(job)
    sys.path[:] = _import_roots(job["stage"], job["modules"]) + job["path"]
    # A .pth file or sitecustomize may have imported the project from somewhere else.
    for name in job["modules"]:
        sys.modules.pop(name, None)
    worker.run()


if __name__ == "__main__":
    main(sys.argv[1])
