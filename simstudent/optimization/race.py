"""Comparing curricula on as few learners as will tell them apart.

A curriculum that teaches most learners well can fail others outright, since a seed settles which
of two equally good conditions a learner picks. So a winner must hold up on many.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import count, islice
from math import ceil, sqrt
from statistics import fmean, stdev

from simstudent.optimization import trials
from simstudent.optimization.trials import Curriculum, Needs, Score
from simstudent.study.workers import Workers

CANDIDATES = 16
OPEN_HEATS = (6, 2), (3, 4), (2, 9)
"""After a heat of all on one learner: how many go on, and to how many more learners."""
CHALLENGE_HEATS = (5, 2), (2, 4), (1, 9)
SCOUTS = 3
CONFIRMING_LEARNERS = 32
_MOST_IN_A_TASK = 8


class Race:
    def __init__(self, workers: Workers, tell: Callable[[int], None]) -> None:
        """`tell` hears how many more learners have been trained."""
        self._workers, self._tell, self._learners = workers, tell, count(1)
        self._scores: dict[Curriculum, dict[int, Score]] = defaultdict(dict)
        self._heard: set[int] = set()

    def drafts(self, number: int, length: int) -> list[Curriculum]:
        drafts, tasks = {}, [(learner, length) for learner in self._new(number)]
        for task, draft in self._workers.map(trials.draft, tasks):
            drafts[task] = draft
            self._tell(1)
        return [drafts[task] for task in tasks]

    def mean(self, curriculum: Curriculum) -> Score:
        """Over all the learners that have had it. A winner's is a little lucky."""
        return Score(*map(fmean, zip(*self._scores[curriculum].values(), strict=True)))

    def winner(self, entrants: Iterable[Curriculum]) -> Curriculum:
        """By successive halving: the better ones get more learners."""
        field, met = list(dict.fromkeys(entrants)), list[int]()
        for kept, size in (len(field), 1), *OPEN_HEATS:
            met += self._new(size)
            field = self._ranked(field[:kept], met)
        return field[0]

    def challenged(
        self, best: Curriculum, moves: Callable[[Needs], Iterable[Curriculum]]
    ) -> Curriculum:
        """Moves answer the needs of a learner that it taught badly, and must first help that one.

        Then they go on to the champion's other learners, newest first, while they lead it.
        """
        self._ranked([best], self._new(SCOUTS))
        scores = self._scores[best]
        others = sorted(scores.keys() - self._heard, reverse=True)
        self._heard.add(worst := min(others, key=lambda number: scores[number].merit))
        ((_, needs),) = self._workers.map(trials.needs, [(worst, best)])
        field, met = list(dict.fromkeys(islice(moves(needs), CANDIDATES))), list[int]()
        learners = iter(dict.fromkeys([worst, *sorted(scores, reverse=True)]))

        def leads(move: Curriculum) -> list[float]:
            return [self._scores[move][number].merit - scores[number].merit for number in met]

        for kept, size in (len(field), 1), *CHALLENGE_HEATS:
            met += islice(learners, size)
            field = [move for move in self._ranked(field[:kept], met) if fmean(leads(move)) > 0]
        # The best of many is ahead by luck alone, so a narrow lead does not unseat the champion.
        return field[0] if field and _floor(leads(field[0])) > 0 else best

    def confirms(self, curriculum: Curriculum, mark: float) -> bool:
        """Whether it reaches the mark, and does so again on new learners."""
        if self._scores[curriculum] and self.mean(curriculum).goal < mark:
            return False
        reached: list[float] = []
        while len(reached) < CONFIRMING_LEARNERS:
            self._ranked([curriculum], learners := self._new(CONFIRMING_LEARNERS // 4))
            reached += [self._scores[curriculum][number].goal for number in learners]
            if fmean(reached) < mark:
                return False
        return _floor(reached) >= mark

    def leads(self, best: Curriculum, rivals: list[Curriculum]) -> list[float]:
        """Over each rival, on another of its own learners."""
        pairs = list(zip(sorted(self._scores[best], reverse=True), rivals, strict=False))
        self._run([(number, [rival]) for number, rival in pairs])
        return [self._scores[best][n].merit - self._scores[rival][n].merit for n, rival in pairs]

    def _new(self, learners: int) -> list[int]:
        return list(islice(self._learners, learners))

    def _ranked(self, field: list[Curriculum], learners: list[int]) -> list[Curriculum]:
        """The best first, once each has had all of these learners."""
        # In order, so that those with the same start are in the same task.
        due = {n: sorted(c for c in field if n not in self._scores[c]) for n in learners}
        share = ceil(sum(map(len, due.values())) / max(1, self._workers.count()))
        size = max(1, min(share, _MOST_IN_A_TASK))
        self._run([(n, due[n][at : at + size]) for n in due for at in range(0, len(due[n]), size)])
        return sorted(field, key=lambda c: -fmean(self._scores[c][n].merit for n in learners))

    def _run(self, tasks: list[tuple[int, list[Curriculum]]]) -> None:
        for (number, _), scores in self._workers.map(trials.scores, tasks):
            for curriculum, score in scores.items():
                self._scores[curriculum][number] = score
            self._tell(len(scores))


def _floor(values: Sequence[float]) -> float:
    """A standard error below the mean."""
    return fmean(values) - stdev(values) / sqrt(len(values))
