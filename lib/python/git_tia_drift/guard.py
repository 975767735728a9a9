"""
Notes what replayed code tries to do to the world, and gives its writes stand-ins whose content can
be compared. It protects nothing: the kernel does.
"""

from __future__ import annotations

import _posixsubprocess
import _thread
import builtins
import errno
import io
import itertools
import os
import sys
import tempfile
from collections.abc import Callable
from typing import Any

_WRITES = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
# These functions of os report success, so that the code after them still runs.
_PRETENDED = [
    *("chmod", "chown", "lchown", "link", "mkdir", "mkfifo", "mknod", "remove", "rename"),
    *("replace", "rmdir", "symlink", "truncate", "unlink", "utime"),
]
# Audit events that are noted, with the arguments that describe the attempt.
_NOTED = {
    **{f"os.{name}": slice(0, 1) for name in _PRETENDED},
    **{f"socket.{name}": slice(1, 2) for name in ("bind", "connect", "sendmsg", "sendto")},
    **{f"socket.get{name}": slice(0, 2) for name in ("addrinfo", "nameinfo")},
    **{f"socket.gethostby{name}": slice(0, 1) for name in ("addr", "name")},
    **{f"os.{name}": slice(0, 2) for name in ("exec", "posix_spawn", "removexattr", "setxattr")},
    **{f"os.{name}": slice(0, 1) for name in ("fork", "forkpty", "system")},
    **{f"os.{name}": slice(1, 2) for name in ("kill", "killpg")},
    "subprocess.Popen": slice(1, 3),
    "sqlite3.connect": slice(0, 1),
    "syslog.syslog": slice(1, 2),
}
# What these go on to do has no stand-in. It would go unreported, and be there for the next call.
_STOPPED = {
    *(f"os.{name}" for name in ("exec", "fork", "forkpty", "posix_spawn", "system")),
    *("subprocess.Popen", "sqlite3.connect"),
}

_real_open, _real_os_open, _real_unlink = io.open, os.open, os.unlink


