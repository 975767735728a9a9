"""Where Django sets up its databases, and where it keeps rows; see git_tia/sql/set_ups.py."""

from __future__ import annotations

import sys
from typing import Any

from git_tia.kept import spy
from git_tia.native import native
from git_tia.sql.set_ups import SetUps
from git_tia.tables import Tables, attributes_of, has_version

_VENDORS = ("postgresql", "sqlite")
_LISTS_OF_MODELS = ("auth_permission", "django_content_type")
# By module: a manager, its methods that answer from a cache, and its table.
_CACHES = {
    "django.contrib.contenttypes.models": (
        "ContentTypeManager",
        ("_get_from_cache", "get_by_natural_key", "get_for_id"),
        "django_content_type",
    ),
    "django.contrib.sites.models": (
        "SiteManager",
        ("_get_site_by_id", "_get_site_by_request"),
        "django_site",
    ),
}


def _relations() -> dict[str, list[str]]:
    """A deletion follows a relation even if it has neither a constraint nor a reverse name."""
    relations: dict[str, list[str]] = {}
    apps: Any = sys.modules["django.apps"].apps
    for models in apps.all_models.values():
        for field in (field for model in models.values() for field in model._meta.local_fields):
            target = field.remote_field and field.remote_field.model
            if isinstance(target, type):
                action = getattr(field.remote_field.on_delete, "__name__", "")
                relations.setdefault(target._meta.db_table.lower(), []).append(  # type: ignore[attr-defined]
                    f"{field.model._meta.db_table} {field.column} {action}"
                )
    return relations


def start(tables: Tables, set_ups: SetUps) -> None:
    def after_set_up(_call: int, _verbosity: object, made: Any, has_failed: bool) -> None:
        try:
            is_known = not has_failed and all(each[0].vendor in _VENDORS for each in made)
            set_ups.add_relations(_relations())
        except Exception:
            is_known = False
        set_ups.end(is_known=is_known)

    def on_utils(namespace: dict[str, Any]) -> None:
        if has_version("django", 3, 6):
            spy(namespace["setup_databases"], lambda _: set_ups.begin("django"), after_set_up)

    def before_database(call: int) -> None:
        set_ups.begin_alias(attributes_of(native.argument(call, 0))["connection"].alias)

    def on_creation(namespace: dict[str, Any]) -> None:
        spy(namespace["BaseDatabaseCreation"].create_test_db, before_database, lambda *_: None)

    def on_sql(namespace: dict[str, Any]) -> None:
        """A flush ends with this, which lists each model that an earlier test has defined."""
        refill = namespace["emit_post_migrate_signal"]
        spy(
            refill,
            lambda _: set_ups.begin_refill(),
            lambda *_: set_ups.end_refill(_LISTS_OF_MODELS),
        )

    def on_cache(namespace: dict[str, Any]) -> None:
        manager, methods, table = _CACHES[namespace["__name__"]]
        for method in methods:
            spy(vars(namespace[manager])[method], None, lambda *_: set_ups.see_table(table))

    tables.after_library("django.test.utils", on_utils)
    tables.after_library("django.db.backends.base.creation", on_creation)
    tables.after_library("django.core.management.sql", on_sql)
    for module in _CACHES:
        tables.after_library(module, on_cache)
