"""`ascendc-skills mcp`."""

import argparse
from importlib.util import find_spec

from ascendc_skills.cli.reply import Reply
from ascendc_skills.errors import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The verify tool runs the files that it is given, with your rights. There is no sandbox."


def run(args: argparse.Namespace) -> Reply:
    if not find_spec("mcp"):
        raise InputError(
            "the MCP SDK is missing; install this package again with its extra, as in `pip install '.[mcp]'`"
        )
    from ascendc_skills.server import build  # the SDK takes a second to load

    build(args.root).run("stdio")
    return Reply({}, "")
