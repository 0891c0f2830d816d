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
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from ascendc_skills.cpp.includes import included
from ascendc_skills.cpp.rewrite import Source, rewrite
from ascendc_skills.cpp.vendor_names import stand_in
from ascendc_skills.errors import InputError
from ascendc_skills.user_cache import cached, keep

INCLUDE = Path(__file__).with_name("include")
MOST_SOURCE = 8 << 20  # bytes in the file; eight times as many after preprocessing
MOST_MEMORY = 4 << 30  # bytes of heap for the compiler, and for each process of the program
MOST_SECONDS = 60

_RUNTIME = INCLUDE.with_name("runtime") / "main.cpp"
_COMMON = ["-std=c++17", "-fno-pie", "-pipe", "-fdiagnostics-color=never", "-fmax-errors=20"]
_LINES = ["-gdwarf-4", "-g1"]  # for machine addresses; addr2line 2.40 mistakes the files of DWARF 5
# Outlined sanitizer checks, served by runtime/pointers.h, show each raw load and store.
_HOOKS = ["-O0", "-fsanitize=kernel-address", "-fno-builtin", "-ffp-contract=off", "-fno-strict-aliasing"]
_SETTINGS = ["asan-instrumentation-with-call-threshold=0", "asan-stack=0", "asan-globals=0"]
_LINK = ["-no-pie", "-Wl,--as-needed", "-Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset"]
_INTERRUPTIONS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]
_FAST_LINKERS = ["lld", "gold"]  # the default one takes 0.1 s to read the C++ library
_STRICT = ["-Werror=narrowing", "-fno-exceptions"]  # as the vendor's compiler is for a kernel


class CompileError(Exception):
    """The compiler's own message."""


class Program(NamedTuple):
    binary: BinaryIO  # open, and already unlinked, so that nothing is left however we end
    source: Source


def find_compiler() -> list[str] | None:
    """`CXX`, or g++. The runtime needs Linux."""
    try:
        command = shlex.split(os.environ.get("CXX", "")) or ["g++"]
    except ValueError as error:
        raise InputError(f"cannot split the variable CXX: {error}") from None
    return command if sys.platform == "linux" and shutil.which(command[0]) else None


def lowered(kind: int, most: int) -> tuple[int, int]:
    """This process's limit on a resource, or `most` if that is less."""
    soft, hard = resource.getrlimit(kind)
    return most if soft < 0 else min(soft, most), hard


