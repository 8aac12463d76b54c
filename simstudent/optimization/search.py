"""Searching for a curriculum: drafts from what learners get wrong, and then edits of the best."""

from collections.abc import Iterator
from functools import partial
from math import ceil
from random import Random
from statistics import fmean, stdev

from simstudent.optimization.contest import STANDARD_ORDERS, Contest
from simstudent.optimization.race import CANDIDATES, Race
from simstudent.optimization.trials import Curriculum, Needs

DRAFTS = 14
PATIENCE = 5
"""The most rounds in a row that may gain nothing."""
ROOM = 0.01
"""Near a perfect score, one such round is allowed for each so much that is left to gain."""
BLIND = 0.2
"""The share of edits that only move a problem, and of the rest that ignore what is needed."""
GROWTH = 1.4
"""From one length to the next, on the way up to mastery."""
PILOTS = 4
SPARE = 2
"""Problems added after mastery, for learners or tests that turn out to need a little more."""


class Search:
    def __init__(self, contest: Contest, race: Race, rounds: int) -> None:
        self._contest, self._race, self._rounds = contest, race, rounds
        self._rng, self._pool = Random(f"search {contest.seed}"), range(len(contest.pool))

    def best(self) -> Curriculum:
        """The best that it finds in the budget or, for mastery, the shortest that reaches it."""
        budget, mastery = self._contest.budget, self._contest.mastery
        if mastery is None:
            return self._climbed(self._drafted(budget))[0]
        best = self._drafted(1)
        while not (is_mastered := self._race.confirms(best, mastery)) and len(best) < budget:
            longer = ceil(len(best) * GROWTH) if self._rounds > 1 else budget
            best = self._drafted(min(longer, budget))
        if not is_mastered:
            best, is_mastered = self._climbed(best)
        while is_mastered and len(best) > 1 and self._rounds > 0:
            self._rounds -= 1
            shorter, is_mastered = self._climbed(self._winner(_shorter(best)))
            best = shorter if is_mastered else best
        for _ in range(min(SPARE, budget - len(best))):
            best = self._winner([(*best, place) for place in self._pool])
        return best

    def is_plain(self, best: Curriculum) -> bool:
        """Whether few judges will do: it is far ahead of the standard orders, or level with all."""
        rivals = [rival for _ in range(PILOTS) for rival in self._standard(len(best))]
        leads = self._race.leads(best, rivals)
        return fmean(leads) >= stdev(leads)

    def _standard(self, length: int) -> list[Curriculum]:
        return [self._contest.in_order(order, length, self._rng) for order in STANDARD_ORDERS]

    def _drafted(self, length: int) -> Curriculum:
        """The standard orders take part, so that the climb starts from no lower."""
        self._rounds -= 1
        return self._race.winner([*self._race.drafts(DRAFTS, length), *self._standard(length)])

    def _winner(self, field: list[Curriculum]) -> Curriculum:
        return self._race.winner(self._rng.sample(field, min(len(field), CANDIDATES)))

    def _climbed(self, best: Curriculum) -> tuple[Curriculum, bool]:
        """After edits, and whether it reaches mastery."""
        race, mastery, idle = self._race, self._contest.mastery, 0
        while not (mastery and race.confirms(best, mastery)):
            patience = PATIENCE if mastery else (1 - fmean(race.goals(best))) // ROOM
            if self._rounds <= 0 or idle >= min(PATIENCE, patience):
                return best, False
            self._rounds -= 1
            before, best = best, race.challenged(best, partial(self._edited, best))
            idle = idle + 1 if best == before else 0
        return best, True

    def _edited(self, curriculum: Curriculum, needs: Needs) -> Iterator[Curriculum]:
        """Take out a problem or two that taught little. Move them, or put in what is needed."""
        rng, places = self._rng, range(len(curriculum))
        weights = [1 / (1 + times) ** 2 for times in needs.helped]
        while True:
            taken = set(rng.choices(places, weights, k=rng.choice([1, 1, 2])))
            edited = [curriculum[place] for place in places if place not in taken]
            for place in sorted(taken):
                needed = needs.missed if needs.missed and rng.random() > BLIND else self._pool
                problem = rng.choice(needed) if rng.random() > BLIND else curriculum[place]
                edited.insert(rng.choice([place, rng.choice(places), len(edited)]), problem)
            yield tuple(edited)


def _shorter(curriculum: Curriculum) -> list[Curriculum]:
    return [curriculum[:place] + curriculum[place + 1 :] for place in range(len(curriculum))]
