"""An operator's spec.yaml, as far as routing reads it."""

import difflib
import reprlib
from collections.abc import Iterable
from typing import Any, NamedTuple

from ascendc_skills.errors import InputError
from ascendc_skills.library.files import FileError
from ascendc_skills.library.yaml_file import YamlFile, typed

LANGUAGES = ("ascendc", "dsl")
MAX_NAMES = 256  # in each list
_KEYS = ("language", "paradigms", "after_matmul")
_COMPARED = 64  # characters of a name that count in finding the nearest


class Spec(NamedTuple):
    language: str
    paradigms: tuple[str, ...] = ()
    after_matmul: tuple[str, ...] | None = None  # None if the spec does not speak of a matmul
    notes: tuple[str, ...] = ()  # about keys that were probably meant to be read


def read_spec(file: YamlFile, language: str | None = None) -> Spec:
    """`language` overrides the spec's own, which must still be a known one."""
    op = file.data.get("op") if isinstance(file.data, dict) else None
    if not isinstance(op, dict):
        raise FileError(file.path, file.line("op"), "a spec needs `op`, a mapping such as {language: ascendc}")
    if not isinstance(op.get("category"), str | None):
        raise _wrong(file, "text", op["category"], "category")
    if op.get("language") not in (None, *LANGUAGES):
        raise _wrong(file, " or ".join(LANGUAGES), op["language"], "language")
    paradigms = _names(file, "paradigms", "labels, such as [Reduction]")
    steps = _names(file, "after_matmul", "steps, such as [softmax], or [] for none")
    if (language := op.get("language") if language is None else language) is None:
        raise FileError(
            file.path, file.line("op"), "there is no default language: set op.language or provide --language"
        )
    if language not in LANGUAGES:
        raise InputError(f"the language must be {' or '.join(LANGUAGES)}, not {reprlib.repr(language)}")
    keys = {f"op.{key}": key for key in op if key not in _KEYS} | {key: key for key in file.data if key in _KEYS}
    notes = [
        f"{place!r} is ignored; did you mean op.{meant}?"
        for place, key in list(keys.items())[:MAX_NAMES]
        if (meant := nearest(str(key), _KEYS, cutoff=0.8)) and meant not in op
    ]
    return Spec(language, paradigms or (), steps, tuple(notes))


def nearest(name: str, known: Iterable[str], cutoff: float = 0) -> str | None:
    """The known name most like `name`, whatever the letter case."""
    folded = {each.casefold(): each for each in known}
    matches = difflib.get_close_matches(name[:_COMPARED].casefold(), folded, 1, cutoff)
    return folded[matches[0]] if matches else None


def _names(file: YamlFile, key: str, what: str) -> tuple[str, ...] | None:
    if key not in file.data["op"]:
        return None
    if not isinstance(names := file.data["op"][key], list):
        raise _wrong(file, f"a list of {what}", names, key)
    for index, name in enumerate(names):
        if not typed(name, default="").strip():
            raise _wrong(file, "text that is not blank", name, key, index)
    if len(set(names)) > MAX_NAMES:
        raise FileError(file.path, file.line("op", key), f"`op.{key}` has more than the limit of {MAX_NAMES} names")
    return tuple(names)


def _wrong(file: YamlFile, wanted: str, value: Any, *keys: object) -> FileError:
    found = "empty" if value is None else reprlib.repr(value)
    place = ".".join(map(str, ("op", *keys)))
    return FileError(file.path, file.line("op", *keys), f"`{place}` must be {wanted}, not {found}")
