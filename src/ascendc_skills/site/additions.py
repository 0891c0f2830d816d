"""What the site adds to a page's HTML: the facts of its front matter, and a link from each finding to its page."""

import re
from collections.abc import Callable
from html import escape
from pathlib import Path

from ascendc_skills.chips import CHIPS
from ascendc_skills.library.catalog import Catalog, CheckEntry

Url = Callable[[Path], str]  # of a file of the tree, as seen from the page

_FINDING = re.compile(
    r'(?<=<span class="go">)(?P<severity>error|warning|advice)\[(?P<printed>[\w-]+)\]'
    r"|(?<=<td>)<code>(?P<listed>[\w-]+)</code>(?=</td>)"
)


def with_facts(content: str, path: Path, catalog: Catalog, url: Url) -> str:
    """Below the title: the Chinese summary, the chips, and each check with its two sources."""
    page = next((page for page in catalog.pages.values() if page.path == path), None)
    if page is None:
        return content
    chips = (f"<b>{chip}</b> {', '.join(chip.products)}" for arch, chip in CHIPS.items() if arch in page.chips)
    checks = [_check(catalog.checks[name], url) for name in page.checks if name in catalog.checks]
    rows = {"Chips": ["".join(f'<span class="chip">{chip}</span>' for chip in chips)], "Check": checks}
    facts = "".join(f"<dt>{name}</dt><dd>{'</dd><dd>'.join(items)}</dd>" for name, items in rows.items() if items)
    card = f'<div class="facts"><p lang="zh">{escape(page.summary_zh)}</p><dl data-search-exclude>{facts}</dl></div>'
    return content.replace("</h1>", f"</h1>{card}", 1) if "</h1>" in content else card + content


def _check(check: CheckEntry, url: Url) -> str:
    sources = (f'<a href="{url(path)}">{escape(path.name)}</a>' for path in (check.asset, check.path) if path)
    return f"<code>ascendc-skills check {escape(check.id)}</code>{''.join(sources)}"


def with_finding_links(content: str, catalog: Catalog, url: Url) -> str:
    """Each `error[code]` in a console block, and each code that fills a table's cell, leads to the code's page."""

    def link(match: re.Match[str]) -> str:
        page = catalog.pages.get(f"debugging/findings/{match['printed'] or match['listed']}")
        style = f' class="finding {match["severity"]}"' if match["severity"] else ""
        return f'<a{style} href="{url(page.path)}">{match[0]}</a>' if page else match[0]

    return _FINDING.sub(link, content)
