"""What a search asks of one learner, wherever that runs: a draft, its needs, or its scores."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import islice
from random import Random
from statistics import fmean
from typing import NamedTuple

from simstudent.errors import DomainError
from simstudent.misconceptions.probes import take
from simstudent.study.curricula import sampled
from simstudent.study.plan import Plan, Run
from simstudent.study.schema import Study
from simstudent.study.simulation import Accuracy, attempted, prepared
from simstudent.study.tasks import describe, failure
from simstudent.study.training import Training
from simstudent.tutoring.fork import fork
from simstudent.tutoring.loop import Transaction
from simstudent.tutoring.scoring import StepTest
from simstudent.tutoring.student import Student
from simstudent.tutors.domain import Problem

Curriculum = tuple[int, ...]
"""Places in the pool, which is the training set of the plan's one cell."""

TESTS = 24
"""For each learner, out of the plan's."""
_MOST_TRIED, _CHOICES = 48, 4


class Score(NamedTuple):
    """One learner's, after one curriculum."""

    goal: float
    merit: float
    """What the race goes by. Steps tell curricula apart while whole problems are still rare."""


class Needs(NamedTuple):
    """One learner's, with one curriculum."""

    helped: list[int]
    """How often, in each of its problems. One that took no help taught little."""
    missed: list[int]
    """Places in the pool of problems that it still gets wrong."""


def draft(plan: Plan, task: tuple[int, int]) -> Curriculum:
    """So many problems, each the hardest of a few that the learner would get wrong by then."""
    (number, length), chosen = task, list[int]()
    with _learner(plan, number) as (run, student):
        pool, rng = run.cell.train.listed, Random(f"draft {run.seed}")
        while len(chosen) < length:
            missed = dict(islice(_missed(student, pool, rng), _CHOICES))
            if missed:
                chosen.append(max(missed, key=missed.__getitem__))
            else:
                chosen.append(rng.choice(sorted({*range(len(pool))} - {*chosen}) or chosen))
            student.train(pool[chosen[-1]])
    return tuple(chosen)


def needs(plan: Plan, task: tuple[int, Curriculum]) -> Needs:
    number, curriculum = task
    with _learner(plan, number) as (run, student):
        pool = run.cell.train.listed
        lessons = Training(student, run, plan.study, [pool[place] for place in curriculum])
        helped = [_help(lesson.transactions) for lesson in lessons]
        student.rest(run.cell.treatment.delay_hours * 3600)
        return Needs(helped, list(dict(_missed(student, pool, Random(f"needs {run.seed}")))))


def scores(plan: Plan, task: tuple[int, Sequence[Curriculum]]) -> dict[Curriculum, Score]:
    """The learner's after each of the curricula. It takes the goal's test, and no other."""
    (number, curricula), found = task, {}
    with _learner(plan, number) as (run, new):
        tests = sampled(_tests(plan), TESTS, Random(f"test {run.seed}"))
        step_test = StepTest(tests, run.seed) if plan.study.goal == "step-score" else None
        for curriculum, student in _trained(new, run, plan.study, curricula):
            if step_test:
                found[curriculum] = Score(score := step_test.score(student.learner), score)
            else:
                student.rest(run.cell.treatment.delay_hours * 3600)
                found[curriculum] = _tested(student, tests, plan.study.goal)
    return found


@contextmanager
def _learner(plan: Plan, number: int) -> Iterator[tuple[Run, Student]]:
    run = plan.run(cell := plan.cells[0], number)
    try:
        yield run, prepared(run, cell.practice.draw(f"practice {run.seed}", cell.train.listed))
    except (Exception, SystemExit) as error:
        raise DomainError(f"the search stopped at {describe(failure(run, error))}") from error


@lru_cache(maxsize=1)
def _tests(plan: Plan) -> list[Problem]:
    """Drawn once, since a problem costs most the first time that it is read."""
    return plan.cells[0].test.draw(f"test {plan.study.seed}", plan.cells[0].train.listed)


def _help(transactions: list[Transaction]) -> int:
    return sum(transaction.outcome != "correct" for transaction in transactions)


def _missed(student: Student, pool: Sequence[Problem], rng: Random) -> Iterator[tuple[int, int]]:
    """Problems that it gets wrong, at random, and how badly."""
    for place in rng.sample(range(len(pool)), min(len(pool), _MOST_TRIED)):
        if errors := _help(student.attempt(pool[place])):
            yield place, errors


def _trained(
    student: Student, run: Run, study: Study, curricula: Sequence[Curriculum], done: int = 0
) -> Iterator[tuple[Curriculum, Student]]:
    """A twin of the student after each curriculum. A start that they share is taught only once."""
    pool, keys = run.cell.train.listed, run.cell.treatment
    if keys.worked_examples or keys.sittings > 1 or keys.tutor_error_until < 1:
        # How a problem is taught then depends on the whole curriculum.
        for curriculum in curricula:
            list(Training(twin := fork(student), run, study, [pool[n] for n in curriculum]))
            yield curriculum, twin
        return
    branches = defaultdict(list)
    for curriculum in curricula:
        branches[curriculum[done : done + 1]].append(curriculum)
    for number, (following, branch) in enumerate(branches.items(), 1):
        twin = fork(student) if number < len(branches) else student
        if following:
            twin.train(pool[following[0]])
            yield from _trained(twin, run, study, branch, done + 1)
        else:
            yield branch[0], twin


def _tested(student: Student, tests: Sequence[Problem], goal: str) -> Score:
    accuracy = Accuracy.of(attempted(student, tests))
    if goal != "misconceptions":
        return Score(accuracy.problems, sum(accuracy))
    # Each way of going wrong counts once. So does giving up, or teaching nothing would win.
    works = zip(tests, take(student.learner, tests), strict=True)
    faults = {
        (w.skill, w.how, w.reads) if w.cell else p.type for p, w in works if w.cell or not w.answer
    }
    return Score(accuracy.problems, fmean(accuracy) - len(faults))
