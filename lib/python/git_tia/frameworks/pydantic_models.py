"""A model with a forward reference gets its schema when first used; see git_tia/singletons.py."""

from __future__ import annotations

from typing import Any

from git_tia.singletons import Singletons
from git_tia.tables import Tables


def start(tables: Tables, singletons: Singletons) -> None:
    def on_main(namespace: dict[str, Any]) -> None:
        singletons.follow(namespace["BaseModel"].model_rebuild.__func__)

    tables.after_library("pydantic.main", on_main)
