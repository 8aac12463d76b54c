"""What a study would cost, from as much of it as can be tried in a moment."""

import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count
from math import ceil
from random import Random
from statistics import fmean
from typing import NamedTuple

from simstudent.study.curricula import ProblemSet, sampled
from simstudent.study.plan import Cell, Plan
from simstudent.study.probing import NO_PROBING
from simstudent.study.tasks import Failure, perform_runs

_FIRST_SIZE, _GROWTH, _MOST_TESTS, _MOST_WHOLE_RUNS = 4, 4, 24, 12


class Estimate(NamedTuple):
    cpu_seconds: float
    megabytes: float
    is_rough: bool
    """Whether it is scaled up from shortened runs, or from only some of the conditions."""
    failures: list[Failure]


class Pilot(NamedTuple):
    """One learner, perhaps on fewer problems than the study gives."""

    problems: int
    seconds: float
    size: float
    """The bytes that all of its cell's learners would leave, if they were like it."""


def estimate(plan: Plan, seconds: float) -> Estimate | None:
    """None if not even the shortest run ends within the seconds."""
    pilots: list[tuple[Cell, Pilot]] = []
    failures: list[Failure] = []
    deadline = time.monotonic() + seconds

    def work() -> None:
        for cell, number, size in _trials(plan):
            if time.monotonic() > deadline:
                return
            pilots.append((cell, _pilot(plan, cell, number, size, failures)))

    # In a thread, so that the answer does not wait for a slow learner or a tutor that hangs.
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    thread.join(max(0, seconds))
    tried: dict[Cell, list[Pilot]] = {}
    for cell, pilot in list(pilots):
        tried.setdefault(cell, []).append(pilot)
    if not tried:
        return None
    known = {cell: _whole(each, cell.length) for cell, each in tried.items()}
    costs = [known.get(cell) or _like_the_others(cell, known) for cell in plan.cells]
    return Estimate(
        sum(c.seconds * plan.learners(cell) for c, cell in zip(costs, plan.cells, strict=True)),
        sum(cost.size for cost in costs) / 1e6,
        any(cell not in tried or tried[cell][-1].problems < cell.length for cell in plan.cells),
        failures[:],
    )


def _trials(plan: Plan) -> Iterator[tuple[Cell, int, int]]:
    """Every cell in turn, on more problems each time, and then with more learners."""
    cells = Random(0).sample(plan.cells, len(plan.cells))
    whole_runs = 0
    for turn in count():
        size = _FIRST_SIZE * _GROWTH**turn
        if size > _GROWTH**2 * max(c.length for c in cells) and whole_runs >= _MOST_WHOLE_RUNS:
            return
        for cell in cells:
            whole_runs += size >= cell.length
            yield cell, turn % plan.learners(cell) + 1, size


def _pilot(plan: Plan, cell: Cell, number: int, size: int, failures: list[Failure]) -> Pilot:
    study, share = plan.study, min(1, size / cell.length)
    keys, tests = cell.treatment, min(len(cell.test), max(_MOST_TESTS, size))
    repeats = max(1, min(keys.repeats, size // (cell.length // keys.repeats)))
    short = replace(
        cell,
        treatment=keys.model_copy(update={"repeats": repeats}),
        train=_fewer(cell.train, size),
        test=_fewer(cell.test, tests),
        probing=cell.probing if share == 1 else NO_PROBING,
        practice=_fewer(cell.practice, ceil(share * len(cell.practice))),
    )
    began = time.thread_time()
    part = perform_runs(study, [plan.run(cell, number)._replace(cell=short)], keep_all=True)
    seconds = time.thread_time() - began
    failures += part.failures
    for outcome in part.outcomes:
        seconds += outcome["testing_seconds"] * (len(cell.test) / len(short.test) - 1)
    learners = plan.learners(cell)
    logs, saved = (
        learners if keep == "all" else min(keep, learners)
        for keep in (study.keep_logs, study.keep_learners)
    )
    log = len(part.rows.pop("transactions.txt"))
    rows, learner = (sum(map(len, texts.values())) for texts in (part.rows, part.learners))
    return Pilot(short.length, seconds, rows * learners + log * logs + learner * saved)


def _fewer(problems: ProblemSet, most: int) -> ProblemSet:
    if len(problems) <= most:
        return problems
    counts = {kind: ceil(n * most / len(problems)) for kind, n in problems.counts.items()}
    listed = sampled(problems.listed, most, Random(0)) if problems.listed else ()
    return ProblemSet(problems.domain, listed, counts)


def _whole(pilots: list[Pilot], length: int) -> Pilot:
    """The first problems cost the most, so the rest go at the rate of the latest."""
    last = pilots[-1]
    # The first run fills the caches.
    if whole := [pilot for pilot in pilots[1:] if pilot.problems >= length]:
        return Pilot(length, fmean(p.seconds for p in whole), fmean(p.size for p in whole))
    rate = last.seconds / last.problems
    with suppress(IndexError, ZeroDivisionError):
        before = pilots[1:][-2]
        rate = max(
            rate / _GROWTH, (last.seconds - before.seconds) / (last.problems - before.problems)
        )
    seconds = last.seconds + rate * (length - last.problems)
    return Pilot(length, seconds, last.size * length / last.problems)


def _like_the_others(cell: Cell, known: dict[Cell, Pilot]) -> Pilot:
    others = [p for c, p in known.items() if c.domain is cell.domain] or list(known.values())
    scale = cell.length / sum(pilot.problems for pilot in others)
    seconds, size = sum(p.seconds for p in others), sum(p.size for p in others)
    return Pilot(cell.length, seconds * scale, size * scale)
