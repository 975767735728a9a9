"""Django compiles a template once. A test depends on those that it asks for or renders."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

from git_tia.codes import TEMPLATE
from git_tia.kept import Kept, spy
from git_tia.native import native
from git_tia.tables import Tables, has_version

_LOADERS = ("app_directories", "cached", "filesystem", "locmem")


def _name_for_own_loader(argument: Callable[[int], Any]) -> object:
    """Another loader may keep the template under any name."""
    package, _, module = type(argument(0)).__module__.rpartition(".")
    return argument(1) if package == "django.template.loaders" and module in _LOADERS else None


def start(tables: Tables) -> None:
    scopes = tables.codes.scopes
    templates = Kept(tables.codes, lambda _, scope: scopes.followed_templates.update(scope))
    engines = Kept(tables.codes, lambda _, scope: scopes.templates.update(scope), needs_code=True)

    def on_loader(namespace: dict[str, Any]) -> None:
        if has_version("django", 3, 6):
            engine: Any = sys.modules["django.template.engine"]
            templates.follow_user(engine.Engine.find_template, lambda argument: argument(1))
            templates.follow_user(
                engine.Template.render, lambda argument: argument(0).origin.template_name
            )
            templates.follow_filler(namespace["Loader"].get_template, _name_for_own_loader)

    def on_cached_loader(namespace: dict[str, Any]) -> None:
        templates.follow_user(namespace["Loader"].get_template, lambda argument: argument(1))

    def use_engine(*_: object) -> None:
        """It keeps the libraries of tags, for a template from a string too."""
        native.see(*TEMPLATE)

    def on_base(namespace: dict[str, Any]) -> None:
        spy(namespace["Parser"].__init__, None, use_engine)

    def new_alias(argument: Callable[[int], Any]) -> object:
        use_engine()
        return None if argument(1) in argument(0)._engines else argument(1)

    def on_engines(namespace: dict[str, Any]) -> None:
        engines.follow_filler(namespace["EngineHandler"].__getitem__, new_alias)

    tables.after_library("django.template.loaders.base", on_loader)
    tables.after_library("django.template.loaders.cached", on_cached_loader)
    tables.after_library("django.template.base", on_base)
    tables.after_library("django.template.utils", on_engines)
