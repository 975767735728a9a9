"""Notes that code has asked something whose answer the recorder does not keep."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from git_tia.callers import TOOL, Callers
from git_tia.scopes import Scopes

_SOCKET_EVENTS = ("connect", "getaddrinfo", "gethostbyaddr", "gethostbyname", "sendmsg", "sendto")


def audited(scopes: Scopes, callers: Callers) -> dict[str, Callable[[tuple[Any, ...]], None]]:
    def on_socket(_arguments: tuple[Any, ...]) -> None:
        if callers.find(2).kind is not TOOL:
            scopes.add("unseen", "a socket")

    return {f"socket.{event}": on_socket for event in _SOCKET_EVENTS}
