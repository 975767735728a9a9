"""
The routes of Starlette and FastAPI: a table for each router or application that is a global, and an
entry for each route, with its dependencies and its models.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import Any

from git_tia.built import Built
from git_tia.classes import bases_of
from git_tia.codes import identity
from git_tia.frameworks.includes import Includes
from git_tia.native import OWN
from git_tia.tables import (
    ALL,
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
)

# By the class that defines matches(): the types of requests that it takes.
_TAKES = {
    "fastapi.routing.APIRoute": ("http",),
    "fastapi.routing.APIWebSocketRoute": ("websocket",),
    "starlette.routing.Mount": ("http", "websocket"),
    "starlette.routing.Route": ("http",),
    "starlette.routing.WebSocketRoute": ("websocket",),
}
_PROPERTIES = "starlette.applications.routes", "starlette.routing.routes"
# What these do shows only in later requests.
_ADDERS = frozenset(
    (
        "fastapi.routing.add_api_route",
        "fastapi.routing.add_api_websocket_route",
        "starlette.routing.add_route",
        "starlette.routing.add_websocket_route",
        "starlette.routing.host",
        "starlette.routing.mount",
    )
)
_OPENAPI = "fastapi.applications.openapi"


def _definer(route: object, method: str) -> str:
    return next(label_of(kind) for kind in bases_of(type(route)) if method in attributes_of(kind))


def _is_predictable(route: object) -> bool:
    """A mount has routes of its own, and the project's convertors can do anything."""
    attributes = attributes_of(route)
    convertors = map(label_of, attributes["param_convertors"].values())
    return "endpoint" in attributes and all(
        each.startswith("starlette.convertors.") for each in convertors
    )


def _label(route: object) -> str:
    return "route " + label_of(attributes_of(route).get("endpoint", route))


class Routes(Table):
    def __init__(self, tables: Tables, name: str, router: object) -> None:
        super().__init__(name)
        self._tables, self._router = tables, router

    def _routes(self) -> list[Any]:
        return list(attributes_of(self._router)["routes"])

    def _entry(self, routes: list[Any], index: int) -> str:
        label = _label(routes[index])
        marks = [
            self._tables.mark_of(self, attributes_of(each).get("path"))
            for each in routes[: index + 1]
            if _label(each) == label
        ]
        count = marks.count(marks[-1])
        return label + marks[-1] + (f" {count}" if count > 1 else "")

    def entries(self) -> dict[str, object]:
        routes = self._routes()
        return {
            # Without a prefix, such a route cannot be included.
            VALID: any(not attributes_of(route).get("path") for route in routes),
            **{self._entry(routes, index): route for index, route in enumerate(routes)},
        }

    def hidden(self) -> Iterable[tuple[object, Iterable[str]]]:
        return [(self._router, ["routes"])]

    def _match(self, routes: list[Any], method: str, path: str) -> tuple[list[int], bool]:
        """The routes that may take a request or refuse its method, and whether one surely does."""
        kind = "websocket" if method == "websocket" else "http"
        found, refusing = [], []
        for index, route in enumerate(routes):
            attributes, takes = attributes_of(route), _TAKES.get(_definer(route, "matches"))
            if takes and not (kind in takes and attributes["path_regex"].match(path)):
                continue
            if not takes or not _is_predictable(route):
                found.append(index)
            elif method in (attributes.get("methods") or (method,)):
                return [*found, index], True
            else:
                refusing.append(index)
        return found + refusing, bool(refusing)

    def answer(self, question: str) -> Answer:
        method, _, text = question.partition(" ")
        routes, shapes = self._routes(), []
        if method == "name":
            found = []
            for index, route in enumerate(routes):
                attributes = attributes_of(route)
                is_known = _definer(route, "url_path_for") in _TAKES
                if is_known and "endpoint" in attributes and attributes["name"] != text:
                    continue
                if is_known and _is_predictable(route):
                    shapes.append((_definer(route, "url_path_for"), attributes["path"]))
                else:
                    found.append(index)
        else:
            found, is_answered = self._match(routes, method, text)
            # A router then tries the path with its last slash added or taken away.
            others = () if is_answered else (text.rstrip("/"), text + "/")
            found += [index for each in others for index in self._match(routes, method, each)[0]]
        return shapes, [self.key(self._entry(routes, index)) for index in found]


