"""`ascendc-skills search`."""

import argparse
import textwrap
from dataclasses import asdict

from ascendc_skills.cli.reply import Reply
from ascendc_skills.errors import InputError
from ascendc_skills.library.catalog import Catalog
from ascendc_skills.library.stored_index import load_index

_NOTHING = "no page matches; these skills cover Ascend C kernels alone, so try an API's name or what the kernel does"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "query", nargs="+", help="a question, a symptom or an API's name; after `--` if it starts with -"
    )
    parser.add_argument("-n", type=int, default=5, metavar="N", help="the most results (default: 5)")


def run(args: argparse.Namespace) -> Reply:
    if args.n < 1:
        raise InputError("-n takes a number above 0")
    results = load_index(Catalog(args.root)).search(" ".join(args.query), args.n)
    entries = [
        f"{each.id}#{each.section}: {each.title}\n{textwrap.indent(textwrap.fill(each.snippet, 116), '    ')}"
        for each in results
    ]
    text = "\n".join([*entries, "read one with: ascendc-skills show ID"]) if results else _NOTHING
    return Reply({"results": list(map(asdict, results))}, text)
