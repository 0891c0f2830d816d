"""Holds a user's Python, which runs in this process, to the limits on time, memory and output."""

import resource
import signal
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from types import FrameType

from ascendc_skills.cpp.compiler import MOST_MEMORY
from ascendc_skills.npu.limits import Limits
from ascendc_skills.npu.sites import Location


@contextmanager
def contained(limits: Limits) -> Iterator[None]:

    def expire(_: int, frame: FrameType | None) -> None:
        fault = limits.timeout()
        while frame and str(frame.f_globals.get("__package__")).partition(".")[0] in ("ascendc_skills", "numpy"):
            frame = frame.f_back
        fault.finding.lines = (
            [("at", Location(frame.f_code.co_filename, frame.f_lineno or frame.f_code.co_firstlineno))] if frame else []
        )
        raise fault

    previous = signal.signal(signal.SIGALRM, expire)
    memory = resource.getrlimit(resource.RLIMIT_DATA)
    signal.setitimer(signal.ITIMER_REAL, limits.seconds, 1)
    resource.setrlimit(resource.RLIMIT_DATA, (2 * MOST_MEMORY if memory[0] < 0 else memory[0], memory[1]))
    try:
        with redirect_stdout(limits):
            yield
    finally:
        stop_timer()
        signal.signal(signal.SIGALRM, previous)
        resource.setrlimit(resource.RLIMIT_DATA, memory)


def stop_timer() -> None:
    signal.setitimer(signal.ITIMER_REAL, 0)
