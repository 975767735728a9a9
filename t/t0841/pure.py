"""Calls all that tia_library_is_pure() lists. What the calls are given must stay as it is too."""

import abc
import collections
import contextlib
import dataclasses
import datetime
import decimal
import enum
import fractions
import functools
import itertools
import json
import logging
import os
import pathlib
import platform
import re
import shutil
import sys
import textwrap
import typing
import unittest.mock
import uuid

import pytest

ITEMS = ["a", "b"]
TABLE = {"a": 1}


def call_all() -> None:
    abc.abstractmethod(lambda: None)
    collections.Counter(ITEMS)
    collections.OrderedDict(TABLE)
    collections.defaultdict(int, TABLE)
    collections.deque(ITEMS)
    collections.namedtuple("Pair", ITEMS)
    contextlib.asynccontextmanager(call_all)
    contextlib.contextmanager(call_all)
    contextlib.nullcontext(ITEMS)
    dataclasses.dataclass(type("Box", (), {"__annotations__": {"a": int}}))
    dataclasses.field(metadata=TABLE)
    datetime.date(2000, 1, 1)
    datetime.datetime(2000, 1, 1)
    datetime.time(1)
    datetime.timedelta(1)
    decimal.Decimal("1.5")
    enum.auto()
    fractions.Fraction(1, 2)
    functools.partial(call_all, ITEMS, **TABLE)
    itertools.product(ITEMS, TABLE)
    json.dumps(TABLE)
    json.loads("[1]")
    logging.getLogger("a.b")
    os.environ.get("ABSENT")
    os.getenv("ABSENT")
    os.path.abspath("a")
    os.path.dirname("a/b")
    os.path.exists("a")
    os.path.join(*ITEMS)
    os.path.realpath("a")
    pathlib.Path(*ITEMS)
    platform.python_implementation()
    platform.system()
    pytest.approx(TABLE)
    pytest.fixture(params=ITEMS)(lambda: None)
    pytest.mark.anything(ITEMS)(lambda: None)
    pytest.param(ITEMS)
    pytest.raises(ValueError)
    re.compile("a+b")
    shutil.which("absent")
    sys.platform.startswith("linux")
    textwrap.dedent(" a")
    typing.TypeVar("T")
    unittest.expectedFailure(lambda: None)
    unittest.mock.patch("os.sep", ITEMS)(call_all)
    unittest.mock.patch.dict(TABLE, b=2)(call_all)
    unittest.mock.patch.object(os, "sep", ITEMS)(call_all)
    unittest.skip("why")(call_all)
    unittest.skipIf(True, "why")(call_all)
    unittest.skipUnless(False, "why")(call_all)
    uuid.UUID(int=1)
