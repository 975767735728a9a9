"""Jinja compiles a template once. A test depends on those that it asks for or renders."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from git_tia.codes import identity
from git_tia.kept import Kept
from git_tia.tables import Tables, has_version


def _own_name(argument: Callable[[int], Any]) -> object:
    return argument(0).name


def start(tables: Tables) -> None:
    scopes = tables.codes.scopes
    templates = Kept(tables.codes, lambda _, scope: scopes.followed_templates.update(scope))
    asked: set[tuple[int, object]] = set()  # environments and names

    def name_if_new(argument: Callable[[int], Any]) -> object:
        """A loader may look under another name, so the first call for each is followed as well."""
        name = argument(1)
        if type(name) is not str:
            return None
        if (identity(argument(0)), name) in asked:
            templates.use(name)
            return None
        asked.add((identity(argument(0)), name))
        return name

    def on_jinja(namespace: dict[str, Any]) -> None:
        if not has_version("jinja2", 3, 3):
            return
        template = namespace["Template"]
        templates.follow_user(template.new_context, _own_name)
        # `import` runs a template once, and with it the imports of that one.
        templates.follow_filler(template.make_module, _own_name)
        templates.follow_filler(template.make_module_async, _own_name)
        templates.follow_filler(namespace["Environment"]._load_template, name_if_new)
        templates.follow_filler(namespace["BaseLoader"].load, lambda argument: argument(2))

    tables.after_library("jinja2", on_jinja)
