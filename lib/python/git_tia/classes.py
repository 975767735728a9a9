"""Records which classes each test and each shared fixture has touched."""

from __future__ import annotations

import sys
from typing import Any

from git_tia.codes import Codes, module_of
from git_tia.native import native
from git_tia.paths import is_pytests

IMMUTABLE = 1 << 8
_attribute = type.__getattribute__


def name_of(kind: type) -> str:
    return f"{module_of(kind)}.{_attribute(kind, '__qualname__')}"


def bases_of(kind: type) -> tuple[type, ...]:
    """The class itself comes first."""
    bases: tuple[type, ...] = _attribute(kind, "__mro__")
    return bases


def is_standard_module(name: str) -> bool:
    return name.partition(".")[0] in sys.stdlib_module_names


def is_tracked(kind: type, own_modules: Any) -> bool:
    """pytest touches its own classes, and many of the standard library, in every test."""
    module = module_of(kind)
    return "<locals>" not in _attribute(kind, "__qualname__") and (
        module in own_modules or not (is_standard_module(module) or is_pytests(module))
    )


def _is_case(kind: type) -> bool:
    return "unittest.case.TestCase" in map(name_of, bases_of(kind))


class Classes:
    def __init__(self, codes: Codes) -> None:
        self._codes = codes
        self._n_modules = -1  # that had been run when the classes were last listed
        self._test_classes: set[str] = set()
        native.watch_classes()
        codes.caches.first_fills.note_touches = self.note

    def _track_new(self) -> None:
        """Only what a module defines can be named, and so compared."""
        modules = self._codes.modules
        if self._n_modules == len(sys.modules) + len(self._codes.started):
            return
        self._n_modules = len(sys.modules) + len(self._codes.started)
        for kind in native.new_classes():
            is_fixed = _attribute(kind, "__flags__") & IMMUTABLE
            name = name_of(kind) if is_tracked(kind, modules) and not is_fixed else None
            native.track(kind, name, any(module_of(base) in modules for base in bases_of(kind)))

    def forget(self) -> None:
        """What collection has touched is no test's."""
        self._track_new()
        native.see_classes(False)
        self._codes.caches.lazy.note_touches()

    def note(self) -> None:
        """Those touched since the last call go to whoever is running."""
        self._track_new()
        native.see_classes(True)
        self._codes.caches.lazy.note_touches()

    def add_test_class(self, kind: object) -> None:
        if isinstance(kind, type) and name_of(kind) not in self._test_classes:
            # Another base may be one of the tested code's classes too.
            self._test_classes.add(name_of(kind))
            self._test_classes.update(name_of(base) for base in bases_of(kind) if _is_case(base))

    def of_tests(self) -> set[int]:
        """The dependencies that stand for touches of the classes that hold tests."""
        return self._codes.scopes.log.known("class", self._test_classes)

    def note_class(self, kind: object) -> None:
        """pytest has looked up a test's method long before it runs it."""
        for base in bases_of(kind) if isinstance(kind, type) else ():
            if is_tracked(base, self._codes.modules):
                native.see("class", name_of(base))
