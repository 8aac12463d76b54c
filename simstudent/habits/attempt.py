"""One way of working on one problem: which of its steps is due, as a learner's own step.

A class meets the same problems in the same states, so what does not depend on the child is cached.
"""

from functools import cached_property, lru_cache

from simstudent.habits.bugs import Bug, Working, work
from simstudent.habits.facts import size
from simstudent.habits.procedure import Procedure, textbook
from simstudent.habits.rules import Move, changed_step, move
from simstudent.tutors.tutor import Step
from simstudent.world.state import State

_work = lru_cache(maxsize=1 << 10)(work)


class Due:
    """The next step of a way of working, by its place `at` in the right solution."""

    def __init__(self, procedure: Procedure, working: Working, at: int, state: State) -> None:
        self.procedure, self.working, self.at, self.state = procedure, working, at, state
        right = procedure.steps[at]
        self.skill = right.name
        self.is_bug = at in working.changed and working.steps[at].text != right.text

    @cached_property
    def move(self) -> Move:
        procedure, at, state = self.procedure, self.at, self.state
        if self.is_bug:
            change, scene = self.working.changed[at]
            return changed_step(state, procedure, at, change.write, scene)
        step = self.working.steps[at]
        return move(state, step, procedure.how(at) if all(map(state.text, step.uses)) else None)


@lru_cache(maxsize=1 << 12)
def due(procedure: Procedure, bug: Bug, state: State) -> Due | None:
    """It goes on from what the page holds."""
    working, given, page = _work(procedure, bug), procedure.given, state.filled()
    if not procedure.fixed.items() <= page.items():
        return None  # This is not the problem that it began.
    written = {
        step.cell: page[step.cell]
        for step in working.steps.values()
        if page.get(step.cell) != given.get(step.cell)
    }
    if not written.items() <= working.texts.items():
        working = work(procedure, bug, written)
    for at, step in working.steps.items():
        if step.cell not in written:
            return Due(procedure, working, at, state) if _is_shown(step, state) else None
    return None


def total_size(procedure: Procedure, bug: Bug) -> float:
    """Of all the number facts that a way of working takes."""
    parts, page = textbook(procedure.domain).learner.sight.parts, dict(procedure.given)
    total, working = 0.0, _work(procedure, bug)
    for at, step in working.steps.items():
        if _is_shown(step, state := procedure.page(at, page)):
            total += size(Due(procedure, working, at, state).move.proposal(), state, parts)
        page[step.cell] = step.text
    return total


def _is_shown(step: Step, state: State) -> bool:
    return all(map(state.layout.__contains__, (step.cell, *step.uses)))
