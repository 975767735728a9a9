"""Runs the command in argv on a terminal, and does what the lines of its input say.

await REGEX    reads until the screen shows that, and goes on after it
do COMMAND     runs a shell command
idle           for a second, nothing is printed and the watching process does not run
interrupt      presses Ctrl-C; all processes have to end
"""

import os
import pty
import re
import select
import signal
import subprocess
import sys
from pathlib import Path

PATIENCE = 60


def read(terminal, seconds):
    """None if nothing comes, and empty once no process has the terminal open."""
    if not select.select([terminal], [], [], seconds)[0]:
        return None
    try:
        text = os.read(terminal, 65536).decode(errors="replace")
    except OSError:
        return ""
    print(text, end="", flush=True)
    return text


def switches(git):
    """How often git's child has been scheduled."""
    (watch,) = Path(f"/proc/{git}/task/{git}/children").read_text().split()
    return re.findall(r".*ctxt_switches.*", Path(f"/proc/{watch}/status").read_text())


def drive(git, terminal):
    seen = ""
    for line in sys.stdin.read().splitlines():
        order, _, rest = line.partition(" ")
        if order == "await":
            while not (found := re.search(rest, seen, re.DOTALL)):
                text = read(terminal, PATIENCE)
                assert text, f"did not see {rest}"
                seen += text
            seen = seen[found.end() :]
        elif order == "do":
            subprocess.run(rest, shell=True, check=True)
        elif order == "idle":
            while text := read(terminal, 0.5):
                seen += text
            before = switches(git)
            assert read(terminal, 1) is None and "saved" not in seen, "it ran again"
            assert switches(git) == before, "it is not asleep"
        else:
            assert order == "interrupt"
            os.write(terminal, b"\x03")
            while text := read(terminal, PATIENCE):
                pass
            assert text == "", "it goes on"
            assert os.waitstatus_to_exitcode(os.waitpid(git, 0)[1]) in (-signal.SIGINT, 130)


def main():
    git, terminal = pty.fork()
    if not git:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        os.execvpe(sys.argv[1], sys.argv[1:], {**os.environ, "NO_COLOR": "1"})
    try:
        drive(git, terminal)
    except BaseException:
        os.killpg(git, signal.SIGKILL)
        raise


main()
