"""The earlier examples that a new step's explanation is tried on, and what each is worth."""

from collections.abc import Sequence

from simstudent.learner.costs import WEIGHTS, bits, has_digit
from simstudent.learner.examples import Case, Example
from simstudent.learner.grouping.kinship import is_kin, levels_between
from simstudent.learner.how.candidates import Goal
from simstudent.learner.perception import Perception
from simstudent.learner.rule import Rule
from simstudent.world.text import canonical


class Pool:
    """The new example, then examples of kindred rules, then steps of theirs that were refused.

    An example is worth its share of its rule's cost. Repeating a refused step costs its share of
    the conditions that it takes to keep that step out.
    """

    def __init__(self, example: Example, rules: Sequence[Rule], sight: Perception) -> None:
        new = example.as_named()
        self.cases, self.savings = [new], [0.0]
        self.owners: list[Rule | None] = [None]
        self.owned_in: dict[str, list[int]] = {}
        """The positive examples, by the cell that they write."""
        self._unsettled: list[int] = []
        is_named = example.skill is not None
        kin = [rule for rule in rules if rule.positives and is_kin(rule, example)]
        samples = {rule: _sample(rule, new) for rule in kin}
        apart = {r: min([levels_between(c, new) for c in s]) for r, s in samples.items() if s}
        chosen = sorted(apart, key=lambda rule: (apart[rule], -rule.positives[-1].example.id))
        # A rule that fails where it should work, or a crowd of doubtful ones, may be coincidences.
        tentative = [rule for rule in chosen if rule.is_tentative and not apart[rule]]
        is_troubled = len(tentative) >= WEIGHTS.few - 1 or any(
            sight.is_alike(rule.origin.example.state, example.state) for rule in tentative
        )
        for rule in chosen:
            if len(self.cases) > WEIGHTS.pool * (1 + (example.cells is not None)):
                break
            saving = rule.method.cost + (WEIGHTS.named_rule if is_named else WEIGHTS.rule)
            is_unsettled = is_named or bool(example.cells) or rule.has(example)
            is_unsettled |= (is_troubled and rule in tentative) or _is_suspect(rule, new, sight)
            self._enter(samples[rule], rule, saving / len(samples[rule]), is_unsettled)
        self._unsettled.sort(
            key=lambda n: -sight.likeness(self.cases[n].example.state, example.state)
        )
        for rule in chosen[: WEIGHTS.few]:
            if refused := [case for case in rule.negatives if not case.example.correct]:
                latest, is_own = refused[-WEIGHTS.few :], rule.has(example)
                self._enter(latest, None, -rule.when_length / len(latest), is_own)
        self.texts = [case.example.action.text for case in self.cases]

    def goal(self, required: frozenset[int]) -> Goal:
        return Goal(tuple(map(canonical, self.texts)), self.savings, self._unsettled, required)

    def _enter(
        self, cases: list[Case], owner: Rule | None, saving: float, is_unsettled: bool
    ) -> None:
        if is_unsettled:
            self._unsettled += range(len(self.cases), len(self.cases) + len(cases))
        for n, case in enumerate(cases if owner else (), len(self.cases)):
            self.owned_in.setdefault(case.example.action.cell, []).append(n)
        self.cases += cases
        self.owners += [owner] * len(cases)
        self.savings += [saving] * len(cases)


def _is_suspect(rule: Rule, new: Case, sight: Perception) -> bool:
    """Whether it has erred and could act here, so that its how-part may lack something.

    Only a short text has coincidences that are cheap enough to end the search before that is found.
    """
    state = new.example.state
    return (
        rule.wrong > 0
        and rule.when_length > WEIGHTS.exception > bits(new.text)
        and not sight.symbols_differ(rule.origin.example.state, state)
        and any(c[0] == new.cells[0] for c in rule.method.ready(sight.look(state), rule.is_press))
    )


def _sample(rule: Rule, new: Case) -> list[Case]:
    """The steps that had to be shown are the most varied, and the latest the most to the point."""
    example = new.example
    most = WEIGHTS.few if example.cells is None else WEIGHTS.pool
    cases = [case for case in rule.telling(most) if case.example is not example]
    if example.cells is None and example.skill is None:
        is_alike = has_digit(rule.origin.text) == has_digit(new.text)
        cases = [case for case in cases if levels_between(case, new) <= is_alike]
    return list({(c.example.problem, c.cells, c.text): c for c in cases}.values())
