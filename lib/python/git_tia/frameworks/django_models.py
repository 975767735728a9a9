"""
Each of Django's models holds the registry of apps, and through it all other models. An entry stands
for the model of one name. What points at a model counts as a part of that model.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from git_tia.kept import spy
from git_tia.tables import (
    NOTHING,
    Read,
    Settled,
    Table,
    Tables,
    Trimmer,
    attributes_of,
    has_version,
)

_OF_ONE_APP = "django.apps.config.get_models"
# What these take from the registry shows in hidden(), or is read again by whoever uses it.
_KEEPERS = frozenset(
    (
        "django.apps.config.import_models",
        "django.apps.registry.clear_cache",
        "django.apps.registry.get_model",
        "django.apps.registry.get_models",
        "django.apps.registry.get_swappable_settings_name",
        "django.db.models.options._populate_directed_relation_graph",
    )
)
# Their variables app_label and model_name say which model they want.
_BY_NAME = ("django.apps.registry.get_registered_model", "django.apps.registry.register_model")
# These go through all models, for a check or for the database.
_KEEP_NOTHING = frozenset(
    (
        "django.contrib.auth.checks",
        "django.contrib.auth.management",
        "django.contrib.contenttypes.checks",
        "django.contrib.contenttypes.management",
        "django.core.checks.model_checks",
        "django.core.management.commands.dumpdata",
        "django.core.serializers",
        "django.db.backends.base.creation",
        "django.db.migrations.state",
        "django.db.models.fields.related",
        "django.db.utils",
    )
)
# A relation's ways to all fields of either model. A query that takes one touches that model too.
_TO_OPTIONS = ("opts", "path_infos", "reverse_path_infos")


def _entry_of(app: str, model: str) -> str:
    return f"the model {app}.{model.lower()}"


def _trim_options(options: Any, related: list[object], attributes: dict[str, Any]) -> None:
    """Each new model empties these caches."""
    for name in *options.FORWARD_PROPERTIES, *options.REVERSE_PROPERTIES, "_get_fields_cache":
        attributes.pop(name, None)
    attributes["related fields"] = related


def _trim_registry(swappable: list[type], attributes: dict[str, Any]) -> None:
    attributes["all_models"] = swappable


class Models(Table):
    def __init__(self, apps: Any) -> None:
        super().__init__("django.apps:apps")
        self._apps = apps

    def entries(self) -> dict[str, object]:
        return {
            _entry_of(app, name): model
            for app, models in self._apps.all_models.items()
            for name, model in models.items()
        }

    def hidden(self) -> Iterator[tuple[object, Iterable[str] | Trimmer]]:
        models: list[Any] = list(self.entries().values())
        for model in models:
            related = model._meta._relation_tree if self._apps.models_ready else []
            yield model._meta, partial(_trim_options, model._meta, related)
            for field in *model._meta.local_fields, *model._meta.local_many_to_many:
                if field.remote_field:
                    yield field, _TO_OPTIONS
                    yield field.remote_field, _TO_OPTIONS
        yield self._apps, partial(_trim_registry, [m for m in models if m._meta.swappable])
        for config in self._apps.app_configs.values():
            yield config, ["models"]

    def has(self, registry_or_config: object) -> bool:
        """Migrations make registries of their own, and read them all the time."""
        return attributes_of(registry_or_config).get("apps", registry_or_config) is self._apps

    def on_read(self, read: Read) -> Settled:
        if read.reader in _KEEPERS:
            return NOTHING
        if read.reader == "django.apps.config.get_model":
            app, model = attributes_of(read.target)["label"], read.local("model_name")
        elif read.reader in _BY_NAME:
            app, model = read.local("app_label"), read.local("model_name")
        else:
            self.see_all(read.reach(_KEEP_NOTHING))
            return None
        if all(type(name) is str and name.isidentifier() for name in (app, model)):
            self.see(_entry_of(app, model))
        else:
            self.see_all()
        return None


def start(tables: Tables) -> None:
    def on_registry(namespace: dict[str, Any]) -> None:
        if not has_version("django", 4, 6):
            return
        models = Models(namespace["apps"])
        watch = partial(tables.watch, on_attribute=models.on_read, only=models.has)

        def after_config(_call: int, config: object, *_: object) -> None:
            watch(type(config), ["models"], through=(_OF_ONE_APP,))

        spy(namespace["AppConfig"].__init__, None, after_config)
        # The second is a cache, so that only its lookup shows each call.
        watch(namespace["Apps"], ["all_models", "get_models"])
        tables.add(models)

    tables.after_library("django.apps.registry", on_registry)
