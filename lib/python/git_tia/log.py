"""What one process has seen, as lines of JSON that lib/run/log.c reads."""

from __future__ import annotations

import _thread
import os
from _json import encode_basestring, make_encoder
from collections.abc import Iterable

from git_tia.native import native

# The module json is slow to import, and calls what tests replace.
_encode = make_encoder(None, repr, encode_basestring, None, ":", ",", False, False, True)  # type: ignore[arg-type,unused-ignore]
# Tests replace these too, with mocks or fake file systems.
_open, _write, _close = os.open, os.write, os.close
_BUFFERED_LINES = 2000


class Log:
    def __init__(self, path: str | None) -> None:
        self.restart(path)

    def restart(self, path: str | None = None) -> None:
        """A child has no path: it may be killed at any time, so the library writes at once."""
        self._path = path or ""
        self.is_child = path is None
        self._lines: list[str] = []
        self._numbers: dict[tuple[str, str, int], int] = {}
        self._identities: dict[int, tuple[str, str, int]] = {}
        self._lock = _thread.RLock()  # type: ignore[attr-defined,unused-ignore]

    def write(self, *record: object) -> None:
        line = "".join(_encode(record, 0)) + "\n"
        if self.is_child:
            native.write_log(line.encode("utf-8", "replace"))
            return
        self._lines.append(line)
        if len(self._lines) > _BUFFERED_LINES:
            self.flush()

    def flush(self) -> None:
        """The file is not kept open, since the tested code may count or close descriptors."""
        with self._lock:
            count = len(self._lines)
            data = "".join(self._lines[:count]).encode("utf-8", "replace")
            try:
                file = _open(self._path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
                try:
                    while data:
                        data = data[_write(file, data) :]
                finally:
                    _close(file)
            except OSError:
                return  # Without its last line, a log vouches for nothing.
            del self._lines[:count]

    def dependency(self, kind: str, key: str, line: int = 0) -> int:
        """Return the number that stands for a dependency in later lines."""
        identity = kind, key, line
        number = self._numbers.get(identity)
        if number is None:
            with self._lock:
                number = self._numbers.setdefault(identity, len(self._numbers))
                self._identities[number] = identity
                self.write("dependency", number, kind, key, line)
        return number

    def identities(self, numbers: Iterable[int]) -> Iterable[tuple[str, str, int]]:
        """The kind, the key and the line of each of those dependencies."""
        return map(self._identities.__getitem__, numbers)

    def identity(self, number: int) -> tuple[str, str, int]:
        return self._identities[number]

    def keys_of(self, kind: str, numbers: Iterable[int]) -> list[str]:
        """Of those dependencies, the keys of the ones of that kind."""
        return [key for each, key, _ in self.identities(numbers) if each == kind]

    def known(self, kind: str, keys: Iterable[str]) -> set[int]:
        """The numbers that those dependencies have so far."""
        numbers = (self._numbers.get((kind, key, 0)) for key in keys)
        return {number for number in numbers if number is not None}
