"""A client or a server keeps the middleware of its first request; see git_tia/built.py."""

from __future__ import annotations

from typing import Any

from git_tia.built import Built
from git_tia.tables import Tables


def start(tables: Tables) -> None:
    middleware = Built(tables.codes.scopes)

    def on_handlers(namespace: dict[str, Any]) -> None:
        handler = namespace["BaseHandler"]
        middleware.follow_user(handler.get_response)
        middleware.follow_user(handler.get_response_async)
        middleware.follow_builder(handler.load_middleware)

    tables.after_library("django.core.handlers.base", on_handlers)
