"""The search for a step's how-part: how deep to go, and with which of the searches."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import chain, islice
from math import inf

from simstudent.learner.costs import WEIGHTS
from simstudent.learner.how import templates
from simstudent.learner.how.arithmetic import Arithmetic
from simstudent.learner.how.candidates import Candidate, Goal, constant, operator_costs
from simstudent.learner.how.deepening import Deepening
from simstudent.learner.how.expressions import Constant, size_of
from simstudent.learner.how.leaves import Leaves, constant_cost
from simstudent.learner.how.tables import Bounds
from simstudent.world.arrays import OPERATORS
from simstudent.world.library import STANDARD
from simstudent.world.text import number


class Search:
    """For one new example."""

    def __init__(self, leaves: Leaves, depth: int, budget: int, is_one_skill: bool) -> None:
        """If the tutor says that the examples are of one skill, no agreement is a coincidence."""
        self.leaves, self.depth, self.budget = leaves, depth, budget
        self.is_one_skill = is_one_skill
        self.operators = leaves.sight.knowledge.operators
        self._by_use, self._rows = False, budget
        self._arithmetic: dict[float, Arithmetic] = {}

    def explain(self, texts: Sequence[str], goal: Goal) -> list[Candidate]:
        """Candidates for a whole step, from copying it to filling in a template."""
        self._by_use = bool(goal.required)
        # It tries harder as the examples that call for it mount up, and with more operators.
        waiting = sum([goal.savings[n] > 0 for n in goal.unsettled])
        effort = ((1 + waiting) / (1 + WEIGHTS.few)) ** 2 * len(self.operators) / len(STANDARD)
        self._rows = int(self.budget * min(WEIGHTS.few * effort + 1 / WEIGHTS.few, WEIGHTS.few))
        if templates.as_number(texts[0]) is None:
            found = self._deepen(goal, is_whole_step=True)
        else:
            values = goal._replace(texts=tuple(map(templates.as_number, texts)))
            found = [self._spelt(each, values, texts) for each in self._deepen(values, True)]
            found.append(constant(texts[0], constant_cost(texts[0], True), len(texts)))
        if number(texts[0]) is None or "/" in texts[0]:
            words = frozenset(self.leaves.of_kind("word"))
            for pattern in templates.patterns(
                texts, goal, words, self.leaves.of_kind("expression")
            ):
                best = min(found, key=goal.score)
                is_exact = best.values[0] == texts[0] and not isinstance(best.how, Constant)
                is_short = not best.blanks or best.cost < goal.information() - WEIGHTS.rote
                if is_exact and is_short and not goal.at_stake(best):
                    break
                # A constant in a text's only number would make all of it a rote answer.
                explain = partial(
                    self._deepen,
                    is_sole=sum(k not in ("word", "expression") for k in pattern.kinds) == 1,
                )
                found += templates.filled(pattern, texts, goal, explain)
        return found

    def _deepen(
        self, goal: Goal, is_whole_step: bool = False, is_sole: bool = False
    ) -> list[Candidate]:
        """Add operators one at a time, for as long as a longer candidate could be a better one."""
        text = goal.texts[0] or ""
        shown = self.leaves.cases[0].text if is_whole_step else text
        found = [constant(shown, constant_cost(shown, is_whole_step or is_sole), len(goal.texts))]
        found += self.leaves.giving(text)
        # A candidate that is longer than all that it could save must be a coincidence.
        most = inf if self.is_one_skill else goal.information() + WEIGHTS.rule
        on_arrays = [operator in OPERATORS for operator in self.operators]
        is_arithmetic = any(on_arrays) and number(text) is not None
        if not is_arithmetic and all(on_arrays):
            return found
        # An operator of the domain's may take one argument, and so add no leaf.
        leaf = self.leaves.cheapest if all(on_arrays) else 0.0
        step = leaf + min(operator_costs(self.operators).values())
        best = min(found, key=goal.score)
        plain, on_all, rounds = self._deepening.search(goal), None, 0
        for size in range(1, self.depth + 1):
            price, at_stake = goal.price(best), goal.at_stake(best)
            is_confirmed = size > 1 and price == best.cost and goal.covered(best)[1:] != []
            if leaf + size * step >= min(price + at_stake, most) or (is_confirmed and not at_stake):
                break
            if goes_forward := self._is_small(size) or not all(on_arrays):
                found += next(plain, ())
                best = min(found, key=goal.score)
            # Arrays pay off in a large search, and only they find constants.
            if is_arithmetic and (not goes_forward or goal.at_stake(best)):
                limit = min(goal.price(best) + goal.at_stake(best), most)
                on_all = on_all or self._arithmetic_search(goal, limit if is_whole_step else inf)
                found += chain.from_iterable(islice(on_all, size - rounds))
                best, rounds = min(found, key=goal.score), size
        return [c for c in found if not self.leaves.at_hand or size_of(c.how) <= self.depth]

    def _is_small(self, size: int) -> bool:
        count = len(self.leaves.values)
        moves = sum([count ** (operator.arity - 1) for operator in self.operators])
        return bool(count * moves**size <= self.budget / WEIGHTS.few)

    def _arithmetic_search(self, goal: Goal, limit: float) -> Iterator[list[Candidate]]:
        """A template's blanks have no limit of their own, and so share one table."""
        if leaves := self.leaves.numbers:
            if limit not in self._arithmetic:
                bounds = Bounds(self._rows, self.depth, limit)
                self._arithmetic[limit] = Arithmetic(leaves, self.operators, bounds, self._by_use)
            yield from self._arithmetic[limit].search(goal)

    @cached_property
    def _deepening(self) -> Deepening:
        return Deepening(self.leaves.values, self.leaves.of, self.operators, self.budget)

    def _spelt(self, candidate: Candidate, goal: Goal, texts: Sequence[str]) -> Candidate:
        covered = [n for n in goal.covered(candidate) if goal.savings[n] >= 0]
        if isinstance(candidate.how, Constant) or all(
            candidate.values[n] == texts[n] for n in covered
        ):
            return candidate
        return templates.respelt(candidate, [texts[n] for n in covered])
