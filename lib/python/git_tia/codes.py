"""Has the project's code watched, and says what it means when a module starts or ends."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from functools import partial
from sys import _current_frames, _getframe
from types import CodeType, FrameType, FunctionType
from typing import Any

from git_tia.caches import Caches
from git_tia.native import LATER_TESTS, OWN, Hooks, native
from git_tia.scopes import Place, Scope, Scopes
from git_tia.stores import functions_of, is_class

TEMPLATE = "library", "template"  # the dependency of whoever renders one
# Whether a call is on the stack when the recorder hears of its start and its end.
OWN_FRAME = int(sys.version_info >= (3, 12))

# Equal code from different files compares equal, and id() raises an audit event.
identity = object.__hash__

# What an import and pytest's collection ask of any module.
_PROBES = ("__path__", "__bases__", "__test__", "__wrapped__", "_pytestfixturefunction")
_IMPORT_SYSTEM = ("importlib._bootstrap", "_frozen_importlib")
_module = vars(type)["__module__"].__get__


def module_of(kind: type) -> str:
    """The name of a class's module, found without running the code of its metaclass."""
    try:
        module = _module(kind)
    except AttributeError:
        return ""
    return module if type(module) is str else ""


def _frames_from(frame: FrameType | None) -> Iterator[FrameType]:
    while frame is not None:
        yield frame
        frame = frame.f_back


def _executors(frame: FrameType | None) -> Iterator[tuple[object, str]]:
    """The modules and names of the few functions that stand between a module and who loads it."""
    for _ in range(OWN_FRAME + 3):
        frame = frame and frame.f_back
        if frame is not None:
            yield frame.f_globals.get("__name__"), frame.f_code.co_name


def _is_an_import(executors: list[tuple[object, str]]) -> bool:
    """Whether a module's code runs for the import system or pytest, and not as a script."""
    return any(
        (function == "_load_unlocked" and module in _IMPORT_SYSTEM) or module == "_pytest.pathlib"
        for module, function in executors
    )


