"""Flask's signals, which are blinker's: whoever sends one depends on its receivers alone."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import Any

from git_tia.codes import identity
from git_tia.tables import ALL, NOTHING, Read, Settled, Table, Tables, attributes_of, label_of

_RECEIVERS = "receivers", "_by_receiver", "_by_sender", "_weak_senders"


class Signal(Table):
    def __init__(self, name: str, signal: object) -> None:
        super().__init__(name)
        self._signal = signal

    def entries(self) -> dict[str, object]:
        return {"receivers": [attributes_of(self._signal)[name] for name in _RECEIVERS]}

    def hidden(self) -> Iterable[tuple[object, Iterable[str]]]:
        return [(self._signal, _RECEIVERS)]


def _on_read(signals: dict[int, Signal], read: Read) -> Settled:
    signal = signals.get(identity(read.target))
    return signal.settle(ALL, read.reach(["blinker.base"])) if signal else NOTHING


def _on_signals(tables: Tables, namespace: dict[str, Any]) -> None:
    signals: dict[int, Signal] = {}
    for name, value in namespace.items():
        if label_of(type(value)) == "blinker.base.NamedSignal":
            signal = Signal(f"flask.signals:{name}", value)
            tables.watch(type(value), _RECEIVERS, partial(_on_read, signals))
            signals[identity(value)] = tables.add(signal)


def start(tables: Tables) -> None:
    tables.after_library("flask.signals", partial(_on_signals, tables))
