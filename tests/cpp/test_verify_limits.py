"""A program that runs away gives a finding, and leaves no process and no file behind."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

KERNEL_LINE = 18
POSIX = 'extern "C" int getpid(), fork(), pause(), raise(int); extern "C" long write(int, const void*, size_t);'
NOTE_PID = 'FILE* pids = fopen("pids", "a"); fprintf(pids, "%d\\n", getpid()); fclose(pids);'


def eventually(condition):
    for _ in range(6000):
        if condition():
            return True
        time.sleep(0.01)
    return False


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


@pytest.fixture
def leftovers(tmp_path, monkeypatch):
    """Checks afterwards that the processes named in the file `pids` have ended, and that TMPDIR is empty."""
    scratch, pids = tmp_path / "scratch", tmp_path / "pids"
    scratch.mkdir()
    pids.touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.setattr("tempfile.tempdir", None)
    yield pids
    assert eventually(lambda: all(map(has_ended, pids.read_text().split())))
    assert not list(scratch.iterdir())


@pytest.mark.parametrize("loop", ["for (;;) {}", "for (;;) PipeBarrier<PIPE_V>();", "while (xGm.GetValue(0) < 1) {}"])
def test_an_endless_loop_is_stopped_at_its_line(command, program, leftovers, loop):
    (finding,) = command("verify", program(top=POSIX, kernel=NOTE_PID + loop), "--timeout", 0.4)["findings"]
    assert (finding["kind"], [at["line"] for at in finding["locations"]]) == ("timeout", [KERNEL_LINE])
    assert leftovers.read_text()


@pytest.mark.parametrize(
    ("where", "text", "code"),
    [
        ("kernel", 'for (;;) ::printf("%4000d\\n", 1);', "resource-limit"),
        ("host", "for (;;) static_cast<void>(new char[1 << 28]);", "resource-limit"),
        ("host", "aclrtMalloc(&x, size_t{1} << 40, ACL_MEM_MALLOC_HUGE_FIRST);", "resource-limit"),
        ("kernel", "raise(9);", "resource-limit"),
        ("kernel", "struct S { static int f(int n) { return f(n + 1) + 1; } }; S::f(0);", "crash"),
        ("kernel", "tile[64 / zero];", "crash") if os.uname().machine == "x86_64" else ("kernel", "Trap();", "crash"),
        ("host", "if (!fork()) { { NOTE } for (;;) pause(); } return 1;".replace("NOTE", NOTE_PID), "wrong-result"),
    ],
)
def test_a_runaway_gives_a_finding(command, program, leftovers, where, text, code):
    reply = command("verify", program(top=POSIX, **{where: f"{{ {NOTE_PID} }} {text}"}))
    assert (reply["status"], [finding["code"] for finding in reply["findings"]]) == (1, [code])
    assert len(reply["stdout"]) < 100_000


@pytest.mark.parametrize("record", ["\\xff{", "[7]", '[["add",5,0,"Lzz 9"]]'])
def test_a_spoilt_record_is_a_crash(command, program, record):
    """A wild store can reach the buffer of records. The sample stands in for it by writing to the channel."""
    line = record.replace('"', '\\"')
    text = f'const char line[] = "{line}\\n"; write(atoi(getenv("ASCENDC_SKILLS_CHANNEL")), line, sizeof(line) - 1);'
    top = f'{POSIX} extern "C" int atoi(const char*); extern "C" char* getenv(const char*);'
    path = program(top=top, kernel=f"#ifdef CORE\n{text}\n#endif".join("\n\n"), host=text)
    for flags in [], ["-DCORE"]:
        assert [finding["code"] for finding in command("verify", path, *flags)["findings"]] == ["crash"]


@pytest.mark.parametrize(("moment", "number"), [("running", signal.SIGINT), ("compiling", signal.SIGTERM)])
def test_an_interruption_leaves_nothing(program, write, leftovers, monkeypatch, moment, number):
    if moment == "compiling":
        monkeypatch.setenv("CXX", f"sh {write('slow.sh', 'sleep 600 & echo $! >> pids; wait')}")
    argv = [sys.executable, "-m", "ascendc_skills", "verify", program(top=POSIX, kernel=NOTE_PID + "for (;;) {}")]
    with subprocess.Popen(
        argv, stderr=subprocess.PIPE, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)
    ) as child:
        assert eventually(leftovers.read_text)
        child.send_signal(number)
        assert (child.communicate(timeout=60)[1], child.returncode) == (b"", 130)
