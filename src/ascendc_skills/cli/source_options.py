"""The options of the commands that compile a user's file."""

import argparse
from pathlib import Path

from ascendc_skills.errors import InputError


def add_build_options(parser: argparse.ArgumentParser) -> None:
    for flag, name, metavar, text in (
        ("-D", "defines", "NAME[=VALUE]", "define a macro"),
        ("-I", "includes", "DIR", "search here for headers"),
    ):
        parser.add_argument(flag, dest=name, action="append", default=[], metavar=metavar, help=text)


def build_flags(args: argparse.Namespace) -> list[str]:
    if not all(args.defines):  # a bare -D would take the compiler's next argument
        raise InputError("-D takes NAME or NAME=VALUE")
    return [f"-D{name}" for name in args.defines] + [f"-I{Path(folder).absolute()}" for folder in args.includes]


def require_files(*paths: Path | None) -> None:
    for path in filter(None, paths):
        if not path.is_file():
            raise InputError(f"{path} is not a file")
