"""The parts of a source file that pages show."""

import re
import textwrap
from pathlib import Path

from ascendc_skills.library.files import FileError, read_text

_MARKER = re.compile(r"(?://|#)\s*(region|endregion)\s*:\s*(\S+)", re.IGNORECASE)


class SourceFile:
    """A file with its `region: NAME` and `endregion: NAME` comments paired up. Regions may nest and overlap."""

    def __init__(self, path: Path) -> None:
        self._lines: list[str] = []
        self.regions: dict[str, slice] = {}
        opened: dict[str, tuple[int, int]] = {}  # the marker's line in the file, and its place in `_lines`
        for number, line in enumerate(read_text(path).split("\n"), 1):
            if not (marker := _MARKER.fullmatch(line.strip())):
                self._lines.append(line.rstrip())
                continue
            name = marker[2]
            if marker[1].lower() == "region":
                if name in opened or name in self.regions:
                    raise FileError(path, number, f"a second region is named `{name}`")
                opened[name] = number, len(self._lines)
            elif name in opened:
                self.regions[name] = slice(opened.pop(name)[1], len(self._lines))
            else:
                raise FileError(path, number, f"the region `{name}` ends but is not open")
        for name, (number, _) in opened.items():
            raise FileError(path, number, f"the region `{name}` has no `endregion: {name}`")

    def text(self, region: str | None = None) -> str:
        """A region or the whole file: dedented, without markers, and without blank lines around it."""
        lines = self._lines if region is None else self._lines[self.regions[region]]
        return textwrap.dedent("\n".join(lines)).strip("\n")
