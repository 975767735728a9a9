"""
Tests each entry of lib/select/libraries.c against the real library. One without an example
fails, and one whose library is not installed is skipped.
"""

from __future__ import annotations

import asyncio
import builtins
import contextlib
import contextvars
import importlib.util
import os
import pkgutil
import re
import subprocess
import sys
import unittest
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pytest

SOURCES = Path(__file__).parents[2] / "lib"
Call = Callable[..., Any]
# Gets the library's object and a function, and returns what has the library call that function.
Example = Callable[[Any, Call], Call]
EXAMPLES: dict[str, Example] = {}


def entries(function: str, file: str = "select/libraries.c") -> list[str]:
    body = (SOURCES / file).read_text().partition(f" {function}(")[2].partition("\n}\n")[0]
    names = re.findall(r'"(.+?)"', body)
    assert names
    return names


def find(name: str) -> Any:
    """For a method of what a function returns, that function. For "owner.*", the owner."""
    if not importlib.util.find_spec(name.partition(".")[0]):
        pytest.skip("its library is not installed")
    if name == "tenacity.retry":  # A submodule has that name too.
        return pkgutil.resolve_name("tenacity:retry")
    try:
        return pkgutil.resolve_name(name.removesuffix(".*"))
    except AttributeError:
        if name == "typing.override" and sys.version_info < (3, 12):
            pytest.skip("this Python lacks it")
        assert name.startswith(("click.group.", "functools.singledispatch.", "re.compile."))
        return pkgutil.resolve_name(name.rpartition(".")[0])


@pytest.fixture(scope="session", autouse=True)
def _django() -> None:
    if importlib.util.find_spec("django"):
        find("django.conf.settings").configure(
            DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
            INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes"],
        )
        find("django.setup")()


def example(*names: str) -> Callable[[Example], Example]:
    def add(make: Example) -> Example:
        EXAMPLES.update(dict.fromkeys(names, make))
        return make

    return add


def request(method: str = "get") -> Any:
    made = getattr(find("django.test.RequestFactory")(), method)("/")
    made.user = find("django.contrib.auth.models.User")(is_superuser=True)
    return made


def serve(view: Call, method: str = "get") -> Call:
    one = request(method)
    return lambda: view(one)


def view_of(function: Call) -> Call:
    return lambda _: find("django.http.HttpResponse")(function())


def in_turn(function: Call) -> Call:
    async def call() -> None:
        function()

    return call


def drive(start: Call, finish: Call) -> Call:
    return lambda: finish(start())


def enter(manager: Any) -> None:
    with manager:
        pass


async def enter_async(manager: Any) -> None:
    async with manager:
        pass


example(
    "abc.abstractmethod",
    "django.contrib.admin.action",
    "django.contrib.admin.display",
    "django.db.transaction.atomic",
    "functools.partial",
    "pytest.hookimpl",
    "tenacity.retry",
    "typing.final",
    "typing.override",
    "typing_extensions.override",
    "unittest.expectedFailure",
)(lambda it, f: it(f))

# The arguments of those that return a decorator.
for _name, _arguments in {
    "django.test.modify_settings": (),
    "django.test.override_settings": (),
    "django.test.tag": ("slow",),
    "django.test.utils.override_settings": (),
    "functools.wraps": (len,),
    "time_machine.travel": (0,),
    "unittest.mock.patch": ("os.sep", "/"),
    "unittest.mock.patch.dict": ({},),
    "unittest.mock.patch.object": (os, "sep", "/"),
    "unittest.skipIf": (False, ""),
    "unittest.skipUnless": (True, ""),
}.items():
    example(_name)(lambda it, f, given=_arguments: it(*given)(f))

# Likewise, for a view.
for _name, _given in {
    "django.contrib.auth.decorators.login_required": None,
    "django.contrib.auth.decorators.permission_required": ("any",),
    "django.contrib.auth.decorators.user_passes_test": (bool,),
    "django.views.decorators.cache.never_cache": None,
    "django.views.decorators.csrf.csrf_exempt": None,
    "django.views.decorators.debug.sensitive_post_parameters": (),
    "django.views.decorators.http.require_GET": None,
    "django.views.decorators.http.require_http_methods": (["GET"],),
    "django.views.decorators.vary.vary_on_headers": ("Accept",),
    "rest_framework.decorators.api_view": (),
    "rest_framework.decorators.permission_classes": ([],),
}.items():
    example(_name)(
        lambda it, f, given=_given: serve((it if given is None else it(*given))(view_of(f)))
    )

