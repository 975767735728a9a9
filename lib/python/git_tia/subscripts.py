"""Keeps Python 3.11 from calling a hot __getitem__ past the hook that evaluates frames."""

from __future__ import annotations

import sys
from types import FunctionType

_VERSIONS = 1 << 16
_SITES = 128
_WARM_UP = 10


def keep_visible() -> None:
    """
    Python takes that shortcut only to a function whose version fits into 16 bits. A function gets
    the next version when a call of it is first specialized, so this uses them up.
    """
    if sys.version_info[:2] != (3, 11):
        return
    source = "def burn(is_warm):\n if is_warm:" + "(lambda: 0)();" * _SITES
    code = compile(source, "<git_tia>", "exec").co_consts[0]
    for _ in range(_VERSIONS // _SITES):
        burn = FunctionType(code.replace(), {})
        for turn in range(_WARM_UP + 1):
            burn(turn == _WARM_UP)
