"""The real site, built once and read in Chromium. It is one test, so that parallel runs share one build."""

import random
import re
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from mkdocs.commands.build import build
from mkdocs.config import load_config
from playwright.sync_api import expect, sync_playwright

from ascendc_skills.library.catalog import Catalog
from ascendc_skills.paths import ROOT

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
DESKTOP, PHONE = {"width": 1280, "height": 720}, {"width": 360, "height": 740}
SEARCHES = {
    "DataCopyPad": "copies",
    "tail": "tail-block",
    "PipeBarrier<PIPE_V>": "pipes-and-flags",
    "双缓冲": "double-buffer",
    "UB溢出": "memory-exhausted",
}
MAIN_PAGES = [
    "index.html",
    "skills/ascendc-debugging/references/symptoms.html",
    "skills/ascendc-matmul-fusion/references/handshake.html",
    "skills/ascendc-paradigms/references/broadcast/adapters/ascendc/adam.html",
    "skills/ascendc-performance/assets/double_buffer.asc.html",
    "skills/ascendc-performance/SKILL.html",
]

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="no chromium on PATH; install it to test the site in a browser")


@pytest.fixture
def address(tmp_path):
    build(load_config(str(ROOT / "mkdocs.yml"), site_dir=str(tmp_path)))
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture
def page(address):
    """Fails on a script's error, a missing file, or a request to anywhere else."""
    faults = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])
        context = browser.new_context(base_url=address, viewport=DESKTOP, reduced_motion="reduce")
        context.route(lambda url: not url.startswith(address), lambda route: route.abort())
        context.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
        context.on("response", lambda response: response.status < 400 or faults.append(response.url))
        context.on("weberror", lambda error: faults.append(error.error))
        expect.set_options(timeout=30_000)
        yield context.new_page()
        browser.close()
    assert faults == []


def test_a_visit(page):
    for step in search, read_the_home_page, go_to_a_recipe, switch_to_dark, use_a_phone:
        step(page)


def search(page):
    """The fixed queries, and Chinese that only one page has in its keywords or its summary."""
    texts = {each.path: " ".join([each.summary_zh, *each.keywords]) for each in Catalog(ROOT).pages.values()}
    everything = " ".join(texts.values())
    words = [(word, path.stem) for path, text in texts.items() for word in re.findall("[一-鿿]{2}", text)]
    rare = random.Random(0).sample([(word, name) for word, name in words if everything.count(word) == 1], 4)
    page.goto("index.html")
    box, results = page.get_by_role("textbox", name="Search"), page.locator(".md-search-result__item")
    for query, name in [*SEARCHES.items(), *rare]:
        box.fill("")
        box.press("End")  # the theme reads the box when a key is released
        expect(results).to_have_count(0)
        box.fill(query)
        box.press("End")
        expect(page.locator(f".md-search-result__item:nth-child(-n+5) > a[href*='/{name}.html']").first).to_be_visible()
    box.press("Escape")
    # Each page load spends a second on indexing, which the later steps do not need.
    empty = {"config": {"lang": ["en"], "separator": " ", "pipeline": [], "fields": {}}, "docs": []}
    page.route("**/search_index.json", lambda route: route.fulfill(json=empty))


def read_the_home_page(page):
    page.goto("index.html")
    expect(page.locator("article > p").first).to_be_in_viewport(ratio=1)
    expect(page.locator("article pre:has(.finding)").first).to_be_in_viewport(ratio=1)
    page.locator(".finding").first.click()
    expect(page).to_have_url(re.compile("/findings/"))


def go_to_a_recipe(page):
    page.locator(".md-tabs").get_by_role("link", name="Performance").click()
    sidebar = page.locator(".md-sidebar--primary")
    sidebar.get_by_role("link", name="Transpose", exact=True).click()
    expect(sidebar.locator("a[href='gather.html']")).to_be_visible()
    sidebar.locator("a[href$='double-buffer.html']").click()
    facts = page.locator(".facts")
    expect(facts).to_contain_text(re.compile("双缓冲.*2201.*3510.*ascendc-skills check double-buffer"))
    assert page.locator("article img").first.evaluate("image => image.decode().then(() => image.naturalWidth)")
    expect(page.locator("td a[href$='findings/flag-left-set.html']").first).to_have_text("flag-left-set")
    for source, code in ("double_buffer.asc", "WaitFlag"), ("double_buffer.py", "wait_flag"):
        facts.get_by_role("link", name=source).click()
        expect(page.locator("article")).to_contain_text(code)
        page.go_back()


def switch_to_dark(page):
    white, body = "rgb(255, 255, 255)", page.locator("body")
    expect(body).to_have_css("background-color", white)
    page.get_by_title("Switch to dark").click()
    page.goto("index.html")
    expect(body).not_to_have_css("background-color", white)


def use_a_phone(page):
    page.set_viewport_size(PHONE)
    for path in MAIN_PAGES:
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], path
    page.locator(".md-header label[for=__drawer]").click()
    page.locator(".md-sidebar--primary a[href$='core-split.html']").click()
    expect(page).to_have_url(re.compile("core-split"))
