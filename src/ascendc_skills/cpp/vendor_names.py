"""The vendor's names and headers that include/ does not have, as listed in lacking.txt."""

import re
from functools import cache
from pathlib import Path

MISSING_HEADER = re.compile(r"error: '?([\w/.-]+)(?:: No such file|' file not found)")


@cache
def _section(title: str) -> re.Pattern[str]:
    text = re.sub(r"#.*", "", Path(__file__).with_name("lacking.txt").read_text("utf-8"))
    return re.compile("|".join(text.partition(f"\n[{title}]\n")[2].partition("\n[")[0].split()))


def is_lacking(name: str) -> bool:
    """Whether this is a real name or header that is not modelled."""
    return bool(_section("not modelled").fullmatch(name))


def stand_in(message: str, folder: Path) -> bool:
    """If the compiler missed a header that is only a part of kernel_operator.h, write one in `folder`."""
    missing = MISSING_HEADER.search(message)
    if not missing or not _section("parts of kernel_operator.h").fullmatch(missing[1]):
        return False
    header = folder / missing[1]
    header.parent.mkdir(parents=True, exist_ok=True)
    header.write_text('#include "kernel_operator.h"\n')
    return True
