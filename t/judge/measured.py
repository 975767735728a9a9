"""Reads what coverage.py has measured, and tells how two runs differ."""

from __future__ import annotations

import contextlib
import sqlite3
from pathlib import Path

# A file with a line or a branch that ran in it; or with nothing, for its being in the report.
Item = tuple[str, tuple[int, ...]]


def read(data_file: Path, root: Path) -> set[Item]:
    """Every report is made from these and the sources alone."""
    if not data_file.exists():
        return set()
    with contextlib.closing(sqlite3.connect(data_file)) as data:
        paths = {
            number: path.removeprefix(f"{root}/")
            for number, path in data.execute("SELECT id, path FROM file")
        }
        items: set[Item] = {(path, ()) for path in paths.values()}
        for number, *ends in data.execute("SELECT file_id, fromno, tono FROM arc"):
            items.add((paths[number], tuple(ends)))
        for number, bits in data.execute("SELECT file_id, numbits FROM line_bits"):
            lines = (line for line in range(8 * len(bits)) if bits[line // 8] >> line % 8 & 1)
            items.update((paths[number], (line,)) for line in lines)
    return items


def describe(items: set[Item], limit: int = 12) -> str:
    names = [f"{path}:{'>'.join(map(str, ends))}" for path, ends in sorted(items)]
    return ", ".join(names[:limit]) + (f" and {len(names) - limit} more" if names[limit:] else "")
