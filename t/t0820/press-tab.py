"""Types each line of input and a tab into the shell in argv, and prints the line that results."""

import os
import pty
import re
import signal
import sys
from pathlib import Path

PROMPT = b"ready%"
TO_START, TO_END = "\x01", "\x05"


def await_text(terminal: int, pattern: bytes) -> None:
    seen = b""
    while not re.search(pattern, seen, re.DOTALL):
        seen += os.read(terminal, 4096)


def main() -> None:
    record = Path.home() / "typed"
    signal.alarm(120)
    shell, terminal = pty.fork()
    if not shell:
        os.execvpe(sys.argv[1], sys.argv[1:], {**os.environ, "TERM": "vt100", "LC_ALL": "C.UTF-8"})
    await_text(terminal, PROMPT)
    for line in sys.stdin.read().splitlines():
        keys = f"{line}\t{TO_START}echo {TO_END} >~/typed; echo do''ne\n"
        os.write(terminal, keys.encode())
        await_text(terminal, b"done.*" + PROMPT)
        sys.stdout.buffer.write(record.read_bytes())
    os.write(terminal, b"exit\n")
    os.waitpid(shell, 0)


main()
