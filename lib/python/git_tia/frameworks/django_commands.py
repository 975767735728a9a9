"""Django lists the commands of all apps once. A test that runs any depends on those listings."""

from __future__ import annotations

from typing import Any

from git_tia.kept import Kept
from git_tia.native import native
from git_tia.scopes import Scope
from git_tia.tables import Tables


def start(tables: Tables) -> None:
    def on_listed(_key: object, scope: Scope) -> None:
        """A call of that function is not seen once its result is cached."""
        if native.is_spelled("get_commands"):
            tables.codes.scopes.lasting.update(scope)

    listings = Kept(tables.codes, on_listed)

    def on_management(namespace: dict[str, Any]) -> None:
        utility = namespace["ManagementUtility"]
        for user in namespace["call_command"], utility.fetch_command, utility.main_help_text:
            listings.follow_user(user, lambda _: "commands")
        listings.follow_filler(namespace["find_commands"], lambda _: "commands")

    tables.after_library("django.core.management", on_management)
