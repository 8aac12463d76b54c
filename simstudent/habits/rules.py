"""A habit's step as a production rule, so that it is graded, timed and worded like any other."""

import ast
from typing import NamedTuple

from simstudent.habits.formulas import Scene, compiled, functions, parsed, spot_of
from simstudent.habits.procedure import Procedure
from simstudent.learner.examples import Case, Example
from simstudent.learner.how.expressions import Call, Constant, How, Percept, renumbered
from simstudent.learner.matching import Proposal
from simstudent.learner.rule import Method, Rule
from simstudent.learner.where.specific_to_general import most_specific
from simstudent.tutors.tutor import Step
from simstudent.world.functions import Operator
from simstudent.world.state import State

HABIT = 0
"""The id of the rule behind a step that a habit gives. A learner's own rules count from 1."""


class Move(NamedTuple):
    """A step, with the makings of a rule for it alone."""

    skill: str
    method: Method
    case: Case

    def proposal(self) -> Proposal:
        """If it is accepted, the learner explains it to itself."""
        return Proposal(self.case.example.action, Rule(HABIT, *self), self.case.cells)


def move(state: State, step: Step, how: How | None = None) -> Move:
    action, skill, uses = state.layout.action(step.cell, step.text), step.skill, step.uses
    case = Example(0, 0, 0, state, action, True, skill=skill or None, cells=uses or None).as_named()
    method = Method(most_specific(state, case.cells), how or Constant(step.text), 0)
    return Move(step.name, method, case)


def changed_step(state: State, procedure: Procedure, at: int, formula: str, scene: Scene) -> Move:
    """The step that a bug's formula gives, with the cells that the formula reads."""
    read: list[str] = []
    sources = {step.cell: step.uses[0] for step in procedure.steps if step.uses}
    page = state.filled()

    def percept(cell: str) -> Percept | None:
        for _ in sources:  # In place of a step that was skipped, it reads what that was made from.
            cell = cell if cell in page else sources.get(cell, "")
        if cell not in page:
            return None
        read.extend({cell} - {*read})
        return Percept(read.index(cell) + 1)

    def how(node: ast.expr) -> How:
        found: How | None = None
        match node:
            case ast.Constant(str(cell)):
                found = percept(cell)
            case ast.Call(ast.Name("used"), [ast.Constant(int(place))]):
                found = percept(scene.used(place))
            case ast.Call(ast.Name("near"), arguments):
                found = percept(scene.near(spot_of(arguments)))
            case ast.Call(ast.Name("right")):
                usual, cells = procedure.how(at), list(map(percept, scene.step.uses))
                slots = {n: cell.slot for n, cell in enumerate(cells, 1) if cell}
                found = renumbered(usual, slots) if usual and all(cells) else None
            case ast.Call(ast.Name(name), arguments):
                if isinstance(operator := functions(procedure.domain).get(name), Operator):
                    found = Call(operator, tuple(map(how, arguments)))
        return found or Constant(compiled(ast.unparse(node), procedure.domain)(scene) or "")

    whole, text = how(parsed(formula)), compiled(formula, procedure.domain)(scene) or ""
    return move(state, scene.step._replace(text=text, uses=tuple(read)), whole)
