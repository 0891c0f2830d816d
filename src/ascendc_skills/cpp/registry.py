"""Kernels in the registry style: the macros that their build defines, and the notes that emu/registry.h leaves."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from ascendc_skills.cpp.rewrite import TASK_TYPES, Mix, Source
from ascendc_skills.cpp.structs import Field, qualified
from ascendc_skills.npu.dtypes import BY_SHORT_NAME, C_NAMES, DType

KEY = "TILING_KEY_VAR"
_ODD_CODES = {"f32": "FLOAT", "f16": "FLOAT16", "bf16": "BF16", "f64": "DOUBLE"}
CODES = {dtype: f"DT_{_ODD_CODES.get(short, dtype.name.upper())}" for short, dtype in BY_SHORT_NAME.items()}

_NOTE = re.compile(r'"emu note " "(\w+)\(((?:[^"\\\n]|\\.)*)\)"\);')
_CHOICE = re.compile(r"ASCENDC_TPL_(\w+)_SEL\s*\(((?:[^()]|\([^()]*\))*)\)")
_MOST_IN_RANGE = 4096


class Selection(NamedTuple):
    """One ASCENDC_TPL_ARGS_SEL."""

    choices: list[list[str]]  # what each template argument may be
    task: str  # its launch type, if it names one


def macros(dtypes: Mapping[str, DType], key: int | None, code: str) -> dict[str, str]:
    """What the build would define for tensors of these names, where `code` uses it and does not declare it itself."""
    defined = {} if key is None else {KEY: f"{key}UL"}
    for name, dtype in dtypes.items():
        if (
            dtype in CODES
            and re.fullmatch(r"\w+", name := name.upper())
            and re.search(f"(DTYPE|FORMAT)_{name}\\b", code)
        ):
            own = {f"DTYPE_{name}": C_NAMES[dtype], f"ORIG_DTYPE_{name}": CODES[dtype], f"FORMAT_{name}": "FORMAT_ND"}
            declared = rf"\b(?:typename|class|using)\s+DTYPE_{name}\b|\btypedef\b[^;]{0, 200}\bDTYPE_{name}\s*;"
            defined |= {} if re.search(declared, code) else own
    return defined


def missing_macro(defined: Mapping[str, str], code: str) -> str | None:
    """A macro that `code` relies on. Left undefined, it would count as 0 in an #if, and pick a branch unnoticed."""
    for name in dict.fromkeys(re.findall(rf"\bORIG_DTYPE_\w+|\b{KEY}\b", code)):
        if name not in defined and not re.search(rf"\b(?:defined?|ifn?def)[\s(]+{name}\b", code):
            return str(name)
    return None


def _notes(source: Source, macro: str) -> list[str]:
    return [text for name, text in _NOTE.findall(source.text) if name == macro]


def number(text: str) -> int | None:
    with suppress(ValueError):
        return {"true": 1, "false": 0}[text] if text in ("true", "false") else int(text.strip("( )uUlL"), 0)
    return None


def selections(source: Source) -> list[Selection]:
    found = []
    for text in "".join(_notes(source, "ASCENDC_TPL_SEL")).split("ASCENDC_TPL_ARGS_SEL")[1:]:
        choices, task = [], ""
        for kind, listed in _CHOICE.findall(text):
            name, *values = map(str.strip, listed.split(","))
            if kind == "KERNEL_TYPE":
                task = name
            elif kind not in ("DETERMINISTIC", "TILING_STRUCT"):
                choices.append(_whole_numbers(*values) if kind == "UINT" and values else values)
        found.append(Selection(choices, task))
    return found


def _whole_numbers(form: str, *values: str) -> list[str]:
    """A list as it is. The other forms start with a number of ranges, and the two ends of each."""
    if form == "ASCENDC_TPL_UI_LIST" or not values:
        return list(values)
    ends = [number(value) or 0 for value in values[1 : 1 + 2 * (number(values[0]) or 0)]]
    ranges = [range(lo, hi + 1)[:_MOST_IN_RANGE] for lo, hi in zip(ends[::2], ends[1::2], strict=False)]
    return [*(str(value) for each in ranges for value in each), *values[1 + len(ends) :]]


def launch_type(source: Source, template: Sequence[str]) -> Mix | None:
    """The launch type that KERNEL_TASK_TYPE gives this tiling key, or a selection gives these template arguments."""
    tasks = []
    for note in _notes(source, "KERNEL_TASK_TYPE"):
        key, current, task = map(str.strip, note.split(",")[-3:])
        tasks += [task] if number(key) is not None and number(key) == number(current) else []
    by_name = {name: f"C_{CODES[dtype]}" for dtype, name in C_NAMES.items()}
    for choices, task in selections(source):
        tasks += [task] if all(map(_allows, choices, (by_name.get(each, each) for each in template))) else []
    tasks += template  # a launch type may itself be a template argument
    names = (task.replace("ASCENDC_TPL_", "KERNEL_TYPE_") for task in tasks)
    return next((TASK_TYPES[name] for name in names if name in TASK_TYPES), None)


def _allows(choices: Sequence[str], argument: str) -> bool:
    if (wanted := number(argument)) is not None:
        return any(number(choice) in (wanted, None) for choice in choices)
    return any(choice == argument or not choice.startswith("C_DT_") for choice in choices)


def tiling_structs(source: Source, known: dict[str, list[Field]]) -> list[str]:
    """The structs that the kernel reads its tiling data as."""
    default = re.findall(r"using EmuTiling = ([^;]*);", source.code)[-1:]
    read = [name.strip() for name in re.findall(r"::emu::tiling<([\w:\s]+)>", source.code)]
    names = (
        qualified("".join(each.split()), known)
        for name in read
        for each in (default if name == "EmuTiling" else [name])
    )
    return [name for name in dict.fromkeys(names) if name]
