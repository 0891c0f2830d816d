"""Everything that `ascendc-skills check` establishes about one recipe."""

import shlex
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from ascendc_skills.checking.case import Check
from ascendc_skills.checking.mistakes import provoke
from ascendc_skills.checking.mutate import Mutant, mutate
from ascendc_skills.checking.runner import run
from ascendc_skills.checking.shapes import format_shape, parse_shape
from ascendc_skills.checking.source import blaming, load_check
from ascendc_skills.checking.trials import Trial, complaints, sync_settings, trials
from ascendc_skills.errors import InputError
from ascendc_skills.npu import NotModelled


@dataclass(frozen=True)
class Recipe:
    id: str
    path: Path
    asset: Path | None


@dataclass(frozen=True)
class Scope:
    """Which cases to run."""

    full: bool = False
    mutate: bool = False
    chip: int | None = None
    shape: str | None = None


@dataclass
class Result:
    id: str
    chips: list[int] = field(default_factory=list)
    cases: int = 0
    mistakes: int = 0
    claims: int = 0
    cpp: str = "not-run"
    mutants: list[Mutant] = field(default_factory=list)
    failure: str = ""
    repeat: str = ""  # the command that runs the failing case alone

    @property
    def passed(self) -> bool:
        return not self.failure


class _Failed(Exception):
    def __init__(self, trial: Trial, text: str) -> None:
        super().__init__(f"smallest failing case: {trial}\n{text}")
        self.trial = trial


def check_recipe(recipe: Recipe, scope: Scope) -> Result:
    result = Result(recipe.id)
    try:
        _establish(recipe, load_check(recipe.path), scope, result)
    except _Failed as failed:
        shape = ["--shape", format_shape(failed.trial.shape)] if failed.trial.shape else []
        result.repeat = shlex.join(["ascendc-skills", "check", recipe.id, "--chip", str(failed.trial.chip), *shape])
        result.failure = str(failed)
    except (InputError, NotModelled) as error:
        result.failure = str(error)
    return result


def _establish(recipe: Recipe, check: Check, scope: Scope, result: Result) -> None:
    result.chips = [chip for chip in check.chips if scope.chip in (None, chip)]
    shapes = [*check.shapes, *(check.full if scope.full else ())]
    if scope.shape is not None:
        shapes = [parse_shape(scope.shape, check.shapes)]
    small = []
    for trial in trials(check.case, shapes, result.chips):
        result.cases += 1
        outcome = run(trial.case, trial.chip, auto_sync=sync_settings(check))
        if findings := complaints(outcome.findings):
            raise _Failed(trial, "\n".join(map(str, findings[:3])))
        if trial.shape not in check.full:
            small.append(trial)
    if scope.shape is None and result.chips:
        for mistake in check.mistakes:
            provoke(recipe.path, check, mistake)
            result.mistakes += 1
        for claim in check.claims:
            _state(recipe, claim)
            result.claims += 1
    if scope.mutate:
        result.mutants = mutate(check, small)
        if survivors := [mutant.description for mutant in result.mutants if not mutant.caught]:
            raise InputError(
                "".join(f"nothing goes wrong without {survivor}\n" for survivor in survivors)
                + "either the shapes are too weak, or the other flags imply it and the recipe should drop it"
            )


def _state(recipe: Recipe, claim: Callable[[], str]) -> str:
    with blaming(recipe.path):
        return claim()


def show(recipe: Recipe, name: str) -> str:
    """A claim's text, or what a mistake changes and the finding that it draws."""
    check = load_check(recipe.path)
    claims = {claim.__name__.replace("_", "-"): claim for claim in check.claims}
    mistakes = {mistake.name: mistake for mistake in check.mistakes}
    if name in claims:
        return _state(recipe, claims[name])
    if name not in mistakes:
        raise InputError(f"{recipe.id} has nothing called {name!r} to show; it has {', '.join([*mistakes, *claims])}")
    failure = provoke(recipe.path, check, mistakes[name])
    edits = [
        textwrap.indent(textwrap.dedent(text).strip("\n"), sign)
        for change in mistakes[name].edit.items()
        for sign, text in zip(("- ", "+ "), change, strict=True)
        if text.strip()
    ]
    return "\n".join([*edits, f"caught on {failure.trial}:", str(failure.findings[0])])
