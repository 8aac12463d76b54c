"""A calibration from start to finish: read a class, fit a cohort, write it and its report."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from simstudent.calibration.fitting import LEFT_OUT, Match, fit_cohort
from simstudent.calibration.plot import curves
from simstudent.calibration.progress import UNFINISHED, Journal, is_open_for
from simstudent.calibration.real_class import read_class
from simstudent.calibration.retest import Retest
from simstudent.calibration.tables import Assessment
from simstudent.diagnosis import tables as diagnosed
from simstudent.diagnosis.diagnosis import Diagnosis
from simstudent.diagnosis.pretest import read_pretest
from simstudent.errors import InputError
from simstudent.files import PathLike, own_folder, write_text
from simstudent.report.page import render
from simstudent.report.tables import Table
from simstudent.study.folder import default_folders
from simstudent.study.plan import Plan
from simstudent.study.runner import Progress
from simstudent.study.source import Source
from simstudent.study.workers import Workers
from simstudent.tutoring.cohort import FITS_BADLY, Cohort, as_toml
from simstudent.tutoring.presets import preset
from simstudent.tutors.plugins import find_domain

LEARNERS, FEWEST_LEARNERS, MOST_LEARNERS = 160, 20, 100_000
_PLAUSIBLE, _ALLOWED_MISFIT, _SIZE_EFFECT = 200, 0.5, 0.02


@dataclass(frozen=True)
class Calibration:
    folder: Path
    cohort: Cohort
    """As in the folder's `cohort.toml`."""
    rmse: float
    """Over the problems that were left out of the fit or, with a pretest alone, over its own."""
    faults: list[str]
    """The ways in which the fit is bad."""
    notes: list[str]
    plausible: list[Cohort] = field(repr=False)
    """Cohorts that the class could also have come from, for a prediction's interval."""
    tables: list[Table] = field(repr=False)
    intervals: dict[str, tuple[float, float]] = field(repr=False)
    """At 95%, for each parameter that was fitted to the work in the tutor."""


def calibrate(
    data: Any = None,
    domain: PathLike = "",
    out: PathLike | None = None,
    *,
    pretest: Any = None,
    student: str | None = None,
    outcome: str | None = None,
    item: str | None = None,
    where: Mapping[str, object] | None = None,
    learners: int = LEARNERS,
    seed: int = 0,
    jobs: int = 1,
    progress: Progress = lambda done, total: None,
) -> Calibration:
    """Fit a cohort of `human` learners to a class, and write `cohort.toml` and `report.html`.

    Args:
        data: a log or a table of accuracies by problem, as a file or a data frame.
        domain: a domain's name or its file.
        pretest: a table of problems and the answers to them, as a file or a data frame.
        student, outcome, item: a log's columns, where their names are unusual.
        where: use only a log's rows with these values, such as {"Condition Name": "blocked"}.
        learners: how many to simulate in each of the six rounds.
    """
    if not FEWEST_LEARNERS <= learners <= MOST_LEARNERS:
        span = f"from {FEWEST_LEARNERS} to {MOST_LEARNERS:,}"
        raise InputError(f"--learners is a number {span}, not {learners}")
    columns = {"student": student, "outcome": outcome, "item": item}
    given = {part: name for part, name in columns.items() if name is not None}
    if data is None and (given or where):
        raise InputError(
            "--student, --outcome, --item and --where are for a log, and none is given"
        )
    found = find_domain(domain)
    real = None if data is None else read_class(data, found, given, where or {})
    taken = None if pretest is None else read_pretest(pretest, found)
    if taken:
        kind, text = "", taken.procedures[0].problem.text
    elif real:
        kind, text = real.curricula[0][0]
    else:
        raise InputError("give a class's log or table of accuracies, a --pretest, or both")
    # Workers are sent a study. This one is there to carry the domain and the seed.
    problems = dict.fromkeys(["train", "test"], [text] if text else {kind: 1})
    plan = Plan(Source.of({"domain": str(domain), "seed": seed, **problems}))
    answers = taken and (
        [each.problem.text for each in taken.procedures],
        taken.counts,
        taken.students,
    )
    fingerprint = sha256(repr((plan.fingerprint, learners, real, answers)).encode()).hexdigest()
    fresh = (f for f in default_folders(f"{found.name}-cohort") if is_open_for(f, fingerprint))
    with (
        Workers(plan, jobs) as workers,
        own_folder(next(fresh) if out is None else out, [UNFINISHED]) as folder,
        threadpool_limits(1, "blas"),
    ):
        journal = Journal(folder, fingerprint)
        diagnosis = Diagnosis(taken) if taken else None
        match = fit_cohort(real, diagnosis, workers, learners, journal, progress) if real else None
        result = _written(match, diagnosis, folder, found.name, seed, learners)
        journal.close()
        return result


