"""Finds the files that tests leave in, or take from, a folder that outlives them."""

from __future__ import annotations

import os
import re
from binascii import crc32
from collections.abc import Iterable, Iterator
from contextlib import suppress
from os import close, listdir, lstat, read
from os import open as open_file
from pathlib import PosixPath
from stat import S_ISDIR, S_ISREG
from tempfile import TemporaryDirectory
from typing import Any

from git_tia.left_globals import Global
from git_tia.left_objects import at, library
from git_tia.native import native

Files = set[tuple[str, str, object]]  # a top, a path below it, and what is there

FOLDER = "/"  # as in lib/select/rule-left-state.c
_MAX_FILES = 2000
_MAX_TO_READ = 1 << 14
_MADE_UP = r"tmp\w{8}|[^\W_]*\d[^\W_]*"


def _contents(path: str, info: os.stat_result) -> object:
    if not S_ISREG(info.st_mode):
        return info.st_mode
    if info.st_size > _MAX_TO_READ:
        return info.st_size, info.st_mtime_ns
    file = open_file(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        return info.st_mode, crc32(read(file, _MAX_TO_READ))
    finally:
        close(file)


def _files_in(tops: Iterable[str]) -> Files:
    found: Files = set()
    queue = [(top, "") for top in tops]
    for top, path in queue:
        with suppress(OSError):
            info = lstat(top + path)
            found.add((top, path, _contents(top + path, info)))
            if S_ISDIR(info.st_mode) and len(queue) < _MAX_FILES:
                names = sorted(listdir(top + path))[:_MAX_FILES]
                queue += [(top, f"{path}/{name}") for name in names if name != "__pycache__"]
    return found


def _left(owner: Global, path: str) -> Global:
    """A name that is made up anew in each run counts as the same file."""
    return at(owner, f"{crc32(os.fsencode(re.sub(_MADE_UP, '', path))) & 0xFFFF:x}")


def _tops(paths: Iterable[str]) -> list[str]:
    tops: list[str] = []
    for path in sorted({each + "/" for each in paths}):
        if not tops or not path.startswith(tops[-1]):
            tops.append(path)
    return [top[:-1] for top in tops]


def _path_in(value: Any) -> object:
    if type(value) is TemporaryDirectory:
        return value.name
    return str(value) if type(value) is PosixPath else value


class Folders:
    def __init__(self) -> None:
        self._made: list[str] = []  # by the running test
        self._in_project: set[str] = set()  # what any test has made there
        self._marks: dict[object, int] = {}  # how much had been made when a set-up began
        self._fixtures: dict[object, tuple[Global, list[str], Files]] = {}
        self._imported: list[tuple[str, Files]] = []
        self._changes: set[Global] = set()
        self.databases: set[str] = set()  # the keys of the files that git_tia/sql looks into

    def begin_test(self) -> None:
        for top in _tops(library.take_made()):
            if native.in_project(top) is None:
                self._imported.append((top, _files_in([top])))

    def end_test(self) -> None:
        made, self._made = self._made + library.take_made(), []
        self._in_project.update(path for path in made if native.in_project(path))

    def begin_setup(self, setup: object) -> None:
        self._made += library.take_made()
        self._marks[setup] = len(self._made)

    def watch_fixture(self, setup: object, owner: Global, base: str) -> None:
        """pytest makes `base` for whoever first asks, and puts each test's own folder there."""
        self._made += library.take_made()
        made = self._made[self._marks.pop(setup) :]
        tops = _tops(path for path in made if not f"{base}/".startswith(f"{path}/"))
        if tops:
            self._fixtures[setup] = owner, tops, _files_in(tops)

    def end_fixture(self, setup: object) -> None:
        self._marks.pop(setup, None)
        if setup in self._fixtures:
            owner, tops, first = self._fixtures.pop(setup)
            self._changes.update(
                _left(owner, path)
                for top, path, _ in first ^ _files_in(tops)
                if (native.in_project(top + path) or top + path) not in self.databases
            )

    def find(self, values: Iterable[tuple[Global, object]]) -> Iterator[Global]:
        """`values` are the project's globals, which may name a folder that an import has made."""
        yield from self._changes
        paths = [(owner, _path_in(value)) for owner, value in values] if self._imported else []
        for top, first in self._imported:
            owners = [owner for owner, path in paths if type(path) is str and path.startswith(top)]
            for _, path, _ in first ^ _files_in([top]):
                for owner in owners or [("", "a folder that an import has made")]:
                    yield _left(owner, path)
        for path in self._in_project:
            with suppress(OSError):
                lstat(path)
                folder, _, name = (native.in_project(path) or "").rpartition("/")
                yield _left((re.sub(r"tmp\w{8}", "tmp", folder), FOLDER), name)
