"""Writes the `main` that calls a file's kernels and host functions with arguments from Python."""

import re
from collections.abc import Iterator, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from ascendc_skills.cpp.rewrite import Source, launch
from ascendc_skills.errors import InputError
from ascendc_skills.npu import GmAddr
from ascendc_skills.npu.dtypes import C_NAMES
from ascendc_skills.npu.params import camel_case

_IDENTIFIER = re.compile(r"[A-Za-z_]\w*(?:::[A-Za-z_]\w*)*", re.ASCII)

# The way from an argument to one of its numbers: field names and array indices.
Path = tuple[str | int, ...]


class Entry(NamedTuple):
    """All of a call that is fixed when it is compiled."""

    function: str | None  # None for the file's only kernel
    template: tuple[str, ...]
    arguments: tuple[tuple[str, tuple[Path, ...]], ...]  # each one's struct name, if it is one, and its numbers
    is_host: bool


def _leaves(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    if isinstance(value, tuple | list):
        for step, item in zip(getattr(value, "_fields", range(len(value))), value, strict=True):
            yield from _leaves(item, (*path, step))
    else:
        yield path, value


def entry(function: str | None, template: Sequence[Any], arguments: Sequence[Any], is_host: bool = False) -> Entry:
    if function is not None and not _IDENTIFIER.fullmatch(function):
        raise InputError(f"{function!r} is not the name of a C++ function; give template arguments as `template`")
    shapes = [
        (type(value).__name__ * hasattr(value, "_fields"), tuple(path for path, _ in _leaves(value)))
        for value in arguments
    ]
    return Entry(function, tuple(map(_template_argument, template)), tuple(shapes), is_host)


def numbers(arguments: Sequence[Any]) -> list[Any]:
    """What an entry reads at run time, in order."""
    values = [value for argument in arguments for _, value in _leaves(argument)]
    for value in values:
        if not (value is None or isinstance(value, GmAddr | Real | np.generic)):
            raise InputError(f"a kernel's argument is an array, a number or a NamedTuple, not a {type(value).__name__}")
    return [value.item() if isinstance(value, np.generic) else value for value in values]


def _template_argument(value: Any) -> str:
    if isinstance(value, int | np.integer):
        return str(value).lower() if isinstance(value, bool) else str(int(value))
    try:
        return C_NAMES[np.dtype(value)]
    except (TypeError, KeyError):
        raise InputError(f"a template argument is a dtype, an integer or a bool, not {value!r}") from None


def write_main(entries: Sequence[Entry], source: Source) -> str:
    words = set(re.findall(r"\w+", source.code))
    lines = ['\n# 1 "<the case\'s launch>"']
    cases = []
    for index, each in enumerate(entries):
        name = each.function or _only_kernel(source)
        kernel = source.kernels.get(name.rpartition("::")[2])
        if not (kernel or each.is_host):
            raise InputError(f"{source.files[0]} has no kernel {name}; it has {', '.join(source.kernels) or 'none'}")
        if kernel and len(kernel.parameters) != len(each.arguments):
            raise InputError(
                f"{name} takes {len(kernel.parameters)} arguments, and the case gives {len(each.arguments)}"
            )
        lines.append(
            f"template <typename R, typename... A> void emu_entry{index}(R (*function)(A...), const emu::Value* next) {{"
        )
        lines.append("uint32_t blocks; emu::read(next, blocks);")
        for position, (struct, paths) in enumerate(each.arguments):
            in_gm = struct and kernel and "*" in kernel.parameters[position]
            lines.append(f"typename emu::Nth<{position}, A...>::Type a{position}{{}};")
            if in_gm:
                lines.append(f"{struct} s{position}{{}};")
            for path in paths:
                steps = [_step(step, words) for step in path]
                lines.append(f"emu::read(next, {'s' if in_gm else 'a'}{position}{''.join(steps)});")
            if in_gm:
                lines.append(f"emu::upload(a{position}, s{position});")
        call = f"function({', '.join(f'a{position}' for position in range(len(each.arguments)))})"
        lines.append(f"{launch(kernel.mix, 'blocks', call) if kernel else call}; }}")
        template = f"<{', '.join(each.template)}>" if each.template else ""
        cases.append(f"case {index}: emu_entry{index}(&{name}{template}, next + 1); break;")
    lines += [
        "int main() { for (;;) { const emu::Value* next = emu::nextEntry(); switch (next->integer) {",
        *cases,
        "} } }\n",
    ]
    return "\n".join(lines)


def _step(step: str | int, words: set[str]) -> str:
    """A field is camelCase in C++, unless the file spells it only as the case does."""
    if isinstance(step, int):
        return f"[{step}]"
    return f".{step if step in words and camel_case(step) not in words else camel_case(step)}"


def _only_kernel(source: Source) -> str:
    if len(source.kernels) != 1:
        raise InputError(
            f"{source.files[0]} has {len(source.kernels)} __global__ functions; name one as the case's kernel"
        )
    return next(iter(source.kernels))