EXAMPLES |= {
    "asgiref.sync.async_to_sync": lambda it, f: it(in_turn(f)),
    "asgiref.sync.sync_to_async": lambda it, f: drive(it(f), asyncio.run),
    "asyncio.to_thread": lambda it, f: lambda: asyncio.run(it(f)),
    "attr.Factory": lambda it, f: find("attr.make_class")("C", {"x": find("attr.ib")(it(f))}),
    "attr.ib": lambda it, f: find("attr.make_class")("C", {"x": it(factory=f)}),
    "attrs.Factory": lambda it, f: EXAMPLES["attr.Factory"](it, f),
    "attrs.field": lambda it, f: EXAMPLES["attr.ib"](it, f),
    "celery.Celery.task": lambda it, f: it(find("celery.Celery")(), f),
    "celery.shared_task": lambda it, f: it(name="shared")(f),
    "contextlib.asynccontextmanager": lambda it, f: drive(
        it(yielding_async(f)), lambda manager: asyncio.run(enter_async(manager))
    ),
    "contextlib.contextmanager": lambda it, f: drive(it(lambda: (yield f())), enter),
    "dataclasses.field": lambda it, f: find("dataclasses.make_dataclass")(
        "C", [("x", int, it(default_factory=f))]
    ),
    "django.db.migrations.RunPython": lambda it, f: it(f).code,
    "django.template.defaultfilters.stringfilter": lambda it, f: partial(it(f), ""),
    "django.urls.path": lambda it, f: it("", f).resolve("").func,
    "django.urls.re_path": lambda it, f: it("", f).resolve("").func,
    "django.utils.decorators.classonlymethod": lambda it, f: type("C", (), {"m": it(f)}).m,
    "django.views.decorators.http.require_POST": lambda it, f: serve(it(view_of(f)), "post"),
    "functools.reduce": lambda it, f: lambda: it(f, "ab"),
    "functools.singledispatch": lambda it, f: partial(it(f), 1),
    "functools.update_wrapper": lambda it, f: it(f, len),
    "hypothesis.given": lambda it, f: it(find("hypothesis.strategies.none")())(lambda x: f()),
    "hypothesis.settings": lambda it, f: it()(
        EXAMPLES["hypothesis.given"](find("hypothesis.given"), f)
    ),
    "pydantic.Field": lambda it, f: find("pydantic.create_model")(
        "M", x=(int, it(default_factory=f))
    ),
    "pytest.mark.*": lambda it, f: it.skipif(False)(f),
    "pytest.param": lambda it, f: it(f).values[0],
    "pytest.raises": lambda it, f: lambda: it(ZeroDivisionError, lambda: f() or 1 / 0),
    "re.compile.sub": lambda it, f: lambda: it("a").sub(f, "a"),
    "re.sub": lambda it, f: lambda: it("a", f, "a"),
    "rest_framework.decorators.action": lambda it, f: it(detail=False)(f),
    "threading.Thread": lambda it, f: lambda: it(target=f).run(),
    "typing.cast": lambda it, f: it(object, f),
    "werkzeug.local.LocalProxy": lambda it, f: partial(bool, it(f)),
}


def yielding_async(function: Call) -> Call:
    async def generate() -> Any:
        yield function()

    return generate


@example("abc.ABC", "abc.ABC.*", "typing.Generic", "typing.Generic.*")
def _base(base: Any, function: Call) -> Call:
    assert not [name for name in dir(base) if name[0] != "_"]
    assert base.__init__ is object.__init__
    return function


