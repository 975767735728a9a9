"""A hook of Flask that removes itself runs for the first request alone; see git_tia/built.py."""

from __future__ import annotations

from git_tia.built import Built
from git_tia.kept import spy
from git_tia.native import native
from git_tia.tables import Tables, attributes_of


def _count_hooks(application: object) -> int:
    hooks = attributes_of(application).get("before_request_funcs")
    groups = tuple(hooks.values()) if isinstance(hooks, dict) else ()
    return sum(len(each) for each in groups if type(each) is list)


def start(tables: Tables) -> None:
    prepared = Built(tables.codes.scopes)
    counts: dict[int, int] = {}  # by call

    def before(call: int) -> None:
        application = native.argument(call, 0)
        prepared.use(application)
        counts[call] = _count_hooks(application)

    def after(call: int, application: object, *_: object) -> None:
        if counts.pop(call, 0) > _count_hooks(application):
            prepared.credit_test(application)

    tables.after_library(
        "flask.app", lambda module: spy(module["Flask"].full_dispatch_request, before, after)
    )