def _cohorts(match: Match | None, diagnosis: Diagnosis | None, seed: int) -> list[Cohort]:
    """The estimate, and then the plausible ones."""
    rng = np.random.default_rng(seed)
    if match:
        draws = rng.choice(match.posterior.draws, _PLAUSIBLE, replace=False)
        return [
            match.traits.cohort(match.posterior.estimate),
            *(match.traits.cohort(d, rng) for d in draws),
        ]
    assert diagnosis
    # A pretest can only set limits. Both go down from their usual values until it allows them.
    usual = np.outer(np.linspace(0, 1, 31), [preset("human").settings.slip, _SIZE_EFFECT]).round(4)
    slip, size_effect = usual[diagnosis.misfit(*usual.T) < _ALLOWED_MISFIT][-1].tolist()
    return [
        Cohort(
            preset="human",
            settings={"slip": slip},
            familiar={},
            habits=diagnosis.habits(slip, size_effect, each),
        )
        for each in [None, *[rng] * _PLAUSIBLE]
    ]


def _written(
    match: Match | None,
    diagnosis: Diagnosis | None,
    folder: Path,
    domain: str,
    seed: int,
    learners: int,
) -> Calibration:
    cohort, *plausible = _cohorts(match, diagnosis, seed)
    sources, faults, rmse = list[str](), list[str](), 0.0
    curve_notes, curve_tables, intervals = list[str](), list[Table](), {}
    pretest_notes, pretest_tables, students = list[str](), list[Table](), None
    if diagnosis:
        retest = Retest(diagnosis, cohort, seed, learners)
        makers = diagnosed.bugs, diagnosed.shares, diagnosed.unexplained
        pretest_tables = [t for make in makers if (t := make(diagnosis)).rows] + [retest.table()]
        pretest_notes, rmse = diagnosed.notes(diagnosis), retest.rmse()
        sources.append(diagnosis.pretest.source)
        if diagnosis.pretest.students:
            students = diagnosed.students(diagnosis)
            write_text(folder / "students.csv", diagnosed.as_csv(students))
    if match:
        fit = Assessment(match)
        curve_tables, curve_notes = fit.tables(), [*match.real.notes, *fit.doubts()]
        rmse, faults, intervals = fit.rmse(match.is_left_out), fit.faults(), fit.intervals
        sources.insert(0, match.real.source)
    else:
        pretest_notes.append(
            "A pretest does not say how fast the class learns or forgets, so those settings have "
            "their defaults. To fit them, give its work in the tutor too."
        )
    source = " and ".join(Path(each).name for each in sources)
    comment = f"Calibrated on {source} in {domain}, with seed {seed}."
    text = as_toml(cohort, comment + f" {FITS_BADLY}" * bool(faults))
    notes, tables = curve_notes + pretest_notes, curve_tables + pretest_tables
    tables += [students] if students else []
    result = Calibration(folder, cohort, rmse, faults, notes, plausible, tables, intervals)
    page = render(
        "calibration/calibration.html",
        result=result,
        match=match,
        curves=match and curves(match),
        curve_notes=curve_notes,
        left_out=LEFT_OUT,
        pretest=diagnosis and diagnosis.pretest,
        pretest_tables=pretest_tables,
        pretest_notes=pretest_notes,
        students=students,
        source=source,
        domain=domain,
        cohort=text,
    )
    write_text(folder / "cohort.toml", text)
    write_text(folder / "report.html", page)
    return result
