"""`ascendc-skills route`."""

import argparse
from pathlib import Path

from ascendc_skills.cli.reply import Reply
from ascendc_skills.library.catalog import Catalog
from ascendc_skills.library.routing import route
from ascendc_skills.library.spec import LANGUAGES, read_spec
from ascendc_skills.library.yaml_file import YamlFile

_MATMUL_KEYS = ("implementation_route", "selected_scenario", "reason", "way_out")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--spec", type=Path, required=True, help="YAML such as `op: {language: ascendc, paradigms: [Reduction]}`"
    )
    parser.add_argument(
        "--language", type=str.lower, choices=LANGUAGES, help="overrides the spec's; there is no default"
    )


def run(args: argparse.Namespace) -> Reply:
    answer = route(Catalog(args.root), read_spec(YamlFile.read(args.spec), args.language))
    lines = [f"language: {answer['language']}"]
    for label, folders in answer["examples"].items():
        lines += [f"[{label}]", *(f"  {folder}" for folder in folders)]
    if not answer["examples"]:
        lines.append("(no example for these labels in this language)")
    lines += [f"{key}: {answer[key]}" for key in _MATMUL_KEYS if answer.get(key)]
    lines += [f"page: {page}" for page in answer["pages"]]
    lines += [f"note: {note}" for note in answer["notes"]]
    return Reply(answer, "\n".join(lines))
