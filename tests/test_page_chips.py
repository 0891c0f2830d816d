"""A page names no chip that its checks do not run on."""

from functools import cache

import pytest

from ascendc_skills.checking.source import load_check
from ascendc_skills.library.catalog import Catalog
from ascendc_skills.paths import ROOT

CATALOG = Catalog(ROOT)


@cache
def chips_of(check):
    return load_check(CATALOG.checks[check].path).chips


@pytest.mark.parametrize("page", [page for page in CATALOG.pages.values() if page.checks], ids=lambda page: page.id)
def test_each_chip_of_a_page_is_checked(page):
    assert set(page.chips) <= {chip for check in page.checks for chip in chips_of(check)}
