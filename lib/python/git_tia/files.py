"""Records the files that are read, listed and probed."""

from __future__ import annotations

import linecache
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from os.path import dirname, normpath
from typing import Any

from git_tia.callers import LIBRARY, PROJECT, TOOL, Callers
from git_tia.codes import names_in
from git_tia.frames import drop_own_frame
from git_tia.paths import Paths, absolute, below_packages
from git_tia.scopes import Scopes

# Through these, a stat() tells no more than what kind of thing is there.
_KIND_ONLY = frozenset(
    "exists lexists isfile isdir islink ismount is_file is_dir is_symlink realpath resolve samefile"
    " makedirs mkdir _walk walk rmtree _stat".split()
)
# These keep what they have read for as long as the process lives.
_KEEPERS = ("/django/", "/mako/", "/chameleon/", "/babel/")
# These read the snapshots of a test file once, for all of its tests.
_SNAPSHOTS = ("/syrupy/", "/snapshottest/")
_METADATA = (".dist-info/METADATA", ".egg-info/PKG-INFO", "-info/entry_points.txt")
# What a library keeps there, as Matplotlib does its list of fonts, it can make again.
_CACHES = ("/.cache/", "/Library/Caches/")
_lstat, _exists, _listdir = os.lstat, os.access, os.listdir
_descriptors: dict[object, str] = {}  # the path that os.open() had for each


def _listed(target: object) -> str | None:
    if type(target) is int:
        return _descriptors.get(target)
    return absolute("." if target is None else target)


class _Spy:
    """Stands in for a built-in function. Like one, it does not bind as a method."""

    def __init__(
        self,
        name: str,
        observe: Callable[[str, object], None],
        paths_by_result: dict[object, str] | None = None,
    ) -> None:
        """`observe` gets the absolute path and the flags, if there are any."""
        self.__wrapped__ = getattr(os, name)
        self.__name__ = self.__qualname__ = name
        self.__module__ = "os"
        self._observe, self._paths_by_result = observe, paths_by_result
        setattr(os, name, self)
        for abilities in (
            os.supports_dir_fd,
            os.supports_fd,
            os.supports_follow_symlinks,
            os.supports_effective_ids,
        ):
            if self.__wrapped__ in abilities:
                abilities.add(self)

    def __call__(self, /, *arguments: Any, **options: Any) -> Any:
        __tracebackhide__ = True
        path = absolute(
            arguments[0] if arguments else options.get("path"),
            _descriptors.get(options.get("dir_fd")),
        )
        if path:
            self._observe(path, arguments[1] if arguments[1:] else options.get("flags"))
        try:
            result = self.__wrapped__(*arguments, **options)
        except OSError as error:
            drop_own_frame(error)
            raise
        if path and self._paths_by_result is not None:
            self._paths_by_result[result] = path
        return result

    def __reduce__(self) -> str:
        return self.__name__


