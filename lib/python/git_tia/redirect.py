"""Makes a temporary checkout import its own code, though the user's work tree is installed."""

from __future__ import annotations

import atexit
import os
import sys

# Every Python process of a run starts here, and `typing` is slow to import.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from typing import Any

_OWN = os.path.dirname(os.path.dirname(__file__))
# These finders take themselves out of sys.meta_path, or go by sys.path.
_LEFT_ALONE = ("_frozen_importlib", "_distutils_hack", "_virtualenv", "git_tia")


def _is_below(folder: str, path: str) -> bool:
    return (path + "/").startswith(folder + "/")


class Redirect:
    """The first of sys.path_hooks."""

    def __init__(self, scratch: str) -> None:
        self._scratch = scratch
        self._origin = os.readlink(os.path.join(scratch, "origin"))
        self._root = os.readlink(os.path.join(scratch, "checkout"))
        homes = map(os.path.realpath, (sys.prefix, sys.base_prefix, _OWN))
        self._foreign = [home for home in homes if not _is_below(home, self._origin)]

    def move(self, path: str) -> str:
        """Return the checkout's counterpart of a path in the user's project, or else the path."""
        if not path.startswith("/") or "-packages" in path or _is_below(self._root, path):
            return path
        real = os.path.realpath(path)
        if not _is_below(self._origin, real) or any(
            _is_below(home, real) for home in self._foreign
        ):
            return path
        return self._root + real[len(self._origin) :]

    def __call__(self, entry: str) -> Any:
        moved = self.move(entry)
        if moved == entry:
            raise ImportError(entry)
        for hook in sys.path_hooks:
            try:
                return hook(moved)
            except ImportError:
                continue
        return _Nowhere()

    def report_stray(self) -> None:
        """Name one module that came from the user's work tree in spite of all this."""
        for module in tuple(sys.modules.values()):
            try:
                file = object.__getattribute__(module, "__dict__").get("__file__")
                if type(file) is str and self.move(file) != file:
                    os.symlink(file, os.path.join(self._scratch, "stray"))
                    return
            except (AttributeError, OSError):
                continue


class _Nowhere:
    """Stands for a directory that the user has and the commit lacks."""

    def find_spec(self, name: str, target: object = None) -> None:
        return None


class _Finder:
    """Wraps a finder that knows where the project is, as that of an editable install does."""

    def __init__(self, finder: Any, redirect: Redirect) -> None:
        self._finder, self._redirect = finder, redirect

    def __getattr__(self, name: str) -> Any:
        return getattr(self._finder, name)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec: ModuleSpec | None = self._finder.find_spec(name, path, target)
        if spec is None or not spec.origin:
            return spec
        moved = self._redirect.move(spec.origin)
        if moved == spec.origin:
            return spec
        from importlib.util import spec_from_file_location

        return spec_from_file_location(name, moved) if os.path.exists(moved) else None


def install(scratch: str) -> None:
    """Does nothing unless git tia has left its two links in `scratch`, or a second time."""
    is_installed = any(type(hook).__module__ == __name__ for hook in sys.path_hooks)
    if is_installed or not os.path.islink(os.path.join(scratch, "origin")):
        return
    redirect = Redirect(scratch)
    sys.path[:] = map(redirect.move, sys.path)
    sys.path_hooks.insert(0, redirect)
    sys.path_importer_cache.clear()
    for index, finder in enumerate(sys.meta_path):
        if hasattr(finder, "find_spec") and not finder.__module__.startswith(_LEFT_ALONE):
            sys.meta_path[index] = _Finder(finder, redirect)
    atexit.register(redirect.report_stray)
