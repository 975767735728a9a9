"""
Flask's routes: a table for each application or blueprint that is a global. It has an entry for each
endpoint, and one for the functions that run around the requests of each blueprint.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache, partial
from types import FunctionType
from typing import Any, NamedTuple

from git_tia.codes import identity
from git_tia.frameworks.includes import Includes
from git_tia.native import OWN
from git_tia.tables import (
    VALID,
    Answer,
    Read,
    Settled,
    Table,
    Tables,
    Trimmer,
    attributes_of,
    is_importing,
    label_of,
)

_MAP = "werkzeug.routing.map."
_RULES = "_matcher", "_rules_by_endpoint"
_HOOKS = "before_request_funcs", "after_request_funcs", "teardown_request_funcs"
# By function, the local variable with the endpoint that it needs, or with its rule.
_ENDPOINTS = {
    _MAP + "_partial_build": "endpoint",
    _MAP + "get_default_redirect": "rule",
    _MAP + "is_endpoint_expecting": "endpoint",
    _MAP + "iter_rules": "endpoint",
    "flask.app.dispatch_request": "rule",
    "flask.sansio.app.add_url_rule": "endpoint",
}
# What these do shows only in requests, whose match has told which blueprints serve them.
_INTERNAL = frozenset(
    (
        *(_MAP + name for name in ("add", "merge_slashes", "update")),
        "flask.app.do_teardown_request",
        "flask.app.preprocess_request",
        "flask.app.process_response",
        "flask.sansio.blueprints.<lambda>",
        "flask.sansio.blueprints._merge_blueprint_funcs",
        "flask.sansio.scaffold.after_request",
        "flask.sansio.scaffold.before_request",
        "flask.sansio.scaffold.teardown_request",
    )
)
# What Werkzeug's own converters match, if they have no arguments.
_CONVERTERS = {"default": "[^/]+", "float": "[^/]+", "int": r"\d+", "path": ".+", "string": "[^/]+"}
_CONVERTERS["uuid"] = "[^/]+"
_VARIABLE = r"<(?:(\w+(?:\(.*?\))?):)?\w+>"


class Rule(NamedTuple):
    endpoint: str
    text: str
    methods: set[str] | None
    options: object  # all else that decides whether it matches


def _squeeze(path: str) -> str:
    """Slashes are merged, added and taken away by redirects."""
    return "/".join(filter(None, path.split("/")))


@cache
def _regex(text: str) -> re.Pattern[str]:
    """It matches all squeezed paths that the rule does, and some more."""
    parts = re.split(_VARIABLE, _squeeze(text))
    variables = [_CONVERTERS.get(each or "default", ".*") for each in parts[1::2]]
    pairs = zip(map(re.escape, parts[::2]), [*variables, ""], strict=True)
    pattern = "".join(literal + variable for literal, variable in pairs)
    return re.compile(re.sub(r"(?<!\^)/", "/?", pattern) if ".*" in variables else pattern, re.S)


def _candidates(rules: Iterable[Rule], method: str, path: str) -> list[Rule]:
    """A rule that refuses the method counts, unless one that is otherwise the same takes it."""
    found = [rule for rule in rules if _regex(rule.text).fullmatch(path)]
    taking = [rule for rule in found if rule.methods is None or method in rule.methods]
    shapes = [(rule.text, rule.options) for rule in taking]
    return [rule for rule in found if rule in taking or (rule.text, rule.options) not in shapes]


def _rules_below(state: Any) -> Iterator[Rule]:
    """In the order in which Werkzeug tries them."""
    for rule in state.rules:
        options = rule.subdomain, rule.host, rule.websocket, rule.strict_slashes
        yield Rule(rule.endpoint, rule.rule, rule.methods, options)
    for _, inner in sorted(state.static.items()):
        yield from _rules_below(inner)
    for _, inner in sorted(state.dynamic, key=lambda pair: pair[0].weight):
        yield from _rules_below(inner)


def _rules_of(url_map: object) -> Iterator[Rule]:
    return _rules_below(attributes_of(url_map)["_matcher"]._root)


def _entry(endpoint: object) -> str:
    return "route " + (endpoint if type(endpoint) is str else label_of(endpoint)).replace(":", ".")


class Application(Table):
    def __init__(self, name: str, application: object) -> None:
        super().__init__(name)
        self._application = application
        self._url_map = attributes_of(application)["url_map"]

    def entries(self) -> dict[str, object]:
        own, of_map = attributes_of(self._application), attributes_of(self._url_map)
        entries: dict[str, Any] = {VALID: of_map["_matcher"].merge_slashes}
        for table in of_map["_rules_by_endpoint"], own["view_functions"]:
            for endpoint, value in table.items():
                entries.setdefault(_entry(endpoint), []).append(value)
        for kind in _HOOKS:
            for blueprint, hooks in own[kind].items():
                entries.setdefault(f"hooks {blueprint or ''}".rstrip(), []).append((kind, hooks))
        return entries

    def hidden(self) -> Iterable[tuple[object, Iterable[str] | Trimmer]]:
        def trim(attributes: dict[str, Any]) -> None:
            del attributes["view_functions"]
            attributes.update({kind: attributes[kind].get(None, []) for kind in _HOOKS})

        return [(self._application, trim), (self._url_map, (*_RULES, "_remap"))]

    def answer(self, question: str) -> Answer:
        method, path = question.split(" ", 1)
        rules = _candidates(_rules_of(self._url_map), method, path)
        return None, [self.key(_entry(rule.endpoint)) for rule in rules]


def _route_of(deferred: object) -> dict[str, Any] | None:
    """The arguments of add_url_rule(), if that has deferred this function."""
    if (
        type(deferred) is not FunctionType
        or label_of(deferred) != "flask.sansio.blueprints.<lambda>"
    ):
        return None
    cells = zip(deferred.__code__.co_freevars, deferred.__closure__ or (), strict=True)
    arguments = {name: cell.cell_contents for name, cell in cells}
    return arguments if "view_func" in arguments else None


class Blueprint(Table):
    def __init__(self, name: str, blueprint: object, trial: Any) -> None:
        super().__init__(name)
        self._blueprint, self._trial = blueprint, trial

    def _routes(self) -> Iterator[tuple[str, dict[str, Any]]]:
        for route in filter(
            None, map(_route_of, attributes_of(self._blueprint)["deferred_functions"])
        ):
            yield route["endpoint"] or route["view_func"].__name__, route

    def _flaws(self) -> list[object]:
        """What may make its registration fail, and with that all of an application's routes."""
        flaws: list[object] = []
        views: dict[str, object] = {}
        for endpoint, route in self._routes():
            view, options = route["view_func"], route["options"]
            if view is not None and views.setdefault(endpoint, view) != view:
                flaws.append(endpoint)
            try:
                self._trial("/" + route["rule"].lstrip("/"), options)
            except Exception as error:
                flaws.append(repr(error))
        return flaws

    def entries(self) -> dict[str, object]:
        own = attributes_of(self._blueprint)
        entries: dict[str, Any] = {VALID: self._flaws(), "hooks": [own[kind] for kind in _HOOKS]}
        for endpoint, route in self._routes():
            entries.setdefault(_entry(endpoint), []).append(route)
        return entries

    def hidden(self) -> Iterable[tuple[object, Iterable[str] | Trimmer]]:
        def trim(attributes: dict[str, Any]) -> None:
            deferred = attributes["deferred_functions"]
            attributes["deferred_functions"] = [each for each in deferred if not _route_of(each)]
            attributes.update(dict.fromkeys(_HOOKS))

        return [(self._blueprint, trim)]

    def answer(self, question: str) -> Answer:
        method, prefix, path = question.split(" ", 2)
        rules = []
        for endpoint, route in self._routes():
            options, view = dict(route["options"]), route["view_func"]
            methods = options.pop("methods", None) or getattr(view, "methods", None) or ["GET"]
            text = f"{prefix}/{route['rule']}"
            rules.append(Rule(endpoint, text, set(map(str.upper, methods)), options))
        return None, [self.key(_entry(each.endpoint)) for each in _candidates(rules, method, path)]


