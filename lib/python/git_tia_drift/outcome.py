"""Makes one call, and spells out all that it did."""

from __future__ import annotations

import io
import os
import sys
import warnings
from collections.abc import Callable
from types import AsyncGeneratorType, CoroutineType
from typing import Any

from git_tia_drift.fingerprint import MAX_ITEMS, Speller
from git_tia_drift.guard import Guard

_SPELLING_DEPTH = 8000


class Unspellable(Exception):
    """The outcome is nested too deeply, or an object in it refuses to be looked at."""


def _await(coroutine: Any) -> Any:
    import asyncio

    return asyncio.run(coroutine)


async def _drain_async(generator: Any, speller: Speller) -> str:
    items = []
    try:
        async for item in generator:
            items.append(speller.spell_afresh(item))
            if len(items) == MAX_ITEMS:
                break
    except Exception as error:
        items.append(f"raises {speller.spell_afresh(error)}")
    return f"yields [{', '.join(items)}]"


def deeply(spell: Callable[[], str]) -> str:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _SPELLING_DEPTH))
    try:
        return spell()
    except Exception as error:
        raise Unspellable from error
    finally:
        sys.setrecursionlimit(limit)


def _message_of(error: BaseException) -> str:
    """An exception class of the project's own can have more to say than its arguments."""
    if not hasattr(type(error).__str__, "__code__"):
        return ""
    try:
        return str(error)
    except Exception:
        return ""


def _spell_result(result: Any, speller: Speller) -> str:
    if type(result) is AsyncGeneratorType:
        return str(_await(_drain_async(result, speller)))
    if hasattr(type(result), "__next__") and not isinstance(result, io.IOBase):
        return speller.drain(result)
    return f"returns {speller.spell(result)}"


def _call(function: Callable[[], Any], speller: Speller) -> str:
    try:
        result = function()
        if type(result) is CoroutineType:
            result = _await(result)
    except BaseException as error:
        raised, message = error, _message_of(error)
        said = f": {speller.spell(message)}" if message else ""
        return deeply(lambda: f"raises {speller.spell(raised)}{said}")
    return deeply(lambda: _spell_result(result, speller))


class Observer:
    def __init__(self, guard: Guard, marks_numbers: bool, is_survey: bool) -> None:
        self._guard = guard
        self._marks_numbers = marks_numbers
        # A survey compares nothing. It looks only far enough to run the generators in a result.
        self._is_survey = is_survey
        self._directory = os.getcwd()

    def observe(self, function: Callable[[], Any], arguments: dict[str, object]) -> dict[str, str]:
        """The parts of the outcome, by name. `arguments` are what the call could have changed."""
        speller = Speller(self._marks_numbers, 3 if self._is_survey else sys.maxsize)
        printed = io.BytesIO()
        output = sys.stdout = io.TextIOWrapper(printed, "utf-8", write_through=True)
        self._guard.begin()
        try:
            with warnings.catch_warnings(record=True) as warned:
                warnings.simplefilter("always")
                # This one comes whenever the collector runs.
                warnings.simplefilter("ignore", ResourceWarning)
                parts = {"result": _call(function, speller)}
            # How far the stack got before it was full is an accident.
            if not (self._is_survey or parts["result"].startswith("raises RecursionError")):
                parts |= self._spell_arguments(arguments)
        finally:
            attempts = self._guard.end()
            os.chdir(self._directory)
        others = {
            "output": b"" if output.closed else printed.getvalue(),
            "warnings": [(warning.category, str(warning.message)) for warning in warned],
            "attempts": attempts,
        }
        return parts | {name: speller.spell(value) for name, value in others.items() if value}

    def _spell_arguments(self, arguments: dict[str, object]) -> dict[str, str]:
        speller = Speller(self._marks_numbers)
        return {
            name: deeply(lambda value=value: speller.spell(value))  # type: ignore[misc]
            for name, value in arguments.items()
        }
