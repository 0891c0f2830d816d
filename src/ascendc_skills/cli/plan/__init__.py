"""`ascendc-skills plan`. Each planner is a module with `configure(parser)` and `run(args)`, imported only when used."""

import argparse
import importlib
from typing import Any

from ascendc_skills.cli.reply import Reply

PLANNERS = {
    "split": "divide elements or rows among cores, and each share into tiles that fit UB",
    "banks": "explain the UB bank conflicts of an instruction's operands, and place them to avoid those",
    "transpose": "choose a transpose strategy and its tiling",
    "buffers": "order and fuse an elementwise graph, and lay out its buffers and flags",
}


class _PlannerParser(argparse.ArgumentParser):
    """Loads its planner, and with it its options, once the command line has chosen it."""

    def parse_known_args(self, *args: Any, **kwargs: Any) -> Any:
        module = importlib.import_module(f"{__name__}.{self.get_default('planner')}")
        # No default, which would undo a --json that stands before the planner's name.
        self.add_argument("--json", action="store_true", default=argparse.SUPPRESS, help="print one JSON object")
        module.configure(self)
        self.set_defaults(run_planner=module.run)
        return super().parse_known_args(*args, **kwargs)


def configure(parser: argparse.ArgumentParser) -> None:
    planners = parser.add_subparsers(metavar="PLANNER", required=True, parser_class=_PlannerParser)
    for name, summary in PLANNERS.items():
        planner = planners.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        planner.set_defaults(planner=name)


def run(args: argparse.Namespace) -> Reply:
    reply: Reply = args.run_planner(args)
    return reply
