from pathlib import Path

import pytest

SAMPLES = Path(__file__).with_name("samples")


@pytest.fixture
def write(tmp_path):
    """Writes a file below a fresh folder, after replacing each key of `edits`."""

    def save(name, text, edits=()):
        text = text.read_text("utf-8") if isinstance(text, Path) else text
        for old, new in dict(edits).items():
            assert old in text
            text = text.replace(old, new)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
        return path

    return save


@pytest.fixture
def program(write):
    """Writes samples/program.asc with statements added to its kernel, to its host, or before both."""

    def make(kernel="", host="", top="", name="program.asc"):
        edits = {"/* kernel */": kernel, "/* host */": host, "/* top */": top}
        return write(name, SAMPLES / "program.asc", edits)

    return make
