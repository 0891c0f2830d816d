"""The project's YAML loader: safe, bounded, strict about duplicate keys, and able to give the line of any value."""

import re
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from ascendc_skills.library.files import FileError, read_text

if TYPE_CHECKING or not yaml.__with_libyaml__:
    from yaml import SafeLoader
else:
    from yaml import CSafeLoader as SafeLoader

MAX_DEPTH = 32
MAX_VALUES = 100_000  # counted with every alias expanded
MAX_CHARACTERS = 2_000_000  # in all values, counted in the same way
MAX_NUMBER_LENGTH = 100
# Slips that the parser's own message does not name
_SLIPS = {
    r"^ *\t": "is indented with a tab; use spaces",
    r"^```": "is a Markdown fence; remove it",
    r"[\u00a0\u3000]": "has a no-break or full-width space; use a plain one",
    r"^[^:#]*\uff1a": "has a full-width colon; use `: `",
}


class YamlFile:
    """One YAML document, which starts at `first_line` of `path`. Anything wrong with it raises `FileError`."""

    def __init__(self, path: Path, text: str, first_line: int = 1) -> None:
        self.path = path
        self._first_line = first_line
        self._entries = cache(_entries)
        try:
            _check_limits(yaml.parse(text, SafeLoader))
            loader = _Loader(text)
            self._node = loader.get_single_node()
            self.data: Any = None
            if self._node is not None:
                loader.refuse_duplicates(self._node)
                self.data = loader.construct_document(self._node)
        except yaml.MarkedYAMLError as error:
            index = error.problem_mark.line if error.problem_mark else 0
            cause = ", ".join(filter(None, [error.context, error.problem]))
            raise FileError(path, first_line + index, f"bad YAML: {cause}{_hint(text, index, first_line)}") from None
        except yaml.reader.ReaderError as error:
            line = first_line + text.partition(chr(error.character))[0].count("\n")
            raise FileError(path, line, f"bad YAML: the character U+{error.character:04X} is not allowed") from None

    @classmethod
    def read(cls, path: Path) -> "YamlFile":
        return cls(path, read_text(path))

    def line(self, *keys: object) -> int:
        """The line of `data[key][key]...`, or of the nearest value around it if there is no such value."""
        named = node = self._node
        for key in keys:
            if (entry := self._entries(node).get(str(key))) is None:
                break
            named, node = entry
        return self._first_line + (named.start_mark.line if named else 0)


def _hint(text: str, index: int, first_line: int) -> str:
    """A likely cause on the line of an error, or on the one above it."""
    start = max(index - 1, 0)
    for number, line in enumerate(text.split("\n")[start : index + 1], first_line + start):
        for pattern, slip in _SLIPS.items():
            if re.search(pattern, line):
                return f" (line {number} {slip})"
    return ""


def _entries(node: yaml.Node | None) -> dict[str, tuple[yaml.Node, yaml.Node]]:
    """For each key or index of a collection, the node at which its entry starts and the node of its value."""
    if isinstance(node, yaml.MappingNode):
        return {key.value: (key, value) for key, value in node.value}
    if isinstance(node, yaml.SequenceNode):
        return {str(index): (item, item) for index, item in enumerate(node.value)}
    return {}


def _refusal(place: yaml.Node | yaml.Event, problem: str) -> yaml.MarkedYAMLError:
    mark: Any = place.start_mark
    return yaml.MarkedYAMLError(problem=problem, problem_mark=mark)


def _check_limits(events: Iterable[yaml.Event]) -> None:
    """Measure the document as it would be with its aliases expanded, before anything recurses over it."""
    anchors: dict[
        str | None, tuple[int, int, int]
    ] = {}  # the values, characters and height of each finished, named value
    parents: list[tuple[str | None, int, int]] = []  # the anchor of each open collection, and the counts before it
    heights = [0]  # of the tallest finished value at each open level
    count = characters = 0
    for event in events:
        size = length = height = 0
        if isinstance(event, yaml.CollectionStartEvent):
            parents.append((event.anchor, count, characters))
            heights.append(0)
            size = 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, count_before, characters_before = parents.pop()
            height = heights.pop() + 1
            anchors[anchor] = count - count_before, characters - characters_before, height
        elif isinstance(event, yaml.ScalarEvent):
            size, length, height = anchors[event.anchor] = 1, len(event.value), 0
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise _refusal(event, f"the alias *{event.anchor} names no complete value above it")
            size, length, height = anchors[event.anchor]
        count, characters = count + size, characters + length
        heights[-1] = max(heights[-1], height)
        if len(parents) + height > MAX_DEPTH:
            raise _refusal(event, f"nested deeper than the limit of {MAX_DEPTH} levels")
        if count > MAX_VALUES or characters > MAX_CHARACTERS:
            limit = f"{MAX_VALUES} values" if count > MAX_VALUES else f"{MAX_CHARACTERS} characters"
            raise _refusal(event, f"more than the limit of {limit}, with aliases expanded")


class _Loader(SafeLoader):
    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        kind = node.tag.rpartition(":")[2]
        if kind in ("int", "float") and len(node.value) > MAX_NUMBER_LENGTH:
            raise _refusal(node, f"a number longer than the limit of {MAX_NUMBER_LENGTH} characters")
        try:
            return super().construct_object(node, deep)
        except (ValueError, LookupError, AttributeError, TypeError):  # how PyYAML fails on a scalar such as 2025-13-01
            raise _refusal(node, f"{node.value!r} is not a valid {kind}; quote it if it is text") from None

    def refuse_duplicates(self, root: yaml.Node) -> None:
        for mapping in _mappings(root):
            seen = set()
            for key, _ in mapping.value:
                if not isinstance(key, yaml.ScalarNode):
                    raise _refusal(key, "a key must be text or a number")
                name = key.value if key.tag.endswith(":merge") else self.construct_object(key, deep=True)
                if isinstance(name, int) and abs(name) >= sys.hash_info.modulus:  # such keys can all share a hash
                    raise _refusal(key, "the number is too large for a key; quote it")
                if name in seen:
                    raise _refusal(key, f"duplicate key {key.value!r}")
                seen.add(name)


def _mappings(node: yaml.Node) -> Iterator[yaml.MappingNode]:
    if isinstance(node, yaml.MappingNode):
        yield node
        for _, value in node.value:
            yield from _mappings(value)
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            yield from _mappings(item)


def typed(value: Any, *keys: object, default: Any) -> Any:
    """`value[key][key]...` if it is there and has the type of `default`, and otherwise `default`."""
    for key in keys:
        if isinstance(value, list) and isinstance(key, int) and 0 <= key < len(value):
            value = value[key]
        else:
            value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, type(default)) else default
