"""
Django loads the catalogues of a language once. A test depends on those of the languages that it
activates or translates into. Django keeps texts in the site's own language in too many places.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from git_tia.codes import identity
from git_tia.kept import Kept, spy
from git_tia.native import Blind
from git_tia.scopes import Scope
from git_tia.tables import Tables, attributes_of, has_version

_LOOKUPS = ("__contains__", "__getitem__", "get", "items", "keys", "plural")


class Languages:
    def __init__(self, tables: Tables, namespace: dict[str, Any]) -> None:
        self._scopes, self._namespace = tables.codes.scopes, namespace
        self._kept = Kept(tables.codes, self._on_filled)
        self._by_catalogue: dict[int, object] = {}
        self._general: Scope = set()  # the files of the site's own language

    def _language_of(self, argument: Callable[[int], Any]) -> object:
        catalogue = identity(argument(0))
        if catalogue not in self._by_catalogue:
            for language, each in tuple(self._namespace["_translations"].items()):
                self._by_catalogue[identity(each._catalog)] = language
        return self._by_catalogue.get(catalogue)

    def _on_filled(self, language: Any, scope: Scope) -> None:
        log = self._scopes.log
        paths = [key for key in log.keys_of("read", scope) if key.endswith(".mo")]
        # Whether a language has a catalogue at all is kept elsewhere.
        files = log.known("read", filter(_exists, paths))
        settings = attributes_of(self._namespace["settings"])
        if language == settings.get("LANGUAGE_CODE", language):
            self._general |= files
        self._scopes.followed_lasting |= files
        self._scopes.followed_lasting -= self._general
        self._by_catalogue.clear()

    def follow(self) -> None:
        namespace, kept = self._namespace, self._kept
        for name in _LOOKUPS:
            kept.follow_user(vars(namespace["TranslationCatalog"])[name], self._language_of)
        kept.follow_user(namespace["translation"], lambda argument: argument(0))
        # Translated URLs are kept by the language, which an earlier test may have left active.
        spy(namespace["get_language"], None, self._after_get_language)
        kept.follow_filler(namespace["DjangoTranslation"].__init__, lambda argument: argument(1))

    def _after_get_language(self, _call: int, _none: object, language: object, *_: object) -> None:
        if type(language) is str:
            self._kept.use(language)


def _exists(key: str) -> bool:
    return not key.startswith("/") and os.access(os.path.join(Blind.root, key), os.F_OK)


def start(tables: Tables) -> None:
    def on_translations(namespace: dict[str, Any]) -> None:
        if has_version("django", 3, 6):
            Languages(tables, namespace).follow()

    tables.after_library("django.utils.translation.trans_real", on_translations)
