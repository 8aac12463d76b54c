"""Fitting a cohort of `human` learners to a real class's work in the tutor."""

from collections import Counter
from dataclasses import dataclass
from math import log
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simstudent.calibration.posterior import Posterior, Values
from simstudent.calibration.progress import Journal
from simstudent.calibration.real_class import Exercise, RealClass, points
from simstudent.calibration.traits import OF_THRESHOLD, Traits
from simstudent.diagnosis.diagnosis import Diagnosis
from simstudent.habits.procedure import textbook
from simstudent.study.curricula import ProblemSet, grouped
from simstudent.study.plan import Plan
from simstudent.study.runner import Progress
from simstudent.study.workers import Workers
from simstudent.tutoring.cohort import Cohort
from simstudent.tutoring.loop import is_unaided
from simstudent.tutoring.schooling import familiar_types
from simstudent.tutoring.student import Student
from simstudent.tutors.domain import Domain

LEFT_OUT = 4
"""One problem in so many is left out of the fit, to test it."""
ROUNDS = 4
"""Of the search. One more settles the thresholds, and a last gives the report."""
_TASK_SIZE = 20


class Double(NamedTuple):
    """A simulated student who is set a real student's problems."""

    seed: int
    cohort: Cohort
    curriculum: list[Exercise]


@dataclass(frozen=True)
class Match:
    """A fitted cohort beside its class. The curves have a value for each of the class's points."""

    real: RealClass
    traits: Traits
    posterior: Posterior
    is_left_out: NDArray[np.bool_]
    curve: Values
    spread: float
    seconds: float
    """For a problem that is solved unaided, as a geometric mean."""
    learners: int


def fit_cohort(
    real: RealClass,
    diagnosis: Diagnosis | None,
    workers: Workers,
    learners: int,
    journal: Journal,
    progress: Progress,
) -> Match:
    """Each round simulates so many learners."""
    domain, seed = workers.plan.cells[0].domain, workers.plan.study.seed
    types = [kind for kind in _untested(domain, diagnosis) if (kind, 1) in real.accuracy]
    traits = Traits(types, diagnosis, real.seconds is not None)
    columns = {point: column for column, point in enumerate(real.accuracy)}
    is_left_out = np.arange(1, len(columns) + 1) % LEFT_OUT == 0
    rng, seeds = np.random.default_rng(seed), Random(f"calibration {seed}")

    def report() -> None:
        progress(sum(map(len, journal.done.values())), learners * (ROUNDS + 2))

    def simulate(cohorts: Values, first: int) -> Values:
        """A row for each learner: its seconds on each problem, 0 if not unaided, NaN if not set."""
        turns = rng.permutation(len(real.curricula))
        doubles = [
            Double(seeds.getrandbits(48), traits.cohort(row), real.curricula[turns[n % len(turns)]])
            for n, row in enumerate(cohorts)
        ]
        tasks = {first + n: doubles[n : n + _TASK_SIZE] for n in range(0, learners, _TASK_SIZE)}
        due = [task for task in tasks.items() if task[0] not in journal.done]
        for (task, _), results in workers.map(_attend, due):
            journal.keep(task, results)
            report()
        seconds = np.full((learners, len(columns)), np.nan)
        for n, result in enumerate(each for task in tasks for each in journal.done[task]):
            seconds[n, [columns[point] for point in points(doubles[n].curriculum)]] = result
        return seconds

    report()
    # The habits' shares are those of a sample too, whose error is at most that of a class as large.
    size = 1 / (1 / real.size + 1 / diagnosis.pretest.size) if diagnosis else real.size
    posterior = Posterior(len(traits.ranges), traits.terms, size, rng, traits.misfit)
    for first in range(0, ROUNDS * learners, learners):
        own = traits.draw(tried := posterior.propose(learners), rng)
        results, least = _differences(simulate(own, first), real, is_left_out)
        is_last = first == (ROUNDS - 1) * learners
        posterior.update(tried, traits.terms(own), results, is_last, least)
    own = traits.draw(traits.widened(posterior.estimate, learners), rng)
    results, _ = _differences(simulate(own, ROUNDS * learners), real, is_left_out)
    posterior.settle(traits.terms(own), results, *OF_THRESHOLD)

    seconds = simulate(np.tile(posterior.estimate, (learners, 1)), (ROUNDS + 1) * learners)
    solved = np.sign(seconds)
    return Match(
        real,
        traits,
        posterior,
        is_left_out,
        np.ma.masked_invalid(solved).mean(axis=0).filled(np.nan),
        float(np.nanmean(solved, axis=1).std(ddof=1)),
        float(np.exp(np.log(seconds[solved == 1]).sum() / max(1, np.nansum(solved)))),
        learners,
    )


def _untested(domain: Domain, diagnosis: Diagnosis | None) -> list[str]:
    """The types of which no pretest says what the class brings."""
    if diagnosis is None:
        return familiar_types(domain)
    tested = {p.type for p in textbook(domain).problems if diagnosis.covers(p)}
    return [kind for kind in familiar_types(domain) if kind not in tested]


def _attend(plan: Plan, task: tuple[int, list[Double]]) -> list[list[float]]:
    domain, seconds = plan.cells[0].domain, []
    for seed, cohort, curriculum in task[1]:
        counts = Counter(kind for kind, text in curriculum if not text)
        drawn = ProblemSet(domain, counts=counts).draw(f"train {seed}")
        generated = {group[0].type: group for group in grouped(drawn)}
        problems = [text or generated[kind].pop() for kind, text in curriculum]
        worked = map(Student(domain, seed=seed, **cohort).train, problems)
        seconds.append([round(is_unaided(w) * sum(t.latency or 0 for t in w), 2) for w in worked])
    return seconds


def _differences(
    seconds: Values, real: RealClass, is_left_out: NDArray[np.bool_]
) -> tuple[Values, Values]:
    """From the class, for each learner: on stretches of each curve, in spread, and in time.

    A stretch is twice as long as the one before it, since a curve changes most at its start.
    With them comes the variance that chance alone would give each in the class.
    """
    accuracy, students = np.array(list(real.accuracy.values())), np.array(real.weights)
    solved, stretches = np.sign(seconds), dict[object, list[int]]()
    for column, (kind, place) in enumerate(real.accuracy):
        if not is_left_out[column]:
            stretches.setdefault((kind, (place - 1).bit_length()), []).append(column)
    columns = [
        np.nansum(solved[:, own] - accuracy[own], axis=1) * real.size / students[own].sum()
        for own in stretches.values()
    ]
    smoothed = (accuracy * students + 0.5) / (students + 1)
    chance = smoothed * (1 - smoothed) * students * real.size
    least = [chance[own].sum() / students[own].sum() ** 2 for own in stretches.values()]
    if real.spread is not None:
        overall = np.average(accuracy, weights=students)
        variance = real.spread**2 * (1 - 1 / real.size)
        # In standard deviations of accuracy, like the other columns.
        scale = max(0.1, 2 * real.spread)
        columns.append(((np.nanmean(solved, axis=1) - overall) ** 2 - variance) / scale)
        least.append(2 * (variance / scale) ** 2)
    if real.seconds is not None:
        longer = np.log(np.where(solved == 1, seconds, real.seconds)) - log(real.seconds)
        columns.append(longer.sum(axis=1) * real.size / (accuracy @ students))
    return np.column_stack(columns), np.pad(least, (0, len(columns) - len(least)))