def spawn(stack: ExitStack, command: Sequence[str], **options: Any) -> subprocess.Popen[bytes]:
    """Start a process that is killed when `stack` closes, with all that it started."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, _INTERRUPTIONS)  # until the stack knows of the process
    try:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True, **options)
        stack.enter_context(process)
        stack.callback(_kill_group, process.pid)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
    return process


def _kill_group(pid: int) -> None:
    with suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)


class _Compiler(ExitStack):
    """Runs the compiler on behalf of one file, in a folder that goes when it closes."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        if not (command := find_compiler()):
            raise InputError("running Ascend C needs Linux and g++, or another C++ compiler named by CXX")
        if path.stat().st_size > MOST_SOURCE:
            raise InputError(f"{path} is larger than the limit of {MOST_SOURCE >> 20} MB")
        self.command, self.path, self.deadline = command, path, time.monotonic() + MOST_SECONDS
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="ascendc-skills-")))

    def start(self, *arguments: object, most_written: int = MOST_MEMORY) -> Callable[[], None]:
        """Start a step, and give a function that waits for it."""
        heap, file = lowered(resource.RLIMIT_DATA, MOST_MEMORY)[0], lowered(resource.RLIMIT_FSIZE, most_written)[0]
        # Set from outside, the limits would come too late for the programs that the compiler starts.
        limited = f'ulimit -c 0; ulimit -d {heap // 1024}; ulimit -f {file // 512}; exec "$@"'
        command = ["/bin/sh", "-c", limited, "sh", *self.command, *_COMMON, *map(str, arguments)]
        environment = os.environ | {"TMPDIR": str(self.folder), "LC_ALL": "C"}
        process = spawn(self, command, stderr=subprocess.PIPE, env=environment)

        def finish() -> None:
            try:
                _, message = process.communicate(timeout=self.deadline - time.monotonic())
            except subprocess.TimeoutExpired:
                raise InputError(f"{self.path} did not compile within {MOST_SECONDS} s") from None
            if process.returncode:
                raise CompileError(
                    message.decode(errors="replace") or f"{self.command[0]} exited with {process.returncode}"
                )

        return finish

    def parameter(self, setting: str) -> list[str]:
        """clang, which may also be called c++ or stand behind ccache, takes the sanitizer's settings in its own way."""
        names = (Path(shutil.which(word) or "").resolve().name for word in self.command)
        return ["-mllvm", f"-{setting}"] if any("clang" in name for name in names) else [f"--param={setting}"]

    def preprocess(self, arch: int, flags: Sequence[str], prelude: str, launches: bool = True) -> Source:
        first, unit = self.folder / "prelude.h", self.folder / "unit.ii"
        first.write_bytes(os.fsencode(f'#line 1 "<prelude>"\n#include "emu/registry.h"\n{prelude}'))
        parts = self.folder / "parts"  # of kernel_operator.h, which the vendor also offers one by one
        own = [f"-D__NPU_ARCH__={arch}", "-I", INCLUDE, "-isystem", parts, "-include", first]
        step, most = ["-E", "-w", *flags, *own, "-x", "c++", self.path.absolute(), "-o", unit], 8 * MOST_SOURCE
        while True:
            try:
                self.start(*step, most_written=most)()
                break
            except CompileError as error:
                if "File size limit exceeded" in str(error):
                    raise InputError(f"{self.path} passes the limit of {most >> 20} MB when preprocessed") from None
                if not stand_in(str(error), parts):
                    raise
        return rewrite(os.fsdecode(unit.read_bytes()).replace(f' "{first}"', ' "<prelude>"'), str(INCLUDE), launches)

    def runtime(self) -> Callable[[], Path]:
        """Start to compile the runtime, unless the user's cache has it. The function gives the object file."""
        tool = Path(shutil.which(self.command[0]) or "").stat()
        key = repr((self.command, tool.st_size, tool.st_mtime, os.uname().machine)).encode()
        key += "".join(included(_RUNTIME, [INCLUDE]).values()).encode()
        stored = cached(f"runtime-{zlib.crc32(key):08x}{zlib.adler32(key):08x}.o")
        with suppress(OSError):
            if stored.stat().st_size:
                return lambda: stored
        made = self.folder / "runtime.o"
        compiled = self.start("-O1", "-w", "-fno-exceptions", "-I", INCLUDE, "-c", _RUNTIME, "-o", made)

        def finish() -> Path:
            compiled()
            keep(stored, made.read_bytes())
            return made

        return finish


def preprocess(path: Path, arch: int, flags: Sequence[str] = (), prelude: str = "") -> Source:
    with _Compiler(path) as compiler:
        return compiler.preprocess(arch, flags, prelude)


def _raise(error: CompileError) -> Program:
    raise error


@contextmanager
def building(
    path: Path,
    arch: int,
    flags: Sequence[str] = (),
    *,
    prelude: str = "",
    ending: Callable[[Source], str] = lambda _: "",
    strict: bool = False,
    launches: bool = True,
) -> Iterator[Callable[[], Program]]:
    """Start to compile, and give a function that waits for the program or raises CompileError.

    `prelude` is preprocessed before the file, and `ending` writes plain C++ to follow it. Unless `strict`, the
    compiler's warnings are off, since a user's own build may have turned them off too.
    """
    with _Compiler(path) as compiler:
        runtime = compiler.runtime()
        try:
            source = compiler.preprocess(arch, flags, prelude, launches)
        except CompileError as error:
            yield partial(_raise, error)
            return
        unit, main, binary = (compiler.folder / name for name in ("unit.ii", "main.o", "program"))
        unit.write_bytes(os.fsencode(source.text + ending(source)))
        settings = [word for setting in _SETTINGS for word in compiler.parameter(setting)]
        settings += _STRICT if strict else ["-w"]
        step = [*_HOOKS, *_LINES, *settings, "-c", unit, "-o", main]
        compiled = compiler.start(*step)

        def finish() -> Program:
            try:
                compiled()
            except CompileError as error:
                if "; did you mean 'AscendC::" not in str(error):
                    raise
                # clang finds `Add<T>(tensor, ...)` through its arguments, and g++ does so only from C++20 on.
                compiler.start("-std=c++20", *step)()
            objects = main, runtime()
            fast = next((name for name in _FAST_LINKERS if shutil.which(f"ld.{name}")), None)
            compiler.start(*_LINK, *([f"-fuse-ld={fast}"] if fast else []), *objects, "-o", binary)()
            return Program(binary.open("rb"), source)

        yield finish
