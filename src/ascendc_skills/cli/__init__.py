"""The command line. Each command is a module with `configure(parser)` and `run(args)`, imported only when used."""

import argparse
import importlib
import io
import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from ascendc_skills.cli.reply import Exit, Reply
from ascendc_skills.errors import InputError
from ascendc_skills.paths import ROOT

COMMANDS = {
    "check": "run the recipes' checks on the emulator",
    "verify": "run your own kernel on the emulator, and report what is wrong with it",
    "case": "write a starter case for a kernel, from its signature and tiling struct",
    "search": "find the pages that answer a question, in English or Chinese",
    "show": "print a page, one section of it, or an asset",
    "explain": "show the page of a finding",
    "route": "find the pages and examples for an operator's spec",
    "plan": "work out a tiling or a buffer layout",
    "install": "put the skills where your coding agent looks for them",
    "mcp": "serve search, read, route, explain, plan and verify to an MCP client on stdio",
    "validate": "check the pages, routes, links and code blocks",
    "refresh": "rewrite the generated blocks of the pages",
}


def parse(argv: Sequence[str], root: Path = ROOT) -> argparse.Namespace:
    """Parse a command line. `args.run(args)` then carries it out on the knowledge base under `root`."""
    parser = argparse.ArgumentParser(prog="ascendc-skills", description="Ascend C recipes, checked on an emulated NPU.")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if argv and argv[0] == name:
            module = importlib.import_module(f"{__name__}.{name}")
            command.add_argument("--json", action="store_true", help="print one JSON object")
            module.configure(command)
            command.set_defaults(run=module.run, root=root)
    return parser.parse_args(argv)


def main(argv: Sequence[str] | None = None) -> int:
    # Tiles are small: BLAS threads would only add start-up time and fight with --jobs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    args = parse(sys.argv[1:] if argv is None else argv)
    try:
        reply = args.run(args)
    except InputError as error:
        print(f"ascendc-skills {args.command}: {error}", file=sys.stderr)
        reply = Reply({"error": str(error)}, "", Exit.BAD_INPUT)
    except KeyboardInterrupt:
        return Exit.INTERRUPTED
    if output := json.dumps(reply.data, indent=2) if args.json else reply.text:
        _print(output)
    return int(reply.status)


def _print(text: str) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Chinese, on a terminal that lacks it
    try:
        print(text, flush=True)
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
