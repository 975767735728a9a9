"""
A framework keeps its routes, its settings or a signal's receivers in one object that nearly every
test uses. A table stands in for that object: a survey digests each entry apart, and a test depends
on the entries that were read for it. The files of frameworks/ say which those are.
"""

from __future__ import annotations

import sys
from binascii import crc32
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import suppress
from functools import partial
from sys import _getframe
from types import CodeType, FrameType
from typing import Any, TypeVar

from git_tia.codes import Codes, identity
from git_tia.native import LATER_TESTS, LIBRARY, OWN, PROJECT, TOOL, native

ALL = "*"  # as in lib/map/fact.h
VALID = "__valid__"  # as in lib/map/slots.h

# Takes what a table stands for out of a copy of an object's attributes, or of a class's members.
Trimmer = Callable[[dict[str, Any]], object]
Trimmers = dict[int, tuple[object, Trimmer]]  # by the identity of that object
# What tells one answer from another by its repr(), and the keys of the entries that it rests on.
Answer = tuple[object, list[str]]
# The key of an entry, or None, and its reach, where each such read by the same code means the same.
Settled = tuple[str | None, int] | None
NOTHING: Settled = None, OWN

# A test that asks more, or a longer one, depends on the whole table. That keeps notes small.
_MAX_QUESTIONS, _MAX_LENGTH = 100, 300
# The ways to get at all attributes at once.
_WHOLESALE = frozenset(("__dict__", "__getstate__", "__reduce__", "__reduce_ex__"))
# These take the dict for their own attribute alone.
_LAZY_ATTRIBUTES = "django.utils.functional.__get__", "functools.__get__", "werkzeug.utils.__get__"


def _digest(value: object) -> str:
    return f"{crc32(repr(value).encode(errors='replace')):08x}"


def _codes_named(code: CodeType, name: str) -> list[CodeType]:
    return [each for each in code.co_consts if type(each) is CodeType and each.co_name == name]


def name_of_code(frame: FrameType | None) -> str:
    """Such as "django.urls.base.reverse"; a method's class is left out."""
    return f"{frame.f_globals.get('__name__')}.{frame.f_code.co_name}" if frame else ""


def label_of(value: object) -> str:
    """A name for a function or a class that fits in an entry's, and runs none of its code."""
    kind = type(value)
    named: Any = value if kind is type(label_of) else value if issubclass(kind, type) else kind
    get = type.__getattribute__ if issubclass(type(named), type) else getattr
    return f"{get(named, '__module__')}.{get(named, '__name__')}".replace(":", ".")


def attributes_of(value: object) -> dict[str, Any]:
    return native.own_dict(value) or {}


class Read:
    """A read of an attribute or an item. `frame` is that of the code that made it."""

    def __init__(self, target: Any, name: Any, frame: FrameType, owner: int) -> None:
        self.target, self.name, self.frame, self.owner = target, name, frame, owner
        self.reader = name_of_code(frame)

    def local(self, name: str) -> Any:
        return self.frame.f_locals[name]

    def reach(self, keep_nothing: Container[str] = ()) -> int:
        """A library may keep what it has read, unless its function or its module is listed."""
        is_listed = self.reader in keep_nothing or self.reader.rpartition(".")[0] in keep_nothing
        return LATER_TESTS if self.owner == LIBRARY and not is_listed else OWN


class Table:
    """Its name is "module:global", where a module of the project is given by its path."""

    def __init__(self, name: str) -> None:
        self.name = name

    def entries(self) -> dict[str, object]:
        """For a survey. A name has no colon, and no text but what code spells as a name."""
        raise NotImplementedError

    def hidden(self) -> Iterable[tuple[object, Iterable[str] | Trimmer]]:
        """The objects with attributes that the entries stand for. Of a dict, so do all items."""
        return ()

    def answer(self, question: str) -> Answer:
        """It has to be the same in a test and in a survey, and run none of the project's code."""
        raise NotImplementedError

    def key(self, entry: str, reach: int = OWN) -> str:
        """What a library may have kept counts for the later tests that use any."""
        return f"{self.name}:{entry}:" if reach == LATER_TESTS else f"{self.name}:{entry}"

    def see(self, entry: str, reach: int = OWN) -> None:
        native.see("entry", self.key(entry, reach), reach)

    def see_all(self, reach: int = OWN) -> None:
        self.see(ALL, reach)

    def settle(self, entry: str, reach: int) -> Settled:
        entry = entry if entry.isidentifier() else ALL
        self.see(entry, reach)
        return self.key(entry, reach), reach


