"""The site of a small tree, built with the project's own configuration."""

import html
import re
from urllib.parse import unquote

import pytest
from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.exceptions import Abort

from ascendc_skills.paths import ROOT
from ascendc_skills.site import hook

PAGE = "skills/ascendc-toy/references/copy"
HEADINGS = {
    "Twice": "twice",
    "twice!": "twice-1",
    "尾块、对齐": "尾块对齐",
    "`TQue<VECIN>` & V_MTE2": "tquevecin--v_mte2",
    "A *[b](guide.md)* - 1.5 \\* c": "a-b---15--c",
}


def built(tree):
    tree.write("mkdocs.yml", (ROOT / "mkdocs.yml").read_bytes())
    build(load_config(str(tree.root / "mkdocs.yml"), hooks=[hook.__file__], strict=True))
    return tree.root / "site"


def test_what_validates_builds_with_every_link_alive_and_nothing_from_the_network(tree):
    tree.write(".ci/run", "make test\n")
    tree.write("docs/plot.svg", "<svg/>")
    links = "[a](../.ci/run) [b](../checks/toy/) ![c](plot.svg)"
    tree.write("docs/more.md", "".join(f"## {text}\n\n[x](#{slug}) {links}\n\n" for text, slug in HEADINGS.items()))
    assert tree.problems() == []
    folder = built(tree)
    assert re.findall(r'<h2 id="(.*?)"', tree.read("site/docs/more.html")) == list(HEADINGS.values())
    for page in set(folder.rglob("*.html")) - {folder / "404.html"}:
        for tag, url in re.findall(r'<(\w+) [^>]*?(?:href|src)="([^"#]+)', tree.read(page)):
            assert (tag == "a" and url.startswith("https:")) or (page.parent / unquote(url)).is_file(), (page, url)
    assert 'href="../assets/copy_in.asc.html"' in tree.read(f"site/{PAGE}.html")
    assert "DataCopy" in tree.read("site/skills/ascendc-toy/assets/copy_in.asc.html")


def test_navigation_follows_the_routes_and_keeps_titles_as_text(tree):
    tree.add_page("skills/ascendc-toy/references/a.md", "TQue<VECIN> & co")
    tree.edit("skills/ascendc-toy/SKILL.md", "Copies data.", 'Says "<b>".')
    built(tree)
    labels = re.findall(r'<span class="md-ellipsis">\s*(.*?)\s*</span>', tree.read("site/index.html"))
    wanted = ["Overview", "Copy in", "TQue<VECIN> & co", "The tail", "Guide"]
    assert [label for label in map(html.unescape, labels) if label in wanted] == wanted
    assert "<VECIN>" not in tree.read("site/skills/ascendc-toy/references/a.html")
    assert 'content="Says &quot;&lt;b&gt;&quot;."' in tree.read("site/skills/ascendc-toy/SKILL.html")


def test_lists_nest_as_on_github(tree):
    tree.write("docs/more.md", "Steps:\n1. One\n\n   ```sh\n   ls\n   ```\n\n2. Two\n   - inner\n     - innermost\n")
    built(tree)
    article = tree.read("site/docs/more.html").partition("<article")[2].partition("</article>")[0]
    assert " ".join(re.findall(r"<(/?[ou]l|pre)\b", article)) == "ol pre ul ul /ul /ul /ol"


@pytest.mark.parametrize("readme", ["[x](docs/guide.md#gone)", "[x](gone.md)", b"\xff"])
def test_a_faulty_page_fails_the_build(tree, readme):
    tree.write("README.md", readme)
    with pytest.raises(Abort):
        built(tree)
