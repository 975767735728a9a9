"""
usage: kill-points.py COUNT SEED DIRECTORY COMMAND CHECK

Starts the shell command in a fresh copy of the directory, kills it, and runs the check, COUNT
times over. Every other kill hits the command alone, just before one of its calls that changes a
file or starts a program. The rest hit it and all that it has started, after a part of its time.
"""

import collections
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

CALLS = "/^(p?write(64|v)?|(un)?link(at)?|rename(at2?)?|(mk|rm)dir(at)?|ftruncate|clone3?|wait4)$"
MAX_TRIES = 5


class Target:
    def __init__(self, directory, command):
        self.directory, self.command = directory, command
        self.pristine = shutil.copytree(directory, f"{directory}.pristine", symlinks=True)
        self.trace = Path(f"{directory}.trace")

    def restore(self):
        shutil.rmtree(self.directory)
        shutil.copytree(self.pristine, self.directory, symlinks=True)

    def start(self, *strace_options):
        self.restore()
        tracer = ["strace", "-o", self.trace, *strace_options] if strace_options else []
        return subprocess.Popen(
            [*tracer, "sh", "-c", self.command],
            cwd=self.directory,
            # LeakSanitizer does not work under ptrace.
            env=os.environ | {"LSAN_OPTIONS": "detect_leaks=0"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )

    def calls(self):
        """Each as its name, and how many of that name there have been."""
        self.start("-e", f"trace={CALLS}", "-e", "signal=none", "-qq").communicate()
        names = [line.partition("(")[0] for line in self.trace.read_text().splitlines()]
        counts = collections.Counter(name for name in names if name.isidentifier())
        return [(name, nth + 1) for name in sorted(counts) for nth in range(counts[name])]

    def duration(self):
        process = self.start()
        began = time.monotonic()
        process.communicate()
        return time.monotonic() - began

    def kill_before(self, name, nth):
        process = self.start("-e", f"trace={name}", "-e", f"inject={name}:signal=KILL:when={nth}")
        process.communicate()
        return process.returncode == -signal.SIGKILL

    def kill_after(self, seconds):
        process = self.start()
        try:
            process.communicate(timeout=seconds)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            process.communicate()
        return process.returncode == -signal.SIGKILL


def main():
    count, seed, directory, command, check = sys.argv[1:]
    chance = random.Random(f"{seed} {directory}")
    target = Target(Path(directory).resolve(), command)
    calls, duration = target.calls(), target.duration()
    chance.shuffle(calls)
    kills = 0
    # A command can be over before its point comes, which is no kill.
    for _ in range(MAX_TRIES * int(count)):
        if kills % 2 == 0 and calls:
            point = calls.pop()
            is_killed = target.kill_before(*point)
        else:
            point = chance.random() * duration
            is_killed = target.kill_after(point)
        kills += is_killed
        if is_killed and subprocess.run(["sh", "-c", check], cwd=directory).returncode:
            sys.exit(f"the check failed after kill {kills}, at {point}")
        if kills == int(count):
            return
    sys.exit(f"only {kills} of {count} kills came in time")


main()
