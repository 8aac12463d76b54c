"""A rule may move along a level before any example has shown it, if a sibling rule does."""

from collections.abc import Iterator, Sequence

from simstudent.learner.costs import WEIGHTS
from simstudent.learner.examples import Example, Log
from simstudent.learner.perception import Perception
from simstudent.learner.rule import Rule
from simstudent.learner.where.specific_to_general import Cells, Where, bindings, most_specific
from simstudent.learner.where.spots import Spot, is_determinate, locate
from simstudent.world.layout import Tree


def by_analogy(rule: Rule, rules: Sequence[Rule], log: Log, sight: Perception) -> Where | None:
    """A wider where-part, if the rule reads what a moving one does and hindsight allows it."""
    (example, cells, _), depth = rule.origin, len(rule.moving)
    tree = example.state.layout.tree
    for other in rules if cells[1:] else ():
        if any(theirs > ours for theirs, ours in zip(other.moving, rule.moving, strict=False)):
            for moved in _moved(cells, other, tree):
                where = rule.where & most_specific(example.state, moved)._replace(rewrites=False)
                if where != rule.where and is_determinate(where, depth):
                    return where if _never_errs(rule, where, rules, log, sight) else None
    return None


def _moved(cells: Cells, other: Rule, tree: Tree) -> Iterator[Cells]:
    """Where these cells would go, as the other rule goes from them to its other places."""
    places = [each for group in bindings(other.where, tree).values() for each in group]
    ours = set(cells[1:])
    for start in places[: WEIGHTS.view]:
        if len(start) > 1 and (ours <= set(start[1:]) or ours >= set(start[1:])):
            everywhere = (True,) * len(tree.places[0])
            spots = [Spot.of(tree.places[c], tree.places[start[0]], everywhere) for c in cells]
            for end in places:
                shared = dict(zip(start[1:], end[1:], strict=True))
                found = [
                    shared.get(c, locate(s, tree, end[0]))
                    for c, s in zip(cells, spots, strict=True)
                ]
                if end != start and None not in found:
                    yield tuple([cell or 0 for cell in found])


def _never_errs(
    rule: Rule, where: Where, rules: Sequence[Rule], log: Log, sight: Perception
) -> bool:
    """Whether no cell that it would newly reach was lately given something else."""
    method = rule.method._replace(where=where)
    for example in [
        each for problem in log.eventful[-WEIGHTS.few :] for each in log.steps(problem)
    ]:
        state, output = example.state, example.output
        if output not in bindings(rule.where, state.layout.tree):
            for cells in method.ready(sight.look(state), rule.is_press):
                is_alike = cells[0] == output and not sight.symbols_differ(
                    state, rule.origin.example.state
                )
                text = method.write(state, cells, sight) if is_alike else None
                if (
                    text
                    and not example.matches(text)
                    and not _is_fuller(example, cells, rules, log)
                ):
                    return False
    return True


def _is_fuller(example: Example, cells: Cells, rules: Sequence[Rule], log: Log) -> bool:
    """Whether the step also used an earlier step's result, as a carry, and so was another's."""
    names = example.state.layout.names
    used = [c.cells for rule in rules for c in rule.positives if c.example is example]
    return any(names[c] in log.ever_written for each in used for c in set(each).difference(cells))