class Source(NamedTuple):
    table: Table
    prefix: str | None  # of the paths of a blueprint; None for the application itself
    name: str  # that a blueprint was registered by, with a dot


class Applications:
    def __init__(self, tables: Tables, flask: dict[str, Any]) -> None:
        self._tables, self._application, self._blueprint = (
            tables,
            flask["Flask"],
            flask["Blueprint"],
        )
        self._named: dict[int, Table] = {}  # by the identity of an application or a blueprint
        self._sources: Includes[Source] = Includes()  # by the application's map

    def _try_rule(self, text: str, options: dict[str, Any]) -> None:
        self._application.url_map_class([self._application.url_rule_class(text, **options)])

    def _watch(self, application: object) -> None:
        url_map = attributes_of(application)["url_map"]
        self._tables.watch(type(application), ("view_functions", *_HOOKS), self._on_application)
        self._tables.watch(type(url_map), _RULES, self._on_map)

    def add_all(self, path: str, namespace: dict[str, Any]) -> None:
        for name, value in tuple(namespace.items()):
            if not self._tables.is_made_by(value, path) or identity(value) in self._named:
                continue
            table: Table
            if issubclass(type(value), self._application):
                table = self._tables.add(Application(f"{path}:{name}", value))
                self._watch(value)
                self._sources.add(attributes_of(value)["url_map"], Source(table, None, ""))
            elif issubclass(type(value), self._blueprint):
                table = self._tables.add(Blueprint(f"{path}:{name}", value, self._try_rule))
                self._tables.watch(type(value), ("deferred_functions", *_HOOKS), self._on_blueprint)
            else:
                continue
            self._named[identity(value)] = table

    def _on_blueprint(self, read: Read) -> Settled:
        table = self._named.get(identity(read.target))
        is_registering = read.reader == "flask.sansio.blueprints.register"
        if table and is_registering and not is_importing():
            application, prefix = read.local("app"), read.local("state").url_prefix or ""
            self._watch(application)
            source = Source(table, _squeeze(prefix), read.local("name") + ".")
            self._sources.add(attributes_of(application)["url_map"], source)
            table.see(VALID)
            # The variables of a prefix have to fit each route.
            if "<" in prefix or " " in prefix:
                table.see_all()
        elif table and (is_importing() or read.reader not in _INTERNAL):
            table.see_all(OWN if is_importing() else read.reach(["flask.sansio.blueprints"]))
        return None

    def _on_application(self, read: Read) -> Settled:
        return self._on_routes(attributes_of(read.target).get("url_map"), read)

    def _on_map(self, read: Read) -> Settled:
        return self._on_routes(read.target, read)

    def _on_routes(self, url_map: object, read: Read) -> Settled:
        sources = self._sources.of(url_map)
        if not sources or read.reader in _INTERNAL:
            return None
        local = _ENDPOINTS.get(read.reader)
        endpoint = read.local(local) if local else None
        if read.reader == _MAP + "match" and _has_usual_converters(url_map):
            self._on_request(url_map, read.local("method"), _squeeze(read.local("path_part")))
        elif endpoint is not None:
            endpoint = endpoint.endpoint if local == "rule" else endpoint
            if not read.reader.endswith(".add_url_rule") or not _is_registering(read):
                _see_endpoint(sources, endpoint)
        else:
            for source in sources:
                source.table.see_all(OWN if is_importing() else read.reach([_MAP[:-1]]))
        return None

    def _on_request(self, url_map: object, method: str, path: str) -> None:
        rules = _candidates(_rules_of(url_map), method, path)
        # Which of two equal rules wins can rest on the order of any others.
        is_close = len({rule.text for rule in rules if "<" in rule.text}) > 1
        for table, prefix, name in self._sources.of(url_map):
            if prefix is None:
                self._tables.ask(table, f"{method} {path}")
            elif is_close and any(str(rule.endpoint).startswith(name) for rule in rules):
                table.see_all()
            elif path.startswith(prefix):
                self._tables.ask(table, f"{method} {prefix} {path}")
            for rule in rules:
                parts = str(rule.endpoint).split(".")
                for count in range(1, len(parts)):
                    if prefix is None:
                        table.see("hooks " + ".".join(parts[:count]))
                    elif name == ".".join(parts[:count]) + ".":
                        table.see("hooks")


def _is_registering(read: Read) -> bool:
    """A blueprint adds each of its routes, which VALID covers."""
    frame = read.frame
    for _ in range(2):
        frame = frame.f_back or frame
    return frame.f_globals.get("__name__") == "flask.sansio.blueprints"


def _has_usual_converters(url_map: object) -> bool:
    converters = attributes_of(url_map)["converters"]
    return all(label_of(converters[name]).startswith("werkzeug.routing.") for name in _CONVERTERS)


def _see_endpoint(sources: list[Source], endpoint: object) -> None:
    for table, prefix, name in sources:
        if prefix is None:
            table.see(_entry(endpoint))
        elif type(endpoint) is str and endpoint.startswith(name):
            table.see(_entry(endpoint[len(name) :]))


def _on_flask(tables: Tables, flask: dict[str, Any]) -> None:
    """Only Flask 3 has the module that the names above are in."""
    if "sansio" in flask:
        tables.after_module(Applications(tables, flask).add_all)


def start(tables: Tables) -> None:
    tables.note_makers("flask.sansio.scaffold", "Scaffold")
    tables.after_library("flask", partial(_on_flask, tables))
