"""What a search for a how-part looks for, and what it finds."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import log2
from typing import NamedTuple

from simstudent.learner.costs import WEIGHTS, bits
from simstudent.learner.how.expressions import Call, Constant, How, Percept
from simstudent.world.functions import Operator
from simstudent.world.library import STANDARD
from simstudent.world.text import canonical

Values = tuple[str | None, ...]
"""A text for each example that is being explained, the new one first."""


class Candidate(NamedTuple):
    cost: float
    """Its description length, in bits."""
    how: How
    values: Values
    percepts: tuple[Percept, ...] = ()
    blanks: tuple["Candidate", ...] = ()
    """Of a template."""


class Goal(NamedTuple):
    """The text to give in each example, in its canonical spelling, and what giving it is worth."""

    texts: Values
    savings: Sequence[float]
    """In bits. A refused step's is negative."""
    unsettled: Sequence[int]
    """The earlier examples that call for a deeper search, the most like the new one first."""
    required: frozenset[int] = frozenset()
    """Slots that the tutor said were used."""

    def covered(self, candidate: Candidate) -> list[int]:
        return _covered(candidate.values, self.texts)

    def price(self, candidate: Candidate) -> float:
        if not self.required:
            return candidate.cost
        unused = self.required.difference([percept.slot for percept in candidate.percepts])
        return candidate.cost + WEIGHTS.exception * len(unused)

    def score(self, candidate: Candidate) -> float:
        """How much longer the learner's rules would be with it. The least is best."""
        return self.price(candidate) - sum([self.savings[n] for n in self.covered(candidate)])

    def at_stake(self, candidate: Candidate) -> float:
        """What a better candidate could still save on the unsettled examples."""
        covered, savings = self.covered(candidate), self.savings
        return sum([abs(savings[n]) for n in self.unsettled if (n in covered) != (savings[n] > 0)])

    def information(self) -> float:
        """The bits that there are to explain."""
        earlier = sum([bits(self.texts[n] or "") for n in self.unsettled if self.savings[n] > 0])
        return bits(self.texts[0] or "") + max(earlier, WEIGHTS.rote)


@lru_cache(maxsize=1 << 10)
def _covered(values: Values, texts: Values) -> list[int]:
    pairs = enumerate(zip(values, texts, strict=True))
    return [n for n, (value, text) in pairs if value and text and canonical(value) == text]


@lru_cache(maxsize=64)
def operator_costs(operators: tuple[Operator, ...]) -> dict[Operator, float]:
    """One bit to say that an operator comes next, and the bits to say which."""
    # In a short list, each was put there for a reason.
    heed = min(1, len(operators) / len(STANDARD))
    total = sum(2 ** -(heed * operator.rarity) for operator in operators)
    return {operator: 1 + heed * operator.rarity + log2(total) for operator in operators}


def call(operator: Operator, cost: float, arguments: Sequence[Candidate]) -> Candidate:
    """An operator applied to candidates, on every example at once."""
    costs, hows, vectors, groups, _ = zip(*arguments, strict=True)
    percepts: tuple[Percept, ...] = sum(groups, ())
    repeats = sum([len(set(group)) for group in groups]) - len(set(percepts))
    values = tuple(map(operator.apply, *vectors))
    # A step that has never changed its argument, such as adding 0, is likely padding.
    cost = cost * (1 + (values in vectors)) + sum(costs) + WEIGHTS.repeat * repeats
    return Candidate(cost, Call(operator, hows), values, percepts)


def applied(how: How, leaves: Mapping[Percept, Candidate]) -> Candidate:
    """A formula that is already known, with these in place of its percepts."""
    if isinstance(how, Call):
        return call(how.operator, 0, [applied(each, leaves) for each in how.arguments])
    if isinstance(how, Percept):
        return leaves[how]
    examples = len(next(iter(leaves.values())).values)
    return constant(how.text if isinstance(how, Constant) else "", 0, examples)


def constant(text: str, cost: float, examples: int) -> Candidate:
    return Candidate(cost, Constant(text), (text,) * examples)
