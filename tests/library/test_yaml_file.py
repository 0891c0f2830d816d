"""The YAML loader gives plain data with lines, or one clear error."""

from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from ascendc_skills.library.files import FileError
from ascendc_skills.library.yaml_file import YamlFile

PATH = Path("x.yaml")
LAUGHS = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 10}]\n" for n in range(20))
CHAIN = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(2000))


def test_every_value_has_a_line():
    file = YamlFile(PATH, "base: &base {x: 1, y: 2}\nlist:\n  - a\n  - <<: *base\n    y: 3\n", first_line=10)
    assert file.data["list"] == ["a", {"x": 1, "y": 3}]
    places = [(), ("list",), ("list", 0), ("list", 1, "x"), ("list", 1, "y"), ("list", 1, "absent")]
    assert [file.line(*keys) for keys in places] == [10, 11, 12, 10, 14, 13]


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("a:\n  - {b: 1,\n     'b': 2}", 3, "duplicate key 'b'"),
        ("1: a\n0x1: b", 2, "duplicate key"),
        ("a: 1\n[b]: 2", 2, "a key must be"),
        ("a: 1\n\tb: 2", 2, "bad YAML"),
        ("a: 1\n---\nb: 2", 2, "single document"),
        ("中: 文\nb: \x07", 2, r"U\+0007"),
        ("a: 1\nb: 2025-13-01", 2, "not a valid timestamp"),
        ("a: !!python/name:os.getcwd", 1, "constructor"),
        ("a: &a [*a]", 1, "no complete value"),
        ("a: " + "9" * 5000, 1, "limit of 100 characters"),
        ("- " * 100_000, 1, "limit of 32 levels"),
        ("[" * 100_000, 1, "nest"),
        (CHAIN, 32, "limit of 32 levels"),
        (LAUGHS, 6, "limit of 100000 values"),
        (f"a: &a [{'x' * 50_000}]\nb: [{'*a, ' * 40_000}]", 2, "limit of 2000000 characters"),
        ("".join(f"{n * (2**61 - 1)}: 1\n" for n in range(9)), 2, "too large for a key"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_bad_yaml_is_refused_at_its_line(text, line, words):
    with pytest.raises(FileError, match=f"x.yaml:{line}: .*{words}"):
        YamlFile(PATH, text)


PIECES = ["a", "1", ": ", "- ", "\n", "  ", "[", "]", "{", "}", ", ", "&x ", "*x", "<<", "? ", "'", "=", "---"]
TAGS = [f"!!{tag} " for tag in ("int", "float", "bool", "set", "map", "seq", "omap", "binary", "timestamp")]


@settings(max_examples=500, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES + TAGS), max_size=10).map("".join))
def test_any_text_loads_as_pyyaml_loads_it_or_is_refused(text):
    try:
        data = YamlFile(PATH, text).data
    except FileError as error:
        assert 1 <= error.problem.line <= text.count("\n") + 2
    else:
        assert data == yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
