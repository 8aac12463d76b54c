"""The problem-size effect: a number fact fails more often, the larger its numbers are.

A fact that fails gives way to a neighbour in its table, as 8 × 4 does to 8 × 3.
"""

from dataclasses import replace
from functools import lru_cache
from math import exp, log

from simstudent.learner.how.expressions import Call, How, PartsOf, nodes, writer
from simstudent.learner.matching import Proposal
from simstudent.world.state import State
from simstudent.world.text import number, write


def miscalculated(
    proposal: Proposal, state: State, parts: PartsOf, rate: float, chance: float
) -> Proposal:
    """The step as it comes out for a draw from 0 to 1. A failure is a slip: no rule is blamed."""
    step = _step(proposal, state)
    risk = 1 - exp(-rate * _size(*step, parts))
    if chance >= risk or not (near := _neighbours(*step, parts)):
        return proposal
    action = state.layout.action(proposal.action.cell, near[int(chance / risk * len(near))])
    return replace(proposal, action=action, is_slip=True, routine=-1)


def size(proposal: Proposal, state: State, parts: PartsOf) -> float:
    """Of the facts in a step. One of a and b counts ln a × ln b, so 0 and 1 never fail."""
    return _size(*_step(proposal, state), parts)


def _step(proposal: Proposal, state: State) -> tuple[How, tuple[str, ...]]:
    return proposal.rule.how, tuple(map(state.texts.__getitem__, proposal.cells))


@lru_cache(maxsize=1 << 14)
def _size(how: How, texts: tuple[str, ...], parts: PartsOf) -> float:
    total, cells = 0.0, range(len(texts))
    for node in nodes(how):
        if isinstance(node, Call) and len(node.arguments) == 2:
            a, b = (_magnitude(writer(each, cells, parts)(texts)) for each in node.arguments)
            total += a * b
    return total


def _magnitude(text: str | None) -> float:
    return log(max(1, abs(int(number(text or "") or 0))))


def _neighbours(how: How, texts: tuple[str, ...], parts: PartsOf) -> list[str]:
    """What a step would write, were one of the numbers that it reads off by one."""
    written, found = writer(how, range(len(texts)), parts), []
    for n, value in enumerate(map(number, texts)):
        for other in (value - 1, value + 1) if n and value is not None else ():
            found.append(written((*texts[:n], write(other), *texts[n + 1 :])))
    return [text for text in found if text and text != written(texts)]
