"""
Django's URLs: a table for the urlpatterns of each module, and an entry for each pattern. Django
alone no longer looks that global up; code that names it depends on it as on any other.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from functools import partial
from types import FunctionType, ModuleType
from typing import Any

from git_tia.codes import identity
from git_tia.native import LATER_TESTS, OWN, native
from git_tia.tables import (
    NOTHING,
    VALID,
    Answer,
    Read,
    Settled,
    Table,
    Tables,
    attributes_of,
    has_version,
    is_importing,
    label_of,
    name_of_code,
)

_RESOLVERS = "django.urls.resolvers."
_RESOLVE, _REVERSE = _RESOLVERS + "resolve", "django.urls.base.reverse"
_CONTENTS = (
    "_callback_strs",
    "_reverse_with_prefix",
    "app_dict",
    "namespace_dict",
    "pattern",
    "reverse_dict",
    "url_patterns",
    "urlconf_module",
)
# They serve a read that is seen where it began.
_INTERNAL = frozenset(
    _RESOLVERS + name
    for name in (
        "<dictcomp>",
        "_populate",
        "_reverse_with_prefix",
        "get_ns_resolver",
        "resolve_error_handler",
        "url_patterns",
    )
)
# They go through all patterns, and keep nothing.
_CHECKS = "django.core.checks.urls", _RESOLVERS + "check"
_LANGUAGE_PREFIX = "language_prefix"
_PLAIN = (str, int, bool, float, type(None))


def _is(value: object, *names: str) -> bool:
    return label_of(type(value)).removeprefix(_RESOLVERS) in names


def _module_of(resolver: object) -> dict[str, Any]:
    """The globals of the module that it includes; empty for a list."""
    name = attributes_of(resolver)["urlconf_name"]
    module = sys.modules.get(name) if type(name) is str else name
    return attributes_of(module) if issubclass(type(module), ModuleType) else {}


def _children(resolver: object) -> Any:
    attributes = attributes_of(resolver)
    if "url_patterns" in attributes:
        return attributes["url_patterns"]
    return _module_of(resolver).get("urlpatterns", attributes["urlconf_name"])


def _regex(pattern: Any) -> Any:
    """None if it is not Django's own, or differs with the language."""
    attributes = attributes_of(pattern)
    text = attributes.get("_route", attributes.get("_regex"))
    is_known = type(text) is str and _is(pattern, "RoutePattern", "RegexPattern")
    return pattern.regex if is_known else None


def _converters(pattern: object) -> list[tuple[str, str]]:
    """Those that it spells. Reversing adds the ones of the patterns around it."""
    regex, converters = _regex(pattern), attributes_of(pattern).get("converters", {})
    return [(name, label_of(converters[name])) for name in regex.groupindex if name in converters]


def _is_predictable(pattern: object) -> bool:
    """Whether its regular expression alone says what it matches."""
    return _regex(pattern) is not None and all(
        label.startswith("django.urls.converters.") for _, label in _converters(pattern)
    )


def _rests(pattern: object, path: str | None) -> list[str | None]:
    """What may be left of a path once the pattern has matched. None stands for anything."""
    if path is not None and _is(pattern, "LocalePrefixPattern"):
        return [path, path.partition("/")[2]]
    regex = _regex(pattern)
    if path is None or regex is None:
        return [None]
    is_whole = attributes_of(pattern)["_is_endpoint"] and regex.pattern.endswith("$")
    match = regex.fullmatch(path) if is_whole else regex.search(path)
    return [path[match.end() :]] if match else []


def _label(item: object, mark_of: Callable[[object], str]) -> str:
    attributes = attributes_of(item)
    pattern = attributes_of(attributes.get("pattern"))
    mark = mark_of(pattern.get("_route", pattern.get("_regex")))
    if _is(item, "URLResolver"):
        return f"include {_module_of(item).get('__name__', 'list')}{mark}"
    view = attributes.get("callback")
    return f"route {label_of(attributes_of(view).get('view_class', view))}{mark}"