AnyTable = TypeVar("AnyTable", bound=Table)


class Tables:
    def __init__(self, codes: Codes) -> None:
        self.codes = codes
        self._spelled: dict[str, list[str]] = {}  # by path, the strings outside its functions
        self._tables: dict[str, Table] = {}  # by the digest of the name
        self._added: list[Table] = []  # These keep their objects, whose identities are keys.
        self._made_kinds: dict[str, str] = {}  # by module
        self._makers: dict[int, str] = {}  # by the identity of an object, a path
        self._awaited: dict[str, list[Callable[[dict[str, Any]], None]]] = {}  # by module
        self._asked: set[tuple[str, str]] = set()  # by the test with that scope
        self._asker: object = None

    def after_library(self, module: str, callback: Callable[[dict[str, Any]], None]) -> None:
        """It gets the globals, once those are complete. If it raises, the general rule applies."""
        self._awaited.setdefault(module, []).append(callback)

    def after_module(self, callback: Callable[[str, dict[str, Any]], None]) -> None:
        """Likewise for each module of the project, with its path."""
        self.codes.after_import.append(partial(self._try, callback))

    def _try(self, callback: Callable[..., None], *arguments: object) -> None:
        with suppress(Exception):
            callback(*arguments)

    def on_source(self, code: CodeType, path: str) -> None:
        """A module of the project starts."""
        self._spelled[path] = [each for each in code.co_consts if type(each) is str]

    def mark_of(self, table: Table, text: object) -> str:
        """Tells one view's routes apart. A path may be a secret, unless the module spells it."""
        spelled = self._spelled.get(table.name.rpartition(":")[0], ())
        return f" {_digest(text)[:4]}" if type(text) is str and text in spelled else ""

    def note_makers(self, module: str, kind: str) -> None:
        """Prepare is_made_by() for the objects of that class of a library."""
        self._made_kinds[module] = kind

    def before_library(self, code: CodeType, namespace: dict[str, Any]) -> None:
        """A library's module starts, and its functions are not yet watched."""
        kind = self._made_kinds.get(str(namespace.get("__name__")))
        for body in _codes_named(code, kind) if kind else ():
            for constructor in _codes_named(body, "__init__"):
                native.spy(constructor, None, self._after_constructor)

    def _after_constructor(self, _call: int, made: object, _result: object, _failed: bool) -> None:
        frame: FrameType | None = _getframe()
        path = None
        while frame and not path:
            if frame.f_code.co_name == "<module>":
                path = native.source(frame.f_code.co_filename)
            frame = frame.f_back
        self._makers.pop(identity(made), None)
        if path:
            self._makers[identity(made)] = path

    def is_made_by(self, value: object, path: str) -> bool:
        """
        Whether the import of that module has made it. Only that module may name its table: a run
        can leave out any other, and its tests would then use the object unobserved.
        """
        return self._makers.get(identity(value)) == path

    def on_library(self, code: CodeType, namespace: dict[str, Any]) -> None:
        """A library's module starts."""

        def after(_call: int, _argument: object, _outcome: object, has_failed: bool) -> None:
            for callback in () if has_failed else callbacks:
                self._try(callback, namespace)

        callbacks = self._awaited.get(str(namespace.get("__name__")), [])
        if callbacks:
            native.spy(code, None, after)

    def add(self, table: AnyTable) -> AnyTable:
        """
        Return the one that has its name. If a module is imported again, that is the first, which
        alone a survey knows, and which then answers for the new object too.
        """
        native.forget_reads()
        self._added.append(table)
        known = self._tables.setdefault(_digest(table.name), table)
        return known if isinstance(known, type(table)) else table

    def watch(
        self,
        kind: type,
        names: Iterable[str] | None,
        on_attribute: Callable[[Read], Settled],
        on_item: Callable[[Read], Settled] | None = None,
        through: Container[str] = (),
        only: Callable[[object], bool] | None = None,
    ) -> None:
        """
        Hear of reads on the objects of that class and of its subclasses so far, but not of those
        that pytest makes. A read by a function in `through` counts as its caller's. `only` can
        rule an object out before the costly search for who is reading.
        """
        watched = None if names is None else _WHOLESALE.union(names)
        callbacks = [
            partial(self._on_read, callback, watched, through, only)
            for callback in (on_attribute, on_item)
            if callback
        ]
        kinds = [kind]
        for each in kinds:
            native.watch_reads(each, watched, *callbacks)
            kinds += type.__subclasses__(each)

    def _on_read(
        self,
        callback: Callable[[Read], Settled],
        watched: Container[str] | None,
        through: Container[str],
        only: Callable[[object], bool] | None,
        target: object,
        name: object,
    ) -> Settled:
        if only and not only(target):
            return NOTHING
        frame, depth = _getframe(1), 1
        while through and frame.f_back and name_of_code(frame) in through:
            frame, depth = frame.f_back, depth + 1
        owner = native.caller(depth)[0]
        if owner == TOOL:
            return None
        try:
            read = Read(target, name, frame, owner)
            if name == "__dict__" and read.reader in _LAZY_ATTRIBUTES:
                return NOTHING
            # A patch takes one name from the dict.
            if read.reader == "unittest.mock.get_original" and name == "__dict__":
                read.name = read.local("name")
                if watched is not None and read.name not in watched:
                    return None
            settled = callback(read)
        except Exception:
            native.see("opaque", "a framework that the recorder lost track of", LATER_TESTS)
            return None
        is_direct = depth == 1 and owner == native.owner_of(frame.f_code.co_filename)
        return settled if is_direct and owner in (PROJECT, LIBRARY) else None

    def ask(self, table: Table, question: str) -> None:
        """Note that whoever is running depends on the answer."""
        if self._asker is not self.codes.scopes.test:
            self._asker, self._asked = self.codes.scopes.test, set()
        if len(self._asked) < _MAX_QUESTIONS and len(question) < _MAX_LENGTH:
            self._asked.add((table.name, question))
        table.see(VALID)
        if (table.name, question) in self._asked and question.isprintable():
            with suppress(Exception):
                answer = table.answer(question)
                native.see("question", f"{_digest(table.name)}{_digest(answer)} {question}")
                for key in answer[1]:
                    native.see("entry", key)
                return
        table.see_all()

    def find_failed(self, questions: list[str]) -> Iterator[int]:
        """The numbers of those that have another answer now, or none."""
        for number, key in enumerate(questions):
            with suppress(Exception):
                if _digest(self._tables[key[:8]].answer(key[17:])) == key[8:16]:
                    continue
            yield number

    def survey(self) -> tuple[dict[str, dict[str, Any]], Trimmers]:
        """The entries of each table. One that fails is left out, and so differs for its users."""
        entries: dict[str, dict[str, Any]] = {}
        trimmers: Trimmers = {}
        for table in tuple(self._tables.values()):
            with suppress(Exception):
                hidden = list(table.hidden())
                # An object that a slot holds directly would be told from equal ones by that slot.
                entries[table.name] = {name: (value,) for name, value in table.entries().items()}
                for value, names in hidden:
                    trimmers[identity(value)] = value, partial(_trim, table.name, names)
        return entries, trimmers


def _trim(table: str, names: Iterable[str] | Trimmer, attributes: dict[str, Any]) -> None:
    if callable(names):
        names(attributes)
    else:
        for name in names:
            attributes.pop(name, None)
    attributes["__table__"] = table


def has_version(module: str, first: int, last: int) -> bool:
    """Whether an imported library has one of the major versions that its file was written for."""
    version = attributes_of(sys.modules.get(module)).get("__version__", "")
    return first <= int(version.partition(".")[0]) <= last


def is_importing() -> bool:
    """What a statement makes of a table shows in the slots that it builds."""
    return native.statement() is not None
