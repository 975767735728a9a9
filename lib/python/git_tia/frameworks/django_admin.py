"""
The admin site holds the options of each model, and so all their fields. Any test could come upon
what a library holds. So the site stands for none of them, and to take them is to touch the model.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from git_tia.classes import bases_of, name_of
from git_tia.kept import spy
from git_tia.native import native
from git_tia.tables import Read, Settled, Table, Tables, attributes_of, has_version, is_importing


def _model_of(admin: object) -> type | None:
    """None if the admin has other options than its model's."""
    model, options = map(attributes_of(admin).get, ("model", "opts"))
    is_own = options is not None and attributes_of(model).get("_meta") is options
    return model if is_own else None


def _on_read(read: Read) -> Settled:
    model = None if is_importing() else _model_of(read.target)
    for kind in bases_of(model)[:-1] if model else ():
        native.see("class", name_of(kind))
    return None


class Sites(Table):
    def __init__(self, sites: Iterable[Any]) -> None:
        super().__init__("django.contrib.admin.sites:all_sites")
        self._sites = sites

    def entries(self) -> dict[str, object]:
        return {}

    def hidden(self) -> Iterator[tuple[object, list[str]]]:
        for site in self._sites:
            yield from ((admin, ["opts"]) for admin in site._registry.values() if _model_of(admin))


def start(tables: Tables) -> None:
    def after_admin(_call: int, admin: object, *_: object) -> None:
        tables.watch(type(admin), ["opts"], _on_read)

    def on_sites(namespace: dict[str, Any]) -> None:
        if has_version("django", 4, 6):
            spy(namespace["ModelAdmin"].__init__, None, after_admin)
            tables.add(Sites(namespace["all_sites"]))

    tables.after_library("django.contrib.admin.sites", on_sites)
