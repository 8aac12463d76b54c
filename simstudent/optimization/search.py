"""Searching for a curriculum: drafts from what learners get wrong, and then edits of the best."""

from collections.abc import Callable, Iterator
from functools import partial
from math import ceil
from random import Random
from statistics import fmean, stdev

from simstudent.optimization.contest import STANDARD_ORDERS, Contest
from simstudent.optimization.race import CANDIDATES, Race
from simstudent.optimization.trials import Curriculum, Needs

DRAFTS = 14
STARTS = 2
"""Edits seldom mend a poor start."""
CEILING = 0.99
"""A score that no curriculum could be shown to beat."""
PATIENCE, MASTERY_PATIENCE = 2, 4
"""The most rounds in a row that may gain nothing."""
BLIND = 0.2
"""The share of edits that only move a problem, and of the rest that ignore what is needed."""
GROWTH = 1.4
"""From one length to the next, on the way up to mastery."""
PILOTS, PLAIN = 4, 2 / 3
"""Learners for each standard order, and a wide lead over one, in standard deviations."""
SPARE = 2
"""Problems added after mastery, for learners or tests that turn out to need a little more."""


class Search:
    def __init__(self, contest: Contest, race: Race, rounds: int) -> None:
        self._contest, self._race, self._rounds = contest, race, rounds
        self._rng, self._pool = Random(f"search {contest.seed}"), range(len(contest.pool))

    def best(self) -> Curriculum:
        """The best that it finds in the budget or, for mastery, the shortest that reaches it."""
        budget, mastery = self._contest.budget, self._contest.mastery
        return self._highest(budget) if mastery is None else self._shortest(budget, mastery)

    def _highest(self, budget: int) -> Curriculum:
        found, is_perfect = [], partial(self._race.confirms, mark=CEILING)
        for _ in range(STARTS):
            best, is_done = self._climbed(self._drafted(budget), PATIENCE, is_perfect)
            found.append(best)
            if is_done or self._rounds <= 0:
                break
        return max(found, key=lambda curriculum: self._race.mean(curriculum).merit)

    def _shortest(self, budget: int, mastery: float) -> Curriculum:
        masters = partial(self._race.confirms, mark=mastery)
        best = self._drafted(1)
        while not (is_mastered := masters(best)) and len(best) < budget:
            longer = ceil(len(best) * GROWTH) if self._rounds > 1 else budget
            best = self._drafted(min(longer, budget))
        if not is_mastered:
            best, is_mastered = self._climbed(best, MASTERY_PATIENCE, masters)
        while is_mastered and len(best) > 1 and self._rounds > 0:
            self._rounds -= 1
            shorter = self._winner(_shorter(best))
            shorter, is_mastered = self._climbed(shorter, MASTERY_PATIENCE, masters)
            best = shorter if is_mastered else best
        for _ in range(min(SPARE, budget - len(best))):
            best = self._winner([(*best, place) for place in self._pool])
        return best

    def is_plain(self, best: Curriculum) -> bool:
        """Whether few judges will do: it is far ahead of each standard order, or level with all."""
        rivals = [rival for _ in range(PILOTS) for rival in self._standard(len(best))]
        leads = self._race.leads(best, rivals)
        orders = len(STANDARD_ORDERS)
        return min(fmean(leads[n::orders]) for n in range(orders)) >= PLAIN * stdev(leads)

    def _standard(self, length: int) -> list[Curriculum]:
        return [self._contest.in_order(order, length, self._rng) for order in STANDARD_ORDERS]

    def _drafted(self, length: int) -> Curriculum:
        """The standard orders take part, so that the climb starts from no lower."""
        self._rounds -= 1
        drafts = self._race.drafts(DRAFTS, length)
        return self._race.winner([*drafts, *self._standard(length)])

    def _winner(self, field: list[Curriculum]) -> Curriculum:
        return self._race.winner(self._rng.sample(field, min(len(field), CANDIDATES)))

    def _climbed(
        self, best: Curriculum, patience: int, is_enough: Callable[[Curriculum], bool]
    ) -> tuple[Curriculum, bool]:
        """Edited until it is enough, or so many rounds in a row gain nothing. Then which it was."""
        idle = 0
        while not is_enough(best):
            if self._rounds <= 0 or idle >= patience:
                return best, False
            self._rounds -= 1
            before, best = best, self._race.challenged(best, partial(self._edited, best))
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
