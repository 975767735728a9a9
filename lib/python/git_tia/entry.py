"""
Gives pytest git tia's plugin and the user's arguments, which a launcher such as make would not
hand on. It waits in each Python that tia.command starts, until that one starts pytest.
"""

from __future__ import annotations

import sys

# Each Python of a launcher imports this, and `typing` is slow to import.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_CONFIG = "_pytest.config"
_QUESTIONS = (["--version"], ["-V"], ["--help"], ["-h"])


def _load_first(config: Any, plugin: str) -> None:
    """The plugins that addopts names would come before it, and import the project unseen."""
    real = config.PytestPluginManager.consider_preparse

    def consider_preparse(self: object, args: list[str], **options: bool) -> None:
        real(self, ["-p", plugin, *args] if plugin in args else args, **options)

    config.PytestPluginManager.consider_preparse = consider_preparse


def _enter(config: Any, folder: str, given: list[Any]) -> list[Any]:
    """Return all of pytest's arguments. lib/inputs/command.c has written the file."""
    import os

    with open(os.path.join(folder, "entry"), "rb") as file:
        plugin, bytecode, *added = map(os.fsdecode, file.read().split(b"\0")[:-1])
    os.environ.pop("GIT_TIA_ENTRY", None)
    os.environ["GIT_TIA_JOB"] = os.path.join(folder, "job")
    os.environ["GIT_TIA_BYTECODE"] = bytecode
    home = os.path.dirname(os.path.dirname(__file__))
    if home not in sys.path:
        sys.path.append(home)
    _load_first(config, plugin)
    end = given.index("--") if "--" in given else len(given)
    words = [*given[:end], *added, *given[end:]]
    # Some projects look for their options there.
    if given == sys.argv[1:]:
        sys.argv[1:] = words
    return ["-p", plugin, *words]


def _wrap(config: Any, folder: str) -> None:
    real = config._prepareconfig

    def prepare(args: Any = None, *rest: object, **options: object) -> object:
        given = sys.argv[1:] if args is None else [args] if hasattr(args, "__fspath__") else args
        if type(given) is list and given not in _QUESTIONS:
            config._prepareconfig = real
            args = _enter(config, folder, given)
        return real(args, *rest, **options)

    config._prepareconfig = prepare


def _arrive(config: Any, folder: str | None) -> None:
    if folder:
        _wrap(config, folder)
    else:
        _load_first(config, "git_tia.plugin")


class _Waiter:
    """Acts as soon as pytest's module has been executed, since the next step may be its main()."""

    def __init__(self, folder: str | None) -> None:
        self._folder = folder

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name != _CONFIG:
            return None
        others = [each for each in sys.meta_path if each is not self and hasattr(each, "find_spec")]
        specs = (finder.find_spec(name, path, target) for finder in others)
        spec: Any = next(filter(None, specs), None)

        def exec_module(module: Any) -> None:
            del spec.loader.exec_module
            sys.meta_path.remove(self)
            spec.loader.exec_module(module)
            _arrive(module, self._folder)

        if spec:
            spec.loader.exec_module = exec_module
        return spec


def install(folder: str | None) -> None:
    """Both the native recorder and PYTHONPATH lead here, since either may not get through."""
    if any(type(finder).__module__ == __name__ for finder in sys.meta_path):
        return
    config = sys.modules.get(_CONFIG)
    if not config:
        sys.meta_path.insert(0, _Waiter(folder))
    elif config._prepareconfig.__module__ == _CONFIG:  # A .pth file has imported it.
        _arrive(config, folder)


# That is how a new worker of xdist runs the source that it is sent. It has its arguments already.
if __name__ == "__channelexec__":
    install(None)
