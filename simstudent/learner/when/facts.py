"""Ground facts: what conditions are made of."""

from functools import lru_cache
from math import log2
from typing import NamedTuple

from simstudent.learner.costs import WEIGHTS
from simstudent.learner.where.spots import Spot
from simstudent.world.spans import Span

RESULT = 0


class Inside(NamedTuple):
    """A number within a longer text."""

    whole: int | Spot
    span: Span


Term = int | Spot | Inside
"""The text that a rule would write (0), a cell that it reads (1, ...), or another cell."""


class Test(NamedTuple):
    """A predicate, with its constant if it takes one."""

    name: str
    constant: str = ""


class Fact(NamedTuple):
    test: Test
    terms: tuple[Term, ...]


class Literal(NamedTuple):
    fact: Fact
    negated: bool = False


Clause = tuple[Literal, ...]
When = tuple[Clause, ...]
"""Clauses, any of which may hold. A clause holds if all of its literals do."""

ALWAYS: When = ((),)
NEVER: When = ()

# Tests that every learner has. A dash keeps their names apart from those of Python functions.
FILLED, OPEN, EQUAL = Test("is-filled"), Test("is-open"), Test("are-equal")
SAME_CELL = Test("is-same-cell")
PENDING = Test("is-pending")
"""Another step is due in this cell. That is not seen in the state, but known from other rules."""
SYMBOL = "has-symbol"
"""The text is this, which has no digit in it: a sign, a unit, a word."""
VALUE, ABOVE, BELOW = "has-value", "is-above", "is-below"
WORDS = "has-words"
SAID = SYMBOL, WORDS
SHAPE = "has-part"
GOES_IN = "goes-in"


@lru_cache(maxsize=1 << 14)
def term_cost(term: Term) -> float:
    """In bits. The rule's own cells are free, and near ones cheaper than far ones."""
    if isinstance(term, Inside):
        return term_cost(term.whole) + WEIGHTS.part
    if isinstance(term, Spot):
        # A cell that stays put counts as just further than any that moves with the rule.
        steps = sum(term.offsets) if True in term.relative else WEIGHTS.reach + 1 / 2
        # In a deep layout, each further level that it fixes is one more thing to say.
        fixed = sum([index is not None and not moves for index, moves in zip(*term, strict=True)])
        steps += max(0, fixed - 1 - (True not in term.relative))
        return WEIGHTS.other_cell * log2(2 + steps)
    return WEIGHTS.part * (1 + (term == RESULT) / 2)
