"""
What is known of frameworks, in a file for each kind of table; see git_tia/tables.py. None imports
its library. Code that a file does not know by its exact name depends on the whole table.
"""

from __future__ import annotations

from git_tia.frameworks import (
    blinker_signals,
    celery_apps,
    django_admin,
    django_caches,
    django_commands,
    django_databases,
    django_handlers,
    django_models,
    django_settings,
    django_signals,
    django_singletons,
    django_templates,
    django_translations,
    django_urls,
    flask_config,
    flask_hooks,
    flask_routes,
    jinja_templates,
    pydantic_models,
    pydantic_settings,
    sqlalchemy_databases,
    sqlalchemy_engines,
    sqlalchemy_models,
    starlette_applications,
    starlette_routes,
)
from git_tia.left_keys import LeftKeys
from git_tia.left_state import LeftState
from git_tia.singletons import Singletons
from git_tia.sql.set_ups import SetUps
from git_tia.tables import Tables


def start(tables: Tables) -> None:
    singletons = Singletons(tables.codes)
    singletons.follow_caches()
    for library in celery_apps, django_singletons, pydantic_models, sqlalchemy_engines:
        library.start(tables, singletons)
    for framework in (
        blinker_signals,
        django_admin,
        django_commands,
        django_handlers,
        django_models,
        django_settings,
        django_signals,
        django_templates,
        django_translations,
        django_urls,
        flask_config,
        flask_hooks,
        flask_routes,
        jinja_templates,
        pydantic_settings,
        sqlalchemy_models,
        starlette_applications,
        starlette_routes,
    ):
        framework.start(tables)


def follow_storage(tables: Tables, set_ups: SetUps, left_state: LeftState, keys: LeftKeys) -> None:
    for driver in "asyncpg", "psycopg", "psycopg2":
        tables.after_library(driver, lambda _: set_ups.follow_drivers())
    django_caches.start(tables, keys)
    django_databases.start(tables, set_ups)
    sqlalchemy_databases.start(tables, set_ups)
    sqlalchemy_models.follow_configuring(tables, left_state)