@example(
    "asyncio.iscoroutinefunction",
    "inspect.getmembers",
    "inspect.iscoroutinefunction",
    "inspect.signature",
    "itertools.chain",
    "os.path.join",
    "typing.overload",
    "unittest.skip",
)
def _never_calls(it: Any, function: Call) -> Call:
    with pytest.raises((TypeError, NotImplementedError, unittest.SkipTest)):
        it(function)()
    return function


@example("functools.singledispatch.register")
def _dispatch(singledispatch: Any, function: Call) -> Call:
    generic = singledispatch(len)
    generic.register(int)(function)
    return lambda: generic(1)


@example("pytest.fixture", "pytest_asyncio.fixture")
def _fixture(fixture: Any, function: Call) -> Call:
    """The recorder follows the value of a fixture to each test that shares it."""
    made = fixture(function)
    return made.__wrapped__  # type: ignore[no-any-return]


def _add_click() -> None:
    def run(command: Any, *words: str) -> Call:
        return lambda: command.main(list(words), "name", standalone_mode=False)

    def command(function: Call) -> Any:
        return find("click.command")("sub")(function)

    def below(group: Any, method: str, function: Call) -> Call:
        top = group("top")(lambda: None)
        options = {"invoke_without_command": True} if method == "group" else {}
        getattr(top, method)("sub", **options)(function)
        return run(top, "sub")

    EXAMPLES.update(
        {
            "click.Option": lambda it, f: run(
                find("click.Command")("sub", params=[it(["-x"], callback=f)])
            ),
            "click.argument": lambda it, f: run(command(it("x")(f)), "1"),
            "click.command": lambda it, f: run(it("sub")(f)),
            "click.group": lambda it, f: run(it("sub", invoke_without_command=True)(f)),
            "click.group.command": lambda it, f: below(it, "command", f),
            "click.group.group": lambda it, f: below(it, "group", f),
            "click.make_pass_decorator": lambda it, f: run(command(it(dict, ensure=True)(f))),
            "click.option": lambda it, f: run(command(it("-x")(f))),
            "click.pass_context": lambda it, f: run(command(it(f))),
            "click.pass_obj": lambda it, f: run(command(it(f))),
        }
    )


@example("django.dispatch.receiver")
def _receiver(receiver: Any, function: Call) -> Call:
    signal = find("django.dispatch.Signal")()
    receiver(signal)(function)
    return lambda: signal.send(None)


def _add_tag(method: str, text: str) -> None:
    @example(f"django.template.Library.{method}")
    def render(register: Any, function: Call) -> Call:
        library = find("django.template.Library")()
        engine = find("django.template.Engine")()
        engine.template_builtins.append(library)
        given = (engine.from_string(""),) if method == "inclusion_tag" else ()
        register(library, *given, name="f")(lambda content: function() or {})
        template = engine.from_string(text)
        return lambda: template.render(find("django.template.Context")())


def _add_fastapi(owner: str, method: str) -> None:
    @example(f"fastapi.{owner}.{method}")
    def route(add: Any, function: Call) -> Call:
        app = router = find(f"fastapi.{owner}")()
        add(router, "/a")(lambda: function())
        if owner == "APIRouter":
            app = find("fastapi.FastAPI")()
            app.include_router(router)
        client = find("fastapi.testclient.TestClient")(app)
        return lambda: client.request(method, "/a")


@example("fastapi.Depends")
def _depends(depends: Any, function: Call) -> Call:
    app = find("fastapi.FastAPI")(dependencies=[depends(lambda: function())])
    app.get("/a")(lambda: None)
    client = find("fastapi.testclient.TestClient")(app)
    return lambda: client.get("/a")


@example("starlette.routing.Route")
def _route(route: Any, function: Call) -> Call:
    def view(_request: object) -> object:
        function()
        return find("starlette.responses.Response")()

    app = find("starlette.applications.Starlette")(routes=[route("/a", view)])
    client = find("starlette.testclient.TestClient")(app)
    return lambda: client.get("/a")


