"""What the fields of a case or a check may hold. They are tested as the object is made, so the line can be named."""

import reprlib
from collections.abc import Callable, Mapping
from math import inf
from numbers import Integral
from typing import Any, NamedTuple

from ascendc_skills.errors import InputError


class BadField(InputError):
    pass


class Rule(NamedTuple):
    wanted: str
    holds: Callable[[Any], object]  # a TypeError or a ValueError also means no

    def or_none(self) -> "Rule":
        return Rule(self.wanted, lambda value: value is None or self.holds(value))


def whole(least: int, most: float = inf, wanted: str = "") -> Rule:
    wanted = wanted or f"a whole number of at least {least}"
    return Rule(wanted, lambda value: isinstance(value, Integral) and least <= int(value) <= most)


def list_of(kind: type, wanted: str) -> Rule:
    return Rule(wanted, lambda value: isinstance(value, list | tuple) and all(isinstance(each, kind) for each in value))


def by_name(wanted: str) -> Rule:
    return Rule(wanted, lambda value: isinstance(value, Mapping) and all(isinstance(key, str) for key in value))


FUNCTION = Rule("a function", callable)
TOLERANCE = Rule("a number of at least 0", lambda value: not isinstance(value, str) and float(value) >= 0).or_none()


def require(owner: object, **rules: Rule) -> None:
    for name, (wanted, holds) in rules.items():
        value = getattr(owner, name)
        try:
            if holds(value):
                continue
        except (TypeError, ValueError):
            pass
        shown = " ".join(reprlib.repr(value).split())
        raise BadField(f"the {type(owner).__name__}'s `{name}` must be {wanted}, not {shown}")
