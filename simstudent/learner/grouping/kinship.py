"""Which steps could belong to one rule, before anything is known of how they were worked out."""

from collections.abc import Iterator, Sequence
from operator import ne

from simstudent.learner.costs import WEIGHTS
from simstudent.learner.examples import Case, Example
from simstudent.learner.how.expressions import Call, nodes, size_of
from simstudent.learner.how.leaves import Result
from simstudent.learner.perception import Perception
from simstudent.learner.rule import Rule
from simstudent.learner.where.specific_to_general import Cells, most_specific
from simstudent.learner.where.spots import Spot, is_determinate, locate, pinned_slots
from simstudent.world.layout import levels_apart


def is_kin(rule: Rule, example: Example) -> bool:
    """Whether the example could be one of this rule's, going by what the tutor said of both."""
    first, levels = rule.origin.example, example.state.layout.levels
    if first.skill != example.skill or first.action.verb != example.action.verb:
        return False
    if first.state.layout.levels != levels:
        return False
    if example.cells is None:
        return True
    new = example.as_named()
    if len(new.cells) != rule.where.slots:
        return False
    return example.skill is not None or (
        is_determinate(rule.where & most_specific(example.state, new.cells), len(levels))
        and any(is_same_step(case, new) for case in rule.positives or [rule.origin])
    )


def worked_out(example: Example, rules: Sequence[Rule], sight: Perception) -> Iterator[Result]:
    """The intermediate results of proven rules: where they could act, just did, or might here."""
    state = example.state
    for rule in rules:
        is_compound = isinstance(rule.how, Call) and size_of(rule.how) > 1
        if is_compound and len(rule.positives) >= (WEIGHTS.few - 1 if rule.is_tentative else 1):
            *inner, whole = [node for node in nodes(rule.how) if isinstance(node, Call)]
            latest, pinned = rule.positives[-1], pinned_slots(rule.where, len(rule.moving))
            found = rule.method.ready(sight.look(state), False)[: WEIGHTS.few]
            if latest.example.state.layout is state.layout:
                found += [latest.cells] * (latest.example.problem == example.problem)
                found += _moved(latest.cells, pinned, example)
            yield from [Result(how, cells, pinned) for cells in found for how in inner]
            # Where it would act here, its result may lack only a last step.
            yield from [Result(whole, c, pinned) for c in found if c[0] == example.output]


def _moved(cells: Cells, pinned: frozenset[int], example: Example) -> list[Cells]:
    """The same step one level along, in the example's cell."""
    tree, output = example.state.layout.tree, example.output
    start = tree.places[cells[0]]
    moving = tuple(map(ne, start, tree.places[output]))
    found = [locate(Spot.of(tree.places[cell], start, moving), tree, output) for cell in cells]
    kept = [cells[n] if n in pinned or cell is None else cell for n, cell in enumerate(found)]
    return [tuple(kept)] if sum(moving) == 1 else []


def is_same_step(a: Case, b: Case) -> bool:
    """In the same cell, or moved along one level. Other cells from the same ones are two skills."""
    ours, theirs = ([case.example.state.layout.places[c] for c in case.cells] for case in (a, b))
    moves = levels_apart(theirs[0], ours[0])
    return not moves or (moves == 1 and (len(ours) == 1 or theirs[1:] != ours[1:]))


def levels_between(a: Case, b: Case) -> int:
    """On how many levels the two written cells differ."""
    here, there = a.example.state.layout.places, b.example.state.layout.places
    return levels_apart(here[a.cells[0]], there[b.cells[0]])
