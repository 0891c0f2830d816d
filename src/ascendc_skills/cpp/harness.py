"""Writes the `main` that calls a file's kernels and host functions with arguments from Python."""

import difflib
import re
from collections.abc import Iterator, Sequence
from enum import Enum
from functools import cached_property
from numbers import Real
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from ascendc_skills.cpp import registry
from ascendc_skills.cpp.rewrite import Source, launch
from ascendc_skills.cpp.structs import Field, qualified, structs
from ascendc_skills.errors import InputError
from ascendc_skills.npu import GmAddr
from ascendc_skills.npu.dtypes import C_NAMES
from ascendc_skills.npu.params import camel_case

PRELUDE = '#define main emu_own_main\n#include "emu/harness.h"\n'

_IDENTIFIER = re.compile(r"[A-Za-z_]\w*(?:::[A-Za-z_]\w*)*", re.ASCII)
_TYPE = re.compile(rf"{_IDENTIFIER.pattern}(?:<[\w:<>, ]*>)?", re.ASCII)


class Tiling(SimpleNamespace):
    """A struct's values under their C++ names: numbers, lists and further Tilings. What is left out keeps its default.

    The struct's name is needed only if the kernel reads several that have these fields.
    """

    __slots__ = ("_struct",)

    def __init__(self, struct: str = "", /, **fields: Any) -> None:
        super().__init__(**fields)
        self._struct = struct


class TensorList(list[GmAddr]):
    """A dynamic input or output in GM, which C++ sees as a ListTensorDesc."""

    def __init__(self, tensors: Sequence[GmAddr], shapes: Sequence[Sequence[int]]) -> None:
        super().__init__(tensors)
        self.shapes = shapes


class Layout(NamedTuple):
    """Where the numbers of an argument go."""

    kind: str  # number, array, struct (spelt as in C++), tuple (spelt as in Python) or tensors
    name: str = ""  # of a struct
    parts: tuple[tuple[str, "Layout"], ...] = ()


class Entry(NamedTuple):
    """All of a call that is fixed when it is compiled."""

    function: str | None  # None for the file's only kernel
    template: tuple[str, ...]
    arguments: tuple[Layout, ...]
    is_host: bool = False
    workspace: int | None = None  # the argument that GetUserWorkspace gives


def _parts(value: Any) -> list[tuple[str, Any]] | None:
    if isinstance(value, Tiling):
        return [(name, part.tolist() if isinstance(part, np.ndarray) else part) for name, part in vars(value).items()]
    if isinstance(value, tuple | list):
        return list(zip(getattr(value, "_fields", map(str, range(len(value)))), value, strict=True))
    return None


def layout(value: Any) -> Layout:
    if isinstance(value, TensorList):
        return Layout("tensors")
    if (parts := _parts(value)) is None:
        return Layout("number")
    inner = tuple((name, layout(part)) for name, part in parts)
    if not isinstance(value, Tiling):
        return Layout("tuple", type(value).__name__, inner) if hasattr(value, "_fields") else Layout("array", "", inner)
    for text, pattern in (value._struct or "T", _TYPE), *((name, _IDENTIFIER) for name, _ in parts):
        if not (isinstance(text, str) and pattern.fullmatch(text)):
            raise InputError(f"{text!r} is not a C++ name; write Tiling(field=value) or Tiling('Struct', field=value)")
    return Layout("struct", value._struct, inner)


def numbers(value: Any) -> Iterator[Any]:
    """What an entry reads at run time for an argument, in order."""
    if isinstance(value, TensorList):
        shapes = [shape or (1,) for shape in value.shapes]
        words = [word for index, shape in enumerate(shapes) for word in (len(shape) | index << 32, *shape)]
        yield from (len(words), len(value), *words, *value)
    elif (parts := _parts(value)) is not None:
        for _, part in parts:
            yield from numbers(part)
    elif value is None or isinstance(value, GmAddr | Real | np.generic):
        yield value.item() if isinstance(value, np.generic) else value
    else:
        raise InputError(f"a kernel's argument is an array, a number or a Tiling, not a {type(value).__name__}")


def spell(value: Any) -> str:
    """A template argument in C++: a dtype, an integer, a bool, or the name of a constant."""
    if isinstance(value, Enum):
        return f"{'AscendC::' * value.__module__.startswith('ascendc_skills.')}{type(value).__name__}::{value.name}"
    if isinstance(value, int | np.integer):
        return str(value).lower() if isinstance(value, bool) else str(int(value))
    try:
        return C_NAMES[np.dtype(value)]
    except (TypeError, KeyError):
        if isinstance(value, str) and _IDENTIFIER.fullmatch(value):
            return value
        raise InputError(f"a template argument is a dtype, an integer, a bool or a C++ name, not {value!r}") from None


def write_main(entries: Sequence[Entry], source: Source) -> str:
    writer = _Writer(source)
    calls = [writer.entry(index, each) for index, each in enumerate(entries)]
    loop = "int main() { for (;;) { const emu::Value* next = emu::nextEntry(); switch (next->integer) {"
    return "\n".join(['\n# 1 "<the case\'s launch>"', *writer.lines, loop, *calls, "} } }\n"])


