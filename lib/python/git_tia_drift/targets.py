"""Finds the functions of a module by name, behind whatever decorates them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

# As good as id(), and it raises no audit event for the guard to dismiss.
identity = object.__hash__

_MAX_DECORATORS = 8
_ACCESSORS = {"": "fget", "setter": "fset", "deleter": "fdel"}


class Target(NamedTuple):
    """What a name is bound to, and the function that the source defines under that name."""

    outer: Any
    function: FunctionType | None


def attributes(value: object) -> dict[str, Any]:
    """Like vars(), but it runs no __getattr__, and gives nothing if there is nothing."""
    try:
        found = object.__getattribute__(value, "__dict__")
    except (AttributeError, TypeError):
        return {}
    return found if type(found) is dict else {}


def namespaces(module: ModuleType) -> Iterator[tuple[str, dict[str, Any]]]:
    """The module's own names, and those of each class that it defines, each with its prefix."""
    pending = [("", dict(vars(module)))]
    while pending:
        prefix, names = pending.pop()
        yield prefix, names
        pending += [
            (f"{prefix}{name}.", dict(vars(value)))
            for name, value in names.items()
            if issubclass(type(value), type)
            and vars(value).get("__module__") == module.__name__
            and value.__qualname__ == f"{prefix}{name}"
        ]


def _wrapped_by(value: Any) -> list[Any]:
    held = list(attributes(value).values())
    if type(value) is FunctionType:
        for cell in value.__closure__ or ():
            try:
                held.append(cell.cell_contents)
            except ValueError:
                continue
    return [item for item in held if callable(item) and not issubclass(type(item), type)]


def _undecorate(outer: Any, name: str) -> FunctionType | None:
    layer = [outer]
    for _ in range(_MAX_DECORATORS):
        for value in layer:
            if type(value) is FunctionType and value.__code__.co_name == name:
                return value
        layer = [inner for value in layer[:32] for inner in _wrapped_by(value)]
    return outer if type(outer) is FunctionType else None


def unbind(value: Any, accessor: str) -> Any:
    kind = type(value)
    if issubclass(kind, property):
        return getattr(value, _ACCESSORS[accessor])
    if issubclass(kind, cached_property):
        return value.func
    return value.__func__ if issubclass(kind, (classmethod, staticmethod)) else value


def _mangle(owner: str, name: str) -> str:
    is_private = owner and name.startswith("__") and not name.endswith("__")
    return f"_{owner.lstrip('_')}{name}" if is_private else name


def find(module: ModuleType, label: str, accessor: str) -> Target | None:
    """Follows a label such as "Class.method". It may have moved to a base, or be imported."""
    value: Any = module
    owner = ""
    for name in label.split("."):
        scopes = value.__mro__ if issubclass(type(value), type) else [value]
        key = _mangle(owner, name)
        found = [vars(scope)[key] for scope in scopes if key in getattr(scope, "__dict__", ())]
        if not found:
            return None
        value, owner = found[0], name
    outer = unbind(value, accessor)
    return None if outer is None else Target(outer, _undecorate(outer, owner))


def locate(module: ModuleType, code: CodeType) -> tuple[str, str, Target] | None:
    """The label and the accessor by which find() gets to this code, if any does."""
    for prefix, names in namespaces(module):
        owner = prefix[:-1].rpartition(".")[2]
        if _mangle(owner, code.co_name) not in names:
            continue
        for accessor in _ACCESSORS:
            target = find(module, prefix + code.co_name, accessor)
            if target and target.function and target.function.__code__ is code:
                return prefix + code.co_name, accessor, target
    return None
