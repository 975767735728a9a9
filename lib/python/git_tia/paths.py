"""Tells the project's files from everything else."""

from __future__ import annotations

import os
import sys
from os import fsdecode
from os.path import dirname

STDLIB = os.path.dirname(os.__file__) + "/"
_SYSTEM = (
    "/proc/",
    "/sys/",
    "/dev/",
    "/run/",
    "/usr/",
    "/etc/",
    "/lib/",
    "/lib64/",
    "/bin/",
    "/sbin/",
    "/nix/store/",
    "/opt/homebrew/",
    "/private/etc/",
    "/Library/",
    "/System/",
)
_INSTALLED = ("/site-packages/", "/dist-packages/")
_BOOKKEEPING = (
    "/.git/",
    "/__pycache__/",
    "/.pytest_cache/",
    "/.hypothesis/",
    "/.coverage/",
    "/.coverage.",
)
_MAX_LINKS = 40
_MAX_BEQUEATHED = 100  # A child gets these paths in its environment, which has a limit.
_getcwd, _readlink, _normpath = os.getcwd, os.readlink, os.path.normpath


def resolve(path: str, links_left: int = _MAX_LINKS) -> str:
    """os.path.realpath() would call functions that the recorder watches and that tests mock."""
    real = ""
    for name in path.split("/"):
        if name == "..":
            real = real.rpartition("/")[0]
        elif name not in ("", "."):
            try:
                target = _readlink(f"{real}/{name}") if links_left else None
            except (OSError, ValueError):
                target = None
            if target is None:
                real = f"{real}/{name}"
            else:
                real = resolve(target if target[0] == "/" else f"{real}/{target}", links_left - 1)
    return real


def absolute(path: object, directory: str | None = None) -> str | None:
    """Return None for a descriptor, or for anything else that is no path."""
    try:
        text = path if type(path) is str else fsdecode(path)  # type: ignore[arg-type]
        return text if text.startswith("/") else f"{directory or _getcwd()}/{text}"
    except (TypeError, ValueError, OSError):
        return None


def is_standard(filename: str) -> bool:
    """Installed packages can lie below the standard library."""
    return filename.startswith(STDLIB) and "-packages/" not in filename


def below_packages(filename: str) -> str:
    """An environment can be named like a library, as .tox/coverage is."""
    return filename.rpartition("-packages")[2]


class Paths:
    def __init__(self, root: str, own: str) -> None:
        self._root = root.rstrip("/") + "/"
        prefixes = {sys.prefix, sys.base_prefix, dirname(dirname(__file__)), own}
        # Any other directory of such a name in the project is data.
        for entry in sys.path:
            if any(part in entry + "/" for part in _INSTALLED):
                prefixes |= {entry, resolve(entry)}
        self._foreign = tuple(p + "/" for p in prefixes if not self._root.startswith(p + "/"))
        self._created: set[str] = set()
        self._outermost: dict[str, None] = {}  # of those, with the latest to be used last
        self._read: set[str] = set()
        self._has_own_links = False
        self._keys: dict[str, tuple[str, ...]] = {}
        self._sources: dict[str, str | None] = {}

    def in_project(self, path: str) -> str | None:
        """Return a normalised absolute path relative to the root, if it is the project's."""
        folder = path + "/"
        if not folder.startswith(self._root) or folder.startswith(self._foreign):
            return None
        below = folder[len(self._root) - 1 :]
        if any(part in below for part in _BOOKKEEPING):
            return None
        return below[1:-1]

    def source(self, filename: str) -> str | None:
        """Return the project's path for the file of a module or a code object."""
        try:
            return self._sources[filename]
        except KeyError:
            path = absolute(filename) if filename.endswith(".py") else None
            found = None
            if path and not path.startswith(STDLIB):
                real = resolve(path)
                found = self.in_project(real) if real.endswith(".py") else None
            if filename.startswith(("/", "<")):
                self._sources[filename] = found
            return found

    def link_to(self, filename: str, source: str) -> str | None:
        """Return the project's path for a file, if a link makes that differ from its source's."""
        path = self.in_project(_normpath(filename))
        return None if path == source else path

    def note_created(self, path: str, *, is_directory: bool = False) -> None:
        """What the tests themselves have written is no input."""
        plain = _normpath(path)
        if plain not in self._read:
            entry = plain + "/" if is_directory else plain
            outer = self._created_around(plain) or entry
            self._created.add(entry)
            self._outermost.pop(outer, None)
            self._outermost[outer] = None
            self._keys.pop(path, None)

    def bequeath(self) -> list[str]:
        """What the tests have written is no input of their children either."""
        return list(self._outermost)[-_MAX_BEQUEATHED:]

    def inherit(self, created: list[str]) -> None:
        self._created.update(created)
        self._outermost.update(dict.fromkeys(created))
        self._has_own_links = True

    def note_read(self, path: str) -> None:
        """A file that has been an input stays one, even if a test rewrites and restores it."""
        self._read.add(_normpath(path))

    def note_link(self) -> None:
        """From now on, a directory that the tests have made can lead to an input."""
        self._has_own_links = True

    def _created_around(self, path: str) -> str | None:
        """The outermost directory that the tests have made, if the path is in one."""
        folder = ""
        for name in path.split("/"):
            folder += name + "/"
            if folder in self._created:
                return folder
        return None

    def is_created(self, path: str) -> bool:
        return path in self._created or self._created_around(path) is not None

    def is_of_system(self, path: str) -> bool:
        """An environment's own programs count too, since no distribution need vouch for them."""
        is_python = is_standard(path) or any(part in path for part in _INSTALLED)
        return path.startswith(_SYSTEM + self._foreign) and not is_python

    def _key(self, path: str) -> str | None:
        inside = self.in_project(path)
        folder = path.rstrip("/") + "/"
        if inside is not None or folder.startswith(self._root):
            return inside
        if self._root.startswith(folder) or folder.startswith(_SYSTEM + self._foreign):
            return None
        return None if any(part in folder for part in _INSTALLED + _BOOKKEEPING) else path

    def keys(self, path: str) -> tuple[str, ...]:
        """Return what an access depends on: the path, and where its links lead."""
        found = self._keys.get(path)
        if found is None:
            plain = _normpath(path)
            if "\0" in plain:
                return ()
            if self.is_created(plain):
                target = self.in_project(resolve(path)) if self._has_own_links else None
                return (target,) if target and not self.is_created(self._root + target) else ()
            first = self._key(plain)
            second = first if first is None else self._key(resolve(path))
            found = tuple({key for key in (first, second) if key is not None})
            self._keys[path] = found
        return found
