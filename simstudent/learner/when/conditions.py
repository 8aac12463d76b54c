"""Keeping each rule's when-part in step with its positive and negative examples."""

from functools import reduce
from math import inf
from operator import and_

import numpy as np

from simstudent.learner import order
from simstudent.learner.certainty import Boundary
from simstudent.learner.costs import WEIGHTS
from simstudent.learner.examples import Case, Example, Log
from simstudent.learner.perception import Perception
from simstudent.learner.rule import Rule
from simstudent.learner.settings import Settings
from simstudent.learner.when.facts import ALWAYS, NEVER, When
from simstudent.learner.when.foil import Condition, Examples, Theory, foil
from simstudent.learner.when.literals import Comparisons, glanced
from simstudent.learner.when.vocabulary import vocabulary_for


class Conditions:
    def __init__(self, log: Log, sight: Perception, settings: Settings, seed: int) -> None:
        self.log, self.sight, self.settings, self.seed = log, sight, settings, seed
        self.vocabulary = vocabulary_for(sight)
        self._left_open = log.left_open
        self._paths: dict[object, int] = {}
        self.revision = 0
        """Goes up whenever a rule may match other cells than before."""

    def fit(self, rule: Rule, at_a_glance: bool = False) -> None:
        """Learn the when-part afresh. It is empty until there is a negative example.

        As in Quinlan's windowing, it learns from the latest examples, and adds any earlier ones
        that it then gets wrong. `at_a_glance` looks at numbers only if the old when-part does, and
        keeps that if it is shorter.
        """
        # Of two verdicts on one step the later stands, and any stands before what is only implied.
        told = [(case, True) for case in rule.positives] + [(c, False) for c in rule.negatives]
        told.sort(key=lambda entry: (entry[1] == entry[0].example.correct, entry[0].example.id))
        labels = dict({(c.example.state, c.cells): (c, label) for c, label in told}.values())
        window = {*rule.telling(WEIGHTS.examples), *rule.negatives[-WEIGHTS.examples :]}
        for _ in range(2):
            chosen = {case: label for case, label in labels.items() if case in window}
            length, _, when = self._learn(rule, chosen, at_a_glance)
            others = [(case, label) for case, label in labels.items() if case not in window]
            if not (missed := [c for c, label in others if self.holds(when, c, label) != label]):
                break
            window.update(missed[-WEIGHTS.examples :])
        if length < rule.when_length or not at_a_glance:
            rule.when_length, rule.when = length, when
            self.changed(rule, keeps_boundary=True)

    def admit(self, rule: Rule, case: Case) -> None:
        """Take in a new positive example."""
        if not self.holds(rule.when, case):
            self.fit(rule)
        if rule.boundary and rule.boundary.add(case):
            self.changed(rule, keeps_boundary=True)

    def exclude(self, rule: Rule, cases: list[Case]) -> None:
        """Take in new negative examples."""
        if cases:
            rule.negatives = (rule.negatives + cases)[-WEIGHTS.few * WEIGHTS.examples :]
            rule.doubts = None
            if rule.boundary and rule.boundary.has_new_misses():
                self.changed(rule, keeps_boundary=True)
            if rule.is_tentative and not rule.is_named and rule.wrong > 1 + len(rule.positives):
                rule.when = NEVER  # No condition can save a coincidence. It waits to be revised.
                self.changed(rule, keeps_boundary=True)
            elif any(self._would_take(rule, case) for case in cases):
                self.fit(rule)

    def start_over(self, rule: Rule) -> None:
        """Gather the negative examples of a rule whose where-part or how-part is new."""
        method, look, lately = rule.method, self.sight.look, self.log.eventful[-WEIGHTS.few :]
        # It looks through the latest problems again, and keeps what still applies from the others.
        kept = [
            Case(e, cells, text)
            for e, cells, text in rule.negatives
            if e.correct
            and e.problem not in lately
            and cells in method.ready(look(e.state), rule.is_press)
            if method.write(e.state, cells, self.sight) == text
        ]
        rule.when, rule.when_length, rule.negatives = ALWAYS, 0.0, []
        self.changed(rule)
        self.exclude(rule, kept + self.negatives(rule))

    def negatives(self, rule: Rule) -> list[Case]:
        refusals = [e for e in self.log.refusals[-2 * WEIGHTS.examples :] if not e.is_forgotten]
        problems = self.log.eventful[-WEIGHTS.few :]
        implied = [case for problem in problems for case in self._implied(rule, problem)]
        refused = [case for example in refusals for case in rule.method.cases(example, self.sight)]
        return implied + refused

    def note_order(self, rules: list[Rule], problem: int) -> None:
        """Learn which steps each rule may come before. A path that it knows adds nothing."""
        steps = self.log.steps(problem)
        path = tuple([(each.source or each.id, each.state.layout) for each in steps])
        for rule in rules if problem < WEIGHTS.few else ():
            rule.doubts = None
        if self._paths.get(path) == self.revision:
            return
        for rule in rules:
            for case in reversed(rule.positives):
                if case.example.problem != problem or not rule.boundary:
                    break
                if rule.boundary.add_order(case):
                    self.changed(rule, keeps_boundary=True)
        self._paths[path] = self.revision

    def review(self, rules: list[Rule], problem: int) -> None:
        """Learn from what a problem did not need, and from the order that it went in."""
        layout = self.log.examples[-1].state.layout
        for rule in rules:  # A step that one cell can do without, its other cells can too.
            own = {cells[0] for e, cells, _ in rule.positives if e.state.layout is layout}
            if not rule.is_tentative and not own.isdisjoint(self.log.left_open.get(layout, ())):
                self.log.leave_open(layout, own)
        is_new_kind, self._left_open = self.log.left_open != self._left_open, self.log.left_open
        for rule in rules:
            rule.doubts = None
            has_erred = bool(rule.negatives) and rule.negatives[-1].example.problem == problem
            if rule.boundary and (is_new_kind or (has_erred and rule.boundary.has_new_misses())):
                self.changed(rule, keeps_boundary=True)
            self.exclude(rule, self._implied(rule, problem))
            # In hindsight, a step that was refused may only have been early.
            if has_erred and self.settings.waiting and rule.when_length > WEIGHTS.exception:
                self.fit(rule, at_a_glance=True)

    def trim(self, rule: Rule) -> None:
        """Keep the examples that say something, so that no step costs more than the last."""
        kept = {case.example for case in rule.telling(WEIGHTS.examples)}
        if self.settings.caution:
            boundary = Boundary(rule, self.vocabulary, self.log, [])
            kept |= {case.example for case in rule.positives if boundary.add(case)}
        rule.positives = [case for case in rule.positives if case.example in kept]
        self.changed(rule, keeps_boundary=bool(self.settings.caution))

    def changed(self, rule: Rule, keeps_boundary: bool = False) -> None:
        self.revision += 1
        rule.matches, rule.doubts = {}, None
        if rule.boundary and keeps_boundary:
            rule.boundary.renew()
        else:
            rule.boundary = None

    def boundary(self, rule: Rule) -> Boundary:
        if rule.boundary is None:
            rule.boundary = Boundary(rule, self.vocabulary, self.log, rule.positives)
        return rule.boundary

    def strangeness(self, rule: Rule, case: Case) -> float:
        """How unlike the rule's examples a step is."""
        if not self.holds(rule.when, case):
            return inf
        if not self.settings.caution:
            return 0.0
        state, boundary = case.example.state, self.boundary(rule)
        row = self.vocabulary.around(self.sight.look(state), case.cells, boundary.moving)
        return boundary.around(state.layout, case.cells[0], row).doubt

    def _compares(self, rule: Rule) -> bool:
        return any(not self.vocabulary.knows(fact) for clause in rule.when for fact, _ in clause)

    def _would_take(self, rule: Rule, case: Case) -> bool:
        """Whether it calls for a new when-part. An implied one that is too strange does not."""
        return self.holds(rule.when, case, is_positive=False) and (
            not case.example.correct or self.strangeness(rule, case) <= self.settings.most_doubt
        )

    def holds(self, when: When, case: Case, is_positive: bool = True) -> bool:
        """Of a negative example, it also counts the steps that were due instead."""
        waits = self.settings.waiting and not is_positive
        pending = order.surely_due(self.log, case) if waits else ()
        return self.sight.satisfies(when, case.example.state, case.cells, case.text, pending)

    def _implied(self, rule: Rule, problem: int) -> list[Case]:
        """Steps that the rule gave and the problem never took, each where it came nearest."""
        steps = [e for e in self.log.steps(problem) if not e.is_forgotten]
        if not self.settings.implicit_negatives or not rule.positives:
            return []
        nearest: dict[tuple[str, ...], tuple[int, Example, tuple[int, ...]]] = {}
        ready, is_press, boundary = rule.method.ready, rule.is_press, self.boundary(rule)
        for example in steps:
            sketch, names = self.sight.look(example.state), example.state.layout.names
            for cells in ready(sketch, is_press):
                step = tuple(map(names.__getitem__, cells))
                row = self.vocabulary.around(sketch, cells, boundary.moving)
                strange = boundary.broken(row).bit_count()
                if step not in nearest or strange < nearest[step][0]:
                    nearest[step] = strange, example, cells
        cases = []
        for (name, *_), (_, example, cells) in nearest.items():
            text = rule.method.write(example.state, cells, self.sight)
            if text and not any(e.action.cell == name and e.matches(text) for e in steps):
                cases.append(Case(example, cells, text))
        return cases

    def _learn(self, rule: Rule, examples: dict[Case, bool], at_a_glance: bool) -> Theory:
        cases, labels = list(examples), examples.values()
        if all(labels) or not any(labels):
            return Theory(0.0, 0, ALWAYS if all(labels) else NEVER)
        moving, vocabulary, rows = rule.moving, self.vocabulary, []
        for case, is_positive in examples.items():
            state, cells = case.example.state, case.cells
            rows.append(vocabulary.row(state, cells, case.text, moving))
            if self.sight.relations:
                rows[-1] |= vocabulary.related(tuple([state.texts[cell] for cell in cells[1:]]))
            if self.settings.waiting:
                due = (order.possibly_due if is_positive else order.surely_due)(self.log, case)
                rows[-1] |= vocabulary.pending(state.layout, cells[0], moving, due)
        positive = sum([label << n for n, label in enumerate(labels)])
        negative = (1 << len(labels)) - 1 - positive
        conditions = glanced(rows, vocabulary, self.seed)
        theory = _shortest(conditions, positive, negative)
        # Numbers are mostly beside the point, so they are compared only at need.
        is_due = rule.wrong < WEIGHTS.pool or rule.wrong % WEIGHTS.pool == 0 or self._compares(rule)
        is_needed = theory.exceptions or (theory.length > 2 * WEIGHTS.exception and is_due)
        if is_needed and (self._compares(rule) or not at_a_glance):
            usual = [each.true_of for each in conditions if not positive & ~each.true_of]
            alike = reduce(and_, usual, negative)
            masks = [[each >> n & 1 for n in range(len(cases))] for each in (positive, alike)]
            comparisons = Comparisons(cases, self.sight, moving, self.seed)
            conditions += comparisons.conditions(*np.array(masks, bool))
            found = theory, _shortest(conditions, positive, negative)
            theory = min(found, key=lambda each: each.length)
        return theory


def _shortest(conditions: list[Condition], positive: Examples, negative: Examples) -> Theory:
    """A literal that loses a positive example calls for another clause, so try without first."""
    cheapest: dict[Examples, Condition] = {}
    for each in sorted(conditions, key=lambda each: each.cost):
        cheapest.setdefault(each.true_of & (positive | negative), each)
    best = foil([each for c, each in cheapest.items() if not positive & ~c], positive, negative)
    if best.when == ALWAYS or best.length > 2 * WEIGHTS.exception:
        found = foil(list(cheapest.values()), positive, negative)
        best = found if found.length < best.length or best.when == ALWAYS else best
    return best
