"""A search from start to finish: find a curriculum, judge it afresh, and say what came of it."""

import json
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from simstudent.errors import InputError
from simstudent.files import UNFINISHED, PathLike, own_folder, write_text
from simstudent.optimization.contest import MAX_ROUNDS, WINNER, Contest
from simstudent.optimization.race import Race
from simstudent.optimization.search import Search
from simstudent.optimization.verdict import preferred, verdict
from simstudent.study.page import write_page
from simstudent.study.runner import Progress, Results, running
from simstudent.study.source import Source
from simstudent.study.workers import Workers

JUDGES = 48
_USUAL_SEARCH, _USUAL_ROUND = 200, 40
"""In learners trained, for the estimate of what is left."""


@dataclass(frozen=True, repr=False)
class Optimized(Results):
    """The results of the study that judged the winner."""

    curriculum: list[str]
    is_better: bool
    verdict: list[str]
    order: str
    """Of the curriculum: "optimized", or a standard order that did better than the winner."""


def optimize(
    study: PathLike | Mapping[str, Any],
    out: PathLike | None = None,
    *,
    domain: str | None = None,
    budget: int = 10,
    goal: str | None = None,
    mastery: float | None = None,
    rounds: int = 40,
    learners: int | None = None,
    seed: int | None = None,
    preset: str | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: Progress = lambda done, total: None,
) -> Optimized:
    """Search a study's training problems for the `budget` that teach the most.

    The `goal` is "accuracy" on new problems, the "step-score" or the fewest "misconceptions", and
    by default the study's. With `mastery`, search for the fewest problems that reach that value of
    it. `progress` counts the learners trained, and its total is an estimate until the judging.
    """
    if not 1 <= rounds <= MAX_ROUNDS:
        raise InputError(f"--rounds is a number from 1 to {MAX_ROUNDS:,}, not {rounds}")
    if learners is not None and learners < 2:
        raise InputError(f"--learners is at least 2, not {learners}")
    contest = Contest(
        Source.of(study, seed=seed, preset=preset, goal=goal), domain, budget, mastery
    )
    # Refuse what the judging would refuse before the search, not after it.
    judges, trained = len(contest.judging(contest.pool[:1], "", learners or JUDGES)), 0

    def searched(more: int) -> None:
        nonlocal trained
        trained += more
        progress(trained, max(_USUAL_SEARCH, trained + _USUAL_ROUND) + judges)

    def judged(done: int, total: int) -> None:
        progress(trained + done, trained + total)

    rng = Random(f"standard {contest.seed}")
    held = nullcontext() if out is None or Path(out, UNFINISHED).exists() else own_folder(out)
    with held, Workers(contest.climbing(), jobs, scheduler) as workers:
        searched(0)
        search = Search(contest, race := Race(workers, searched), rounds)
        found = search.best()
        # Settled before the judging and apart from it, so that its tests keep their level.
        learners = learners or (JUDGES // 2 if not mastery and search.is_plain(found) else JUDGES)
        # The judging tests after every problem, so it is no longer than it need be.
        in_turns = contest.in_order("interleaved", 2 * budget, rng)
        is_long = mastery is not None and not race.confirms(in_turns, mastery)
    winner = [contest.pool[place] for place in found]
    question = f"Does a search find a better curriculum for {contest.cell.domain.name}?"
    plan = contest.judging(winner, question, learners, is_long)
    with running(plan, out, jobs, scheduler, judged) as results:
        is_better, said = verdict(contest, results.summary, winner)
        order = WINNER if is_better else preferred(contest, results.summary)
        if order != WINNER:
            found = contest.in_order(order, budget, rng)
        texts = [contest.pool[place].text for place in found]
        if order != WINNER:
            said.append(f"So use the {order} order, such as: {'; '.join(texts)}.")
        record = {"curriculum": texts, "is_better": is_better, "verdict": said, "order": order}
        write_text(results.folder / "optimized.json", json.dumps(record, indent=1) + "\n")
        write_page(plan, results, said, of=WINNER)
    return Optimized(results.folder, results.summary, texts, is_better, said, order)
