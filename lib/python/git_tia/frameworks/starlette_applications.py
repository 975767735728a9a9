"""An application builds its middleware for its first request; see git_tia/built.py."""

from __future__ import annotations

from typing import Any

from git_tia.built import Built
from git_tia.classes import bases_of
from git_tia.codes import module_of
from git_tia.kept import spy
from git_tia.native import native
from git_tia.tables import Tables, attributes_of

_BUILDER = "build_middleware_stack"


def start(tables: Tables) -> None:
    by_library, by_project = Built(tables.codes.scopes), Built(tables.codes.scopes)

    def has_own_builder(application: object) -> bool:
        kinds = (each for each in bases_of(type(application)) if _BUILDER in attributes_of(each))
        return any(module_of(kind) in tables.codes.modules for kind in kinds)

    def before_request(call: int) -> None:
        application = native.argument(call, 0)
        if attributes_of(application).get("middleware_stack") is not None:
            by_library.use(application)
            by_project.use(application)
        elif has_own_builder(application):
            by_project.credit_test(application)

    def on_starlette(namespace: dict[str, Any]) -> None:
        spy(namespace["Starlette"].__call__, before_request, lambda *_: None)
        by_library.follow_builder(vars(namespace["Starlette"])[_BUILDER])

    def on_fastapi(namespace: dict[str, Any]) -> None:
        by_library.follow_builder(vars(namespace["FastAPI"])[_BUILDER])

    tables.after_library("starlette.applications", on_starlette)
    tables.after_library("fastapi.applications", on_fastapi)
