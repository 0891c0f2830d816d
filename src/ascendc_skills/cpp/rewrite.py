"""The few changes that turn preprocessed Ascend C into plain C++. Every line keeps its number."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple, NoReturn

from ascendc_skills.errors import InputError

_MARKER = re.compile(r'# (?<![^\n]# )(\d+) "((?:[^"\\\n]|\\.)*)"([ \d]*)$', re.MULTILINE)
# Text that is not code: raw strings, strings, characters (but not 1'000), and the preprocessor's own lines.
_NOT_CODE = re.compile(
    r"""R"([^()\\\s]{0,16})\((?s:.*?)(?:\)\1"|\Z)|"(?:[^"\\\n]|\\.)*"?|\b\d[\w.']*|'(?:[^'\\\n]|\\.)+'?|^#.*""",
    re.MULTILINE,
)
_QUALIFIER = re.compile(r"__emu_(global|vector|cube|vf)__|__emu_(mix|task)__\s*\(([^()]*)\)")
_PLACE = re.compile(r"\[(?:host, *)?aicore\](?=\s*[A-Za-z_])")  # what __aicore__ stands for; no subscript
_FUNCTION = re.compile(r"\b(?!__emu_|__attribute__)(\w+)\s*(?:<[^<>()]*>\s*)?\(")
_CORE_TYPE_TEST = re.compile(r"if\s+(constexpr)\s*\([^{;]{0,500}?::emu::self")
_LAUNCHED = re.compile(r"(?:::\s*)?\b(?:\w+\s*::\s*)*(\w+)\s*\Z")
_CONFIGURATION = re.compile(r"(?:(?!<<<)[^;])*?(>>>)\s*\(")
_POINTER = re.compile(r"\s*(?:(?:const|__restrict\w*)\s+)*(?!const\b|__restrict)(\w+)\s*")  # after the star
_USES_CUBE = re.compile(r"\b(?:Mmad|LoadData|Fixpipe)\b")
_BODY = re.compile(r"[^{;]{0,500}(\{)")
TASK_TYPES = {
    "KERNEL_TYPE_AIV_ONLY": (0, 1, False),
    "KERNEL_TYPE_AIC_ONLY": (1, 0, False),
    "KERNEL_TYPE_MIX_AIV_1_0": (0, 1, True),
    "KERNEL_TYPE_MIX_AIC_1_0": (1, 0, True),
    "KERNEL_TYPE_MIX_AIC_1_1": (1, 1, True),
    "KERNEL_TYPE_MIX_AIC_1_2": (1, 2, True),
}
_LONGEST = 20_000  # characters from a qualifier to its function
_PAIRS = {"(": ")", ">": "<"}

Mix = tuple[int, int, bool]


class Kernel(NamedTuple):
    mix: Mix
    parameters: list[str]


@dataclass
class Source:
    """A translation unit, and what was learnt from the user's part of it."""

    text: str = ""
    code: str = ""  # the user's part, with strings blanked
    kernels: dict[str, Kernel] = field(default_factory=dict)
    files: list[str] = field(default_factory=list)  # the user's


def rewrite(preprocessed: str, own_headers: str, launches: bool = True) -> Source:
    """`own_headers` is the folder of the headers that need no rewriting, like the system's.

    Without `launches`, the file's own are left out, as in a build for the device alone.
    """
    source, pieces = Source(), []
    markers = list(_MARKER.finditer(preprocessed))
    users: dict[str, None] = {}
    for marker, end in zip(markers, [*(each.start() for each in markers[1:]), len(preprocessed)], strict=True):
        piece, file = preprocessed[marker.start() : end], re.sub(r"\\(.)", r"\1", marker[2])
        if not (file in users or "3" in marker[3].split() or file.startswith((own_headers, "<"))):
            users[file] = None
        pieces.append((piece, file in users))
    source.files = list(users)
    source.text = "".join(piece for piece, _ in pieces)
    source.code = "".join(_NOT_CODE.sub(_blank, piece) if is_users else " " * len(piece) for piece, is_users in pieces)
    edits = _declarations(source)
    for start, end, new in _launches(source):
        edits.append((start, end, new if launches else "void()" + _emptied(new)))
    edits += [(*test.span(1), "") for test in _CORE_TYPE_TEST.finditer(source.code)]  # known only as a core runs
    edits += [(*place.span(), " ") for place in _PLACE.finditer(source.code)]
    parts, done = [], 0
    for start, end, new in sorted(edits):
        if start >= done:
            parts += [source.text[done:start], new]
            done = end
    source.text = "".join(parts) + source.text[done:]
    return source


def _emptied(text: str) -> str:
    """Only the line ends and the preprocessor's markers."""
    return re.sub(r"(?m)^(?!# ).*", "", text)


def _blank(match: re.Match[str]) -> str:
    return match[0] if match[0][0].isdigit() else " " * len(match[0])


