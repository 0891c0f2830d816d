"""Adds keywords to the theme's search index, and makes Chinese findable however it is cut into words."""

import json
import re
from collections.abc import Mapping
from html import escape
from pathlib import Path

from ascendc_skills.library.pages import Page

_PAIR = re.compile("(?=([一-鿿]{2}))")  # the same range as in the separator of mkdocs.yml


def add_keywords(index: Path, pages: Mapping[str, Page]) -> None:
    """`pages` is by URL. Tags in front matter would go to each section too, and list them all as matches."""
    data = json.loads(index.read_bytes())
    for entry in data["docs"]:
        if page := pages.get(entry["location"]):
            pairs = dict.fromkeys(_PAIR.findall(" ".join([page.summary_zh, *page.keywords])))
            # style.css hides the last tag, which is no text to read.
            entry["tags"] = [*map(escape, page.keywords), " ".join([escape(page.summary), *pairs])]
    index.write_text(json.dumps(data, separators=(",", ":")))
