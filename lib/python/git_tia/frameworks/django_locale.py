"""The language and the time zone that a test leaves active in Django hold for later tests."""

from __future__ import annotations

import sys
from binascii import crc32
from collections.abc import Iterator

from git_tia.tables import attributes_of

# By module: what its _active holds. The repr() of each such object has its name.
_ACTIVE = {"django.utils.timezone": "time zone", "django.utils.translation.trans_real": "language"}


def active() -> Iterator[str]:
    """Names for git_tia/process.py."""
    for module, what in _ACTIVE.items():
        value = getattr(attributes_of(sys.modules.get(module)).get("_active"), "value", None)
        if value is not None:
            name = ascii(value).partition(" at 0x")[0]
            yield f"Django's active {what}|{crc32(name.encode()) & 0xFFFF:x}"