class _Writer:
    def __init__(self, source: Source) -> None:
        self._source, self._words = source, set(re.findall(r"\w+", source.code.lstrip()))
        self.lines: list[str] = []

    @cached_property
    def _structs(self) -> dict[str, list[Field]]:
        return structs(self._source.code)

    def entry(self, index: int, entry: Entry) -> str:
        """Write a function that reads the entry's arguments and calls it. Return the `case` that leads there."""
        source, name = self._source, kernel_name(self._source, entry.function, entry.is_host)
        kernel = source.kernels.get(name.rpartition("::")[2])
        given, taken = len(entry.arguments), len(kernel.parameters if kernel else entry.arguments)
        if given != taken:
            raise InputError(f"{name} takes {taken} arguments, and the case gives {given}")
        types = [f"A{position}" for position in range(given)]  # counted out, to pick the function from its overloads
        self.lines += [
            f"template <{', '.join(f'typename {each}' for each in ('R', *types))}>",
            f"void emu_entry{index}(R (*function)({', '.join(types)}), const emu::Value* next) {{",
            'uint32_t blocks; emu::read(next, blocks, "blocks");',
        ]
        for position, argument in enumerate(entry.arguments):
            self.lines.append(f"std::decay_t<A{position}> a{position}{{}};")
            if argument.kind in ("struct", "tuple") and kernel and "*" in kernel.parameters[position]:
                self.lines.append(f"{self._struct(argument)} s{position}{{}};")
                self.lines += [*self._reads(f"s{position}", argument), f"emu::upload(a{position}, s{position});"]
            else:
                self.lines += self._reads(f"a{position}", argument)
        if entry.workspace is not None:
            self.lines.append(f"emu::useWorkspace(a{entry.workspace});")
        call = f"function({', '.join(f'a{position}' for position in range(given))})"
        if kernel:
            call = launch(registry.launch_type(source, entry.template) or kernel.mix, "blocks", call)
        self.lines.append(f"{call}; }}")
        template = f"<{', '.join(entry.template)}>" if entry.template else ""
        return f"case {index}: emu_entry{index}(&{name}{template}, next + 1); break;"

    def _reads(self, target: str, layout: Layout) -> Iterator[str]:
        label = target.partition(".")[2] or f"argument {int(target[1:].partition('[')[0]) + 1}"
        if layout.kind == "tensors":
            yield f"emu::readTensors(next, {target});"
        elif layout.kind == "number":
            yield f'emu::read(next, {target}, "{label}");'
        elif layout.kind != "array":
            for name, part in layout.parts:
                yield from self._reads(f"{target}.{self._field(layout, name)}", part)
        elif count := len(layout.parts):
            message = f"the case gives {count} values for {label}, which holds fewer"
            yield f'static_assert({count} * sizeof({target}[0]) <= sizeof({target}), "{message}");'
            if all(part.kind == "number" for _, part in layout.parts):
                yield f'for (int i = 0; i < {count}; ++i) emu::read(next, {target}[i], "{label}");'
            else:
                for index, part in layout.parts:
                    yield from self._reads(f"{target}[{index}]", part)

    def _field(self, layout: Layout, name: str) -> str:
        """A NamedTuple's field is camelCase in C++, unless the file spells it only as the case does."""
        as_given = layout.kind == "struct" or (name in self._words and camel_case(name) not in self._words)
        return name if as_given else camel_case(name)

    def _struct(self, layout: Layout) -> str:
        """The type of a struct that the kernel takes through a GM pointer."""
        known, file = self._structs, self._source.files[0]
        if layout.name and (layout.kind == "struct" or layout.name in self._words):
            return qualified(layout.name, known) or layout.name
        wanted = {self._field(layout, name) for name, _ in layout.parts}
        read = registry.tiling_structs(self._source, known)
        fields = {name: {field.name for field in known[name]} for name in read or known}
        fitting = [name for name in fields if wanted <= fields[name]]
        if len(fitting) == 1:
            return fitting[0]
        if fitting:
            raise InputError(f"{file} has several structs with these fields; write Tiling({fitting[0]!r}, ...)")
        if not fields:
            raise InputError(f"{file} has no tiling struct; with -I, name the folder of the header that defines it")
        nearest = max(fields, key=lambda name: len(wanted & fields[name]))
        if len(read) == 1 and wanted <= self._words:  # the fields may be a base class's
            return nearest
        unknown = min(wanted - fields[nearest])
        likely = difflib.get_close_matches(unknown, fields[nearest]) or sorted(fields[nearest])
        raise InputError(f"{nearest.removeprefix('emu_host::')} has no field {unknown}; it has {', '.join(likely)}")


def kernel_name(source: Source, name: str | None, is_host: bool = False) -> str:
    """The function that a case names, or else the file's only kernel."""
    if name is None and len(source.kernels) != 1:
        raise InputError(f"{source.files[0]} has {len(source.kernels)} __global__ functions; name one as the kernel")
    if name is not None and not _IDENTIFIER.fullmatch(name):
        raise InputError(f"{name!r} is not the name of a C++ function; give template arguments as `template`")
    if name is not None and not is_host and name.rpartition("::")[2] not in source.kernels:
        raise InputError(f"{source.files[0]} has no kernel {name}; it has {', '.join(source.kernels) or 'none'}")
    return name or next(iter(source.kernels))