class Routers:
    def __init__(self, tables: Tables, routing: dict[str, Any]) -> None:
        self._tables, self._kind = tables, routing["Router"]
        self._path_of = routing.get("get_route_path", lambda scope: scope["path"])
        self._named: set[int] = set()
        self._schemas = Built(tables.codes.scopes)
        self._sources: Includes[tuple[Routes, str]] = Includes()  # each with its prefix

    def _watch(self, router: object) -> None:
        self._tables.watch(type(router), ["routes"], self._on_read, through=_PROPERTIES)

    def watch_schemas(self, kind: type) -> None:
        """An application keeps its schema, which lists all routes."""
        self._tables.watch(kind, ["openapi_schema"], self._on_schema)

    def add_all(self, path: str, namespace: dict[str, Any]) -> None:
        for name, value in tuple(namespace.items()):
            is_application = "starlette.applications.Starlette" in map(
                label_of, bases_of(type(value))
            )
            router = attributes_of(value).get("router") if is_application else value
            is_own = issubclass(type(router), self._kind) and self._tables.is_made_by(router, path)
            if not is_own or identity(router) in self._named:
                continue
            routes = Routes(self._tables, f"{path}:{name}", router)
            self._watch(router)
            if is_application:
                self.watch_schemas(type(value))
            self._named.add(identity(router))
            self._sources.add(router, (self._tables.add(routes), ""))

    def _on_schema(self, read: Read) -> Settled:
        if read.name == "openapi_schema":
            for routes, _ in self._sources.of(attributes_of(read.target).get("router")):
                routes.see_all()
            if attributes_of(read.target).get(read.name):
                self._schemas.use(read.target)
            else:
                self._schemas.credit_test(read.target)
        return None

    def _on_request(self, sources: list[tuple[Routes, str]], scope: dict[str, Any]) -> None:
        path, method = self._path_of(scope), scope.get("method", scope["type"])
        for routes, prefix in sources:
            if "{" in prefix:
                routes.see_all()
            elif path.startswith(prefix):
                self._tables.ask(routes, f"{method} {path[len(prefix) :]}")

    def _on_include(self, sources: list[tuple[Routes, str]], read: Read) -> None:
        outer, given = read.local("self"), read.local("prefix")
        self._watch(outer)
        # FastAPI gives its own routes the outer router's prefix too, and Starlette's not.
        for prefix in given, attributes_of(outer)["prefix"] + given:
            for routes, inner in sources:
                # The parameters of a prefix have to fit each route.
                routes.see(ALL if "{" in prefix else VALID)
                if (routes, prefix + inner) not in self._sources.of(outer):
                    self._sources.add(outer, (routes, prefix + inner))

    def _on_read(self, read: Read) -> Settled:
        sources, reader = self._sources.of(read.target), read.reader
        if not sources or reader in _ADDERS:
            return None
        if reader in ("starlette.routing.app", "starlette.routing.__call__"):
            self._on_request(sources, read.local("scope"))
        elif reader == "starlette.routing.url_path_for":
            name = read.frame.f_locals.get("remaining_name", read.local("name"))
            for routes, _ in sources:
                self._tables.ask(routes, f"name {name}")
        elif reader == "fastapi.routing.include_router" and not is_importing():
            self._on_include(sources, read)
        else:
            if reader == _OPENAPI:
                self.watch_schemas(type(read.local("self")))
            for routes, _ in sources:
                routes.see_all(OWN if is_importing() else read.reach([_OPENAPI]))
        return None


def _on_routing(tables: Tables, routing: dict[str, Any]) -> None:
    if has_version("starlette", 0, 1):
        routers = Routers(tables, routing)
        tables.after_module(routers.add_all)
        tables.after_library(
            "fastapi.applications", lambda module: routers.watch_schemas(module["FastAPI"])
        )


def start(tables: Tables) -> None:
    tables.note_makers("starlette.routing", "Router")
    tables.after_library("starlette.routing", partial(_on_routing, tables))
