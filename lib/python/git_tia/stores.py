"""
Says where a function can keep a result, from the objects that its names stand for. Its source
shows only that it reads something and then calls it, which `ast.Name()` and `ast.fix(node)` do too.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from opcode import opmap
from types import BuiltinFunctionType, FunctionType, MemberDescriptorType, ModuleType
from typing import Any

from git_tia.native import native

FIXED = (str, bytes, int, float, bool, type(None), BuiltinFunctionType)
_FILLER = (0, opmap["EXTENDED_ARG"])  # among the instructions
_REFLECTIVE = ("setattr", "globals", "vars")
_OF_OBJECTS = (FunctionType, property, MemberDescriptorType)  # members that need an object
_MAX_CALLS = 4  # deep
_class_attribute = type.__getattribute__


def is_class(value: object) -> bool:
    return issubclass(type(value), type)


def functions_of(namespace: dict[str, Any]) -> Iterator[FunctionType]:
    """Those that a module holds as they were defined, and the methods of its own classes."""
    for value in tuple(namespace.values()):
        members = native.own_dict(value) if is_class(value) else None
        is_defined_here = members and members.get("__module__") is namespace.get("__name__")
        for each in tuple(members.values()) if members and is_defined_here else (value,):
            function = each.__func__ if type(each) in (classmethod, staticmethod) else each
            if type(function) is FunctionType and function.__globals__ is namespace:
                yield function


def has_hidden_store(function: FunctionType, *, by_reflection: bool = True) -> bool:
    """Whether it can store where no container grows, and no class is assigned to."""
    code = function.__code__
    defaults = *(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()
    steps = bytes(step for step in code.co_code[::2] if step not in _FILLER)
    stores = (("STORE_GLOBAL",), ("LOAD_GLOBAL", "STORE_ATTR"), ("LOAD_ATTR", "STORE_ATTR"))
    return (
        any(name != "__class__" for name in code.co_freevars)
        or any(type(value) in (dict, list, set) for value in defaults)
        or (by_reflection and any(name in code.co_names for name in _REFLECTIVE))
        or any(bytes(map(opmap.__getitem__, store)) in steps for store in stores)
    )


def has_no_store(function: FunctionType, is_projects: Callable[[object], bool]) -> bool:
    """Whether all that it names is constant, or the project's code that reads no state either."""
    seen: set[FunctionType] = set()

    def is_constant(value: Any, names: tuple[str, ...], calls: int, dots: int = 2) -> bool:
        if type(value) is FunctionType:
            return value in seen or (calls < _MAX_CALLS and reads_none(value, calls + 1))
        if type(value) is ModuleType:
            members = [vars(value)]
        elif is_class(value):
            members = [native.own_dict(each) or {} for each in _class_attribute(value, "__mro__")]
        else:
            return type(value) in FIXED
        found = [each[name] for each in members for name in names if name in each]
        if is_class(value):
            found = [each for each in found if type(each) not in _OF_OBJECTS]
        return is_projects(value) and all(
            dots and is_constant(each, names, calls, dots - 1) for each in found
        )

    def reads_none(function: FunctionType, calls: int) -> bool:
        seen.add(function)
        names = function.__code__.co_names
        return not (has_hidden_store(function) or vars(function) or "open" in names) and all(
            is_constant(function.__globals__.get(name), names, calls) for name in names
        )

    code = function.__code__
    by_class = "type" in code.co_names or "__class__" in code.co_names
    return (
        not by_class and opmap["IMPORT_NAME"] not in code.co_code[::2] and reads_none(function, 0)
    )
