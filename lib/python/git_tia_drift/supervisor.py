"""Runs tasks in a child process, and starts another after a task that hangs or kills it."""

from __future__ import annotations

import contextlib
import faulthandler
import math
import mmap
import os
import select
import signal
import sys
import time
import traceback
from collections.abc import Callable

_TASK, _DEADLINE = 0, 1
_POLL_SECONDS = 0.02
_OWN_FAILURE = -1
_WATCHDOG_STATUS = 1
# Above any id that a kernel gives out.
_NO_PROCESS = 2**31 - 1


def _may_kill() -> bool:
    """Before Linux 6.12 a confined process can send no signal, not even to its own child."""
    try:
        os.kill(_NO_PROCESS, signal.SIGKILL)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return True


class Supervisor:
    """What has to outlive a child is in memory that both share: its task and its deadline."""

    def __init__(self, count: int) -> None:
        self._count = count
        # Each number is stored in one step, so the parent never sees half of one.
        self._shared = memoryview(mmap.mmap(-1, 16)).cast("d")
        self._index = 0
        self._watchdog_log = None if _may_kill() else os.open(os.devnull, os.O_WRONLY)

    def allow(self, seconds: float, cpu_seconds: float = 0) -> None:
        """Sets the limits of the task at hand. The processor's timer kills by itself."""
        self._shared[_TASK], self._shared[_DEADLINE] = self._index, time.monotonic() + seconds
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
        if self._watchdog_log is None:
            return
        # A child that cannot be killed ends itself, from a thread that needs no lock of Python's.
        if seconds < math.inf:
            faulthandler.dump_traceback_later(seconds, file=self._watchdog_log, exit=True)
        else:
            faulthandler.cancel_dump_traceback_later()

    def _work(self, perform: Callable[[int], None], finish: Callable[[], None]) -> None:
        status = 0
        try:
            while self._index < self._count:
                self.allow(math.inf)
                perform(self._index)
                self._index += 1
            self.allow(math.inf)
            finish()
        except BaseException:
            traceback.print_exc(file=sys.__stderr__)
            self._shared[_TASK] = _OWN_FAILURE
            status = 1
        os._exit(status)

    def _wait(self, child: int, lifeline: int) -> str | None:
        """How the child ended, or None if it ran out of time."""
        is_late = False
        # Code that closes the lifeline only costs some polling.
        while not (ended := os.waitpid(child, os.WNOHANG))[0]:
            if select.select([lifeline], [], [], _POLL_SECONDS)[0]:
                time.sleep(0.0005)
            if time.monotonic() > self._shared[_DEADLINE]:
                with contextlib.suppress(PermissionError):
                    os.kill(child, signal.SIGKILL)
                    is_late = True
        code = os.waitstatus_to_exitcode(ended[1])
        is_late |= code == _WATCHDOG_STATUS and time.monotonic() > self._shared[_DEADLINE]
        if is_late or code == -signal.SIGPROF:
            return None
        return f"exits with status {code}" if code >= 0 else f"dies of signal {-code}"

    def run(
        self,
        perform: Callable[[int], None],
        on_death: Callable[[int, str | None], None],
        finish: Callable[[], None] = lambda: None,
    ) -> None:
        """`perform` and then `finish` run in the child, and `on_death` in this process."""
        while True:
            self.allow(math.inf)
            lifeline, held = os.pipe()
            child = os.fork()
            if not child:
                self._work(perform, finish)
            os.close(held)
            death = self._wait(child, lifeline)
            os.close(lifeline)
            index = int(self._shared[_TASK])
            if index == _OWN_FAILURE:
                os._exit(1)
            if index == self._count:
                return
            on_death(index, death)
            self._index = index + 1
