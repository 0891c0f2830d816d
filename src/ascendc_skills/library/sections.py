"""A page's sections and their anchors, found without a Markdown parser, which a search has no time to load."""

import re
import unicodedata
from typing import NamedTuple

# A fenced block comes first, so that a `#` inside one is no heading.
_FENCED = r"^[ \t]*(?P<fence>(?P<mark>[`~])(?P=mark){2,})(?!(?P=mark)|(?<=`).*`)"
_FENCED += r"(?s:.*?)(?:\n[ \t]*(?P=fence)(?P=mark)*[ \t]*$|\Z)"
_HEADING = re.compile(rf"{_FENCED}|^(?P<marks>#{{1,6}}) +(?P<heading>.+)$", re.MULTILINE)
_MARKER = re.compile(r"^[ \t]*<!--.*-->\n", re.MULTILINE)
LINK = re.compile(r"\[([^][]*)\]\(([^()\s]*)\)")


class Slugs:
    """Gives the headings of one page, in order, the anchors that GitHub gives them."""

    def __init__(self) -> None:
        self._repeats: dict[str, int] = {}

    def __call__(self, heading: str, separator: str = "-") -> str:
        kept = (
            c for c in heading.lower() if c in " -" or unicodedata.category(c).startswith(("L", "M", "Nd", "Nl", "Pc"))
        )
        slug = base = "".join(kept).replace(" ", separator)
        while slug in self._repeats:
            self._repeats[base] += 1
            slug = f"{base}-{self._repeats[base]}"
        self._repeats[slug] = 0
        return slug


class Section(NamedTuple):
    level: int
    heading: str
    anchor: str
    text: str  # from its heading to the next one of any level


def without_markers(body: str) -> str:
    """A page as a reader wants it, with none of the comments that `refresh` goes by."""
    return _MARKER.sub("", body).strip()


def sections(body: str) -> list[Section]:
    found, slugs = [match for match in _HEADING.finditer(body) if match["marks"]], Slugs()
    ends = [*(match.start() for match in found[1:]), len(body)]
    headings = [LINK.sub(r"\1", match["heading"]).strip() for match in found]
    return [
        Section(len(match["marks"]), heading, slugs(heading), body[match.start() : end])
        for match, heading, end in zip(found, headings, ends, strict=False)
    ]
