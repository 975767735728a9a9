"""The pytest plugin that finds the tests which can tell whether their output is captured."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from sys import _getframe
from typing import Any

import _pytest.capture
import pytest

from git_tia.native import IMPORTING, OWN, SESSION, TOOL, native

_FACT = "options", "capture"  # as in lib/inputs/pytest-options.h


def _note(depth: int) -> None:
    """`depth` counts the frames between this one and the code that asks."""
    owner, marks = native.caller(depth + 1)
    if owner != TOOL:
        native.see(*_FACT, SESSION if marks & IMPORTING else OWN)


def _get_attribute(stream: object, name: str) -> object:
    _note(1)
    return object.__getattribute__(stream, name)


class _Options(argparse.Namespace):
    @property
    def capture(self) -> object:
        is_through_getoption = _getframe(1).f_globals.get("__name__") == "_pytest.config"
        _note(1 + is_through_getoption)
        return vars(self)["capture"]

    @capture.setter
    def capture(self, value: object) -> None:
        vars(self)["capture"] = value


class Streams:
    """The native recorder sees what is asked of the descriptors, and the children that get them."""

    def __init__(self) -> None:
        self._is_watching = False
        kinds: tuple[Any, ...] = _pytest.capture.EncodedFile, _pytest.capture.DontReadFromInput
        for kind in kinds:
            kind.__getattribute__ = _get_attribute

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> Iterator[None]:
        """In any other mode, the streams are of classes that cannot be watched."""
        self._is_watching = getattr(early_config.known_args_namespace, "capture", "") == "fd"
        if self._is_watching and type(early_config.option) is argparse.Namespace:
            early_config.option.__class__ = _Options
        yield

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self) -> None:
        if not self._is_watching:
            native.see(*_FACT)
