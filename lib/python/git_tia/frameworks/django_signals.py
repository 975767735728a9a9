"""Django's signals: for each, an entry for the receivers of any sender, and one for each class."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import Any

from git_tia.codes import identity
from git_tia.native import LATER_TESTS, OWN
from git_tia.tables import (
    NOTHING,
    Read,
    Settled,
    Table,
    Tables,
    attributes_of,
    has_version,
    label_of,
)

_HOMES = (
    "django.contrib.auth.signals",
    "django.core.signals",
    "django.db.backends.signals",
    "django.db.models.signals",
    "django.test.signals",
)
_DISPATCHER = "django.dispatch.dispatcher."
_SENDERS = frozenset(
    _DISPATCHER + name
    for name in ("_live_receivers", "asend", "asend_robust", "send", "send_robust")
)
# What these do shows only when the signal is sent.
_KEEPERS = frozenset(
    _DISPATCHER + name for name in ("_clear_dead_receivers", "connect", "disconnect")
)
_ANY_SENDER = "receivers"
# For a sender that had none before, has_listeners() looks only at the second.
_RECEIVERS = "receivers", "sender_receivers_cache"


def _classes() -> dict[int, type]:
    found: dict[int, type] = {}
    kinds = [object]
    for kind in kinds:
        fresh = [each for each in type.__subclasses__(kind) if id(each) not in found]
        found.update((id(each), each) for each in fresh)
        kinds += fresh
    return found


def _entry_of(sender: type) -> str:
    return f"{_ANY_SENDER} of {label_of(sender)}"


class Signal(Table):
    def __init__(self, name: str, signal: object) -> None:
        super().__init__(name)
        self._signal = signal

    def entries(self) -> dict[str, object]:
        """A receiver is listed as ((its key, the id of its sender), a reference to it, ...)."""
        receivers = attributes_of(self._signal)["receivers"]
        classes = _classes() if any(each[0][1] != id(None) for each in receivers) else {}
        owners = [
            _entry_of(classes[each[0][1]]) if each[0][1] in classes else _ANY_SENDER
            for each in receivers
        ]
        return {
            entry: [
                each
                for each, owner in zip(receivers, owners, strict=True)
                if owner in (entry, _ANY_SENDER)
            ]
            for entry in sorted({_ANY_SENDER, *owners})
        }

    def hidden(self) -> Iterable[tuple[object, Iterable[str]]]:
        return [(self._signal, ("_dead_receivers", *_RECEIVERS))]


class Signals:
    def __init__(self, tables: Tables, kind: type) -> None:
        self._tables, self._kind = tables, kind
        self._signals: dict[int, Signal] = {}  # by the identity of Django's

    def add_all(self, module: str, namespace: dict[str, Any]) -> None:
        for name, value in tuple(namespace.items()):
            is_new = issubclass(type(value), self._kind) and identity(value) not in self._signals
            if is_new and (module in _HOMES or self._tables.is_made_by(value, module)):
                signal = Signal(f"{module}:{name}", value)
                self._tables.watch(type(value), _RECEIVERS, self._on_read)
                self._signals[identity(value)] = self._tables.add(signal)

    def _on_read(self, read: Read) -> Settled:
        signal = self._signals.get(identity(read.target))
        if signal is None or read.reader in _KEEPERS:
            return NOTHING
        if read.reader not in _SENDERS:
            signal.see_all(read.reach())
            return None
        sender = read.local("sender")
        # Receivers of these set up what later tests use.
        reach = LATER_TESTS if signal.name.endswith(":connection_created") else OWN
        signal.see(_ANY_SENDER, reach)
        if issubclass(type(sender), type):
            signal.see(_entry_of(sender), reach)
        return None


def _on_dispatcher(tables: Tables, dispatcher: dict[str, Any]) -> None:
    if has_version("django", 4, 6):
        signals = Signals(tables, dispatcher["Signal"])
        tables.after_module(signals.add_all)
        for home in _HOMES:
            tables.after_library(home, partial(signals.add_all, home))


def start(tables: Tables) -> None:
    tables.note_makers("django.dispatch.dispatcher", "Signal")
    tables.after_library("django.dispatch.dispatcher", partial(_on_dispatcher, tables))
