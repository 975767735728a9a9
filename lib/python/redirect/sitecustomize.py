"""Runs first in each Python process that tests a temporary checkout."""

import os
import sys


def _start() -> None:
    here = os.path.dirname(__file__)
    sys.path.remove(here)
    scratch = os.environ.get("GIT_TIA_REDIRECT")
    if not scratch or sys.version_info < (3, 10):
        return
    before, writes_none = set(sys.modules), sys.dont_write_bytecode
    sys.path.insert(0, os.path.dirname(here))
    sys.dont_write_bytecode = True
    try:
        from git_tia import redirect
    finally:
        del sys.path[0]
        sys.dont_write_bytecode = writes_none
    for name in {"git_tia", "git_tia.redirect"} - before:
        del sys.modules[name]
    redirect.install(scratch)


_start()
# The user's own sitecustomize comes next.
_own = sys.modules.pop(__name__)
try:
    __import__(__name__)
except ImportError as error:
    if error.name != __name__:
        raise
    sys.modules[__name__] = _own
