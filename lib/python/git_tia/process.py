"""Finds the state of the whole process that tests have left otherwise than they found it."""

from __future__ import annotations

import os
import sys
from collections.abc import Container, Iterator
from contextvars import copy_context
from decimal import DefaultContext
from logging import WARNING, Logger, root, shutdown
from types import BuiltinFunctionType, FrameType, FunctionType, ModuleType
from typing import Any

from git_tia.codes import identity, module_of
from git_tia.frameworks import django_locale
from git_tia.native import native

Replaced = tuple[str, Any, type]  # a name, its value, and the type of the first one

_AUDIBLE = range(WARNING + 1)
# By function of logging.config: the variable that says whether it disables loggers.
_DISABLING = {"configure": "disable_existing", "fileConfig": "disable_existing_loggers"}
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
        **dict.fromkeys(django_locale.active()),
        **{
            f"the logger {name}": "silenced"
            for name, logger in root.manager.loggerDict.copy().items()
            if isinstance(logger, Logger)
            and (logger.disabled or not logger.propagate or logger.level not in _AUDIBLE)
        },
    }


def _thresholds() -> dict[str, tuple[int, int, int]]:
    """A logger lets less through as any of these rises."""
    return {
        name: (logger.level or WARNING, len(logger.filters), -len(logger.handlers))
        for name, logger in root.manager.loggerDict.copy().items()
        if isinstance(logger, Logger) and isinstance(logger.level, int)
    }


def _disables_loggers() -> bool:
    """Whether a caller is about to disable all loggers that its configuration does not name."""
    frame: FrameType | None = sys._getframe()
    while frame:
        if frame.f_globals.get("__name__") == "logging.config":
            flag = _DISABLING.get(frame.f_code.co_name)
            if flag:
                value = frame.f_locals.get(flag, True)
                return value is not None and value is not False
        frame = frame.f_back
    return False


def _started_patches() -> list[object]:
    patch = getattr(sys.modules.get("unittest.mock"), "_patch", None)
    return list(getattr(patch, "_active_patches", ()))


def _maker_of(value: Any) -> str:
    """The module whose code a value is, or is an object of."""
    if type(value) is FunctionType:
        return str(value.__module__)
    return module_of(value if issubclass(type(value), type) else type(value))


class _Snapshot:
    """Which objects a namespace had, and of what types. It keeps none of them alive."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        items = namespace.copy()
        self._names = tuple(items)
        self._identities = tuple(map(identity, items.values()))
        self._types = tuple(map(type, items.values()))

    def replaced(self, namespace: dict[str, Any], *, or_added: bool = False) -> list[Replaced]:
        items = namespace.copy()
        if tuple(map(identity, items.values())) == self._identities:
            return []
        rows = zip(self._names, self._identities, self._types, strict=True)
        found = [
            (name, items.get(name), kind)
            for name, first, kind in rows
            if identity(items.get(name)) != first
        ]
        added = items.keys() - self._names if or_added else ()
        return found + [(name, items[name], type(None)) for name in added]


class Process:
    def __init__(self, own_modules: Container[str]) -> None:
        self._own_modules = own_modules
        self._changed: set[str] = set()
        self._settings = _settings()
        self._variables = dict(_variables.items())
        self._patches = _started_patches()
        self._modules = _Snapshot(sys.modules)
        self._libraries = [
            (name, vars(module), _Snapshot(vars(module)))
            for name, module in tuple(sys.modules.items())
            if type(module) is ModuleType and name not in own_modules
        ]
        self._thresholds = _thresholds()
        # Each new configuration of logging begins with this call.
        if type(shutdown) is FunctionType:
            native.spy(shutdown.__code__, None, self._after_shutdown)

    def _after_shutdown(self, *_: object) -> None:
        """The loggers of the files that this run has left out would have been disabled too."""
        if _disables_loggers():
            self._changed.add("the set of enabled loggers")

    def _muffled(self) -> Iterator[str]:
        for name, now in _thresholds().items():
            if any(map(int.__gt__, now, self._thresholds.get(name, now))):
                yield f"the logger {name}|muffled"

    def end_test(self, *, has_failed: bool) -> None:
        """A test that failed may not have come to its cleanup."""
        settings, variables = _settings(), self._variables
        if variables != _variables:
            variables = dict(_variables.items())
        if not has_failed and (settings, variables) != (self._settings, self._variables):
            self._changed.update(name for name, _ in settings.items() ^ self._settings.items())
            self._changed.update(
                "$" + os.fsdecode(name) for name, _ in variables.items() ^ self._variables.items()
            )
        self._settings, self._variables = settings, variables

    def _is_stand_in(self, value: Any, original: type, owner: str) -> bool:
        """Libraries rebind their own globals all the time, but seldom to another's code."""
        maker = _maker_of(value)
        if maker in self._own_modules or maker in ("mock.mock", "unittest.mock"):
            return True
        is_code = original in _CODE or issubclass(original, type)
        return is_code and maker.partition(".")[0] not in (owner.partition(".")[0], "_pytest")

    def _patched(self) -> Iterator[str]:
        for module, namespace, first in self._libraries:
            for name, value, original in first.replaced(namespace):
                if self._is_stand_in(value, original, module):
                    yield f"{module}.{name}"
        for name, value, original in self._modules.replaced(sys.modules, or_added=True):
            is_there = name in sys.modules and name not in self._own_modules
            if is_there and self._is_stand_in(value, original, name):
                yield f"the module {name}"
        for patch in _started_patches():
            if patch not in self._patches:
                yield f"the patched {getattr(patch, 'attribute', 'dictionary')}"

    def find(self) -> set[str]:
        return self._changed.union(self._patched(), self._muffled())
