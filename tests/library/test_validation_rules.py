"""Each rule of `validate`, broken in a tree that is otherwise valid."""

import shutil

import pytest

SKILL = "skills/ascendc-toy/SKILL.md"
PAGE = "skills/ascendc-toy/references/copy.md"
TAIL = "skills/ascendc-toy/references/deep/tail.md"
ASSET = "skills/ascendc-toy/assets/copy_in.asc"
ROUTES, EXAMPLES, GUIDE = "routes.yaml", "example-routes.yaml", "docs/guide.md"
ASSETS = "skills/ascendc-toy/assets"


def test_the_tree_starts_valid(tree):
    assert tree.problems() == []


@pytest.mark.parametrize(
    ("file", "old", "new", "line", "words"),
    [
        (TAIL, "---\n", "", 1, "must start with front matter"),
        (TAIL, "summary: One line.\n", "", 2, "lacks `summary`"),
        (TAIL, "One line.", "Rule: one line.", 3, "bad YAML"),
        (TAIL, "一句话。", "One line.", 4, "`summary_zh` must be text in Chinese"),
        (TAIL, "data-copy", "[a, b]", 5, "`topic` must be one kebab-case id"),
        (TAIL, "data-copy", "Data Copy", 5, "`topic` must be one kebab-case id"),
        (TAIL, ", 搬运", "", 6, "a Chinese keyword"),
        (TAIL, "copy, ", "", 6, "an English keyword"),
        (TAIL, " [2201, 3510]", "\n- 2201\n- 910", 9, "2201 or 3510, not 910"),
        (TAIL, "checks: []", "chekcs: []", 8, "unknown key `chekcs`"),
        (TAIL, "checks: []", "topic: other", 8, "duplicate key 'topic'"),
        (TAIL, "checks: []", "checks:\n- copy-in\n- copy_out", 10, "no check has the id `copy_out`"),
        (SKILL, "name: ascendc-toy", "name: toy", 2, "that of the folder"),
        (SKILL, "Copies data.", "x" * 1025, 3, "1 to 1024 characters"),
        (SKILL, "Copies data.", "Copies data.\ntopic: copy", 4, "unknown key `topic`"),
        (SKILL, "<!-- /routes -->", "", 7, "needs one line"),
        (SKILL, "Data must", "Data may", 7, "stale: the route table"),
        (ROUTES, f"[{PAGE}]", PAGE, 3, "must be a list"),
        (ROUTES, "Toy:", "12:", 3, "a key of `routes.paradigms` must be text"),
        (ROUTES, "  skills:", "    Toy: []\n  skills:", 4, "duplicate key 'Toy'"),
        (ROUTES, "  skills:", "  skills:\n    ascendc-gone: []", 5, "no skills/ascendc-gone/SKILL.md"),
        (ROUTES, "      - when", "      - when: Never\n      - when", 6, "lacks `page`"),
        (ROUTES, "      - when", "      - when: Never\n        page: skills/x.md\n      - when", 7, "does not exist"),
        (ROUTES, "copy.md]", "gone.md]", 3, "does not exist"),
        (ROUTES, f"[{PAGE}]", f"[{ASSET}]", 3, "it is no page"),
        (ROUTES, f"[{PAGE}]", "[../outside.md]", 3, "leaves the tree"),
        (ROUTES, f"[{PAGE}]", '["skills/\\0"]', 3, "does not exist"),
        (EXAMPLES, "ascendc:", "cuda:", 4, "unknown key `cuda`"),
        (EXAMPLES, "OldToy", "Toy", 5, "duplicate key"),
        (EXAMPLES, "assets]", "gone]", 4, "does not exist"),
        (EXAMPLES, f"OldToy: [{ASSETS}]", f"OldToy: [{ASSET}]", 5, "it is no folder"),
        (EXAMPLES, f"OldToy: [{ASSETS}]", "OldToy: [/elsewhere]", 5, "leaves the tree"),
        (EXAMPLES, f"OldToy: [{ASSETS}]", "OldToy: 3", 5, "must be a mapping from languages"),
        (PAGE, "8);", "16);", 15, "stale: the code differs"),
        (PAGE, "<!-- source:", "<!--", 15, "has no source"),
        (PAGE, "8);\n```", "8);", 15, "never closed"),
        (PAGE, "8);\n```", "8);\n\nProse.\n\n```sh\nls\n```", 15, "never closed"),
        (PAGE, "#body", "#loop", 14, "no region `loop`; it has body"),
        (PAGE, "copy_in.asc#", "gone.asc#", 14, "is no file"),
        (PAGE, f"{ASSET}#body", ROUTES, 14, "neither in a skill's assets/ nor in checks/"),
        (PAGE, f"{ASSET}#body", f"{ASSETS}/../../../../x.asc", 14, "leaves the tree"),
        (PAGE, f"{ASSET}#body", "checks/toy/_shared.py", 14, "is empty"),
        (GUIDE, "See", f"<!-- source: {ASSET} -->\n\nSee", 3, "directly above a code fence"),
    ],
)
def test_an_edit_that_breaks_a_rule(tree, file, old, new, line, words):
    tree.edit(file, old, new)
    tree.assert_problem(file, line, words)


