"""The table in a SKILL.md that leads from a situation to a page."""

import html
import os
import re
from pathlib import Path
from urllib.parse import quote

from ascendc_skills.library.catalog import Catalog

_CODE_OR_MARKUP = re.compile(r"(?P<code>`[^`]+`)|[\\`*\[\]]|(?<![^\W_])_|_(?![^\W_])|(?P<html>[<~]|&(?=[\w#]))")


def route_table(catalog: Catalog, skill: Path) -> list[str]:
    """The lines between the markers of the SKILL.md at `skill`. A route that leads to no page has no row."""
    titles = {page.path: page.title or page.id for page in catalog.pages.values()}
    rows = [
        f"| {as_text(route.when)} | [{as_text(titles[route.target])}]({_href(route.target, skill.parent)}) |"
        for route in catalog.skill_routes
        if route.key == skill.parent.name and route.target in titles
    ]
    return ["", "| Situation | Page |", "| --- | --- |", *rows, ""] if rows else []


def as_text(text: str) -> str:
    """Markdown for a table cell that shows `text` as it is written, bar `code spans`."""

    def escape(match: re.Match[str]) -> str:
        if match["html"]:
            return html.escape(match[0]).replace("~", "&#126;")
        return match["code"] or f"\\{match[0]}"

    return _CODE_OR_MARKUP.sub(escape, " ".join(text.split())).replace("|", "\\|")


def _href(target: Path, folder: Path) -> str:
    return quote(Path(os.path.relpath(target, folder)).as_posix())
