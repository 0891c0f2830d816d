"""Lets an observer, such as the cost model's recorder, watch the runs of a case."""

from collections.abc import Iterator
from contextlib import contextmanager

from ascendc_skills.checking.runner import Backend, Launcher
from ascendc_skills.npu import Chip
from ascendc_skills.npu.core import Observer


def observed(backend: Backend, observer: Observer | None) -> Backend:
    @contextmanager
    def start(chip: Chip) -> Iterator[Launcher]:
        with backend(chip) as launcher:
            launcher.device.observer = observer
            yield launcher

    return start
