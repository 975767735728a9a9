"""
The options --tia and --no-tia, which the wheel adds to pytest. The recorder has to be in a process
from its start, so this hands the run over to `git tia run`, which starts pytest anew.

Every start of pytest imports this, so what only --tia needs is imported late. PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator

import pytest

# With these, pytest lists or explains, and runs no test. An editor finds the tests that way.
_QUESTIONS = ("collectonly", "help", "markers", "show_fixtures_per_test", "showfixtures", "version")
_DEBUGGERS = ("debugpy", "pydevd")
_RUN: pytest.StashKey[Callable[[], int]] = pytest.StashKey()
_OBSTACLE: pytest.StashKey[str] = pytest.StashKey()


class _Obstacle(Exception):
    """Why the tests run here, with none left out."""


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("tia", "test impact analysis")
    group.addoption(
        "--tia",
        action="store_true",
        help="run only the tests that lack a valid pass, and record them; see git-tia(1)",
    )
    group.addoption("--no-tia", action="store_false", dest="tia", help="undo --tia")


def _find_program() -> str:
    """An editor need not have the environment's programs on PATH."""
    import importlib.metadata
    import shutil

    for distribution in importlib.metadata.distributions(name="git-tia"):
        for file in distribution.files or ():
            if file.name == "git-tia" and os.access(file.locate(), os.X_OK):
                return os.path.normpath(file.locate())
    program = shutil.which("git-tia")
    if not program:
        raise _Obstacle("the program git-tia is missing")
    return program


def _find_root() -> str:
    import subprocess

    question = ["git", "rev-parse", "--show-toplevel", "--verify", "HEAD"]
    try:
        answer = subprocess.run(question, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        raise _Obstacle("git finds no commit here") from None
    return os.fsdecode(answer.rsplit(b"\n", 2)[0])


def _is_watched() -> bool:
    """A debugger, a profiler or `coverage run` would not follow into another process."""
    monitoring = getattr(sys, "monitoring", None)
    has_tool = monitoring and any(map(monitoring.get_tool, range(3)))
    return bool(has_tool or sys.gettrace() or sys.getprofile() or sys.modules.keys() & _DEBUGGERS)


def _own_command(arguments: list[str]) -> list[str] | None:
    """How pytest was started, unless another program has called it."""
    main = getattr(sys.modules["__main__"], "__file__", None) or ""
    is_pytest = os.path.basename(main) in ("pytest", "py.test") or main == os.path.join(
        os.path.dirname(pytest.__file__), "__main__.py"
    )
    if not is_pytest or arguments != sys.argv[1:]:
        return None
    return [sys.executable, *sys.orig_argv[1 : len(sys.orig_argv) - len(arguments)]]


def _first_environment() -> dict[bytes, bytes]:
    """Python and plugins have set variables since, and will again."""
    try:
        with open("/proc/self/environ", "rb") as file:
            entries = [each.partition(b"=") for each in file.read().split(b"\0")]
    except OSError:
        return dict(os.environb)
    return {name: value for name, _, value in entries if name}


def _find_runner(config: pytest.Config, root: str) -> str:
    """The script that has called pytest.main(), unless it may have set up what tests need."""
    if config.invocation_params.plugins:
        raise _Obstacle("the caller of pytest has given it plugins of its own")
    file = getattr(sys.modules["__main__"], "__file__", None)
    path = os.path.realpath(file) if file else ""
    if not path or (path.startswith(root + os.sep) and not path.startswith(sys.prefix + os.sep)):
        raise _Obstacle("a script of the project has called pytest")
    return path


def _hand_over(config: pytest.Config) -> Callable[[], int]:
    """Become `git tia run` if pytest is the program. Otherwise return a function that runs it."""
    import shlex
    import signal
    import subprocess

    if _is_watched():
        raise _Obstacle("a debugger or a tracer is watching this process")
    program, root = _find_program(), _find_root()
    arguments = list(map(os.fspath, config.invocation_params.args))
    own = _own_command(arguments)
    flags = subprocess._args_from_interpreter_flags()  # type: ignore[attr-defined]
    command = own or [sys.executable, *flags, "-m", "pytest"]
    words = [program, "run", "--pytest", shlex.join(command), "--", *arguments]
    sys.stdout.flush()
    if own:
        for number in signal.SIGPIPE, signal.SIGXFSZ:  # Python ignores these.
            signal.signal(number, signal.SIG_DFL)
        os.execve(program, words, _first_environment())
    runner = _find_runner(config, root)
    # An editor's runner has put the folder of its own plugin on the import path.
    added = [each for each in sys.path if each and runner.startswith(each + os.sep)]
    path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), *added]))
    variables = {**os.environ, "PYTHONPATH": path}
    return lambda: subprocess.call(words, env=variables)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Iterator[None]:
    """No conftest.py has run yet, and the streams are not captured."""
    options = vars(early_config.known_args_namespace)
    is_under_git_tia = "GIT_TIA_JOB" in os.environ
    if options.get("tia") and not any(map(options.get, _QUESTIONS)) and not is_under_git_tia:
        try:
            early_config.stash[_RUN] = _hand_over(early_config)
        except _Obstacle as obstacle:
            early_config.stash[_OBSTACLE] = str(obstacle)
    yield


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> int | None:
    if hasattr(config, "workerinput"):  # of xdist
        return None
    if _OBSTACLE in config.stash:
        print(f"tia: {config.stash[_OBSTACLE]}, so no test is left out", file=sys.stderr)
    return config.stash[_RUN]() if _RUN in config.stash else None
