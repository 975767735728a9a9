"""An app of Celery configures and completes itself when first used; see git_tia/singletons.py."""

from __future__ import annotations

from typing import Any

from git_tia.singletons import Singletons
from git_tia.tables import Tables


def start(tables: Tables, singletons: Singletons) -> None:
    def on_app(namespace: dict[str, Any]) -> None:
        singletons.follow(namespace["Celery"]._load_config)
        singletons.follow(namespace["Celery"].finalize)
        singletons.follow(namespace["Celery"]._get_backend)

    tables.after_library("celery.app.base", on_app)
    tables.after_library(
        "celery.app.routes", lambda module: singletons.follow(module["expand_router_string"])
    )
