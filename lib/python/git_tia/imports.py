"""Records imports, also those that find their module already loaded, and those that fail."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from git_tia.codes import OWN_FRAME, Codes
from git_tia.native import (
    IMPORTING,
    LATER_TESTS,
    LIBRARY,
    OWN,
    PARENT_IMPORT,
    PATCHES,
    SESSION,
    TEST_FILE,
    TOOL,
    native,
)
from git_tia.paths import is_standard

_ANY_SPELLED = "."  # as in lib/map/fact.h


def _resolve(name: str, package: object, level: int) -> str:
    if not level:
        return name
    base = package.rsplit(".", level - 1)[0] if isinstance(package, str) else ""
    return f"{base}.{name}" if name else base


def _is_watched(module: object) -> bool:
    return type(module).__getattribute__ is ModuleType.__getattribute__


class Imports:
    """A `mark` is the number of modules that had been started when an import began."""

    def __init__(self, codes: Codes) -> None:
        self._codes, self._scopes = codes, codes.scopes
        self._marks: dict[int, int] = {}  # by call

    def start(self) -> None:
        bootstrap: Any = sys.modules["_frozen_importlib"]
        native.spy(bootstrap._gcd_import.__code__, self._before_by_name, self._after_by_name)
        sys.meta_path.append(self)

    def on_import(self, name: str, globals: Any, fromlist: Any, level: int) -> None:
        whole = _resolve(name, globals.get("__package__"), level) if level else name
        # C code passes a list; a statement passes its globals and a tuple or None.
        is_statement = globals is not None and type(fromlist) is not list
        is_by_c = globals is not None and type(fromlist) is list and not fromlist
        self._note(whole, fromlist or (), globals if is_statement else None, 0, is_by_c=is_by_c)

    def _before_by_name(self, call: int) -> None:
        self._marks[call] = len(self._codes.started)

    def _after_by_name(self, call: int, name: object, outcome: Any, has_failed: bool) -> None:
        """By now, importlib has made the name absolute."""
        mark = self._marks.pop(call, 0)
        if has_failed:
            self.on_failure(outcome, mark)
        elif isinstance(name, str) and name.partition(".")[0] in self._codes.packages:
            self._note(name, (), None, OWN_FRAME)

    def after_search(self, _call: int, _name: object, spec: object, _has_failed: bool) -> None:
        """Code can ask whether a module is there, and never import it."""
        if type(spec) is not ModuleSpec or native.caller(1)[0] == TOOL:
            return
        places = [spec.origin] if spec.has_location else spec.submodule_search_locations or ()
        for path in filter(None, map(native.absolute, places)):
            for key in native.keys(path):
                native.see("probe", key)
            if native.in_project(path) is None and not is_standard(path):
                native.see("package", spec.name.partition(".")[0], SESSION)

    def _note(
        self,
        name: str,
        fromlist: Sequence[str],
        importer: Any,
        depth: int,
        *,
        is_by_c: bool = False,
    ) -> None:
        """`importer` is the globals of an import statement, whose source shows what it uses."""
        modules = self._codes.modules
        parts = name.split(".")
        names = [".".join(parts[: count + 1]) for count in range(len(parts))]
        names += [f"{name}.{item}" for item in fromlist]
        for each in names:
            if each in modules:
                native.see("imports", modules[each])
        file = importer.get("__file__") if importer else None
        if isinstance(file, str) and native.source(file) in self._codes.sources:
            return
        owner, marks = native.caller(2 + depth)
        if owner == TOOL or marks & (PARENT_IMPORT | PATCHES):
            return
        # Code without an outline may keep the module. What a library asks of one is seen.
        may_keep = isinstance(file, str) and not native.is_made(file)
        for each in names[len(parts) - 1 :]:
            if each not in modules:
                continue
            is_watched = _is_watched(sys.modules.get(each))
            if is_watched and owner == LIBRARY:
                continue
            # C code can read the globals with no lookup.
            if is_watched and importer is None and not (is_by_c or self._scopes.log.is_child):
                native.see("lookup", f"{modules[each]}:{_ANY_SPELLED}")
            else:
                reach = TEST_FILE if modules[each] == self._scopes.test_path else LATER_TESTS
                native.see("holds", modules[each], reach if may_keep or owner == LIBRARY else OWN)

    def on_failure(self, error: BaseException, mark: int) -> None:
        for name in self._codes.started[mark:]:
            if name not in sys.modules:
                self._scopes.log.write("raised", self._codes.modules[name])
        path = native.source(error.filename or "") if isinstance(error, SyntaxError) else None
        if path:
            native.see("read", path)
        # `from module import name` fails when the name is absent, and then succeeds once it is not.
        if isinstance(error, ImportError) and error.name in self._codes.modules:
            native.see("holds", self._codes.modules[error.name])

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: object = None
    ) -> None:
        """As the last finder, this hears of each import that no other could satisfy."""
        for entry in sys.path if path is None else path:
            for key in native.keys(entry or "."):
                if not key.startswith("/"):
                    native.see("module", f"{key}/{name.rpartition('.')[2]}".lstrip("/"))
        if path is None and name not in sys.stdlib_module_names:
            self._scopes.session.add(self._scopes.log.dependency("package", name))

    def find_distributions(self, context: object = None) -> tuple[()]:
        """Likewise, it hears of each distribution that importlib.metadata has not found."""
        name = getattr(context, "name", None)
        owner, marks = native.caller(1)
        if type(name) is str and owner != TOOL:
            escaped = name.lower().replace("-", "_")
            for spelling in escaped, escaped.replace(".", "_"):  # Older wheels keep the dots.
                reach = SESSION if marks & IMPORTING else OWN
                native.see("package", spelling + ".dist-info", reach)
        return ()
