"""Tests what the files of git_tia/frameworks take for granted against the real libraries."""

from __future__ import annotations

import ast
import asyncio
import contextlib
import importlib
import inspect
import io
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

FRAMEWORKS = Path(__file__).parents[2] / "lib/python/git_tia/frameworks"
Reads = set[tuple[str, str]]  # a function, and the setting that it has read


def listed(file: str) -> list[str]:
    tree = ast.parse((FRAMEWORKS / file).read_text())
    table = next(each for each in tree.body if ast.unparse(each).startswith("KEEP_NOTHING ="))
    return [each.value for each in ast.walk(table) if isinstance(each, ast.Constant)]


def note(reads: Reads, name: str) -> None:
    frame: Any = sys._getframe(2)
    if frame.f_code.co_name in ("__get__", "debug"):
        frame = frame.f_back
    reads.add((f"{frame.f_globals['__name__']}.{frame.f_code.co_name}", name))


def assert_read_again(file: str, reads: Reads, work: Callable[[], None]) -> None:
    """What a function has kept, it does not read a second time."""
    rounds = []
    for _ in range(2):
        reads.clear()
        work()
        rounds.append(reads.copy())
    for name in listed(file):
        first, second = (
            {each for each in one if f"{each[0]}.".startswith(name + ".")} for one in rounds
        )
        assert first, f"the example does not reach {name}"
        assert first == second


def test_django_reads_settings_again(monkeypatch):
    import django
    from django.conf import LazySettings, settings

    middleware = "common.Common", "locale.Locale", "clickjacking.XFrameOptions"
    settings.configure(
        ALLOWED_HOSTS=["*"],
        DEBUG=True,
        INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes"],
        MIDDLEWARE=[f"django.middleware.{each}Middleware" for each in middleware]
        + ["django.contrib.sessions.middleware.SessionMiddleware"],
        ROOT_URLCONF=__name__,
        SECRET_KEY="k",
        SESSION_ENGINE="django.contrib.sessions.backends.signed_cookies",
    )
    django.setup()
    from django.contrib.auth import decorators, mixins, models, views
    from django.core.mail import EmailMessage
    from django.template import Context, Engine
    from django.test import AsyncClient, Client, modify_settings
    from django.urls import path, reverse
    from pytest_django import fixtures

    def view(request):
        request.user, request.session["a"] = models.AnonymousUser(), len(request.POST)
        return decorators.login_required(view)(request)

    globals()["urlpatterns"] = [path("a/", view, name="a")]
    wrapper = getattr(fixtures, "SettingsWrapper", None) or fixtures.Settings
    client, other, reads = Client(), AsyncClient(), set()
    page = Engine().from_string("{{ site.DEFAULT_FROM_EMAIL }}")
    real = LazySettings.__getattribute__

    def spy(self, name):
        if name.isupper():
            note(reads, name)
        return real(self, name)

    def work():
        assert client.post(reverse("a"), {"a": 1}).status_code == 302
        assert Client().get("/b/").status_code == 404
        assert asyncio.run(other.get("/a/")).status_code == 302
        assert mixins.AccessMixin().get_login_url() == wrapper().LOGIN_URL
        assert views.LoginView().get_default_redirect_url()
        assert EmailMessage().from_email == page.render(Context({"site": settings}))
        with modify_settings(ALLOWED_HOSTS={"append": "a"}):
            pass

    monkeypatch.setattr(LazySettings, "__getattribute__", spy)
    assert_read_again("django_settings.py", reads, work)


def test_flask_reads_its_config_again():
    import flask

    reads: Reads = set()

    class Config(flask.Config):
        def __getitem__(self, name):
            note(reads, name)
            return super().__getitem__(name)

        def items(self):
            note(reads, "*")
            return super().items()

    app = type("App", (flask.Flask,), {"config_class": Config})(__name__)
    app.secret_key = "k"

    @app.post("/")
    def view():
        flask.session["a"] = len(flask.request.form)
        flask.send_file(io.BytesIO(), mimetype="a/b")
        return flask.request.form["b"]

    app.get("/")(lambda: 1 / 0)
    page = app.jinja_env.from_string("{{ config.SECRET_KEY }}{{ config['SECRET_KEY'] }}")

    def work():
        assert app.test_client().post("/", data={"a": "1"}).status_code == 400
        assert app.test_client().get("/").status_code == 500
        assert app.config.get_namespace("SECRET_")
        assert page.render() == "kk"

    assert_read_again("flask_config.py", reads, work)


@pytest.mark.parametrize("file", sorted(each.name for each in FRAMEWORKS.glob("*_routes.py")))
def test_each_named_function_exists(file):
    """One that is renamed costs precision, since its reads then count for the whole table."""
    tree = ast.parse((FRAMEWORKS / file).read_text())
    texts = [each.value for each in ast.walk(tree) if isinstance(each, ast.Constant)]
    names = [
        text
        for text in texts
        if str(text).startswith(("fastapi.", "flask.", "starlette.")) and text[-1] not in ".>"
    ]
    assert names
    for name in names:
        with contextlib.suppress(ImportError):
            importlib.import_module(name)
            continue
        module, _, last = name.rpartition(".")
        source = inspect.getsource(importlib.import_module(module))
        assert f"def {last}(" in source or f"class {last}" in source
