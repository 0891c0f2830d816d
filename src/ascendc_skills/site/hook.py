"""The MkDocs hook: it publishes README.md, skills/, checks/ and docs/ as they are written for GitHub."""

import html
import re
from functools import cache
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.plugins import event_priority
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page
from mkdocs.utils import copy_file

from ascendc_skills.library.catalog import Catalog
from ascendc_skills.library.document import PARSER
from ascendc_skills.library.files import FileError
from ascendc_skills.library.sections import Slugs
from ascendc_skills.site.additions import with_facts, with_finding_links
from ascendc_skills.site.files import published_paths, site_file
from ascendc_skills.site.navigation import llms_txt, navigation
from ascendc_skills.site.search import add_keywords

LIST_MARKER = re.compile(r" *((?:[-+*]|\d+[.)]) +)")


@cache
def _catalog(config_file: str) -> Catalog:
    return Catalog(Path(config_file).parent)


@event_priority(100)
def on_files(files: Files, config: MkDocsConfig) -> Files:
    _catalog.cache_clear()  # `mkdocs serve` builds again after each edit
    catalog = _catalog(config.config_file_path)
    for file in [file for file in files if file.src_dir == config.docs_dir]:
        files.remove(file)
    try:
        published = published_paths(catalog)
    except FileError as error:
        raise PluginError(str(error)) from None
    for path in sorted(published):
        files.append(file := site_file(catalog, path, published, config))
        if file.is_documentation_page() and path.is_file():  # agents read the raw file, beside its page
            copy_file(str(path), str(Path(config.site_dir, file.src_uri)))
    for path in Path(__file__).with_name("assets").iterdir():
        files.append(File.generated(config, f"assets/{path.name}", abs_src_path=str(path)))
    files.append(
        File.generated(config, "llms.txt", content=llms_txt(catalog, config.site_name, config.site_description))
    )
    config.nav = navigation(catalog)
    return files


def on_page_markdown(markdown: str, page: Page, config: MkDocsConfig, files: Files) -> str:
    config.mdx_configs["toc"]["slugify"] = Slugs()
    if page.is_homepage:
        page.meta["hide"] = ["navigation", "toc"]
    if "summary" in page.meta:
        page.meta["description"] = page.meta["summary"]
    for key in page.meta.keys() & {"title", "description"}:  # the theme writes these into HTML as they are
        page.meta[key] = html.escape(str(page.meta[key]))
    return _with_wide_lists(markdown)


def on_page_content(content: str, page: Page, config: MkDocsConfig, files: Files) -> str:
    catalog = _catalog(config.config_file_path)

    def url(path: Path) -> str:
        return files.src_uris[catalog.name(path)].url_relative_to(page.file)

    return with_finding_links(with_facts(content, catalog.root / page.file.src_uri, catalog, url), catalog, url)


@event_priority(-100)
def on_post_build(config: MkDocsConfig) -> None:
    catalog = _catalog(config.config_file_path)
    pages = {File.generated(config, catalog.name(page.path), content="").url: page for page in catalog.pages.values()}
    add_keywords(Path(config.site_dir, "search", "search_index.json"), pages)


def _with_wide_lists(markdown: str) -> str:
    """Respace GitHub's lists for Python-Markdown, which wants a blank line above one and four spaces for each level."""
    lines = markdown.split("\n")
    margins = [""] * len(lines)
    for token in PARSER.parse(markdown):
        start, end = token.map or (0, 0)
        if token.type.endswith("_list_open") and token.level == 0:
            margins[start] = "\n"
        elif token.type == "list_item_open" and (marker := LIST_MARKER.match(lines[start])):
            for index in range(start + 1, end):
                margins[index] += " " * (4 - len(marker[1]))
    return "\n".join(margin + line if line else line for margin, line in zip(margins, lines, strict=True))
