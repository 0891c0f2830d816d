"""The MkDocs hook. It publishes files under their paths in the repository, so one relative link serves both."""

import html
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.plugins import event_priority
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page

from ascendc_skills.library.catalog import Catalog
from ascendc_skills.library.document import PARSER, Document
from ascendc_skills.library.files import FileError, exists, is_inside, read_text
from ascendc_skills.library.generated import fence_for
from ascendc_skills.library.route_table import as_text
from ascendc_skills.library.sections import Slugs

IMAGES = {".gif", ".jpeg", ".jpg", ".png", ".svg", ".webp"}
LEXERS = {".asc": "cpp", ".h": "cpp", ".py": "python"}
LIST_MARKER = re.compile(r" *((?:[-+*]|\d+[.)]) +)")


class Listing(File):
    """A source file or a folder shown as a page, which links find under the original's path."""

    def is_documentation_page(self) -> bool:
        return True


@event_priority(100)
def on_files(files: Files, config: MkDocsConfig) -> Files:
    catalog = Catalog(Path(config.config_file_path).parent)
    for file in [file for file in files if file.src_dir == config.docs_dir]:
        files.remove(file)
    try:
        published = _published(catalog)
    except FileError as error:
        raise PluginError(str(error)) from None
    for path in sorted(published):
        files.append(_site_file(catalog, path, published, config))
    config.nav = list(_navigation(catalog))
    return files


def on_page_markdown(markdown: str, page: Page, config: MkDocsConfig, files: Files) -> str:
    config.mdx_configs["toc"]["slugify"] = Slugs()
    for key in page.meta.keys() & {"title", "description"}:  # the theme writes these into HTML as they are
        page.meta[key] = html.escape(str(page.meta[key]))
    return _with_wide_lists(markdown)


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


def _published(catalog: Catalog) -> set[Path]:
    """The knowledge base, and whatever else of the tree its links lead to."""
    published = set()
    queue = list(catalog.files)
    while queue:
        path = queue.pop()
        if path not in published and path != catalog.root and is_inside(path, catalog.root) and exists(path):
            published.add(path)
            if path.suffix == ".md":
                queue += [link.target(path) for link in Document(path).links]
    return published


def _site_file(catalog: Catalog, path: Path, published: set[Path], config: MkDocsConfig) -> File:
    name = catalog.name(path)
    if (listing := _listing(path, published)) is None:
        return File.generated(config, name, abs_src_path=str(path), inclusion=InclusionLevel.NOT_IN_NAV)
    content = f"---\nsearch: {{exclude: true}}\n---\n# {as_text(name)}\n\n{listing}\n"
    file = Listing.generated(config, name, content=content, inclusion=InclusionLevel.NOT_IN_NAV)
    file.dest_uri = f"{name}/folder.html" if path.is_dir() else f"{name}.html"
    return file


def _listing(path: Path, published: set[Path]) -> str | None:
    """Markdown that shows a folder or a source file; None for what is published as it is."""
    if path.is_dir():
        names = [inner.relative_to(path).as_posix() for inner in sorted(published) if path in inner.parents]
        others = [inner.name for inner in sorted(path.glob("[!._]*")) if inner.is_file() and inner not in published]
        linked = [f"[{as_text(name)}]({quote(f'{path.name}/{name}')})" for name in names]
        return "\n".join(f"- {item}" for item in linked + [as_text(name) for name in others])
    if path.suffix.lower() in {".md", *IMAGES}:
        return None
    try:
        lines = read_text(path).rstrip().split("\n")
    except FileError:
        return None
    fence = fence_for(lines)
    return "\n".join([f'{fence}{LEXERS.get(path.suffix, path.suffix[1:] or "text")} linenums="1"', *lines, fence])


def _navigation(catalog: Catalog) -> Iterator[dict[str, object]]:
    yield {"Home": "README.md"}
    for skill, path in catalog.skills.items():
        pages = [page for page in catalog.pages.values() if page.skill == skill]
        entries = [{html.escape(page.title or page.id): catalog.name(page.path)} for page in pages]
        section = skill.removeprefix("ascendc-").replace("-", " ").capitalize()
        yield {section: [{"Overview": catalog.name(path)}, *entries]}
    if manual := [catalog.name(path) for path in catalog.markdown_files if path.is_relative_to(catalog.root / "docs")]:
        yield {"Manual": manual}
