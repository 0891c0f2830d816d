"""Writes a case file for a kernel, from its signature, its tiling struct and its operator's definition."""

import keyword
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ascendc_skills.cpp import registry
from ascendc_skills.cpp.compiler import preprocess
from ascendc_skills.cpp.diagnose import explained
from ascendc_skills.cpp.harness import kernel_name
from ascendc_skills.cpp.includes import folders, included
from ascendc_skills.cpp.project import Port, ports, prelude
from ascendc_skills.cpp.rewrite import Source
from ascendc_skills.cpp.structs import Field, qualified, structs
from ascendc_skills.npu import DType, bfloat16, float32
from ascendc_skills.npu.dtypes import C_NAMES

_BY_CODE = {code: dtype for dtype, code in registry.CODES.items()}
_BY_C_NAME = {name: dtype for dtype, name in C_NAMES.items()}
_OUTPUT = re.compile(r"out|dst|result", re.IGNORECASE)
_DEEPEST = 4  # structs within structs
_TAKEN = {"ac", "np", "chip", "rng", "length", "reference", "expected", "case", "range"}

_TEMPLATE = '''\
"""A case for {name}. Fill in each TODO, then run `ascendc-skills verify KERNEL --case THIS_FILE`."""

import numpy as np

{imports}


def reference({inputs}):
    raise NotImplementedError("TODO: compute {outputs} with numpy")


def case(chip, rng, length):
    # TODO: shapes and ranges
{body}
    return Case(
{fields}
    )


# TODO: the kernel's own elements per 32 B block and per tile, and its cores.
check = Check(case, sweep(length=boundaries(block=8, tile=256, cores=2)), chips=[{arch}])
'''


class _Parameter(NamedTuple):
    name: str
    type: str  # without qualifiers and `*`
    role: str  # input, output, workspace, struct or number
    dtype: DType = float32
    kind: str = ""  # OPTIONAL or DYNAMIC


def starter_case(path: Path, arch: int, flags: Sequence[str] = (), kernel: str | None = None) -> str:
    code = "\n".join(included(path, folders(flags)).values())
    keys = list(dict.fromkeys(re.findall(r"TILING_KEY_(?:IS|LIST)\s*\(\s*(\w+)", code)))
    with explained():
        source = preprocess(path, arch, flags, prelude(path, code, arch, None, folders(flags)))
    name, known = kernel_name(source, kernel), structs(source.code)
    parameters = _parameters(source, name, ports(path, arch), known)
    inputs = [each for each in parameters if each.role == "input"]
    outputs = [each for each in parameters if each.role == "output"]
    names = ", ".join(map(_variable, inputs))
    body = [f"{_variable(each)} = {_sample(each)}" for each in inputs]
    body += [f"{', '.join(map(_variable, outputs))} = reference({names})"] * bool(outputs)
    fields = [f'kernel="{name}",', *_template(source, name, inputs, outputs)]
    if keys:
        numbers = dict.fromkeys(re.findall(rf"(?:{registry.KEY} == \(|among\({registry.KEY}, )\(?(\d+)", source.code))
        fields.append(f"tiling_key={next(iter(numbers), 0)},  # TODO: the kernel tests for {', '.join(keys)}")
    if "GET_TILING_DATA" in code:
        fields.append("padding=32,  # operators often count on GM rounded up to 32 B; 1 holds them to the exact size")
    fields += ["blocks=1,  # TODO", "args={"]
    fields += [f"    {line}" for each in parameters for line in _argument(each, known)]
    text = "\n".join([*body, *fields])
    words = ["Case", "Check", "Output", "Tiling", "Workspace", "boundaries", "sweep"]
    imports = ["from ascendc_skills import npu as ac"] * ("ac.bfloat16" in text)
    used = [word for word in words if word not in ("Tiling", "Workspace") or f"{word}(" in text]
    return _TEMPLATE.format(
        name=name,
        arch=arch,
        imports="\n".join([*imports, f"from ascendc_skills.checking import {', '.join(used)}"]),
        inputs=names,
        outputs=", ".join(each.name for each in outputs) or "the outputs",
        body="\n".join(f"    {line}" for line in body),
        fields="\n".join(f"        {line}" for line in [*fields, "},"]),
    )


