"""`ascendc-skills explain`."""

import argparse
import difflib

from ascendc_skills.cli.reply import Reply
from ascendc_skills.errors import InputError
from ascendc_skills.library.catalog import Catalog

FINDINGS = "debugging/findings/"  # a finding's page has this id, followed by its code


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("code", help="a finding's code, such as overwrite-before-read")


def run(args: argparse.Namespace) -> Reply:
    catalog = Catalog(args.root)
    pages = {name.removeprefix(FINDINGS): page for name, page in catalog.pages.items() if name.startswith(FINDINGS)}
    code = args.code.strip().lower().replace("_", "-").rpartition("[")[2].rstrip("]:")  # `error[code]:` works too
    if code not in pages:
        known = difflib.get_close_matches(code, pages) or sorted(pages)
        raise InputError(f"no finding is called {args.code!r}; try {', '.join(known)}")
    page = pages[code]
    result = {"id": FINDINGS + code, "path": str(page.path), "title": page.title, "topic": page.topic}
    return Reply({"results": [result | {"snippet": page.summary, "text": page.body}]}, page.body.strip())
