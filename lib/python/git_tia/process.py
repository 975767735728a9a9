"""Finds the state of the whole process that tests have left otherwise than they found it."""

from __future__ import annotations

import operator
import os
import sys
from collections.abc import Container, Iterator
from contextvars import copy_context
from decimal import DefaultContext
from logging import WARNING, Logger, root
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

from git_tia.codes import module_of

_AUDIBLE = range(WARNING + 1)
_CODE = (BuiltinFunctionType, FunctionType, ModuleType)
_getcwd, _recursion_limit = os.getcwd, sys.getrecursionlimit
_variables: dict[bytes, bytes] = os.environ._data  # type: ignore[attr-defined]


def _directory() -> str | None:
    try:
        return _getcwd()
    except OSError:
        return None


def _settings() -> dict[str, object]:
    # decimal.getcontext() would make one, which later tasks would then share.
    contexts = (value for key, value in copy_context().items() if key.name == "decimal_context")
    decimals = next(contexts, DefaultContext)
    return {
        "the working directory": _directory(),
        "the import path": tuple(map(str, sys.path)),
        "the limit on recursion": _recursion_limit(),
        "the decimal context": (decimals.prec, decimals.rounding),
        "the level of logging": (root.level, root.manager.disable),
        **{
            f"the logger {name}": "silenced"
            for name, logger in root.manager.loggerDict.copy().items()
            if isinstance(logger, Logger)
            and (logger.disabled or not logger.propagate or logger.level not in _AUDIBLE)
        },
    }


def _started_patches() -> list[object]:
    patch = getattr(sys.modules.get("unittest.mock"), "_patch", None)
    return list(getattr(patch, "_active_patches", ()))


def _maker_of(value: Any) -> str:
    """The module whose code a value is, or is an object of."""
    if type(value) is FunctionType:
        return str(value.__module__)
    return module_of(value if issubclass(type(value), type) else type(value))


class Process:
    def __init__(self, own_modules: Container[str]) -> None:
        self._own_modules = own_modules
        self._changed: set[str] = set()
        self._settings = _settings()
        self._variables = _variables.copy()
        self._patches = _started_patches()
        self._modules = sys.modules.copy()
        self._libraries = [
            (name, vars(module), vars(module).copy())
            for name, module in self._modules.items()
            if type(module) is ModuleType and name not in own_modules
        ]

    def end_test(self, *, has_failed: bool) -> None:
        """A test that failed may not have come to its cleanup."""
        settings, variables = _settings(), _variables.copy()
        if not has_failed and (settings, variables) != (self._settings, self._variables):
            self._changed.update(name for name, _ in settings.items() ^ self._settings.items())
            self._changed.update(
                "$" + os.fsdecode(name) for name, _ in variables.items() ^ self._variables.items()
            )
        self._settings, self._variables = settings, variables

    def _is_stand_in(self, value: Any, original: object, owner: str) -> bool:
        """Libraries rebind their own globals all the time, but seldom to another's code."""
        maker = _maker_of(value)
        if maker in self._own_modules or maker in ("mock.mock", "unittest.mock"):
            return True
        is_code = type(original) in _CODE or issubclass(type(original), type)
        return is_code and maker.partition(".")[0] not in (owner.partition(".")[0], "_pytest")

    def _patched(self) -> Iterator[str]:
        for module, namespace, first in self._libraries:
            if not all(map(operator.is_, namespace.copy().values(), first.values())):
                for name, value in first.items():
                    now = namespace.get(name)
                    if now is not value and self._is_stand_in(now, value, module):
                        yield f"{module}.{name}"
        for name, value in sys.modules.copy().items():
            original = self._modules.get(name)
            is_new = value is not original and name not in self._own_modules
            if is_new and self._is_stand_in(value, original, name):
                yield f"the module {name}"
        for patch in _started_patches():
            if patch not in self._patches:
                yield f"the patched {getattr(patch, 'attribute', 'dictionary')}"

    def find(self) -> set[str]:
        return self._changed.union(self._patched())
