"""
The project's classes of pydantic-settings: an entry for each field, with its value in each object
that is a global, and one for all else that making an object rests on.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from git_tia.codes import identity, module_of
from git_tia.native import OWN
from git_tia.tables import (
    ALL,
    NOTHING,
    Read,
    Settled,
    Table,
    Tables,
    Trimmer,
    attributes_of,
    has_version,
    is_importing,
)

_FIELDS, _SCHEMA = "__pydantic_fields__", "__pydantic_core_schema__"
# The members that pydantic makes from all fields.
_MADE = _FIELDS, _SCHEMA, "__pydantic_serializer__", "__pydantic_validator__", "__signature__"
_WHOLESALE = frozenset((*_MADE, "__dict__", "__getstate__", "__reduce__", "__reduce_ex__"))
_SETTERS = frozenset(
    "pydantic.main." + name
    for name in ("__setattr__", "_check_frozen", "_model_field_setattr_handler", "_setattr_handler")
)
# These look only for a private attribute, or for the very name that was read.
_SEEKERS = "pydantic._internal._model_construction.__getattr__", "pydantic.main.__getattr__"
_MAKERS = "pydantic_settings.", "pydantic.main.__init__"
_PLAIN = {"bool": bool, "float": float, "int": int, "str": str}
_MAKING = "the making of an object"


def _has_plain_default(schema: dict[str, Any]) -> bool:
    """Whether it is valid whatever its value, as a number for an int without limits."""
    inner, default = schema.get("schema", {}), schema.get("default", ())
    if inner.get("type") == "nullable" and default is None:
        return True
    inner = inner["schema"] if inner.get("type") == "nullable" else inner
    return len(inner) == 1 and type(default) is _PLAIN.get(inner["type"])


def _has_validator(schema: Any) -> bool:
    """One can work out a field from any other."""
    if type(schema) is dict:
        is_function = str(schema.get("type")).startswith("function-")
        is_hook = "post_init" in schema or schema.get("default_factory_takes_data", False)
        return is_function or is_hook or any(map(_has_validator, schema.values()))
    return type(schema) in (list, tuple) and any(map(_has_validator, schema))


def _without_defaults(schema: Any) -> Any:
    if type(schema) is not dict:
        return schema
    is_plain = schema.get("type") == "default" and _has_plain_default(schema)
    return {
        name: _without_defaults(value)
        if name in ("fields", "schema") or "type" not in schema
        else value
        for name, value in schema.items()
        if not (is_plain and name == "default")
    }


class Settings(Table):
    def __init__(self, name: str, kind: type) -> None:
        super().__init__(name)
        self._kind = kind
        self.objects: dict[str, object] = {}  # by the name of a global

    def entries(self) -> dict[str, object]:
        members = attributes_of(self._kind)
        fields, schema = members[_FIELDS], members[_SCHEMA]
        sources = [
            (field.annotation, field.alias, field.validation_alias, field.metadata)
            for field in fields.values()
        ]
        values = {name: attributes_of(each) for name, each in self.objects.items()}
        return {
            "the schema": [members.get(name) for name in _MADE],
            _MAKING: (sources, schema if _has_validator(schema) else _without_defaults(schema)),
            **{
                name: (field, {each: held.get(name) for each, held in values.items()})
                for name, field in fields.items()
            },
        }

    def hidden(self) -> Iterator[tuple[object, Iterable[str] | Trimmer]]:
        yield self._kind, _MADE
        for name, each in self.objects.items():
            yield each, partial(_trim, name, attributes_of(self._kind)[_FIELDS])


def _trim(name: str, fields: Iterable[str], attributes: dict[str, Any]) -> None:
    for field in (*fields, "__pydantic_fields_set__"):
        attributes.pop(field, None)
    attributes["__global__"] = name


class Classes:
    def __init__(self, tables: Tables, base: type) -> None:
        self._tables, self._base = tables, base
        self._settings: dict[int, Settings] = {}  # by the identity of a class

    def _add_class(self, name: str, kind: type) -> None:
        settings = Settings(name, kind)
        self._tables.watch(kind, None, self._on_read)
        self._tables.watch(type(kind), _MADE, self._on_read)
        self._settings[identity(kind)] = self._tables.add(settings)

    def add_all(self, path: str, namespace: dict[str, Any]) -> None:
        for name, value in tuple(namespace.items()):
            is_new = (
                issubclass(type(value), type(self._base)) and identity(value) not in self._settings
            )
            is_own = is_new and module_of(value) == namespace["__name__"]
            if is_own and self._base in value.__mro__:
                self._add_class(f"{path}:{name}", value)
        for name, value in tuple(namespace.items()):
            settings = self._settings.get(identity(type(value)))
            if settings and all(value is not each for each in settings.objects.values()):
                settings.objects.setdefault(f"{path}:{name}", value)

    def _on_read(self, read: Read) -> Settled:
        is_class = issubclass(type(read.target), type)
        settings = self._settings.get(identity(read.target if is_class else type(read.target)))
        is_whole = read.name in _WHOLESALE or read.name == "__pydantic_fields_set__"
        if settings is None or (read.name.startswith("_") and not is_whole):
            return NOTHING
        if read.reader in _SEEKERS:
            return NOTHING
        is_pydantics = read.reader.startswith(("pydantic.", "pydantic_settings."))
        reach = OWN if is_pydantics or is_importing() else read.reach()
        if is_whole and read.reader in _SETTERS:
            settings.settle(read.local("name"), reach)
        elif is_whole and _is_making(read):
            settings.see(_MAKING)
        elif is_whole or is_importing():
            settings.see(ALL if is_whole else read.name, reach)
        else:
            return settings.settle(read.name, reach)
        return None


def _is_making(read: Read) -> bool:
    """pydantic's own properties may lie between."""
    frame: Any = read.frame
    while (module := frame.f_globals.get("__name__", "")).startswith(
        ("pydantic.", "pydantic_settings.")
    ):
        if f"{module}.{frame.f_code.co_name}".startswith(_MAKERS):
            return True
        frame = frame.f_back
    return False


def _on_settings(tables: Tables, module: dict[str, Any]) -> None:
    if has_version("pydantic_settings", 2, 2):
        tables.after_module(Classes(tables, module["BaseSettings"]).add_all)


def start(tables: Tables) -> None:
    tables.after_library("pydantic_settings", partial(_on_settings, tables))
