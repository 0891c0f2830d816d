"""Shows that a mistake which a page warns of is caught, and by which finding."""

from pathlib import Path

from ascendc_skills.checking.case import Check, Mistake
from ascendc_skills.checking.runner import run
from ascendc_skills.checking.source import load_check
from ascendc_skills.checking.trials import Failure, complaints, sync_settings, trials
from ascendc_skills.errors import InputError


def provoke(path: Path, check: Check, mistake: Mistake) -> Failure:
    """The smallest failing case of a mistake, with the finding that it names. Anything else fails the check."""
    make = mistake.case or load_check(path, mistake).case
    shapes = check.shapes if mistake.shape is None else [mistake.shape]
    for trial in trials(make, shapes, [mistake.chip] if mistake.chip else check.chips):
        findings = run(trial.case, trial.chip, auto_sync=sync_settings(check)).findings
        if named := [finding for finding in findings if finding.code == mistake.finding]:
            return Failure(trial, named[:1])
        if others := complaints(findings):
            raise InputError(f"mistake {mistake.name} should draw {mistake.finding}, but at {trial}:\n{others[0]}")
    raise InputError(f"mistake {mistake.name} should draw {mistake.finding}, but every shape passes")
