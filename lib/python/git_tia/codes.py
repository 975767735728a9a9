"""Keeps track of the project's code objects, and of what it means when one starts or ends."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from types import CodeType, FrameType
from typing import Any

from git_tia.fills import Fills
from git_tia.scopes import Scopes

MODULE, CLASS, FILLS_SHARED, FILLS_OWN = "module", "class", "shared", "own"

TEMPLATE = "library", "template"  # the dependency of whoever renders one

# Equal code from different files compares equal, and id() raises an audit event.
identity = object.__hash__

_IS_FUNCTION = 0x1  # CO_OPTIMIZED
# These run only within the code that holds them. No function can have such a name.
_INLINE = ("<listcomp>", "<setcomp>", "<dictcomp>", "<generic parameters")

# What an import and pytest's collection ask of any module.
_PROBES = ("__path__", "__bases__", "__test__", "__wrapped__", "_pytestfixturefunction")
_IMPORT_SYSTEM = ("importlib._bootstrap", "_frozen_importlib")


def module_of(kind: type) -> str:
    """The name of a class's module, found without running the code of its metaclass."""
    module = type.__getattribute__(kind, "__dict__").get("__module__")
    return module if type(module) is str else ""


def names_in(code: CodeType, *, only_quoted: bool = False) -> Iterator[str]:
    for name in () if only_quoted else code.co_names:
        yield from name.split(".")
    for constant in code.co_consts:
        if type(constant) is CodeType:
            yield from names_in(constant, only_quoted=only_quoted)
        elif type(constant) is str and constant.isidentifier():
            yield constant


def _walk(code: CodeType, in_function: bool) -> Iterator[tuple[CodeType, bool]]:
    """Yield each code object worth watching, and whether it is a body that runs at import."""
    is_function = bool(code.co_flags & _IS_FUNCTION)
    if not code.co_name.startswith(_INLINE) and code.co_name != "__annotate__":
        if is_function or not in_function:
            yield code, not is_function
        in_function |= is_function
    for constant in code.co_consts:
        if type(constant) is CodeType:
            yield from _walk(constant, in_function)


def _executors(frame: FrameType) -> Iterator[tuple[object, str]]:
    """The modules and names of the few functions that stand between a module and who loads it."""
    for _ in range(3):
        if frame.f_back is not None:
            frame = frame.f_back
            yield frame.f_globals.get("__name__"), frame.f_code.co_name


def _is_an_import(frame: FrameType) -> bool:
    """Whether a module's code runs for the import system or pytest, and not as a script."""
    return any(
        (function == "_load_unlocked" and module in _IMPORT_SYSTEM) or module == "_pytest.pathlib"
        for module, function in _executors(frame)
    )


def _is_a_probe(code: CodeType, frame: FrameType) -> bool:
    """If a module's __getattr__ changes, all tests are collected, which repeats these calls."""
    if code.co_name != "__getattr__" or code.co_argcount != 1:
        return False
    name = frame.f_locals.get(code.co_varnames[0])
    return type(name) is str and name in _PROBES


class Codes:
    def __init__(self, scopes: Scopes, fillers: dict[str, dict[str, str]]) -> None:
        self.scopes = scopes
        self.fills = Fills(scopes)
        self.roles: dict[int, str] = {}  # for code whose end matters too
        self.sources: set[str] = set()  # the paths of all that is watched
        self.modules: dict[str, str] = {}  # name -> path, of those imported
        self.packages: set[str] = set()  # their top-level names
        self.started: list[str] = []  # their names again, in order
        self.finished: list[tuple[str, dict[str, Any]]] = []  # paths and globals, until taken
        self.arm: Callable[[CodeType, str | None], None] = lambda code, role: None
        self._fillers = fillers
        self._alive: dict[int, CodeType] = {}  # so that no identity is used twice

    def add(self, module: CodeType, path: str) -> None:
        if identity(module) in self._alive:
            return
        self.sources.add(path)
        fillers = self._fillers.get(path, {})
        for code, is_body in _walk(module, in_function=False):
            key = identity(code)
            self._alive[key] = code
            is_named = not code.co_name.startswith("<")
            self.scopes.places[key] = (
                "function" if is_named else "lambda",
                path,
                code.co_firstlineno,
            )
            role = fillers.get(str(code.co_firstlineno)) if is_named else None
            if is_body:
                role = MODULE if code is module else CLASS
            elif role == FILLS_OWN and not code.co_argcount:
                role = FILLS_SHARED
            if role:
                self.roles[key] = role
            self.arm(code, role)

    def add_template(self, module: CodeType) -> None:
        for code, is_body in _walk(module, in_function=False):
            if not is_body:
                self._alive[identity(code)] = code
                self.scopes.places[identity(code)] = (*TEMPLATE, 0)
                self.arm(code, None)

    def hit(self, key: int) -> None:
        scopes = self.scopes
        if key not in scopes.hits and key in scopes.places:
            scopes.hits[key] = 1
            if scopes.log.is_child:
                scopes.number_of(key)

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

    def _start_module(self, path: str, frame: FrameType) -> None:
        scopes = self.scopes
        name = frame.f_globals.get("__name__")
        if not isinstance(name, str) or not _is_an_import(frame):
            number = scopes.add("runs", path)
            # LazyLoader runs a module for its first user, and no outline shows who else has it.
            if ("importlib.util", "__getattribute__") in _executors(frame):
                scopes.lasting.add(number)
            return
        self._name_module(name, path)
        self.started.append(name)
        if scopes.test is None and not scopes.log.is_child:
            scopes.log.write("resident", path)
        scopes.add("imports", path)

    def start(self, key: int, frame: FrameType) -> bool:
        """For code with a role. Return whether its further calls need to be seen."""
        role, scopes = self.roles[key], self.scopes
        if role in (MODULE, CLASS):
            path = scopes.places[key][1]
            if role == MODULE:
                self._start_module(path, frame)
            scopes.enter_body(path, frame)
            return True
        scopes.follow_line()
        if scopes.test is None and not scopes.log.is_child and _is_a_probe(self._alive[key], frame):
            return True
        self.hit(key)
        if scopes.log.is_child:
            return False
        if role == FILLS_SHARED:
            return self.fills.enter_shared(key, frame)
        return self.fills.enter_own(key, frame, self._alive[key].co_varnames[0])

    def end(self, key: int, frame: FrameType) -> None:
        if self.roles[key] in (MODULE, CLASS):
            self.scopes.leave_body(frame)
            if self.roles[key] == MODULE and frame.f_globals.get("__name__") in self.modules:
                self.finished.append((self.scopes.places[key][1], frame.f_globals))
        else:
            self.scopes.leave(frame)

    def hit_running_threads(self) -> None:
        """A thread that is in the middle of a function may serve the test that starts now."""
        for top in sys._current_frames().values():
            frame: FrameType | None = top
            while frame is not None:
                key = identity(frame.f_code)
                if self.roles.get(key) not in (MODULE, CLASS):
                    self.hit(key)
                frame = frame.f_back
