"""Builds a program from an Ascend C file: preprocess, rewrite, compile, link."""

import os
import resource
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from ascendc_skills.cpp.rewrite import Source, rewrite
from ascendc_skills.errors import InputError

INCLUDE = Path(__file__).with_name("include")
MOST_SOURCE = 8 << 20  # bytes in the file; eight times as many after preprocessing
MOST_MEMORY = 4 << 30  # bytes of heap for the compiler, and for each process of the program
MOST_SECONDS = 60

_COMMON = ["-std=c++17", "-fno-pie", "-pipe", "-fdiagnostics-color=never", "-fmax-errors=20", "-w"]
# Outlined sanitizer checks, served by runtime.cpp, show each raw load and store. -g1 maps addresses to lines.
_HOOKS = ["-O0", "-g1", "-fsanitize=kernel-address", "-fno-builtin", "-ffp-contract=off", "-fno-strict-aliasing"]
_SETTINGS = ["asan-instrumentation-with-call-threshold=0", "asan-stack=0", "asan-globals=0"]
_LINK = ["-no-pie", "-Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset"]
_runtimes: dict[tuple[str, ...], bytes] = {}  # the compiled runtime, for each compiler


class CompileError(Exception):
    """The compiler's own message."""


@dataclass
class Program:
    binary: BinaryIO  # open, and already unlinked, so that nothing is left however we end
    source: Source


def find_compiler() -> list[str] | None:
    """`CXX`, or g++. The runtime needs Linux."""
    command = shlex.split(os.environ.get("CXX", "")) or ["g++"]
    return command if sys.platform == "linux" and shutil.which(command[0]) else None


def limit_resources(pid: int) -> None:
    for kind, most in (
        (resource.RLIMIT_DATA, MOST_MEMORY),
        (resource.RLIMIT_FSIZE, MOST_MEMORY),
        (resource.RLIMIT_CORE, 0),
    ):
        with suppress(ProcessLookupError):
            soft, hard = resource.prlimit(pid, kind)
            resource.prlimit(pid, kind, (most if soft < 0 else min(soft, most), hard))


@contextmanager
def process_group(command: Sequence[str], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """A process that is killed on the way out, with all that it started."""
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True, **options) as process:
        try:
            limit_resources(process.pid)
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def building(
    path: Path, arch: int, flags: Sequence[str] = (), harness: Callable[[Source], str] | None = None
) -> Iterator[Callable[[], Program]]:
    """Start to compile, and give a function that waits for the program. A `harness` writes its `main`."""
    compiler = find_compiler()
    if compiler is None:
        raise InputError("running Ascend C needs Linux and g++, or another C++ compiler named by CXX")
    if path.stat().st_size > MOST_SOURCE:
        raise InputError(f"{path} is larger than the limit of {MOST_SOURCE >> 20} MB")
    deadline = time.monotonic() + MOST_SECONDS
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="ascendc-skills-")))
        environment = os.environ | {"TMPDIR": str(folder), "LC_ALL": "C"}

        def start(*arguments: object) -> Callable[[], None]:
            command = [*compiler, *_COMMON, *map(str, arguments)]
            process = stack.enter_context(process_group(command, stderr=subprocess.PIPE, env=environment))

            def finish() -> None:
                try:
                    _, message = process.communicate(timeout=deadline - time.monotonic())
                except subprocess.TimeoutExpired:
                    raise InputError(f"{path} did not compile within {MOST_SECONDS} s") from None
                if process.returncode:
                    raise CompileError(message.decode(errors="replace"))

            return finish

        unit, runtime, main, binary = (folder / name for name in ("unit.ii", "runtime.o", "main.o", "program"))
        renamed = ["-Dmain=emu_own_main", "-include", "emu/harness.h"] if harness else []
        prelude = [f"-D__NPU_ARCH__={arch}", "-I", INCLUDE, "-include", "emu/registry.h", *renamed]
        preprocessed = start("-E", *flags, *prelude, "-x", "c++", path.absolute(), "-o", unit)
        compiled_runtime = None
        if tuple(compiler) in _runtimes:
            runtime.write_bytes(_runtimes[tuple(compiler)])
        else:
            compiled_runtime = start("-O1", "-I", INCLUDE, "-c", INCLUDE.with_name("runtime.cpp"), "-o", runtime)
        preprocessed()
        if unit.stat().st_size > 8 * MOST_SOURCE:
            raise InputError(f"{path} grows past the limit of {8 * MOST_SOURCE >> 20} MB when it is preprocessed")
        source = rewrite(os.fsdecode(unit.read_bytes()), str(INCLUDE))
        unit.write_bytes(os.fsencode(source.text + (harness(source) if harness else "")))
        option = "-mllvm=-" if "clang" in Path(compiler[0]).name else "--param="
        compiled = start(*_HOOKS, *(option + setting for setting in _SETTINGS), "-c", unit, "-o", main)

        def finish() -> Program:
            compiled()
            if compiled_runtime:
                compiled_runtime()
                _runtimes[tuple(compiler)] = runtime.read_bytes()
            start(*_LINK, main, runtime, "-o", binary)()
            return Program(binary.open("rb"), source)

        yield finish
