"""Holds YAML to the JSON Schemas in schemas/. There, each `description` completes "... must be"."""

import json
import reprlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator

from ascendc_skills.library.files import Problem, read_text
from ascendc_skills.library.yaml_file import YamlFile

SCHEMAS = Path(__file__).with_name("schemas")


@cache
def _validator(schema: str) -> Draft202012Validator:
    return Draft202012Validator(json.loads(read_text(SCHEMAS / f"{schema}.json")))


def schema_problems(file: YamlFile, schema: str) -> Iterator[Problem]:
    for error in _validator(schema).iter_errors(file.data):
        keys = list(error.absolute_path)
        rule: Any = error.schema
        value: Any = error.instance
        subject = f"`{'.'.join(map(str, keys))}`" if keys else "the YAML"
        if "propertyNames" in error.absolute_schema_path:
            keys, subject = [*keys, value], f"a key of {subject}"
        if error.validator == "additionalProperties":
            for key in value.keys() - rule["properties"].keys():
                message = f"unknown key `{key}`; the keys here are {', '.join(rule['properties'])}"
                yield Problem(file.path, file.line(*keys, key), message)
        elif error.validator == "required":
            missing = ", ".join(f"`{key}`" for key in rule["required"] if key not in value)
            yield Problem(file.path, file.line(*keys), f"{subject} lacks {missing}")
        else:
            found = "empty" if value is None else reprlib.repr(value)
            yield Problem(file.path, file.line(*keys), f"{subject} must be {rule['description']}, not {found}")