@pytest.mark.parametrize(
    ("markdown", "line", "words"),
    [
        ("[x](gone.md)", 1, "does not exist"),
        ("One `code\nspan` and\nthen [x](gone.md)", 3, "does not exist"),
        ("| a |\n| - |\n| b |\n| [x](gone.md) |", 4, "does not exist"),
        ("![x](gone.svg)", 1, "does not exist"),
        ("[x][name]\n\n[name]: gone.md", 1, "does not exist"),
        ('<p>\n<img src="gone.svg">\n</p>', 2, "does not exist"),
        (f"[x]({'n' * 5000})", 1, "does not exist"),
        ("[x](#gone)", 1, "no heading has that anchor"),
        ("[x](../copy.md#Copy-In)", 1, "no heading has that anchor"),
        ("[x](../../assets/copy_in.asc#L2)", 1, "only a Markdown file"),
        ("[x](../../../../checks/toy/copy_in.py)", 1, "leaves the tree of skills/"),
        ("[x](../../../../skills/ascendc-toy/SKILL.md)", 1, "leaves the tree of skills/"),
        ("[x](/skills/ascendc-toy/SKILL.md)", 1, "leaves the tree"),
        ("<file:///notes.md>", 1, "leaves the tree"),
        *((f"```{name}\nx\n```", 1, "has no source") for name in ("c++", "C", "cc", "asc", "py", " Python", "{.cpp}")),
        ('~~~cpp title="x"\nx\n~~~', 1, "has no source"),
        ("1. Step\n\n   ```cpp\n   x\n   ```", 3, "has no source"),
        ("> ```py\n> x\n> ```", 1, "has no source"),
        ("<details>\n```cpp\nx\n```\n</details>", 2, "sees no code fence"),
        ("    ```cpp\n    x\n    ```", 1, "sees no code fence"),
        ("```console\nhello\n```", 1, "must start with a line"),
        ("```console\n$ ls\n```", 2, "runs only ascendc-skills"),
        ("```console\n$ ascendc-skills validate\n```", 2, "cannot run `validate`"),
        ("```console\n$ ascendc-skills refresh\n```", 2, "cannot run `refresh`"),
        ("```console\n$ ascendc-skills cat\n```", 2, "required: file"),
        ("```console\n$ ascendc-skills --help\n```", 2, "help depends on the terminal"),
        ("```console\n$ ascendc-skills cat 'x\n```", 2, "No closing quotation"),
        ("```console\n$ ascendc-skills cat README.md\n$ ascendc-skills cat gone\n```", 3, "gone:1: cannot read"),
        ("```console\n$ ascendc-skills cat checks/toy/copy_in.py\nTILE = 9\n```", 1, "stale: the output"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_markdown_that_breaks_a_rule(tree, shown, markdown, line, words):
    above = tree.read(TAIL) + "\n"
    tree.write(TAIL, above + markdown + "\n")
    tree.assert_problem(TAIL, above.count("\n") + line, words)


@pytest.mark.parametrize(
    "markdown",
    [
        "[web](https://example.org/x#y) <me@example.org> `[code](gone.md)` <!-- [hidden](gone.md) -->",
        "## Twice\n## Twice\n[a](#twice) [b](#twice-1)",
        '<a id="here"></a>\n\n[a](#here) [b](../checks/toy/) [c](../routes.yaml?plain=1)',
        f"[a](../{TAIL}#%E5%B0%BE%E5%9D%97-tail)",
        "````markdown\n```cpp\n[x](gone.md)\n```\n````\n```sh\nls\n```\n```text\n$ x\n```",
        "<!-- source: README.md -->\n```markdown\n# Toy\n\nRead [the guide](docs/guide.md#guide).\n```",
        "<div>\n<![odd]>\n</div>",
    ],
)
def test_markdown_that_is_fine(tree, markdown):
    tree.write("docs/more.md", markdown)
    assert tree.problems() == []


@pytest.mark.parametrize(
    ("file", "words"),
    [
        (f"{ASSETS}/deep/copy_out.asc", "the recipe has no check"),
        (f"{ASSETS}/deep/copy-in.asc", "recipe id `copy-in` is also"),
        ("checks/toy/copy_out.py", "the check has no page"),
        ("checks/zoo/copy_in.py", "check id `copy-in` is also"),
        ("checks/loose.py", "must be checks/AREA/NAME.py"),
        ("skills/ascendc-toy/references/loose.asc", "below a skill's assets/"),
        ("skills/ascendc-toy/loose.md", "below a skill's references/"),
    ],
)
def test_a_file_that_breaks_a_rule(tree, file, words):
    tree.write(file, "")
    tree.assert_problem(file, 1, words)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("// endregion: body", "", ":2: the region `body` has no `endregion"),
        ("// region: body", "", ":4: the region `body` ends but is not open"),
        ("}", "// region: body", ":5: a second region"),
    ],
)
def test_unpaired_regions_are_reported_where_they_are_shown(tree, old, new, words):
    tree.edit(ASSET, old, new)
    tree.assert_problem(PAGE, 14, ASSET + words)


def test_links_from_docs_stay_in_the_tree(tree):
    tree.write("../outside.md", "")
    tree.write("docs/more.md", "\n[x](../../outside.md)")
    tree.assert_problem("docs/more.md", 2, "leaves the tree")


def test_pages_that_only_docs_and_each_other_link_to_are_not_reached(tree):
    other = TAIL.replace("tail", "other")
    tree.add_page(other, "Other")
    tree.write(other, tree.read(other) + "[a](tail.md)")
    tree.edit(TAIL, "# The tail", "[b](other.md)")
    assert tree.problems() == []
    tree.edit(PAGE, "[the tail](deep/tail.md#尾块-tail)", "it")
    tree.edit(GUIDE, "See", f"See [it](../{TAIL})")
    assert [problem[:2] for problem in tree.problems()] == [(other, 1), (TAIL, 1)]
    tree.assert_problem(TAIL, 1, "no index reaches", alone=False)


def test_a_skill_needs_its_entry_page_and_page_ids_are_unique(tree):
    tree.add_page("skills/toy/references/copy.md", "Copy in")
    tree.assert_problem("skills/toy/SKILL.md", 1, "has no SKILL.md", alone=False)
    tree.assert_problem("skills/toy/references/copy.md", 1, "page id `toy/copy` is also", alone=False)


def test_a_symbolic_link_counts_as_where_it_leads(tree):
    outside = (tree.root / ASSET).rename(tree.root.parent / "outside.asc")
    (tree.root / ASSET).symlink_to(outside)
    problems = tree.problems()
    assert [problem[:2] for problem in problems] == [(ASSET, 1), (PAGE, 12), (PAGE, 14)]
    assert all("leaves the tree" in message for _, _, message in problems)


@pytest.mark.parametrize(
    ("data", "line", "words"),
    [("a\n中".encode("gbk"), 2, "not UTF-8"), (b"a" * 2**21, 1, "limit"), ("\n" + ">" * 500, 2, "20 levels")],
    ids=["gbk", "big", "deep"],
)
def test_an_unreadable_file(tree, data, line, words):
    tree.write("docs/more.md", data)
    tree.assert_problem("docs/more.md", line, words)


def test_files_saved_on_windows_give_the_same_answer(tree):
    tree.edit(PAGE, "8);", "16);")
    before = tree.problems()
    for path in tree.root.rglob("*.*"):
        tree.write(path, "\ufeff" + tree.read(path).replace("\n", "\r\n"))
    assert tree.problems() == before != []


def test_named_files_alone_are_reported_and_run(tree, shown):
    tree.write("docs/more.md", "```console\n$ ascendc-skills cat README.md\n```\n")
    tree.edit(PAGE, "8);", "16);")
    for name in (PAGE, str(tree.root / PAGE), "skills"):
        assert [problem[:2] for problem in tree.problems(name)] == [(PAGE, 15)]
    assert tree.problems(TAIL) == []
    assert shown == []


def test_a_wheel_has_no_docs_or_readme(tree):
    shutil.rmtree(tree.root / "docs")
    (tree.root / "README.md").unlink()
    assert tree.problems() == []


@pytest.mark.parametrize("command", ["validate", "refresh"])
def test_bad_usage_is_exit_2(tree, command):
    status, answer = tree.run(command, "gone.md")
    assert status == 2 and "gone.md is no page" in answer["error"]
    (tree.root / ROUTES).unlink()
    status, answer = tree.run(command)
    assert status == 2 and "not a knowledge base" in answer["error"]