def _add_flask(owner: str, method: str) -> None:
    @example(f"flask.{owner}.{method}")
    def route(add: Any, function: Call) -> Call:
        app = find("flask.Flask")("app")
        holder = app if owner == "Flask" else find("flask.Blueprint")("part", "app")
        holder.route("/b")(lambda: find("flask.abort")(403))

        def view(given: object = None) -> object:
            return function() or (given if method == "after_request" else "")

        if method.endswith("_request"):
            add(holder, view)
        else:
            add(holder, 403 if method == "errorhandler" else "/a")(view)
        if holder is not app:
            app.register_blueprint(holder)
        path = "/a" if method in ("get", "post", "route") else "/b"
        return lambda: app.test_client().open(path, method="POST" if method == "post" else "GET")


@example("pydantic.field_validator", "pydantic.model_validator")
def _validator(it: Any, function: Call) -> Call:
    decorate = it("x") if it.__name__ == "field_validator" else it(mode="before")
    checks = {"check": decorate(classmethod(lambda cls, value: function() or value))}
    model = find("pydantic.create_model")("M", x=(int, ...), __validators__=checks)
    return lambda: model(x=1)


@example("sqlalchemy.event.listens_for")
def _listener(listens_for: Any, function: Call) -> Call:
    engine = find("sqlalchemy.create_engine")("sqlite://")
    listens_for(engine, "engine_connect")(lambda connection: function())
    return lambda: enter(engine.connect())


@example("sqlalchemy.orm.validates")
def _validates(validates: Any, function: Call) -> Call:
    members = {
        "__tablename__": "t",
        "x": find("sqlalchemy.Column")(find("sqlalchemy.Integer"), primary_key=True),
        "check": validates("x")(lambda self, key, value: function()),
    }
    model = type("M", (find("sqlalchemy.orm.declarative_base")(),), members)
    return lambda: model(x=1)


_add_click()
_add_tag("filter", "{{ 1|f }}")
_add_tag("inclusion_tag", "{% f 1 %}")
_add_tag("simple_block_tag", "{% f %}{% endf %}")
_add_tag("simple_tag", "{% f 1 %}")
for _owner in "APIRouter", "FastAPI":
    for _method in "delete", "get", "patch", "post", "put":
        _add_fastapi(_owner, _method)
for _owner in "Blueprint", "Flask":
    for _method in "after_request", "before_request", "errorhandler", "get", "post", "route":
        _add_flask(_owner, _method)


def keeps_results(make: Example, it: object) -> bool:
    calls: list[None] = []

    def function(*_: object, **__: object) -> None:
        calls.append(None)

    call = make(it, function)
    assert not calls
    call()
    first = len(calls)
    call()
    assert first
    return len(calls) < 2 * first


@pytest.mark.parametrize("name", entries("tia_library_passes_calls_on"))
def test_passes_calls_on(name: str) -> None:
    assert not keeps_results(EXAMPLES[name], find(name))


def test_a_cache_would_be_noticed() -> None:
    assert keeps_results(lambda it, f: it(f), find("functools.cache"))


PLAIN_VALUES: dict[str, tuple[object, ...]] = {
    "collections.Counter": ("ab",),
    "collections.OrderedDict": ({"a": 1, "b": 2},),
    "collections.defaultdict": (int, {"a": 1}),
    "collections.deque": ("ab",),
    "collections.namedtuple": ("Pair", "a b"),
    "datetime.date": (2000, 1, 1),
    "datetime.datetime": (2000, 1, 1),
    "datetime.timedelta": (1,),
    "os.path.abspath": ("a",),
    "os.path.dirname": ("a/b",),
    "os.path.join": ("a", "b"),
    "pathlib.Path": ("absent/a",),
    "re.compile": ("a",),
    "struct.Struct": ("i",),
    "typing.TypeVar": ("T",),
    "builtins.bytearray": (b"ab",),
    "builtins.dict": ({"a": 1},),
    "builtins.list": ("ba",),
    "builtins.set": ("ab",),
}


