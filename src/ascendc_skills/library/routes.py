"""The two route files. An entry of the wrong shape is left out here; `validate` reports it."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ascendc_skills.library.files import join
from ascendc_skills.library.yaml_file import YamlFile, typed

ROUTES = "routes.yaml"
EXAMPLE_ROUTES = "example-routes.yaml"


class Route(NamedTuple):
    key: str  # the skill or the paradigm
    when: str  # a skill's situation, or an example's language
    target: Path
    line: int


def skill_routes(file: YamlFile) -> Iterator[Route]:
    """From a situation to a page, for each skill."""
    for skill, entries in typed(file.data, "routes", "skills", default={}).items():
        for index, entry in enumerate(typed(entries, default=[])):
            if page := typed(entry, "page", default=""):
                line = file.line("routes", "skills", skill, index, "page")
                yield Route(str(skill), typed(entry, "when", default=""), join(file.path.parent, page), line)


def paradigm_routes(file: YamlFile) -> Iterator[Route]:
    """From a paradigm to its entry pages."""
    for label in typed(file.data, "routes", "paradigms", default={}):
        yield from _listed(file, "", label)


def example_routes(file: YamlFile) -> Iterator[Route]:
    """From a paradigm and a language to example folders. A bare list is the older form, for Ascend C alone."""
    for label, entry in typed(file.data, "routes", "paradigms", default={}).items():
        yield from _listed(file, "ascendc", label)
        for language in typed(entry, default={}):
            yield from _listed(file, str(language), label, language)


def _listed(file: YamlFile, when: str, label: object, *below: object) -> Iterator[Route]:
    keys = ("routes", "paradigms", label, *below)
    for index, target in enumerate(typed(file.data, *keys, default=[])):
        if typed(target, default=""):
            yield Route(str(label), when, join(file.path.parent, target), file.line(*keys, index))
