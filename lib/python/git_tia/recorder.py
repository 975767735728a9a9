"""Connects the native recorder to the Python that decides what its events mean."""

from __future__ import annotations

import builtins
import gc
import os
import sys
from collections.abc import Callable, Iterator
from sys import _getframe
from types import CodeType, FrameType, FunctionType
from typing import Any

from git_tia import bytecode, environment, measurement, subscripts
from git_tia.codes import Codes
from git_tia.cython import Cython
from git_tia.imports import Imports
from git_tia.lines import Lines
from git_tia.log import Log
from git_tia.memos import Memos
from git_tia.native import LATER_TESTS, LIBRARY, OWN, TOOL, is_loaded, native
from git_tia.paths import STDLIB, installed_folders
from git_tia.scopes import Scopes
from git_tia.tables import Tables

_IMPORTERS = ("importlib._bootstrap", "_frozen_importlib", "_pytest.assertion.rewrite")
# What these generate names only the fields of the class that it is for.
_GENERATORS = ("dataclasses", "collections", "attr._make", "annotationlib")
_MARK_EXPRESSION = "<pytest match expression>"  # -k and -m, which pytest runs for every test
_access = os.access


def start_library(root: str = "", packages: str = "", bytecode: str = "") -> None:
    """`packages` is the folder that pytest is in. A child learns all of this from its run."""
    installed = "\n".join(installed_folders(root) if root else ())
    native.start(*map(os.fsencode, (STDLIB, packages, installed, sys.prefix, bytecode)))


def _keep_own_builtins() -> None:
    """Tests patch len() and the like. A global of the same name comes first."""
    for name, module in tuple(sys.modules.items()):
        if name.startswith("git_tia."):
            vars(module).update(vars(builtins) | vars(module))


