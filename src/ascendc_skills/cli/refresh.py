"""`ascendc-skills refresh`"""

import argparse
from functools import partial

from ascendc_skills.cli import upkeep
from ascendc_skills.cli.reply import Reply
from ascendc_skills.library.catalog import Catalog
from ascendc_skills.library.generated import refresh

configure = upkeep.configure


def run(args: argparse.Namespace) -> Reply:
    catalog = Catalog(args.root)
    paths = upkeep.named_files(catalog, args.files) if args.files else catalog.files
    changed, problems = refresh(catalog, partial(upkeep.run_command, catalog.root), paths)
    names = [catalog.name(path) for path in changed]
    return upkeep.report(catalog, problems, [f"refreshed {name}" for name in names] or ["no changes"], changed=names)