def _declarations(source: Source) -> list[tuple[int, int, str]]:
    """Note each kernel and its launch type, start the bodies of kernels and vector functions, and drop the markers."""
    code, edits, kernel = source.code, [], ""
    derived = (1, 2, True) if _USES_CUBE.search(code.lstrip()) else (0, 1, True)  # as the compiler would work it out
    declared: dict[str, Mix] = {}
    for match in _QUALIFIER.finditer(code):
        what, arguments = match[1] or match[2], "".join((match[3] or "").split())
        edits.append((*match.span(), " " + _emptied(source.text[match.start() : match.end()])))
        function = _FUNCTION.search(code, match.end(), match.end() + _LONGEST)
        if what == "task":
            declared[kernel] = TASK_TYPES.get(arguments) or _refuse(source, match.start(), f"unknown {arguments}")
        elif function is None:
            _refuse(source, match.start(), "a qualifier with no function after it")
        elif what == "global":
            kernel, closing = function[1], _partner(source, function.end() - 1)
            source.kernels[kernel] = Kernel(derived, _outermost(code[function.end() : closing]).split(","))
            if body := _BODY.match(code, closing):
                edits.append((*body.span(1), "{ if (!::emu::enter()) return;" + _pointers(source.kernels[kernel])))
        elif what == "vf":
            if body := _BODY.match(code, _partner(source, function.end() - 1)):
                edits.append((*body.span(1), "{ ::emu::VectorScope emuScope;"))
        elif what == "mix":
            if arguments not in ("0,1", "1,0", "1,1", "1,2"):
                _refuse(source, match.start(), "__mix__ takes (0, 1), (1, 0), (1, 1) or (1, 2)")
            declared[function[1]] = int(arguments[0]), int(arguments[2]), True
        else:
            declared[function[1]] = (0, 1, False) if what == "vector" else (1, 0, False)
    for name, known in source.kernels.items():
        source.kernels[name] = known._replace(mix=declared.get(name, derived))
    return edits


def _pointers(kernel: Kernel) -> str:
    """Statements that show the runtime each pointer that the kernel was given."""
    named = (_POINTER.fullmatch(parameter.partition("=")[0].partition("*")[2]) for parameter in kernel.parameters)
    return "".join(f' ::emu::given({match[1]}, "{match[1]}");' for match in named if match)


def _outermost(parameters: str) -> str:
    """Without all that stands in parentheses or angle brackets."""
    kept: list[str] = []
    opened: list[int] = []  # places in `kept`
    for character in parameters:
        while character == ")" and opened and kept[opened[-1]] == "<":  # that was a comparison
            opened.pop()
        if opened and kept[opened[-1]] + character in ("()", "<>"):
            del kept[opened.pop() :]
        else:
            opened += [len(kept)] * (character in "(<")
            kept.append(character)
    return "".join(kept)


def _launches(source: Source) -> list[tuple[int, int, str]]:
    code, text, edits = source.code, source.text, []
    mixes = {known.mix for known in source.kernels.values()}
    for match in re.finditer(r"<<<(?<!operator<<<)", code):
        arguments = _CONFIGURATION.match(code, match.end())
        if arguments is None:
            _refuse(source, match.start(), "<<< has no >>>(arguments) after it")
        end, name_end = _partner(source, arguments.end() - 1) + 1, match.start()
        while name_end and code[name_end - 1].isspace():
            name_end -= 1
        if code[name_end - 1 : name_end] == ">":
            name_end = _partner(source, name_end - 1)
        name = _LAUNCHED.search(code[(near := max(name_end - 200, 0)) : name_end])
        if name is None or (name[1] not in source.kernels and len(mixes) != 1):
            _refuse(source, match.start(), "<<< must follow the name of a __global__ function")
        mix = source.kernels[name[1]].mix if name[1] in source.kernels else min(mixes)
        call = text[near + name.start() : match.start()] + text[arguments.end(1) : end]
        edits.append((near + name.start(), end, launch(mix, text[match.end() : arguments.start(1)], call)))
    return edits


def launch(mix: Mix, configuration: str, call: str) -> str:
    blocks = f"::emu::blocks({configuration})"
    return f"(::emu::launch({{{mix[0]}, {mix[1]}, {int(mix[2])}}}, {blocks}), {call}, ::emu::leave())"


def _partner(source: Source, index: int) -> int:
    """The `)` of the `(` at an index, or the `<` of the `>`."""
    code, depth, parentheses = source.code, 0, 0
    opener = code[index]
    for place in range(index, len(code)) if opener == "(" else range(index, -1, -1):
        if opener == ">":
            parentheses += (code[place] == ")") - (code[place] == "(")
        if not parentheses:
            depth += (code[place] == opener) - (code[place] == _PAIRS[opener])
        if not depth:
            return place
    return _refuse(source, index, f"this {opener} has no {_PAIRS[opener]}")


def _refuse(source: Source, index: int, cause: str) -> NoReturn:
    marker = list(_MARKER.finditer(source.text, 0, index))[-1]
    line = int(marker[1]) + source.text.count("\n", marker.end(), index) - 1
    raise InputError(f"{marker[2]}:{line}: {cause}")
