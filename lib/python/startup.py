"""The native recorder runs this in each Python that it is loaded into, and calls start()."""

import sys


def _import(name: str, home: str, bytecode: str) -> object:
    """Neither the child's import path nor its wishes about bytecode apply to the recorder."""
    path, settings = sys.path[:], (sys.pycache_prefix, sys.dont_write_bytecode)
    sys.path[:] = [home, sys.modules["encodings"].__path__[0].rpartition("/")[0], *path]
    sys.pycache_prefix, sys.dont_write_bytecode = bytecode, False
    try:
        return __import__(name, fromlist=["install"])
    finally:
        sys.path[:] = path
        sys.pycache_prefix, sys.dont_write_bytecode = settings


def start(native: object, prefix: str, home: str, bytecode: str, logs: str, awaits: bool) -> None:
    """
    `native` is None but in a child with pytest's interpreter. A launcher `awaits` pytest. This
    leaves no trace in imports.
    """
    before = set(sys.modules)
    if awaits:
        _import("git_tia.entry", home, bytecode).install(logs)  # type: ignore[attr-defined]
    # Another environment's packages are not checked, so there Python counts like any program.
    if native and sys.prefix == prefix:
        sys.modules["git_tia.library"] = native  # type: ignore[assignment]
        _import("git_tia.child", home, bytecode).install()  # type: ignore[attr-defined]
    # A launcher or a test may give its child an environment without the redirect.
    if sys.modules["posix"].access(logs + "/origin", 0):
        _import("git_tia.redirect", home, bytecode).install(logs)  # type: ignore[attr-defined]
    for name in set(sys.modules) - before:
        if not name.startswith("encodings"):
            del sys.modules[name]