class Place:
    """A pattern in its list."""

    def __init__(self, table: Urls, outer: Place | None, items: Any, index: int) -> None:
        self.table, self._outer, self._items, self._index = table, outer, items, index
        self.item = items[index]
        self.attributes = attributes_of(self.item)
        self.is_include = type(self.item) is table.site.resolver
        self.is_route = type(self.item) is table.site.route

    def entry(self) -> str:
        label = self.table.label(self.item)
        count = sum(self.table.label(each) == label for each in self._items[: self._index])
        name = f"{label} {count + 1}" if count else label
        return f"{self._outer.entry()}, {name}" if self._outer else name

    def key(self) -> str:
        return self.table.key(self.entry())

    def inner(self) -> list[Place]:
        """Another module's patterns have their own table."""
        items, own = _children(self.item), self.table.site.table_of(self.item)
        return (
            own.places() if own else [Place(self.table, self, items, i) for i in range(len(items))]
        )

    def content(self) -> object:
        if not self.is_include:
            return self.item
        names = "pattern", "default_kwargs", "app_name", "namespace"
        return [self.attributes[name] for name in names]


def _resolve(places: list[Place], path: str | None, keys: list[str]) -> bool:
    """Adds the keys of the patterns that may take the path. Returns whether one is sure to."""
    for place in places:
        if not (place.is_route or place.is_include):
            keys.append(place.key())
            continue
        pattern, count = place.attributes["pattern"], len(keys)
        rests = _rests(pattern, path)
        is_taken = [place.is_route or _resolve(place.inner(), rest, keys) for rest in rests]
        is_sure = bool(rests) and path is not None and _is_predictable(pattern)
        if rests and (place.is_route or len(keys) > count or not is_sure):
            keys.append(place.key())
        if is_sure and all(is_taken):
            return True
    return False


def _describe(place: Place, keys: list[str]) -> object:
    """All that reversing uses of it. A change of its view is none of that."""
    attributes = place.attributes
    pattern = attributes["pattern"]
    defaults = attributes["default_args" if place.is_route else "default_kwargs"]
    if _is_predictable(pattern) and all(type(each) in _PLAIN for each in defaults.values()):
        shape: object = _regex(pattern).pattern, _converters(pattern), defaults
    else:
        keys.append(shape := place.key())
    return shape, attributes.get("app_name"), attributes.get("namespace")


def _reverse(places: list[Place], names: list[Any], keys: list[str]) -> list[object]:
    """The patterns with the last of those names or that view, and the namespaces with any other."""
    found: list[object] = []
    for place in places:
        attributes = place.attributes
        if place.is_include:
            inner = _reverse(place.inner(), names, keys)
            if (
                inner
                or attributes["app_name"] in names[:-1]
                or attributes["namespace"] in names[:-1]
            ):
                found.append((_describe(place, keys), inner))
        elif not place.is_route:
            keys.append(place.key())
        elif attributes["name"] == names[-1] or attributes["callback"] is names[-1]:
            found.append(_describe(place, keys))
    return found


def _view_named(label: str) -> Any:
    module, _, name = label.rpartition(".")
    return attributes_of(sys.modules.get(module)).get(name, label)


def _walk(places: list[Place]) -> Iterator[Place]:
    for place in places:
        yield place
        if place.is_include:
            yield from _walk(place.inner())


class Urls(Table):
    def __init__(self, site: Site, path: str, namespace: dict[str, Any]) -> None:
        super().__init__(f"{path}:urlpatterns")
        self._labels: dict[int, tuple[object, str]] = {}  # by the identity of a pattern
        self.site, self._namespace = site, namespace
        self.patterns = namespace["urlpatterns"]
        self._reversed: dict[str, Answer] = {}  # Django keeps these too.

    def label(self, item: object) -> str:
        if identity(item) not in self._labels:
            self._labels[identity(item)] = (
                item,
                _label(item, partial(self.site.tables.mark_of, self)),
            )
        return self._labels[identity(item)][1]

    def places(self) -> list[Place]:
        items = self._namespace["urlpatterns"]
        return [Place(self, None, items, index) for index in range(len(items))]

    def entries(self) -> dict[str, object]:
        places = list(_walk(self.places()))
        # One pattern that cannot be compiled or reversed breaks all the others.
        for place in places:
            if regex := _regex(place.attributes["pattern"]):
                self.site.normalize(regex.pattern)
        prefixes = [place.attributes["pattern"] for place in self.places()]
        return {
            VALID: [place.item for place in places if not (place.is_route or place.is_include)],
            _LANGUAGE_PREFIX: [each for each in prefixes if _is(each, "LocalePrefixPattern")],
            **{place.entry(): place.content() for place in places if place.table is self},
        }

    def answer(self, question: str) -> Answer:
        kind, _, text = question.partition(" ")
        keys: list[str] = []
        if kind == "path":
            return _resolve(self.places(), text, keys), keys
        if question not in self._reversed:
            names = [_view_named(text)] if kind == "view" else text.split(":")
            self._reversed[question] = _reverse(self.places(), names, keys), keys
        return self._reversed[question]

    def see_all(self, reach: int = OWN) -> None:
        _see_globals(self._namespace, self.patterns, reach)


