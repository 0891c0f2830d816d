"""`ascendc-skills explain`."""

import argparse
import difflib
import re

from ascendc_skills.cli.reply import Reply
from ascendc_skills.errors import InputError
from ascendc_skills.library.pages import Page, read_page

_LONGEST = 80  # characters of the argument that count
_MARKER = re.compile(r"^<!--.*-->\n", re.MULTILINE)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("code", help="a finding's code, such as overwrite-before-read, or a device's, such as 507035")


def run(args: argparse.Namespace) -> Reply:
    skills = args.root / "skills"
    references = skills / "ascendc-debugging" / "references"
    paths = {path.stem: path for path in sorted(references.glob("findings/*.md"))}
    code = _normalise(args.code)
    if code in paths:
        return _reply(read_page(paths[code], skills))
    for path in sorted(references.glob("*.md")):  # these list the kinds, the verdicts and the device's codes
        if code in map(_normalise, (page := read_page(path, skills)).keywords):
            return _reply(page)
    nearest = difflib.get_close_matches(code, paths, n=1) + [name for name in paths if code and code in name]
    hint = f"the nearest: {', '.join(list(dict.fromkeys(nearest))[:3])}; " if nearest else ""
    raise InputError(f"no finding is called {args.code[:_LONGEST]!r}; {hint}`explain findings` lists them all")


def _normalise(text: str) -> str:
    """The code in any spelling, or in the first line of a finding."""
    pasted = re.search(r"\[([\w-]+)\]", text[:_LONGEST])
    return "-".join(re.findall(r"[^\W_]+", pasted[1] if pasted else text[:_LONGEST])).lower()


def _reply(page: Page) -> Reply:
    text = _MARKER.sub("", page.body).strip()
    result = {"id": page.id, "path": str(page.path), "title": page.title, "topic": page.topic}
    return Reply({"results": [result | {"snippet": page.summary, "text": text}]}, f"{text}\n\nFrom {page.path}")