def _parameters(source: Source, name: str, defined: list[Port], known: dict[str, list[Field]]) -> list[_Parameter]:
    parameters = []
    tiling = next(iter(registry.tiling_structs(source, known)), "")
    declared = [
        text for text in source.kernels[name.rpartition("::")[2]].parameters if text.strip() not in ("", "void")
    ]
    for index, text in enumerate(declared):
        words = [word for word in re.findall(r"[\w:]+", text) if word not in ("const", "struct", "__restrict")]
        kind, own = (words[-2], words[-1]) if len(words) > 1 else ("".join(words), f"argument{index}")
        if struct := qualified(kind, known):
            parameters.append(_Parameter(own, struct, "struct"))
        elif "*" not in text:
            parameters.append(_Parameter(own, kind, "number"))
        elif "tiling" in own.lower() or (tiling and index == len(declared) - 1):
            cast = [
                each for each in known if re.search(rf"{each.rpartition('::')[2]}\s*\*\s*[>)]\W*{own}\b", source.code)
            ]
            parameters.append(_Parameter(own, tiling or next(iter(cast), ""), "struct"))
        elif "work" in own.lower() or (tiling and index == len(defined) == len(declared) - 2):
            parameters.append(_Parameter(own, kind, "workspace"))
        else:
            dtype = float32 if kind == "uint8_t" else _BY_C_NAME.get(kind, float32)
            parameters.append(_Parameter(own, kind, "output" if _OUTPUT.search(own) else "input", dtype))
    tensors = [index for index, each in enumerate(parameters) if each.role in ("input", "output")]
    if len(tensors) == len(defined):  # the definition's names are the ones in DTYPE_*
        for index, port in zip(tensors, defined, strict=True):
            dtype = next((_BY_CODE[code] for code in port.dtypes if code in _BY_CODE), float32)
            own = port.name + "_out" * any(each.name == port.name for each in parameters[:index])
            parameters[index] = _Parameter(own, "", "output" if port.is_output else "input", dtype, port.kind)
    elif tensors and not any(each.role == "output" for each in parameters):
        parameters[tensors[-1]] = parameters[tensors[-1]]._replace(role="output")
    return parameters


def _variable(parameter: _Parameter) -> str:
    return parameter.name + "_" * (keyword.iskeyword(parameter.name) or parameter.name in _TAKEN)


def _dtype(dtype: DType) -> str:
    return "ac.bfloat16" if dtype == bfloat16 else f"np.{dtype.name}"


def _sample(tensor: _Parameter) -> str:
    draw = {"i": "integers(-9, 10, length)", "u": "integers(0, 10, length)", "b": "integers(0, 2, length)"}
    array = f"rng.{draw.get(tensor.dtype.kind, 'standard_normal(length)')}.astype({_dtype(tensor.dtype)})"
    if tensor.kind == "DYNAMIC":
        return f"[{array} for _ in range(2)]"
    return array + "  # optional: None leaves it out" * (tensor.kind == "OPTIONAL")


def _template(source: Source, name: str, inputs: Sequence[_Parameter], outputs: Sequence[_Parameter]) -> Iterator[str]:
    """The kernel's template arguments: the first that ASCENDC_TPL_SEL allows, if it is used."""
    own = rf"__emu_global__[^{{}};<>]*\b{name.rpartition('::')[2]}\s*\("
    head = re.search(rf"template\s*<([^{{}};]+)>[^{{}};<>]*{own}", source.code)
    if not head:
        return
    choices = next(iter(registry.selections(source)), registry.Selection([], "")).choices
    yield "template=["
    for index, declaration in enumerate(head[1].split(",")):
        allowed = choices[index] if index < len(choices) else []
        first = next(iter(allowed), "")
        if re.match(r"\s*(?:typename|class)\b", declaration):
            port = re.fullmatch(r"ASCENDC_TPL_(IN|OUT)PUT\((\d+)\)", first)
            tensors = (inputs if port[1] == "IN" else outputs)[int(port[2]) :] if port else inputs
            value = _dtype(_BY_CODE.get(first.removeprefix("C_"), tensors[0].dtype if tensors else float32))
        else:
            value = str(number) if (number := registry.number(first)) is not None else repr(first or 0)
        options = f", one of {', '.join(allowed[:12])}{', ...' * (len(allowed) > 12)}" if allowed else ""
        yield f"    {value},  # TODO: {' '.join(declaration.split())}{options}"
    yield "],"


def _argument(parameter: _Parameter, known: dict[str, list[Field]]) -> Iterator[str]:
    key, variable = f'"{parameter.name}":', _variable(parameter)
    if parameter.role == "input":
        yield f"{key} {variable},"
    elif parameter.role == "output" and parameter.kind == "DYNAMIC":
        yield f"{key} [Output(each, {_dtype(parameter.dtype)}) for each in {variable}],"
    elif parameter.role == "output":
        yield f"{key} Output({variable}, {_dtype(parameter.dtype)}),"
    elif parameter.role == "workspace":
        yield f"{key} Workspace(0),  # TODO: bytes, without the system's 16 MB"
    elif parameter.role == "number":
        yield f"{key} 0,  # TODO: {parameter.type}"
    else:
        yield f"{key} Tiling(  # TODO"
        yield from [f'    "{parameter.type.removeprefix("emu_host::")}",'] * bool(parameter.type)
        yield from _values(known.get(parameter.type, []), known, 1)
        yield "),"


def _values(fields: Sequence[Field], known: dict[str, list[Field]], depth: int) -> Iterator[str]:
    indent = "    " * depth
    for name, kind, extents in sorted(fields, key=lambda field: keyword.iskeyword(field.name)):
        if keyword.iskeyword(name):
            yield f'{indent}**{{"{name}": {"[]" if extents else 0}}},  # {kind}{extents}'
        elif not extents and depth < _DEEPEST and (inner := qualified(kind, known)):
            yield from (f"{indent}{name}=Tiling(", *_values(known[inner], known, depth + 1), f"{indent}),")
        else:
            yield f"{indent}{name}={'[]' if extents else 0},  # {kind}{extents}"