def _see_globals(namespace: dict[str, Any], patterns: Any, reach: int) -> None:
    """The general rule: Django has looked up the patterns of each module."""
    if path := native.source(namespace.get("__file__", "")):
        native.see("lookup", f"{path}:urlpatterns")
        if reach == LATER_TESTS:
            native.see("lookup", f"{path}:urlpatterns:", reach)
    for item in patterns if type(patterns) in (list, tuple) else ():
        if "urlconf_name" in attributes_of(item):
            _see_globals(_module_of(item), _children(item), reach)


class Site:
    def __init__(self, tables: Tables, resolvers: dict[str, Any]) -> None:
        self.tables = tables
        self.resolver, self.route = resolvers["URLResolver"], resolvers["URLPattern"]
        self.normalize = resolvers["normalize"]
        self._urls: dict[int, Urls] = {}  # by the identity of a module's globals
        # The resolver that was last asked for a path, and the scope of the test that did so.
        self._latest: object = None
        self._asker: object = None

    def watch(self) -> None:
        finder = vars(self.resolver)["url_patterns"].real_func
        self.tables.watch(self.resolver, _CONTENTS, self._on_read)
        self.tables.watch(self.route, ["pattern"], self._on_tried)
        self.tables.after_module(self._add)
        native.stand_in_for(finder.__code__)

    def _add(self, path: str, namespace: dict[str, Any]) -> None:
        if type(namespace.get("urlpatterns")) in (list, tuple):
            urls = Urls(self, path, namespace)
            if self.tables.add(urls) is urls:
                self._urls[identity(namespace)] = urls

    def table_of(self, resolver: object) -> Urls | None:
        """None for a list that is no module's, or that a test has put there."""
        urls = self._urls.get(identity(_module_of(resolver)))
        return urls if urls and urls.patterns is _children(resolver) else None

    def _ask(self, resolver: object, kind: str, text: object) -> None:
        urls = self.table_of(resolver)
        if type(text) is FunctionType and _view_named(label_of(text)) is text:
            kind, text = "view", label_of(text)
        if urls and type(resolver) is self.resolver and issubclass(type(text), str):
            self.tables.ask(urls, f"{kind} {str.__str__(text)}")
        else:
            _see_globals(_module_of(resolver), _children(resolver), OWN)

    def _on_read(self, read: Read) -> Settled:
        resolver, reader = read.target, read.reader
        if reader in _INTERNAL or (reader == _RESOLVE and read.name != "url_patterns"):
            return NOTHING
        if reader == _RESOLVE:
            if name_of_code(read.frame.f_back) != _RESOLVE:
                self._latest, self._asker = resolver, self.tables.codes.scopes.test
                self._ask(resolver, "path", read.local("new_path"))
        elif reader == _REVERSE:
            if not read.frame.f_locals.get("resolved_path"):
                self._ask(resolver, "name", read.local("viewname"))
        elif reader == _RESOLVERS + "reverse":
            self._ask(resolver, "name", read.local("lookup_view"))
        elif reader == "django.conf.urls.i18n.is_language_prefix_patterns_used":
            if urls := self.table_of(resolver):
                urls.see(_LANGUAGE_PREFIX, LATER_TESTS)
            elif read.name == "url_patterns":
                _see_globals(_module_of(resolver), (), LATER_TESTS)
        elif read.name == "pattern":
            return self._on_tried(read)
        else:
            _see_globals(_module_of(resolver), _children(resolver), read.reach(_CHECKS))
        return None

    def _on_tried(self, read: Read) -> Settled:
        """A match and a 404 list the patterns that were tried, as for the page of DEBUG."""
        is_shown = read.reader == _RESOLVERS + "__repr__"
        if read.reader.startswith(("django.urls.", "django.conf.urls.")) and not is_shown:
            return NOTHING
        has_asked = self._latest is not None and self._asker is self.tables.codes.scopes.test
        if has_asked and not is_importing():
            _see_globals(_module_of(self._latest), _children(self._latest), OWN)
        return None


def _on_resolvers(tables: Tables, resolvers: dict[str, Any]) -> None:
    if has_version("django", 4, 6):
        Site(tables, resolvers).watch()


def start(tables: Tables) -> None:
    tables.after_library("django.urls.resolvers", partial(_on_resolvers, tables))
