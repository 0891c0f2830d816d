"""`ascendc-skills case`."""

import argparse
from pathlib import Path

from ascendc_skills.checking.starter import starter_case
from ascendc_skills.chips import find_chip
from ascendc_skills.cli.reply import Exit, Reply
from ascendc_skills.errors import InputError
from ascendc_skills.npu import NotModelled


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It prints the case: save it, fill in each TODO, and give it to `verify --case`."
    parser.add_argument("file", type=Path, help="an Ascend C file with a __global__ function")
    parser.add_argument("--kernel", metavar="NAME", help="which one, if the file has several")
    parser.add_argument("--chip", default="2201", help="2201, 3510 or a product name (default: 2201)")
    for flag, metavar, text in ("-D", "NAME[=VALUE]", "define a macro"), ("-I", "DIR", "search here for headers"):
        parser.add_argument(
            flag, dest="flags", action="append", default=[], type=flag.__add__, metavar=metavar, help=text
        )


def run(args: argparse.Namespace) -> Reply:
    if not args.file.is_file():
        raise InputError(f"{args.file} is not a file")
    try:
        text = starter_case(args.file, find_chip(args.chip).arch, args.flags, args.kernel)
    except NotModelled as gap:
        return Reply({"not_modelled": {"name": gap.name}}, f"# not modelled: {gap.name}", Exit.NOT_MODELLED)
    return Reply({"case": text}, text.rstrip())
