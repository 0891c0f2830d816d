"""Reads the structs of preprocessed code: enough to find a tiling struct, and to list its fields."""

import re
from typing import NamedTuple

_TOKEN = re.compile(r"[{};]")
_HEAD = re.compile(r"\b(namespace|struct|class)\s+((?:\w+\s*::\s*)*\w+)?\s*(?:final\s*)?(?::[^:][^()]*)?\Z")
_DECORATION = re.compile(r"\balignas\s*\([^()]*\)|\b__attribute__\s*\(\(.*?\)\)|\[\[.*?\]\]|\b(?:public|private)\s*:")
_DECLARATOR = re.compile(r"\b(\w+)\s*((?:\[[^][]*\]\s*)*)\Z")
_NO_FIELD = re.compile(r"\b(?:static|using|typedef|friend|enum|template|operator)\b|\(")
_LONGEST = 2000  # characters of a declaration or a name


class Field(NamedTuple):
    name: str
    type: str
    extents: str  # such as "[8]", or empty


class _Scope(NamedTuple):
    name: str
    fields: list[Field] | None  # None for a namespace or a body


def structs(code: str) -> dict[str, list[Field]]:
    """The fields of each struct, under its qualified name. `code` has no strings or comments."""
    found: dict[str, list[Field]] = {}
    scopes, start = [_Scope("", None)], 0
    unnamed = None  # a struct that has just closed, and that a typedef may name
    for token in _TOKEN.finditer(code):
        text = " ".join(_DECORATION.sub(" ", code[start : token.start()].strip()[-_LONGEST:]).split())
        start, (outer, fields) = token.end(), scopes[-1]
        if unnamed is not None and text.isidentifier():
            found[f"{outer}::{text}".removeprefix("::")] = unnamed
        unnamed = None
        if token[0] == "}":
            del scopes[max(len(scopes) - 1, 1) :]
            unnamed = fields if outer == scopes[-1].name else None
        elif token[0] == "{" and (head := _HEAD.search(text + " ")):
            name = "::".join(filter(None, (outer, (head[2] or "").replace(" ", ""))))[-_LONGEST:]
            scopes.append(_Scope(name, None if head[1] == "namespace" else []))
            if head[2] and (members := scopes[-1].fields) is not None:
                found[name] = members
        else:
            if fields is not None:
                fields += _fields(text)
            if token[0] == "{":
                scopes.append(_Scope(outer, None))
    return found


def _fields(declaration: str) -> list[Field]:
    parts = [part.partition("=")[0].strip() for part in declaration.split(",")]
    matches = [match for part in parts if (match := _DECLARATOR.search(part))]
    if (
        not _DECLARATOR.search(parts[0])
        or not (kind := parts[0][: matches[0].start()].strip())
        or _NO_FIELD.search(kind)
    ):
        return []
    return [Field(match[1], kind, match[2].replace(" ", "")) for match in matches]


def qualified(name: str, known: dict[str, list[Field]]) -> str | None:
    """The one struct that a name, with or without its namespaces, can mean."""
    fitting = [name] if name in known else [each for each in known if each.endswith(f"::{name.removeprefix('::')}")]
    return fitting[0] if len(fitting) == 1 else None