@pytest.mark.parametrize("name", sorted({*entries("tia_library_makes_plain_value"), *PLAIN_VALUES}))
def test_makes_plain_value(name: str, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    fillers = entries("tia_word_fills_container", "source/words.c")
    value = find(name)(*PLAIN_VALUES[name])
    before = repr(value)
    for method in (each for each in dir(value) if each[0] != "_" and each not in fillers):
        for arguments in (), ("a",), (1,), ("c", 1), (["c"],), ("a", "c"):
            with contextlib.suppress(Exception):
                getattr(value, method)(*arguments)
            assert repr(value) == before, method


def _log(logger: Any) -> Callable[[], bool]:
    """What is logged does not come back, whichever way the logger is asked."""
    logger.info("kept")
    return lambda: "kept" in repr(vars(logger))


def _set(variable: Any) -> Callable[[], bool]:
    variable.set("kept")
    return lambda: variable.get(None) == "kept"


def _assign(local: Any) -> Callable[[], bool]:
    local.value = "kept"
    return lambda: hasattr(local, "value")


def _push(stack: Any) -> Callable[[], bool]:
    stack.push("kept")
    return lambda: stack.top == "kept"


def _proxy(kind: Any) -> Callable[[], bool]:
    variable: contextvars.ContextVar[list[str]] = contextvars.ContextVar("a")
    variable.set([])
    proxy = kind(variable)
    proxy.append("kept")
    return lambda: bool(proxy)


# Each puts something in, and returns what tells whether that is there.
CONDUITS: dict[str, Callable[[Any], Callable[[], bool]]] = {
    "contextvars.ContextVar": lambda it: _set(it("a")),
    "logging.getLogger": lambda it: _log(it("a")),
    "structlog.get_logger": lambda it: _log(it()),
    "werkzeug.local.Local": lambda it: _assign(it()),
    "werkzeug.local.LocalProxy": _proxy,
    "werkzeug.local.LocalStack": lambda it: _push(it()),
}


@pytest.mark.parametrize("name", entries("tia_library_makes_conduit"))
def test_makes_conduit(name: str) -> None:
    is_there = contextvars.Context().run(CONDUITS[name], find(name))
    assert not is_there()


@pytest.mark.parametrize("package", entries("tia_library_serves_pytest"))
def test_serves_pytest(package: str) -> None:
    folders = [Path(find(tool).__file__).parent for tool in ("_pytest", "pytest_cov", "xdist")]
    sources = (path.read_text("utf-8") for folder in folders for path in folder.rglob("*.py"))
    needs = {name for text in sources for name in re.findall(r"(?m)^ *(?:import|from) (\w+)", text)}
    assert package in (*needs, "pytest_cov", "xdist")


@pytest.mark.parametrize("name", entries("tia_library_is_pure"))
def test_survey_has_an_example(name: str) -> None:
    """t0841-known-libraries.sh has a survey show that the calls in that file change nothing."""
    calls = Path(__file__).with_name("pure.py").read_text()
    assert f"    {name.replace('*', 'anything')}(" in calls


def test_no_builtin_is_unknown() -> None:
    known = entries("tia_name_is_builtin", "select/names.c")
    assert not [name for name in dir(builtins) if name not in known and name[0] not in "_@"]


@pytest.mark.parametrize("name", entries("tia_library_only_skips"))
def test_only_skips(name: str) -> None:
    before = set(sys.modules)
    with pytest.raises(pytest.skip.Exception):
        find(name)("absent_library")
    assert set(sys.modules) == before


_WITHOUT_C_CODE = """
import importlib.machinery, sys
class Finder(importlib.machinery.PathFinder):
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        sources = importlib.machinery.SourceFileLoader, [".py"]
        if name.startswith("sqlalchemy."):
            spec = importlib.machinery.FileFinder(path[0], sources).find_spec(name)
            if not spec:
                raise ModuleNotFoundError(name, name=name)
            return spec
sys.meta_path.insert(0, Finder)
import sqlalchemy
assert sqlalchemy.create_engine("sqlite://").connect().scalar(sqlalchemy.select(7)) == 7
own = [each for name, each in sys.modules.items() if name.startswith("sqlalchemy.")]
assert all(each.__file__.endswith(".py") for each in own)
"""


@pytest.mark.parametrize("package", entries("tia_library_only_speeds_up"))
def test_only_speeds_up(package: str) -> None:
    find(package)
    subprocess.run([sys.executable, "-c", {"sqlalchemy": _WITHOUT_C_CODE}[package]], check=True)
