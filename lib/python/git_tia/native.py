"""The native recorder of lib/recorder, which the dynamic loader has put into this process."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Mapping
from types import CodeType
from typing import Any

# The functions for the start and the end of a module, under 0, and of each filler, by its line;
# and whether a cache lies around that filler.
Hooks = dict[int, tuple[Callable[..., object], Callable[..., object], bool]]

# Whose code it is, as in callers.h.
PROJECT, LIBRARY, STANDARD, TOOL, AGENT = range(5)
# Marks of a caller, likewise.
IMPORTING, PATCHES, PARENT_IMPORT = 1, 2, 8
# Who else depends on something, as in sightings.h.
OWN, SESSION, LATER_TESTS, TEMPLATES, TEST_FILE = range(5)


class Blind:
    """
    Says what the library's functions do, and stands in where it could not be loaded. It sees
    nothing, so that no pass is kept, and knows just enough of paths to name the tests.
    """

    root = ""

    def start(self, *folders: bytes) -> None:
        """Takes the standard library, pytest's packages, the environment, its prefix, bytecode."""

    def finish(self) -> bool:
        """Return whether all that happened was seen."""
        return False

    def first_environment(self) -> list[str]:
        """The variables that the process was started with, as NAME=VALUE."""
        return []

    def write_log(self, line: bytes) -> None:
        """Append to the log of a child."""

    def see(self, kind: str, key: str, reach: int = OWN, line: int = 0) -> None:
        """Note a dependency of whoever is running."""

    def see_names(self, code: CodeType, reach: int = OWN, is_only_quoted: bool = False) -> None:
        """Code from a string, a doctest or a template has no outline to show its names."""

    def is_spelled(self, name: str) -> bool:
        """Whether any of the project's code that has been loaded has that name, or quotes it."""
        return True

    def read_file(self, path: str, depth: int) -> None:
        """As if the file were opened. `depth` counts the recorder's own frames that lead here."""

    def see_running(self) -> None:
        """Note the children that have not ended, since they may go on to serve this test."""

    def see_libraries(self) -> None:
        """Note the shared libraries that the loader has found by itself."""

    def set_testing(self, is_testing: bool) -> None:
        """Say whether a test is running."""

    def statement(self) -> tuple[str, int] | None:
        """The path and the line that are being executed in a module or class body."""

    def take(
        self, number: Callable[[str, str, int], int]
    ) -> list[tuple[tuple[str, int] | None, int, int, list[int]]]:
        """What was noted since the last call, by statement, reach and lanes. This also rearms."""
        return []

    def running_lanes(self) -> int:
        """A bit for each lane whose busy function is running."""
        return 0

    def pause_lanes(self) -> bytes:
        """From here on, no busy function counts as running. Returns those that were."""
        return b""

    def resume_lanes(self, paused: bytes) -> None:
        """Undo that."""

    def free_lanes(self) -> bool:
        """Return whether that could be done."""
        return True

    def connect(self, plugin: Mapping[str, object]) -> bool:
        """Start to watch code, imports and lookups. plugin.h lists what the mapping has to hold."""
        return False

    def is_watching(self) -> bool:
        """Whether nothing has displaced the recorder since the last call."""
        return True

    def watch(self, code: CodeType, path: str = "", hooks: Hooks | None = None) -> None:
        """
        Note each start of a function in that code. Without hooks, `path` is the name of a library,
        and without that too, the code is a template's.
        """

    def spy(
        self, code: CodeType, before: Callable[[int], None] | None, after: Callable[..., None]
    ) -> bool:
        """
        `after` gets the call, its first argument, its outcome and whether that was raised. Returns
        False for code that has a spy already, or is the project's.
        """
        return False

    def argument(self, call: int, position: int) -> Any:
        """Of the call that a spy has just been given."""

    def spy_on_method(self, method: object, before: Callable[[Any, Any], None]) -> bool:
        """For one of a class in C. `before` gets the object, and the first argument or None."""
        return False

    def watch_reads(
        self, kind: type, names: frozenset[str] | None, *callbacks: Callable[[Any, Any], object]
    ) -> None:
        """
        The first callback gets each object of that very class and the name, after one of those
        attributes was read. For a dict, a second gets each key that is asked for, or None for all.
        One that returns the key of an entry, or None, and a reach is not asked again of that read.
        """

    def forget_reads(self) -> None:
        """Have those callbacks asked again."""

    def stand_in_for(self, code: CodeType) -> None:
        """Note none of the globals that this function of a library looks up."""

    def watch_lines(
        self, kind: type, members: dict[str, Any], name: str, is_position: bool
    ) -> None:
        """Note the line that this attribute gives, or that the position in it lies on."""

    def are_lines_shown(self) -> bool:
        """Whether the number of a line that is read now can reach the project."""
        return False

    def place(self, code: CodeType) -> tuple[str, str, int] | None:
        """The dependency that a watched function stands for."""

    def rank(self, code: CodeType) -> int | None:
        """How many functions of that name come before it, if it is of the project's source."""

    def follow_wrapper(self, wrapper: object, name: str) -> tuple[str, int] | None:
        """See lib/recorder/wrappers.h. Returns the place of the filler of that name inside."""

    def hit(self, code: CodeType) -> None:
        """As if that function had started."""

    def rearm(self) -> None:
        """Hear again of the functions that have been called too often to be worth it."""

    def watch_globals(self, group: int, namespace: dict[str, Any], *terms: object) -> int:
        """
        Watch the sizes of the containers near a module's globals, and return a number for those.
        The terms are whether their own size counts; the project's modules; names to leave out; and
        SimpleNamespace. What group 0 has is in no other.
        """
        return -1

    def own_dict(self, value: object) -> dict[Any, Any] | None:
        """That of an object or a class, found without running any of its code."""

    def instances(self, objects: list[object], kinds: list[type]) -> list[object]:
        """Those that are of any of these classes, found without running any of their code."""
        return []

    def take_resized(self, group: int) -> list[tuple[int, str | None, int, object, object]]:
        """
        For each container with another size: that number, its global, its address, itself, and the
        object whose attribute or dict it is.
        """
        return []

    def contents(self, container: object, depth: int) -> tuple[int, int]:
        """The size of a dict, a list or a set, and a digest of the very objects that are in it."""
        return 0, 0

    def watch_classes(self) -> bool:
        """Return whether touches can be seen. If not, each tracked class counts as touched."""
        return False

    def new_classes(self) -> list[type]:
        """Those that no earlier call has returned."""
        return []

    def track(self, kind: type, name: str | None, is_projects: bool) -> None:
        """Say whether a class or a base of it is the project's. With a name, it is tracked."""

    def see_classes(self, is_seen: bool) -> None:
        """Note the tracked classes that were touched since the last call, or only forget them."""

    def follow_class(self, kind: type) -> None:
        """Prepare for take_touch(). The class need not be tracked itself, but a base has to be."""

    def take_touch(self, kind: type) -> bool:
        """Whether see_classes() has found it touched since the last call."""
        return True

    def take_assigned(self) -> list[type] | None:
        """The project's classes on which its own code has set an attribute since the last call."""

    def digest(self, owners: list[Any], terms: tuple[Any, ...]) -> bytes | None:
        """
        The digests of the owners' slots, for a process that is thrown away. The terms are
        describe() and identify() of objects.py; objects with the text that stands for each; folders
        with a number for each; and the objects whose addresses a number may be.
        """

    def fork_unseen(self, has_threads: bool) -> bool:
        """
        Return True in a fork that is no child of this process, and writes to no log. Python's
        handlers for a fork run only if there are threads.
        """
        return False

    def confine(self) -> bool:
        """See lib/recorder/confine.h."""
        return False

    def caller(self, depth: int) -> tuple[int, int]:
        """Whose the nearest code outside the standard library is, and the marks on the way."""
        return TOOL, 0

    def owner_of(self, filename: str) -> int:
        return LIBRARY

    def set_nested(self, is_nested: bool) -> None:
        """Say whether the test has started a pytest of its own."""

    def set_reporting(self) -> None:
        """The last test is over, so a plugin can affect none."""

    def absolute(self, path: object) -> str | None:
        """None for anything but a plain str or bytes."""
        return os.path.abspath(path) if type(path) is str else None

    def in_project(self, path: str) -> str | None:
        """The path relative to the root, if it is the project's."""
        folder = os.path.abspath(path) + "/"
        return folder[len(self.root) + 1 : -1] if folder.startswith(self.root + "/") else None

    def source(self, filename: str) -> str | None:
        """The project's path for the file of a module or a code object."""
        return None

    def keys(self, path: str) -> tuple[str, ...]:
        """What an access depends on: the path, and where its links lead."""
        return ()

    def is_made(self, path: str) -> bool:
        """Whether the tests have written it, so that it is no input."""
        return False


def _find() -> Blind:
    found: list[Blind] = []
    sys.audit("git_tia.attach", found)
    return found[0] if found else sys.modules.get("git_tia.library") or Blind()  # type: ignore[return-value]


native = _find()
is_loaded = not isinstance(native, Blind)
