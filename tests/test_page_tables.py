"""The tables that are written by hand agree with the checks and the routes."""

import re
from functools import cache

import pytest

from ascendc_skills.checking.source import load_check
from ascendc_skills.library.catalog import Catalog
from ascendc_skills.paths import ROOT

CATALOG = Catalog(ROOT)
MISTAKE_TABLE = re.compile(
    r"^\| Symptom \| Cause \| Finding \| Repair \| .*`--show` \|\n.*\n((?:\|.*\n)+)", re.MULTILINE
)


def names(cell):
    return re.findall(r"`([^`]+)`", cell)


@cache
def findings_by_mistake(check):
    return {mistake.name: mistake.finding for mistake in load_check(CATALOG.checks[check].path).mistakes}


@pytest.mark.parametrize(
    "page", [p for p in CATALOG.pages.values() if "`--show` |" in p.body], ids=lambda page: page.id
)
def test_each_row_names_a_mistake_and_the_finding_that_it_draws(page):
    (table,) = MISTAKE_TABLE.findall(page.body)
    for row in table.splitlines():
        _, _, finding, _, show = row.strip("|").split("|")
        if finding.strip() != "None":
            *check, mistake = names(show)
            assert findings_by_mistake((check or page.checks)[0]).get(mistake) in names(finding), row


def test_the_table_of_scenarios_is_that_of_the_routes():
    rows = re.findall(r"^\| (`\[.*\]`) \| `(.*)` \|$", CATALOG.pages["matmul-fusion/scenarios"].body, re.MULTILINE)
    listed = {steps: scenario for lists, scenario in rows for steps in names(lists)}
    assert listed == {f"[{', '.join(each.steps)}]": each.id for each in CATALOG.scenarios if each.id}
