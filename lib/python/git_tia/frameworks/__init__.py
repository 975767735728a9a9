"""
What is known of frameworks, in a file for each kind of table; see git_tia/tables.py. None imports
its library. Code that a file does not know by its exact name depends on the whole table.
"""

from __future__ import annotations

from git_tia.frameworks import (
    blinker_signals,
    django_settings,
    django_signals,
    django_urls,
    flask_config,
    flask_routes,
    pydantic_settings,
    starlette_routes,
)
from git_tia.tables import Tables


def start(tables: Tables) -> None:
    for framework in (
        blinker_signals,
        django_settings,
        django_signals,
        django_urls,
        flask_config,
        flask_routes,
        pydantic_settings,
        starlette_routes,
    ):
        framework.start(tables)
