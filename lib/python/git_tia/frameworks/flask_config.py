"""The config of each Flask application that is a global: an entry for each key."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import Any

from git_tia.codes import identity
from git_tia.tables import ALL, NOTHING, Read, Settled, Table, Tables, attributes_of

_WHOLESALE = (
    "__contains__",
    "__getitem__",
    "__iter__",
    "copy",
    "items",
    "keys",
    "popitem",
    "values",
)
# An attribute such as app.testing is an item.
_PROPERTIES = "flask.config.__get__", "flask.sansio.app.debug", "flask.app.debug"
# These read a setting each time that they need it. t/t0842/facts.py checks that.
KEEP_NOTHING = frozenset(
    (
        "flask.app.create_url_adapter",
        "flask.app.get_send_file_max_age",
        "flask.app.handle_exception",
        "flask.app.handle_user_exception",
        "flask.config.get_namespace",
        "flask.helpers",
        "flask.sessions",
        "flask.testing",
        "flask.wrappers",
        "jinja2.environment.getattr",
        "jinja2.environment.getitem",
    )
)


class Config(Table):
    def __init__(self, name: str, config: dict[Any, Any]) -> None:
        super().__init__(name)
        self._config = config

    def entries(self) -> dict[str, object]:
        items = list(dict.items(self._config))
        named = {key: value for key, value in items if type(key) is str and key.isidentifier()}
        return {**named, "other keys": [item for item in items if item[0] not in named]}

    def hidden(self) -> Iterable[tuple[object, Iterable[str]]]:
        return [(self._config, ())]


class Configs:
    def __init__(self, tables: Tables, application: type) -> None:
        self._tables, self._application = tables, application
        self._configs: dict[int, Config] = {}  # by the identity of Flask's

    def add_all(self, path: str, namespace: dict[str, Any]) -> None:
        for name, value in tuple(namespace.items()):
            is_application = issubclass(type(value), self._application)
            is_own = is_application and self._tables.is_made_by(value, path)
            items = attributes_of(value).get("config") if is_own else None
            if isinstance(items, dict) and identity(items) not in self._configs:
                config = Config(f"{path}:{name}.config", items)
                on_method = partial(self._on_read, is_item=False)
                self._tables.watch(type(items), _WHOLESALE, on_method, self._on_read, _PROPERTIES)
                self._configs[identity(items)] = self._tables.add(config)

    def _on_read(self, read: Read, is_item: bool = True) -> Settled:
        config = self._configs.get(identity(read.target))
        name = read.name if is_item and type(read.name) is str else ALL
        return config.settle(name, read.reach(KEEP_NOTHING)) if config else NOTHING


def _on_application(tables: Tables, module: dict[str, Any]) -> None:
    tables.after_module(Configs(tables, module["Flask"]).add_all)


def start(tables: Tables) -> None:
    tables.note_makers("flask.sansio.scaffold", "Scaffold")
    tables.after_library("flask.app", partial(_on_application, tables))