class _StandIn:
    """Unlike a function, and like the built-in that it replaces, it never binds as a method."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self._function(*arguments, **named)


class Guard:
    def __init__(self, stage: str, shadows: str) -> None:
        """Writes go to files in the directory `shadows`, where a later read finds them."""
        self._stage = stage + "/"
        self._shadows = shadows + "/"
        self._attempts: list[tuple[object, ...]] = []
        self._written: dict[str, str] = {}
        self._numbers = itertools.count()
        self._is_in_call = False
        self.read: set[str] = set()
        self.on_exec: Callable[[str], None] = lambda _file: None
        self._main_thread = _thread.get_ident()
        os.makedirs(shadows, exist_ok=True)
        # The first call of this writes a file, to see whether it can.
        tempfile.gettempdir()
        builtins.open = io.open = _StandIn(self._open)
        os.open = _StandIn(self._os_open)
        for name in _PRETENDED:
            if hasattr(os, name):
                setattr(os, name, self._pretend(name))
        # multiprocessing starts its processes with no audit event.
        _posixsubprocess.fork_exec = _StandIn(self._fork_exec)
        sys.addaudithook(self._audit)

    def begin(self) -> None:
        self._attempts = []
        # With these, the names of temporary files are the same in each replay.
        tempfile._name_sequence = map("{:08}".format, itertools.count())  # type: ignore[attr-defined]
        self._is_in_call = True

    def end(self) -> list[tuple[object, ...]]:
        self._is_in_call = False
        for path, shadow in sorted(self._written.copy().items()):
            with _real_open(shadow, "rb") as file:
                self._attempts.append(("write", self._show(path), file.read()))
            _real_unlink(shadow)
        self._written.clear()
        return self._attempts

    def _show(self, value: object) -> object:
        if isinstance(value, (str, bytes, os.PathLike)):
            return os.fsdecode(value).removeprefix(self._stage)
        return value

    def _note(self, *attempt: object) -> None:
        self._attempts.append(tuple(map(self._show, attempt)))

    @staticmethod
    def _stop() -> None:
        raise PermissionError(errno.EPERM, "git tia drift does not let replayed code do this")

    def _fork_exec(self, arguments: object, *_rest: object) -> None:
        self._note("start", arguments)
        self._stop()

    def _pretend(self, name: str) -> _StandIn:
        action = {"unlink": "remove", "replace": "rename"}.get(name, name)

        def pretend(*arguments: object, **_named: object) -> None:
            paths = [self._absolute(argument) for argument in arguments[:2]]
            shadow = self._written.get(paths[0]) if paths else None
            if action == "rename" and shadow and len(paths) == 2:
                self._written[paths[1]] = self._written.pop(paths[0])
                return
            shown = [path or argument for path, argument in zip(paths, arguments, strict=False)]
            self._note(action, *shown[: 1 if name == "mkdir" else 2])

        return _StandIn(pretend)

    @staticmethod
    def _absolute(file: object) -> str:
        is_path = isinstance(file, (str, bytes, os.PathLike))
        return os.path.abspath(os.fsdecode(file)) if is_path else ""  # type: ignore[arg-type]

    def _redirect(self, file: Any, is_writing: bool, keeps_content: bool) -> Any:
        if not (is_writing or self._written):
            return file
        path = self._absolute(file)
        if not path or path == os.devnull or path.startswith(self._shadows) or os.path.isdir(path):
            return file
        if is_writing and path not in self._written:
            shadow = f"{self._shadows}{os.getpid()}-{next(self._numbers)}"
            content = b""
            if keeps_content and os.path.isfile(path):
                with _real_open(path, "rb") as original:
                    content = original.read()
            with _real_open(shadow, "wb") as copy:
                copy.write(content)
            self._written[path] = shadow
        return self._written.get(path, file)

    def _open(self, file: Any, mode: str = "r", *arguments: Any, **named: Any) -> Any:
        # An opener gets to os.open() by itself, and may take `file` for a directory.
        if not named.get("opener"):
            if "x" in mode and os.path.exists(file):
                raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), file)
            target = self._redirect(file, bool(set(mode) & set("wax+")), "w" not in mode)
            stream: Any = _real_open(target, mode.replace("x", "w"), *arguments, **named)
            if target is not file:
                binary = getattr(stream, "buffer", stream)
                getattr(binary, "raw", binary).name = os.fspath(file)
            return stream
        descriptor = named.pop("opener")(file, _flags_of(mode))
        return _real_open(descriptor, mode, *arguments, **named)

    def _os_open(self, path: Any, flags: int, mode: int = 0o777, **named: Any) -> int:
        target = self._redirect(path, bool(flags & _WRITES), not flags & os.O_TRUNC)
        if target is not path:
            flags &= ~os.O_EXCL
        return _real_os_open(target, flags, mode, **named)

    def _audit_open(self, file: object, flags: int) -> None:
        path = self._absolute(file)
        if not path or path == os.devnull or path.startswith(self._shadows):
            return
        if flags & _WRITES:
            self._note("open for writing", path)
        else:
            self.read.add(path)

    def _is_own_work(self, event: str, arguments: tuple[Any, ...]) -> bool:
        """Python's bookkeeping, or between calls that of the supervisor and the stand-ins."""
        if arguments and isinstance(arguments[0], str) and "/__pycache__" in arguments[0]:
            return event not in _STOPPED
        is_between_calls = not self._is_in_call and _thread.get_ident() == self._main_thread
        return is_between_calls and event in ("os.fork", "os.kill", "os.remove")

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        """It stays on between calls, when finalizers and leftover threads still run."""
        if event not in _AUDITED or self._is_own_work(event, arguments):
            return
        if event == "exec":
            self.on_exec(getattr(arguments[0], "co_filename", ""))
        elif event == "open":
            self._audit_open(arguments[0], arguments[2])
        elif event != "sqlite3.connect" or arguments[0] not in ("", ":memory:"):
            self._note(event, *arguments[_NOTED[event]])
            if event in _STOPPED:
                self._stop()


_AUDITED = {"exec", "open", *_NOTED}


def _flags_of(mode: str) -> int:
    access = os.O_RDWR if "+" in mode else os.O_RDONLY if "r" in mode else os.O_WRONLY
    extra = {"w": os.O_TRUNC, "a": os.O_APPEND, "x": os.O_EXCL}
    return access | os.O_CLOEXEC | sum(os.O_CREAT | extra[key] for key in extra if key in mode)
