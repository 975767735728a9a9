"""What Django makes when it is first asked for, and then keeps; see git_tia/singletons.py."""

from __future__ import annotations

from typing import Any

from git_tia.codes import identity
from git_tia.kept import spy
from git_tia.singletons import Singletons
from git_tia.tables import Tables, is_importing

# By module: a class, and its method that makes such an object.
_MAKERS = {
    "django.core.cache": ("CacheHandler", "create_connection"),
    "django.core.files.storage.handler": ("StorageHandler", "create_storage"),
    "django.db.utils": ("ConnectionHandler", "create_connection"),
    "django.tasks": ("TaskBackendHandler", "create_connection"),
    "django.template.backends.jinja2": ("Jinja2", "__init__"),
}


def start(tables: Tables, singletons: Singletons) -> None:
    lasting: set[int] = set()  # Each request makes lazy objects too.

    def on_maker(namespace: dict[str, Any]) -> None:
        kind, method = _MAKERS[namespace["__name__"]]
        singletons.follow(vars(namespace[kind])[method])

    def after_lazy(_call: int, lazy: object, *_: object) -> None:
        if is_importing() or tables.codes.scopes.test is None:
            lasting.add(identity(lazy))

    def on_functional(namespace: dict[str, Any]) -> None:
        members = vars(namespace["SimpleLazyObject"])
        spy(members["__init__"], None, after_lazy)
        singletons.follow(
            members["_setup"], lambda argument: "" if identity(argument(0)) in lasting else None
        )

    for module in _MAKERS:
        tables.after_library(module, on_maker)
    tables.after_library("django.utils.functional", on_functional)
