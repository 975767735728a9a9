"""Puts all the observers in place in this process."""

from __future__ import annotations

import builtins
import functools
import gc
import os
import sys
from collections.abc import Callable
from types import CodeType, FunctionType
from typing import Any

from git_tia import bytecode, environment, unseen, variables
from git_tia.callers import AGENT, LIBRARY, Callers
from git_tia.children import Children
from git_tia.codes import Codes, module_of, names_in
from git_tia.cython import Cython
from git_tia.files import Files
from git_tia.imports import Imports
from git_tia.log import Log
from git_tia.paths import Paths, absolute
from git_tia.scopes import Scopes

if sys.version_info >= (3, 12):
    from git_tia.monitoring import Monitoring
else:
    from git_tia.tracing import Tracing

_IMPORTERS = ("importlib._bootstrap", "_frozen_importlib", "_pytest.assertion.rewrite")
# What these generate names only the fields of the class that it is for.
_GENERATORS = ("dataclasses", "collections", "attr._make", "annotationlib")
_MARK_EXPRESSION = "<pytest match expression>"  # -k and -m, which pytest runs for every test
_access = os.access


class Recorder:
    def __init__(self, root: str, log: Log, fillers: dict[str, dict[str, str]]) -> None:
        self.log = log
        self.paths = Paths(root, os.path.dirname(log.path))
        self.callers = Callers(self.paths, is_nested=log.is_child)
        self.scopes = Scopes(log)
        self.codes = Codes(self.scopes, fillers)
        self._executed: dict[str, str] = {}  # outside modules, which may not stay in sys.modules
        Imports(self.codes, self.paths, self.callers)
        variables.watch(self.scopes, self.callers)
        self._watch_dir()
        self.children = Children(root, self.scopes, self.paths, self.callers)
        handlers: dict[str, Callable[[tuple[Any, ...]], None]] = {
            "exec": self._on_exec,
            "function.__new__": self._on_new_code,
            "object.__setattr__": self._on_new_code,
            **Files(self.scopes, self.paths, self.callers).audited(),
            **self.children.audited(),
            **unseen.audited(self.scopes, self.callers),
            **Cython(self.codes, self.paths).audited(),
        }
        if sys.version_info >= (3, 12):
            self.is_watching = Monitoring(self.codes).is_watching
        else:
            tracing = Tracing(self.codes, self.paths)
            self.is_watching = tracing.is_watching
            handlers["sys.settrace"] = tracing.before_settrace
            handlers["sys.setprofile"] = tracing.before_setprofile
        self._adopt_early_modules()

        def audit(event: str, arguments: tuple[Any, ...]) -> None:
            if event in handlers:
                handlers[event](arguments)

        sys.addaudithook(audit)

    def _adopt_early_modules(self) -> None:
        """
        What was imported before the recorder counts as a whole, for everyone. Its functions are
        watched all the same, since they can read and keep what later modules make.
        """
        paths: dict[str, str] = {}
        for file, namespace in environment.loaded_globals():
            path = None if "-packages/" in file else self.paths.source(file)
            if path:
                paths[file] = path
                self.scopes.session.add(self.log.dependency("read", path))
                self.codes.adopt_module(path, namespace)
        for each in gc.get_objects() if paths else ():
            if type(each) is FunctionType and each.__code__.co_filename in paths:
                self.codes.add(each.__code__, paths[each.__code__.co_filename])

    def note_modules(self) -> None:
        environment.note_modules(self.scopes, self.paths, self._executed)

    def _watch_dir(self) -> None:
        """A library that lists an object's members can reach them without spelling their names."""
        real, modules = builtins.dir, self.codes.modules

        def dir(*arguments: Any) -> list[str]:
            if not arguments:
                return sorted(sys._getframe(1).f_locals)
            kind = arguments[0] if issubclass(type(arguments[0]), type) else type(arguments[0])
            if module_of(kind) in modules and self.callers.find(1).kind in (AGENT, LIBRARY):
                self.scopes.add("mention", "dir")
            return real(*arguments)

        builtins.dir = functools.wraps(real)(dir)

    def _on_new_code(self, arguments: tuple[Any, ...]) -> None:
        """A decorator may give a function an altered copy of its code."""
        code = arguments[-1]
        path = self.paths.source(code.co_filename) if type(code) is CodeType else None
        if path:
            self.codes.add(code, path)

    def _note_names(self, code: CodeType, *, only_quoted: bool = False) -> list[int]:
        """Code from a string, a doctest or a template has no outline to show its names."""
        names = sorted(set(names_in(code, only_quoted=only_quoted)))
        return [self.scopes.add("mention", name) for name in names]

    def _on_other_module(self, code: CodeType, filename: str, namespace: dict[str, Any]) -> None:
        if "__file__" in namespace:
            filename = self._executed[namespace["__name__"]] = namespace["__file__"]
        file = None if str(filename).startswith("<") else absolute(filename)
        if file and self.paths.is_created(file):
            self._note_names(code)
        elif file and self.paths.in_project(file) is not None:
            # Such as a script without a suffix, bare bytecode, or a member of an archive.
            self.scopes.lasting.update(self._note_names(code))

    def _on_exec(self, arguments: tuple[Any, ...]) -> None:
        code = arguments[0]
        if type(code) is not CodeType:
            return
        filename = code.co_filename
        if filename == _MARK_EXPRESSION:
            return
        caller = sys._getframe(1).f_back
        executor = caller.f_globals.get("__name__") if caller else None
        if caller and executor == "_pytest.assertion.rewrite":
            # pytest's cached bytecode keeps its old file name when a checkout is moved or copied.
            filename = caller.f_locals["module"].__spec__.origin
        path = self.paths.source(filename)
        if path is not None and _access(filename, os.F_OK):
            self.codes.add(code, path)
            link = self.paths.link_to(filename, path)
            if link:
                self.scopes.session.add(self.log.dependency("read", link))
            if caller and executor in _IMPORTERS:
                if bytecode.is_stale(filename, bytecode.cache_used_by(caller)):
                    self.log.write("stale", path)
                if bytecode.is_rewritten(caller):
                    self.log.write("rewritten", path)
        elif caller and executor in _IMPORTERS:
            self._on_other_module(code, filename, bytecode.namespace_of(caller))
        elif executor not in _GENERATORS:
            # What a template looks up is quoted in its code; the other names are Jinja's own.
            is_template = executor == "jinja2.environment"
            if is_template:
                self.codes.add_template(code)
            self._note_names(code, only_quoted=is_template)