class Codes:
    def __init__(self, scopes: Scopes, fillers: dict[str, dict[str, str]]) -> None:
        self.scopes = scopes
        self.caches = Caches(scopes, self._is_projects)
        self.sources: set[str] = set()  # the paths of all that is watched
        self.modules: dict[str, str] = {}  # name -> path, of those imported
        self.packages: set[str] = set()  # their top-level names
        self.started: list[str] = []  # their names again, in order
        self.finished: list[tuple[str, dict[str, Any]]] = []  # paths and globals, until taken
        # Told of the start and the end of each import that a test makes, not of those inside it.
        self.around_import: tuple[Callable[[], None], Callable[[Scope], None]] | None = None
        # Each gets the path and the globals of a module of the project that has been imported.
        self.after_import: list[Callable[[str, dict[str, Any]], None]] = []
        self._importing: list[int] = []  # the identities of the globals of such a test's imports
        self._late: list[str] = []  # the names of those that the running test has imported
        self._fillers = fillers

    def add(self, code: CodeType, path: str) -> None:
        self.sources.add(path)
        hooks: Hooks = {
            0: (partial(self._start_module, path), partial(self._end_module, path), False)
        }
        for line, kind in self._fillers.get(path, {}).items():
            enter = self.caches.enter_own if kind == "own" else self.caches.enter
            hooks[int(line)] = (
                partial(enter, (path, int(line))),
                self.caches.first_fills.leave,
                kind == "wrapped",
            )
        native.watch(code, path, hooks)

    def fills_shared(self, code: CodeType) -> bool:
        _, path, line = native.place(code) or ("", "", 0)
        return self.kind_of_filler((path, line)) in ("shared", "wrapped")

    def kind_of_filler(self, function: Place) -> str | None:
        """See lib/run/fillers.h."""
        return self._fillers.get(function[0], {}).get(str(function[1]))

    def _follow_wrappers(self, namespace: dict[str, Any]) -> None:
        for name, value in namespace.copy().items():
            is_closure = type(value) is FunctionType and value.__closure__
            if place := is_closure and native.follow_wrapper(value, name):
                self.scopes.log.write("wrapped", self.scopes.log.dependency("function", *place))
        for place in self.caches.lazy.find(namespace, self.caches.shared.__contains__):
            self.scopes.log.write("lazy", self.scopes.log.dependency("function", *place))

    def note_function(self, function: FunctionType) -> None:
        found = native.place(function.__code__)
        if found and self.kind_of_filler(found[1:]) == "shared":
            self.caches.add_function(found[1:], function)

    def _is_projects(self, value: Any) -> bool:
        """For a class or a module."""
        name = module_of(value) if is_class(value) else vars(value).get("__name__")
        return type(name) is str and name in self.modules

    def is_probe(self, name: object) -> bool:
        """If a module's __getattr__ changes, all tests are collected, which repeats these calls."""
        return self.scopes.test is None and type(name) is str and name in _PROBES

    def _name_module(self, name: str, path: str) -> None:
        self.modules[name] = path
        self.packages.add(name.partition(".")[0])
        self.scopes.log.write("module", path, name)

    def adopt_module(self, path: str, namespace: dict[str, Any]) -> None:
        """For one whose import ended unseen."""
        name = namespace.get("__name__")
        if isinstance(name, str) and name != "__main__":
            self._name_module(name, path)
            self.finished.append((path, namespace))

    def _start_module(self, path: str, namespace: dict[str, Any]) -> bool:
        """Return whether it is an import, which a survey can do again."""
        scopes, name = self.scopes, namespace.get("__name__")
        executors = list(_executors(_getframe()))[OWN_FRAME:]
        if not isinstance(name, str) or not _is_an_import(executors):
            # LazyLoader runs a module for its first user, and no outline shows who else has it.
            is_lazy = ("importlib.util", "__getattribute__") in executors
            native.see("runs", path, LATER_TESTS if is_lazy else OWN)
            return False
        self._name_module(name, path)
        self.started.append(name)
        native.see("imports", path)
        if scopes.tracer:
            scopes.tracer.enter_import(identity(namespace), path, name)
        scopes.pause_caches(identity(namespace))
        if scopes.test is None and not scopes.log.is_child:
            scopes.log.write("resident", path)
        else:
            # What it builds may rest on the variables and the patches of this very test.
            native.see("runs", path)
        if self.around_import and scopes.test is not None and not scopes.log.is_child:
            if not self._importing:
                self.around_import[0]()
            self._importing.append(identity(namespace))
        return True

    def _callers(self) -> Scope:
        """The project's functions that are on the stack."""
        places = (native.place(frame.f_code) for frame in _frames_from(_getframe()))
        return {self.scopes.log.dependency(*place) for place in places if place}

    def _end_module(self, path: str, namespace: dict[str, Any]) -> None:
        self.scopes.resume_caches(identity(namespace))
        if self.scopes.tracer:
            self.scopes.tracer.leave(identity(namespace))
        if self.around_import and identity(namespace) in self._importing:
            self._importing.remove(identity(namespace))
            if not self._importing:
                self.around_import[1](self._callers())
        if namespace.get("__name__") not in self.modules:
            return
        for callback in self.after_import:
            callback(path, namespace)
        if self.scopes.log.is_child:
            return
        if path in self._fillers:
            self._follow_wrappers(namespace)
            for function in functions_of(namespace):
                self.note_function(function)
        if self.scopes.test is None:
            self.finished.append((path, namespace))
        else:
            self._late.append(namespace["__name__"])

    def end_test(self) -> None:
        """A module that the test has imported and dropped again must not be kept alive."""
        while self._late:
            name = self._late.pop(0)
            if namespace := native.own_dict(sys.modules.get(name)):
                self.finished.append((self.modules[name], namespace))

    def hit_running_threads(self) -> None:
        """A thread that is in the middle of a function may serve the test that starts now."""
        for top in _current_frames().values():
            for frame in _frames_from(top):
                native.hit(frame.f_code)
