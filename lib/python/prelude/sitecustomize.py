"""Runs first in each Python of tia.command, and in each one that tests a temporary checkout."""

import os
import sys

_HERE = os.path.dirname(__file__)
_HOME = os.path.dirname(_HERE)


def _install(name: str, *arguments: str) -> None:
    """Call install() of one of git tia's modules, and leave no trace of its import."""
    before, writes_none = set(sys.modules), sys.dont_write_bytecode
    sys.path.insert(0, _HOME)
    sys.dont_write_bytecode = True
    try:
        module = __import__(name, fromlist=["install"])
    finally:
        del sys.path[0]
        sys.dont_write_bytecode = writes_none
    for each in {"git_tia", name} - before:
        del sys.modules[each]
    module.install(*arguments)


def _start() -> None:
    sys.path.remove(_HERE)
    if sys.version_info < (3, 10):  # noqa: UP036
        return
    # pytest takes this variable away, so the children of tests lack it.
    folder = os.environ.get("GIT_TIA_ENTRY")
    if folder:
        _install("git_tia.entry", folder)
    scratch = os.environ.get("GIT_TIA_REDIRECT")
    if scratch:
        _install("git_tia.redirect", scratch)


_start()
# The user's own sitecustomize comes next.
_own = sys.modules.pop(__name__)
try:
    __import__(__name__)
except ImportError as error:
    if error.name != __name__:
        raise
    sys.modules[__name__] = _own