def _codes_in(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if type(constant) is CodeType:
            yield constant
            yield from _codes_in(constant)


def _is_started_again(filename: str, executor: FrameType | None) -> bool:
    """A child of multiprocessing runs the installed script of its parent, but only its imports."""
    is_runpy = executor is not None and executor.f_globals.get("__name__") == "runpy"
    name = executor.f_locals.get("mod_name") if executor and is_runpy else None
    return name == "__mp_main__" and filename.startswith(sys.prefix + "/")


def _after_source_lines(_call: int, filename: object, _lines: object, _has_failed: bool) -> None:
    """Only the first reader of a file opens it."""
    if type(filename) is str and not filename.startswith("<"):
        native.read_file(filename, 1)


def _after_patch(_call: int, patch: Any, _original: object, _has_failed: bool) -> None:
    """It takes the name from the dict of its target, which is no lookup."""
    name, target = getattr(patch, "attribute", None), getattr(patch, "target", None)
    file = (native.own_dict(target) or {}).get("__file__")
    path = native.source(file) if type(file) is str else None
    if type(name) is str:
        native.see("lookup", f"{path or ''}:{name}")


class Recorder:
    def __init__(self, log: Log, fillers: dict[str, dict[str, str]]) -> None:
        self.log = log
        self.scopes = Scopes(log)
        self.codes = Codes(self.scopes, fillers)
        self.lines = Lines()
        self.memos = Memos(self.scopes)
        self.tables = Tables(self.codes)
        self.commands: list[object] = []  # what imports have asked of other processes
        self._executed: dict[str, str] = {}  # outside modules, which may not stay in sys.modules
        self._spies: dict[str, tuple[str, Callable[..., None]]] = {}  # by file
        self._early = {name.partition(".")[0] for name in sys.modules}
        self._followed: set[str] = set()  # the libraries whose functions are all watched
        os.register_at_fork(after_in_child=self.scopes.become_child)
        if is_loaded:
            self._connect()

    def _connect(self) -> None:
        _keep_own_builtins()
        imports = Imports(self.codes)
        subscripts.keep_visible()
        plugin = {
            "is_probe": self.codes.is_probe,
            "on_command": self._on_command,
            "on_exec": self._on_exec,
            "on_extension": Cython(self.scopes).on_extension,
            "on_failed_import": imports.on_failure,
            "on_import": imports.on_import,
            "on_memo": self.memos.on_memo,
            "on_new_code": self._on_new_code,
            "packages": self.codes.packages,
            "started": self.codes.started,
        }
        if native.connect(plugin):
            imports.start()
            self._spy_on("importlib.util", "find_spec", imports.after_search)
            self._spy_on("linecache", "getlines", _after_source_lines)
            self._spy_on("logging.__init__", "Logger.findCaller", self.lines.after_find_caller)
            self._spy_on("unittest.mock", "_patch.get_original", _after_patch)
            self.lines.start()
            self._adopt_early_modules()

    def _spy_on(self, module: str, function: str, after: Callable[..., None]) -> None:
        """The module is of the standard library, and may be imported later, or again."""
        for filename in f"<frozen {module}>", f"{STDLIB}{module.replace('.', '/')}.py":
            self._spies[filename] = function.rpartition(".")[2], after
        found: object = sys.modules.get(module.removesuffix(".__init__"))
        for name in *function.split("."), "__code__":
            found = getattr(found, name, None)
        if type(found) is CodeType:
            native.spy(found, None, after)

    def _adopt_early_modules(self) -> None:
        """
        What was imported before the recorder counts as a whole, for everyone. Its functions are
        watched all the same, since they can read and keep what later modules make.
        """
        paths: dict[str, str] = {}
        for file, namespace in environment.loaded_globals():
            path = native.source(file)
            if path:
                paths[file] = path
                self.scopes.session.add(self.log.dependency("read", path))
                self.codes.adopt_module(path, namespace)
        for each in gc.get_objects() if paths else ():
            if type(each) is FunctionType and each.__code__.co_filename in paths:
                self.codes.add(each.__code__, paths[each.__code__.co_filename])
                self.codes.note_function(each)

    def note_modules(self) -> None:
        for package in self._followed - self._early:
            self.scopes.session.add(self.log.dependency("named", package + ":"))
        environment.note_modules(self.scopes, self._executed)

    def _watch_library(self, code: CodeType, module: object) -> None:
        """A child has to import a library before it can run it, and that is seen."""
        is_library = native.owner_of(code.co_filename) == LIBRARY
        if is_library and type(module) is str and not self.log.is_child:
            self._followed.add(module.partition(".")[0])
            # These keep templates, and whoever gets one from there runs them.
            is_loader = module.startswith("django.template.loaders.")
            native.watch(code, *() if is_loader else (module.partition(".")[0],))

    def _on_command(self, event: str, arguments: tuple[Any, ...]) -> None:
        if self.scopes.test is None:
            self.commands.append((event, arguments[1] if len(arguments) > 1 else arguments))

    def _on_new_code(self, code: CodeType) -> None:
        path = native.source(code.co_filename)
        if path:
            self.codes.add(code, path)

    def _on_other_module(self, code: CodeType, filename: str, namespace: dict[str, Any]) -> None:
        if "__file__" in namespace:
            filename = self._executed[namespace["__name__"]] = namespace["__file__"]
        file = None if str(filename).startswith("<") else native.absolute(filename)
        if file and native.is_made(file):
            native.see_names(code)
        elif file and native.in_project(file) is not None:
            # Such as a script without a suffix, bare bytecode, or a member of an archive.
            native.see_names(code, LATER_TESTS)
        elif file:
            self.tables.before_library(code, namespace)
            self._watch_library(code, namespace.get("__name__"))
            self.tables.on_library(code, namespace)

    def _is_tools_own(self, executor: FrameType | None) -> bool:
        """Whether a tool runs code that it has generated, with none of the project's running."""
        is_apart = self.scopes.test is None and native.statement() is None
        is_tool = executor is not None and native.owner_of(executor.f_code.co_filename) == TOOL
        return is_tool and is_apart and not self.log.is_child

    def _on_exec(self, code: CodeType) -> None:
        filename = code.co_filename
        if filename == _MARK_EXPRESSION:
            return
        if filename in self._spies:
            function, after = self._spies[filename]
            for inner in _codes_in(code):
                if inner.co_name == function:
                    native.spy(inner, None, after)
        if self.log.is_child and filename.endswith(measurement.CONTROL):
            measurement.follow_children(self.log, _codes_in(code))
        caller = _getframe().f_back
        executor = caller.f_globals.get("__name__") if caller else None
        if caller and executor == "_pytest.assertion.rewrite":
            # pytest's cached bytecode keeps its old file name when a checkout is moved or copied.
            filename = caller.f_locals["module"].__spec__.origin
            if native.source(filename) is None:
                self._watch_library(code, caller.f_locals["module"].__name__)
        path = native.source(filename)
        if path is not None and _access(filename, 0):
            self.codes.add(code, path)
            self.tables.on_source(code, path)
            link = native.in_project(filename)
            if link and link != path:
                self.scopes.session.add(self.log.dependency("read", link))
            if caller and executor in _IMPORTERS:
                if bytecode.is_stale(filename, bytecode.cache_used_by(caller)):
                    self.log.write("stale", path)
                if bytecode.is_rewritten(caller):
                    self.log.write("rewritten", path)
        elif caller and executor in _IMPORTERS:
            self._on_other_module(code, filename, bytecode.namespace_of(caller))
        elif _is_started_again(filename, caller):
            return
        elif executor not in _GENERATORS and not self._is_tools_own(caller):
            # What a template looks up is quoted in its code; the other names are Jinja's own.
            is_template = executor == "jinja2.environment"
            if is_template:
                native.watch(code)
            native.see_names(code, OWN, is_template)
