"""Everything that `ascendc-skills check` establishes about one recipe."""

import shlex
import textwrap
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from pathlib import Path

from ascendc_skills.checking.builds import check_build
from ascendc_skills.checking.case import Case, Check, Mistake
from ascendc_skills.checking.compiled import Compiled
from ascendc_skills.checking.match import difference
from ascendc_skills.checking.mistakes import drawn, provoke
from ascendc_skills.checking.mutate import Mutant, mutate
from ascendc_skills.checking.runner import Backend, Outcome, run
from ascendc_skills.checking.shapes import parse_shape
from ascendc_skills.checking.source import blaming, load_check
from ascendc_skills.checking.trials import Trial, complaints, sync_settings, trials
from ascendc_skills.cpp.compiler import find_compiler
from ascendc_skills.cpp.includes import included
from ascendc_skills.errors import InputError
from ascendc_skills.npu import Chip, NotModelled
from ascendc_skills.npu.limits import Limits

_MOST_SECONDS = 600  # for all of a recipe's C++ runs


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
        result.repeat = shlex.join(["ascendc-skills", "check", recipe.id, *failed.trial.options()])
        result.failure = str(failed)
    except (InputError, NotModelled) as error:
        result.failure = str(error)
    return result


def _establish(recipe: Recipe, check: Check, scope: Scope, result: Result) -> None:
    result.chips = [chip for chip in check.chips if scope.chip in (None, chip)]
    shapes = [*check.shapes, *(check.full if scope.full else ())]
    if scope.shape is not None:
        shapes = [parse_shape(scope.shape, [*check.shapes, *check.full])]
    cases = list(trials(check.case, shapes, result.chips))
    whole = scope.shape is None and bool(result.chips)
    traced = []
    for trial in cases:
        result.cases += 1
        traced.append(run(trial.case, trial.chip, auto_sync=sync_settings(check), trace=bool(recipe.asset)))
        if findings := complaints(traced[-1].findings):
            raise _Failed(trial, "\n".join(map(str, findings[:3])))
    provoked = [(mistake, provoke(recipe.path, check, mistake).trial) for mistake in check.mistakes if whole]
    result.mistakes = len(provoked)
    result.claims = len([_state(recipe, claim) for claim in check.claims if whole])
    builds, asset = check.builds if whole else (), recipe.asset if cases else None
    if (builds or asset) and find_compiler():
        result.cpp = "differs"
        for build in builds:
            check_build(build, recipe.path.parents[2] / "skills", min(check.chips))
        if asset:
            _match_asset(asset, check, list(zip(cases, traced, strict=True)), provoked)
        result.cpp = "matched" if asset else "compiled"
    if scope.mutate:
        result.mutants = mutate(check, [trial for trial in cases if trial.shape not in check.full])
        if survivors := [mutant.description for mutant in result.mutants if not mutant.caught]:
            raise InputError(
                "".join(f"nothing goes wrong without {survivor}\n" for survivor in survivors)
                + "either the shapes are too weak, or the other flags imply it and the recipe should drop it"
            )


def _match_asset(
    asset: Path, check: Check, passed: Sequence[tuple[Trial, Outcome]], provoked: Sequence[tuple[Mistake, Trial]]
) -> None:
    wrong = [(mistake, trial.chip, _in_cpp(mistake, trial)) for mistake, trial in provoked if mistake.cpp]
    cases = [*((trial.chip, trial.case) for trial, _ in passed), *((chip, case) for _, chip, case in wrong)]
    # What compiles for the older chip compiles for the newer, so one build serves both unless the source asks which.
    per_chip = any("__NPU_ARCH__" in code for code in included(asset).values())
    limits = Limits(_MOST_SECONDS)
    with ExitStack() as stack:

        @cache
        def build(arch: int) -> Compiled:
            own = [case for chip, case in cases if chip.arch == arch or not per_chip]
            return stack.enter_context(closing(Compiled(asset, arch, own, strict=True)))

        def backend(chip: Chip, case: Case) -> Backend:
            return build(chip.arch if per_chip else min(check.chips)).backend(limits, case)

        for trial, python in passed:
            cpp = run(replace(trial.case, launches=1), trial.chip, trace=True, backend=backend(trial.chip, trial.case))
            if text := difference(python, cpp):
                raise _Failed(trial, f"{asset.name} is not the same kernel as its counterpart: {text}")
        for mistake, chip, case in wrong:
            findings = drawn(mistake, check, case, chip, backend(chip, case))
            if mistake.finding not in (codes := [finding.code for finding in findings]):
                raise InputError(
                    f"{mistake.cpp} should draw {mistake.finding}, but draws {', '.join(codes) or 'nothing'}"
                )


def _in_cpp(mistake: Mistake, trial: Trial) -> Case:
    return replace(trial.case, kernel=mistake.cpp, host=None)


@lru_cache(maxsize=16)
def _wrong_kernels(path: Path, asset: Path, arch: int, _sources: tuple[str, ...]) -> Compiled:
    """All of an asset's wrong kernels in one build, which the pages that show them share until a source changes."""
    check = load_check(path)
    wrong = [_in_cpp(each, provoke(path, check, each).trial) for each in check.mistakes if each.cpp]
    return Compiled(asset, arch, wrong, strict=True)


def _state(recipe: Recipe, claim: Callable[[], str]) -> str:
    with blaming(recipe.path):
        return claim()


def show(recipe: Recipe, name: str) -> str:
    """A claim's text, or what a mistake draws: by its Ascend C kernel if it has one, or else by its edit."""
    check = load_check(recipe.path)
    claims = {claim.__name__.replace("_", "-"): claim for claim in check.claims}
    mistakes = {mistake.name: mistake for mistake in check.mistakes}
    if name in claims:
        return _state(recipe, claims[name])
    if name not in mistakes:
        raise InputError(f"{recipe.id} has nothing called {name!r} to show; it has {', '.join([*mistakes, *claims])}")
    failure = provoke(recipe.path, check, mistakes[name])
    if mistakes[name].cpp and (asset := recipe.asset) and find_compiler():
        chip, case = failure.trial.chip, _in_cpp(mistakes[name], failure.trial)
        sources = recipe.path.read_text("utf-8"), *included(asset).values()
        backend = _wrong_kernels(recipe.path, asset, chip.arch, sources).backend(Limits(_MOST_SECONDS), case)
        findings = drawn(mistakes[name], check, case, chip, backend)
        shown = [each for each in findings if each.severity != "advice" or each.code == mistakes[name].finding]
        return "\n".join([f"{case.name} on chip {chip}:", *([*map(str, shown)] or ["no finding"])])
    edits = [
        textwrap.indent(textwrap.dedent(text).strip("\n"), sign)
        for change in mistakes[name].edit.items()
        for sign, text in zip(("- ", "+ "), change, strict=True)
        if text.strip()
    ]
    return "\n".join([*edits, f"caught on {failure.trial}:", str(failure.findings[0])])
