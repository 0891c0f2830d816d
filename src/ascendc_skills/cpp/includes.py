"""The files that a source may include, whatever its macros turn out to be."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

_INCLUDE = re.compile(r'#[ \t]*include[ \t]*["<]([^">\n\0]+)')
_COMMENT = re.compile(r'//.*|/\*(?s:.*?)(?:\*/|\Z)|("(?:[^"\\\n]|\\.)*"?)')
_MOST_READ = 8 << 20  # characters of each file


def read_code(path: Path) -> str:
    """A file without its comments. Every line keeps its number."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return _COMMENT.sub(lambda match: match[1] or " " + "\n" * match[0].count("\n"), file.read(_MOST_READ))


def included(path: Path, searched: Sequence[Path] = ()) -> dict[Path, str]:
    """The code of a file, and of each header that is found beside its includer or in `searched`."""
    found: dict[Path, str] = {}
    waiting = [path]
    while waiting:
        if (file := waiting.pop().resolve()) not in found:
            found[file] = read_code(file)
            for name in dict.fromkeys(_INCLUDE.findall(found[file])):
                places = (folder / name for folder in (file.parent, *searched))
                waiting += [place for place in places if os.path.isfile(place)][:1]  # noqa: PTH113 (it cannot raise)
    return found


def folders(flags: Sequence[str]) -> list[Path]:
    """The folders that a compiler's flags add."""
    return [Path(flag[2:]) for flag in flags if flag.startswith("-I")]
