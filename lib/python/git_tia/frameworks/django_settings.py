"""Django's settings: an entry for each."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from git_tia.native import LATER_TESTS, OWN, PROJECT, native
from git_tia.tables import (
    ALL,
    NOTHING,
    Read,
    Settled,
    Table,
    Tables,
    Trimmer,
    attributes_of,
    has_version,
)

# These read a setting each time that they need it. t/t0842/facts.py checks that.
KEEP_NOTHING = frozenset(
    (
        "django.contrib.auth.decorators",
        "django.contrib.auth.mixins",
        "django.contrib.auth.views",
        "django.contrib.sessions.middleware.process_request",
        "django.contrib.sessions.middleware.process_response",
        "django.core.handlers.base.get_response",
        "django.core.handlers.base.get_response_async",
        "django.core.handlers.base.load_middleware",
        "django.core.handlers.exception",
        "django.core.mail.message",
        "django.http.multipartparser",
        "django.http.request",
        "django.middleware.clickjacking",
        "django.middleware.common",
        "django.middleware.locale",
        "django.template.base._resolve_lookup",
        "django.test.utils.disable",
        "django.test.utils.enable",
        "django.urls.resolvers.get_resolver",
        "django.views.debug.get_safe_settings",
        "django.views.debug.technical_404_response",
        "pytest_django.fixtures.__getattr__",
    )
)
# They pass on a read that is seen where it began, or store a value.
_INTERNAL = frozenset(
    (
        "django.conf.__delattr__",
        "django.conf.__getattr__",
        "django.conf.__init__",
        "django.conf.__setattr__",
        "django.utils.functional.__setattr__",
    )
)
# It keeps what it reads in the middleware alone; see django_handlers.py.
_OF_MIDDLEWARE = "django.middleware.security.__init__"
_PROXIES = ("django.conf.__dir__", "django.utils.functional.inner")
_EXPLICIT = "_explicit_settings"


def _trim(attributes: dict[str, Any]) -> None:
    for name in [name for name in attributes if name.isupper() or name == _EXPLICIT]:
        del attributes[name]


class Settings(Table):
    def __init__(self, tables: Tables, conf: dict[str, Any]) -> None:
        super().__init__("django.conf:settings")
        self._tables, self._lazy = tables, conf["settings"]
        self._kinds = conf["LazySettings"], conf["Settings"], conf["UserSettingsHolder"]

    def entries(self) -> dict[str, object]:
        if not self._lazy.configured:
            return {}
        wrapped = attributes_of(self._lazy)["_wrapped"]
        return {
            name: (getattr(wrapped, name), wrapped.is_overridden(name))
            for name in dir(wrapped)
            if name.isupper()
        }

    def hidden(self) -> Iterator[tuple[object, Iterable[str] | Trimmer]]:
        holder = self._lazy
        while type(holder) in self._kinds:
            yield holder, _trim
            attributes = attributes_of(holder)
            holder = attributes.get("_wrapped", attributes.get("default_settings"))

    def watch(self) -> None:
        for kind in self._kinds:
            self._tables.watch(kind, None, self._on_read, through=_PROXIES)

    def _on_read(self, read: Read) -> Settled:
        if read.reader == "django.conf.is_overridden":
            caller = read.frame.f_back or read.frame
            is_projects = native.owner_of(caller.f_code.co_filename) == PROJECT
            self.settle(read.local("setting"), OWN if is_projects else LATER_TESTS)
            return None
        is_all = read.name in ("__dict__", "__reduce_ex__", "__deepcopy__", _EXPLICIT)
        if read.reader in _INTERNAL or not (is_all or read.name.isupper()):
            return NOTHING
        reach = OWN if read.reader == _OF_MIDDLEWARE else read.reach(KEEP_NOTHING)
        return self.settle(ALL if is_all else read.name, reach)


def _on_conf(tables: Tables, conf: dict[str, Any]) -> None:
    settings = Settings(tables, conf)
    if has_version("django", 4, 6):
        tables.add(settings)
        settings.watch()


def start(tables: Tables) -> None:
    tables.after_library("django.conf", partial(_on_conf, tables))
