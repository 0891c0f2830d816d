"""Runs cases on a compiled Ascend C file."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ascendc_skills.checking.case import Case
from ascendc_skills.checking.runner import Backend, Launcher
from ascendc_skills.cpp import harness
from ascendc_skills.cpp.compiler import building
from ascendc_skills.cpp.diagnose import explained, read_sources
from ascendc_skills.cpp.session import Session, session
from ascendc_skills.npu import Chip, Device
from ascendc_skills.npu.launch import Launch, Options
from ascendc_skills.npu.limits import Limits


def _entry(case: Case, through_host: bool) -> harness.Entry:
    if through_host and case.host:
        return harness.entry(case.host.function, case.template, case.host.args, is_host=True)
    return harness.entry(case.name, case.template, list(case.args.values()))


@dataclass
class _Launcher:
    device: Device
    session: Session
    entries: Sequence[harness.Entry]
    through_host: bool

    def launch(self, case: Case, args: Mapping[str, Any], options: Options) -> Launch | None:
        values = list(args.values())
        if self.through_host and case.host:
            values = [args[value] if isinstance(value, str) else value for value in case.host.args]
        index = self.entries.index(_entry(case, self.through_host))
        return self.session.run_entry(index, [case.blocks, *harness.numbers(values)], options)


class Compiled:
    """A file, built with a `main` that can launch each of these cases."""

    def __init__(self, path: Path, arch: int, cases: Iterable[Case], flags: Sequence[str] = ()) -> None:
        self._entries = list(dict.fromkeys(_entry(case, host) for case in cases for host in (False, True)))
        with (
            explained(),
            building(
                path,
                arch,
                flags,
                prelude='#define main emu_own_main\n#include "emu/harness.h"\n',
                ending=partial(harness.write_main, self._entries),
            ) as finish,
        ):
            self.program = finish()
        read_sources(self.program)

    def backend(self, limits: Limits, through_host: bool = False) -> Backend:
        """With `through_host`, a case that names a host function is launched by it."""

        @contextmanager
        def start(chip: Chip) -> Iterator[Launcher]:
            with session(self.program, chip, limits) as running:
                yield _Launcher(running.device, running, self._entries, through_host)

        return start

    def close(self) -> None:
        self.program.binary.close()
