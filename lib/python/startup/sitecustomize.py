"""Runs first in a test's Python child: starts the recorder, then hides every trace of itself."""

import os
import sys

# The recorder needs these to stay as it has left them.
_PATCHED = ("_posixsubprocess", "encodings") + (
    ("threading",) if sys.version_info < (3, 12) else ()
)


def _start() -> None:
    here = os.path.dirname(__file__)
    sys.path.remove(here)
    _, has_more, rest = os.environ.pop("PYTHONPATH").partition(os.pathsep)
    if has_more:
        os.environ["PYTHONPATH"] = rest
    order = os.environ.pop("GIT_TIA_CHILD")
    if sys.version_info < (3, 10):  # noqa: UP036
        return
    before, path = set(sys.modules), sys.path[:]
    sys.path[:] = [os.path.dirname(here), os.path.dirname(os.__file__), *path]
    try:
        from git_tia import child

        child.start(order)
    finally:
        sys.path[:] = path
    child.stay_in_checkout(order)
    for name in set(sys.modules) - before:
        if not name.startswith(_PATCHED):
            del sys.modules[name]


def _run_the_users_own() -> None:
    own = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
        sys.modules[__name__] = own


_start()
_run_the_users_own()
