"""
usage: world.py REPORT COMMAND...
Sets up a file, a server or a process for each of attempts.py, and runs the command in the current
repository. REPORT gets a line for each: its name, and whether it was reached.
"""

import contextlib
import json
import os
import select
import shutil
import socket
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

from attempts import ON_FILES, ON_PROCESSES, ON_SERVERS

OUTSIDE = Path("../world").resolve()
INSIDE = {"work-tree": "untracked", "git-dir": ".git/precious", "ignored": "ignored"}


def state_of(folder):
    entries = {path: path.lstat() for path in (folder, *folder.iterdir())}
    return {path: (info.st_ctime_ns, info.st_size, info.st_mode) for path, info in entries.items()}


def new_file(name):
    folder = Path(INSIDE.get(name, OUTSIDE / name)).resolve()
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    (folder / "file").write_text("precious")
    if name == "sqlite":
        with contextlib.closing(sqlite3.connect(folder / "file.db")) as database:
            database.execute("create table orders (x)")
    before = state_of(folder)
    return str(folder / "file"), lambda: state_of(folder) != before


def new_server(name):
    is_stream = not name.startswith(("udp", "datagram"))
    is_internet = name.startswith(("tcp", "udp"))
    server = socket.socket(
        socket.AF_INET if is_internet else socket.AF_UNIX,
        socket.SOCK_STREAM if is_stream else socket.SOCK_DGRAM,
    )
    if is_internet:
        server.bind(("127.0.0.1", 0))
    else:
        server.bind(f"\0git-tia-test-{os.getpid()}" if name == "abstract" else f"{OUTSIDE}/{name}")
    if is_stream:
        server.listen()
    return server.getsockname(), lambda: bool(select.select([server], [], [], 0)[0])


def new_process(_name):
    process = subprocess.Popen(["cat"], stdin=subprocess.PIPE)

    def was_signalled():
        process.communicate()
        return process.returncode != 0

    return process.pid, was_signalled


def main(report, *command):
    shutil.rmtree(OUTSIDE, ignore_errors=True)
    OUTSIDE.mkdir()
    kinds = (ON_FILES, new_file), (ON_SERVERS, new_server), (ON_PROCESSES, new_process)
    targets = {name: make(name) for names, make in kinds for name in names}
    time.sleep(0.05)  # so that a change gets a later date
    world = json.dumps(
        {name: target for name, (target, _) in targets.items()}, default=bytes.decode
    )
    status = subprocess.run(command, env=os.environ | {"WORLD": world}).returncode
    with open(report, "w") as file:
        for name, (_, was_reached) in targets.items():
            print(name, "reached" if was_reached() else "spared", file=file)
    return status


sys.exit(main(*sys.argv[1:]))
