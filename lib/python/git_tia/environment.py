"""Describes the interpreter, and the modules that it has imported from outside the project."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator

from git_tia.cython import profiled
from git_tia.native import is_loaded, native
from git_tia.paths import is_standard
from git_tia.scopes import Scopes

# These belong to the way that Python was started or the project installed.
_SCAFFOLDING = (
    "__main__",
    "__mp_main__",
    "_virtualenv",
    "_distutils_hack",
    "git_tia",
    "sitecustomize",
)
_FLAGS = ("optimize", "dev_mode", "bytes_warning", "int_max_str_digits", "warn_default_encoding")


def describe(home: str) -> dict[str, object]:
    scripts = os.path.dirname(os.path.abspath(sys.argv[0]))
    folders = [os.path.realpath(entry) for entry in sys.path if entry not in (home, scripts)]
    release, machine = sys.version_info[:3], os.uname().machine
    return {
        "executable": sys.executable,
        "prefix": sys.prefix,
        "version": " ".join(map(str, (sys.implementation.name, sys.platform, *release, machine))),
        "flags": str((*(getattr(sys.flags, name, None) for name in _FLAGS), sys.warnoptions)),
        "path": [each for each in folders if not is_standard(each + "/")],
        "blind": not is_loaded,
        "start": {
            "variables": native.first_environment(),
            "arguments": sys.argv[1:],
            "directory": os.getcwd(),
        },
    }


def _global_of(module: object, name: str) -> object:
    """Lazy modules load when asked for an attribute, so this asks for none."""
    return dict.get(native.own_dict(module) or {}, name)


def _file_of(module: object) -> str | None:
    file = _global_of(module, "__file__")
    return file if type(file) is str else None


def loaded_globals() -> Iterator[tuple[str, dict[str, object]]]:
    """The file and the globals of each module that has a file."""
    for module in tuple(sys.modules.values()):
        if file := _file_of(module):
            yield file, native.own_dict(module) or {}


def note_modules(scopes: Scopes, executed: dict[str, str]) -> None:
    """Make the session depend on all that has been imported and is not the project's source."""
    outside: dict[str, list[str]] = {}
    loaded = [(name, _file_of(module)) for name, module in tuple(sys.modules.items())]
    for name, file in {*loaded, *executed.items()}:
        top = name.partition(".")[0]
        if file is None or top in _SCAFFOLDING or top.startswith("__editable___"):
            continue
        if is_standard(file):
            outside.setdefault(top, [])
        elif native.in_project(file) is None and native.source(file) is None:
            outside.setdefault(top, []).append(file)
        elif native.source(file) is None and file not in profiled:
            # An extension, bare bytecode or a script behind a link counts as a whole.
            scopes.session.update(scopes.log.dependency("read", key) for key in native.keys(file))
    native.see_libraries()
    scopes.flush()
    scopes.log.write("outside", dict(sorted(outside.items())))


def _bare_namespaces() -> Iterator[object]:
    """The directories of the namespace packages that no imported module vouches for."""
    modules = sys.modules.copy()
    parents = {name.rpartition(".")[0] for name in modules}
    for name in modules.keys() - parents:
        folders = _global_of(modules[name], "__path__")
        if type(folders).__name__ == "_NamespacePath":
            yield from vars(folders).get("_path", ())


def note_places(scopes: Scopes) -> None:
    """Make the session depend on where imports have looked, apart from the files of modules."""

    def depend(kind: str, places: Iterable[object], *, is_own: bool) -> None:
        for place in filter(None, (native.absolute(each or ".") for each in places)):
            keys = (key for key in native.keys(place) if not (is_own and key.startswith("/")))
            scopes.session.update(scopes.log.dependency(kind, key) for key in keys)

    archives = getattr(sys.modules.get("zipimport"), "_zip_directory_cache", ())
    depend("read", tuple(archives), is_own=False)
    depend("probe", _bare_namespaces(), is_own=True)
    depend("searches", tuple(sys.path), is_own=True)