class Files:
    def __init__(self, scopes: Scopes, paths: Paths, callers: Callers) -> None:
        self._scopes, self._paths, self._callers = scopes, paths, callers
        _Spy("open", self._on_open, _descriptors)  # Its audit event leaves out dir_fd.
        self._spy_on_stat()
        self._spy_on_source_lines()

    def audited(self) -> dict[str, Callable[[tuple[Any, ...]], None]]:
        return {
            "open": self._on_open_event,
            "os.listdir": self._on_listing,
            "os.scandir": self._on_scan,
            "os.chdir": lambda arguments: self._note("probe", arguments[0], 2),
            "subprocess.Popen": lambda arguments: self._note("probe", arguments[2], 2),
            "os.mkdir": self._on_mkdir,
            "os.link": self._on_use,
            "os.rename": self._on_use,
            "os.symlink": lambda _arguments: self._paths.note_link(),
            "sqlite3.connect": self._on_database,
            "ctypes.dlopen": self._on_use,
        }

    def _spy_on_stat(self) -> None:
        """These raise no audit event."""
        for name in "stat", "lstat", "access", "readlink":
            _Spy(name, self._on_stat)
        accessor = getattr(sys.modules.get("pathlib"), "_NormalAccessor", None)  # Python 3.10
        if accessor:
            accessor.stat = os.stat

    def _spy_on_source_lines(self) -> None:
        """Only the first reader of a file opens it."""
        real = linecache.getlines

        def getlines(filename: str, module_globals: dict[str, Any] | None = None) -> list[str]:
            if type(filename) is str and not filename.startswith("<"):
                self._note("read", filename, 1)
            return real(filename, module_globals)

        linecache.getlines = getlines

    def _note(self, kind: str, target: object, depth: int) -> None:
        path = absolute(target)
        if path is None:
            return
        keys = self._paths.keys(path)
        if not keys and not path.endswith(_METADATA):
            if self._paths.is_of_system(path) and self._callers.find(depth + 1).kind is PROJECT:
                self._scopes.add("unseen", "a system file")
            return
        caller = self._callers.find(depth + 1)
        if caller.kind is TOOL:
            return
        scopes = self._scopes
        if path.endswith(_METADATA) and not (keys and not keys[0].startswith("/")):
            name = path.rsplit("/", 2)[1].partition("-")[0].removesuffix(".egg")
            is_search = path.endswith(".txt")
            scopes.add("package", "entry_points.txt" if is_search else name.lower() + ".dist-info")
            return
        if kind == "read" and _exists(path, os.F_OK):
            self._paths.note_read(path)
        if kind == "stat":
            # gettext keeps a catalogue, and from then on only asks whether it is there.
            is_kind_only = not _KIND_ONLY.isdisjoint(caller.through) and not path.endswith(".mo")
            kind = "probe" if is_kind_only else "read"
        if caller.kind is LIBRARY and keys[0][:1] == "/" and any(map(path.__contains__, _CACHES)):
            return
        library = below_packages(caller.filename) if caller.kind is LIBRARY else ""
        for key in keys:
            number = scopes.add(kind, key)
            if caller.is_importing:
                scopes.session.add(number)
            elif kind != "list" and "/jinja2/" in library:
                scopes.templates.add(number)
            elif kind != "list" and any(keeper in library for keeper in _KEEPERS):
                scopes.lasting.add(number)
            elif any(keeper in library for keeper in _SNAPSHOTS):
                scopes.test_file.add(number)

    def _on_stat(self, path: str, _mode: object) -> None:
        self._note("stat", path, 2)

    def _note_room(self, path: str, depth: int, *, must_be_free: bool = False) -> None:
        """A new file needs its directory. Outside the project, names are mostly made up."""
        if self._paths.in_project(normpath(path)):
            self._note("probe", dirname(path), depth + 1)
            if must_be_free:
                self._note("probe", path, depth + 1)

    def _on_open_event(self, arguments: tuple[Any, ...]) -> None:
        """Code that took os.open() before the recorder started goes past the spy."""
        target, mode, flags = arguments
        if mode is not None or sys._getframe(2).f_code is not _Spy.__call__.__code__:
            self._on_open(target, flags, 3)

    def _on_open(self, target: object, flags: object, depth: int = 2) -> None:
        if not isinstance(flags, int):
            return
        path = absolute(target) if flags & (os.O_CREAT | os.O_TRUNC) else None
        if path:
            self._note_room(path, depth, must_be_free=bool(flags & os.O_EXCL))
        if flags & (os.O_TRUNC | os.O_EXCL):
            # What is written at import is no test's own, and may differ next time.
            if path and (self._scopes.test is not None or not self._scopes.bodies):
                self._paths.note_created(path)
        elif not flags & (os.O_WRONLY | os.O_DIRECTORY):
            self._note("read", target, depth)

    def _on_listing(self, arguments: tuple[Any, ...]) -> None:
        self._note("list", _listed(arguments[0]), 2)

    def _on_scan(self, arguments: tuple[Any, ...]) -> None:
        """DirEntry.stat() cannot be seen, so a scanner that spells it depends on every entry."""
        folder = _listed(arguments[0])
        self._note("list", folder, 2)
        scanner = sys._getframe(2).f_code
        if folder and self._paths.source(scanner.co_filename) and "stat" in names_in(scanner):
            with suppress(OSError, ValueError):
                for name in _listdir(folder):
                    self._note("read", f"{folder}/{name}", 2)

    def _on_use(self, arguments: tuple[Any, ...]) -> None:
        self._note("read", arguments[0], 2)

    def _on_database(self, arguments: tuple[Any, ...]) -> None:
        name = arguments[0]
        if isinstance(name, str) and name.startswith("file:"):
            from urllib.parse import unquote  # Not sooner: a child may check what is imported.

            name = unquote(name.removeprefix("file:").removeprefix("//").partition("?")[0])
        if name not in ("", ":memory:"):
            self._note("read", name, 2)

    def _on_mkdir(self, arguments: tuple[Any, ...]) -> None:
        path = absolute(arguments[0])
        if path is None:
            return
        try:
            _lstat(path)
        except (OSError, ValueError):
            maker = sys._getframe(2)
            may_exist = maker.f_code.co_name == "mkdtemp" or maker.f_locals.get("exist_ok") is True
            self._note_room(path, 2, must_be_free=not may_exist)
            self._paths.note_created(path, is_directory=True)
