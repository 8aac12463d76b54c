"""A learner's rules, and how each example changes them.

A demonstration goes to `explain`. If a rule already gives the step, that rule is widened to cover
it (`add`). If none does, the how-search finds an explanation, whose cells give the where-part, and
`_adopt` makes it a new rule or a revision of old ones. A refusal narrows when-parts (`refuse`).
"""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from itertools import product
from operator import and_

from simstudent.learner.certainty import NONE
from simstudent.learner.costs import WEIGHTS, bits
from simstudent.learner.examples import Case, Example
from simstudent.learner.grouping.explain import Explainer, Explanation
from simstudent.learner.grouping.kinship import is_kin
from simstudent.learner.rule import Method, Rule
from simstudent.learner.when.conditions import Conditions
from simstudent.learner.where.analogy import by_analogy
from simstudent.learner.where.specific_to_general import bindings, most_specific


class Skills:
    def __init__(self, conditions: Conditions) -> None:
        self.conditions, self.sight = conditions, conditions.sight
        self.rules: list[Rule] = []
        self.made = 0

    def explain(self, example: Example) -> Rule:
        """Find or make the rule for a right step that the learner did not come up with."""
        kin = [rule for rule in self.rules if is_kin(rule, example)]
        giving = {rule: case for rule in kin if (case := self._case(rule.method, example))}
        if example.how is not None:
            giving = {rule: case for rule, case in giving.items() if rule.how == example.how}
        # A rule may give the step by accident, and a misspelling would be refused.
        sure = [r for r, case in giving.items() if case.text == example.action.text]
        if sure := [r for r in sure if r.is_named or example.how or self._trusts(r, giving[r])]:
            rule = min(sure, key=lambda r: (self.conditions.strangeness(r, giving[r]), -r.evidence))
            self.add(rule, giving[rule])
            return rule
        forgotten = [rule for rule in kin if rule.is_named and not rule.positives]
        rule = self._adopt(self.explanations(example), [*giving, *forgotten])
        self._retire(rule)
        return rule

    def explanations(self, example: Example) -> list[Explanation]:
        conditions = self.conditions
        if example.how is not None:
            return [Explanation(0.0, example.how, 0.0, WEIGHTS.rote, [example.as_named()], [])]
        explainer = Explainer(example, self.rules, conditions.log, self.sight, conditions.settings)
        return explainer.explanations(conditions.seed)

    def add(self, rule: Rule, case: Case) -> None:
        """Give a rule one more positive example, and widen the rule to cover it."""
        self.confirm(rule, case)
        state = case.example.state
        is_covered = case.cells in bindings(rule.where, state.layout.tree).get(case.cells[0], ())
        if not is_covered or state.locked[case.cells[0]] > rule.where.rewrites:
            rule.method = rule.method._replace(where=rule.where & most_specific(state, case.cells))
            self._revised(rule)
        else:
            self.conditions.admit(rule, case)

    def confirm(self, rule: Rule, case: Case) -> None:
        """Give a rule an example that it foresaw in full. That can only settle its rivals."""
        # An author may confirm one step in several states, which is no new evidence.
        if not case.example.is_repeat:
            rule.evidence += bits(case.text)
        rule.positives.append(case)
        if rule.doubts is not NONE:
            rule.doubts = None
        if rule.rivals:
            # Rivals that so many examples have not told apart are the same method in effect.
            is_open = len(rule.positives) < 2 * WEIGHTS.few
            rule.rivals = [r for r in rule.rivals if is_open and self._case(r, case.example)]
        if len(rule.positives) > WEIGHTS.few * WEIGHTS.examples:
            self.conditions.trim(rule)

    def refuse(self, example: Example) -> None:
        """Narrow every rule that would take a refused step."""
        for rule in self.rules:
            self.conditions.exclude(rule, list(rule.method.cases(example, self.sight)))

    def reconsider(self, rule: Rule) -> None:
        """Seek the how-part again if its conditions take nearly as many bits as it explains."""
        is_due = WEIGHTS.few < rule.wrong < WEIGHTS.pool or rule.wrong.bit_count() == 1 < rule.wrong
        if is_due and 2 * rule.when_length > max(rule.evidence, 4 * WEIGHTS.exception):
            shown = [case.example for case in rule.positives if case.example.demonstrated]
            if shown and shown[-1].how is None:
                best, *_ = found = self.explanations(shown[-1])
                # A step of its own that the better how-part does not give was right by luck.
                lucky = {e for e, _, _ in rule.positives if not self._case(best.method, e)}
                if best.how != rule.how and lucky.isdisjoint(shown):
                    rule.give_up(lucky)
                    self._adopt(found, [rule])

    def review(self, problem: int) -> None:
        """Look back on a problem that took help."""
        conditions = self.conditions
        conditions.review(self.rules, problem)
        for rule in sorted(self.rules, key=lambda rule: rule.evidence):
            if rule.wrong:
                self._cede(rule)
        for rule in self.rules if conditions.settings.analogy else ():
            if where := by_analogy(rule, self.rules, conditions.log, self.sight):
                rule.method, rule.rivals = rule.method._replace(where=where), []
                self._revised(rule)

    def forget(self, is_lost: Callable[[Example], bool], rules: list[Rule]) -> None:
        """A rule keeps its parts, but can no longer check a revision against these examples."""
        for rule in rules:
            count = len(rule.positives) + len(rule.negatives)
            rule.positives = [case for case in rule.positives if not is_lost(case.example)]
            rule.negatives = [case for case in rule.negatives if not is_lost(case.example)]
            if rule.boundary and len(rule.positives) + len(rule.negatives) < count:
                self.conditions.changed(rule)

    def _case(self, method: Method, example: Example) -> Case | None:
        if example.cells is None or len(example.cells) + 1 != method.where.slots:
            return next(method.cases(example, self.sight), None)
        cells = example.as_named().cells
        text = method.write(example.state, cells, self.sight)
        return Case(example, cells, text) if text and example.matches(text) else None

    def _trusts(self, rule: Rule, case: Case) -> bool:
        """Not if the step would add one more exception to a when-part that is already long."""
        if rule.is_tentative or rule.when_length < 2 * WEIGHTS.exception:
            return not rule.is_tentative
        return self.conditions.holds(rule.when, case)

    def _cede(self, rule: Rule) -> None:
        """Hand over the examples that simpler rules give too, if that makes this one simpler.

        A sum that ignores a carry is often right. Those examples hide its true condition.
        """
        heirs = [
            each
            for each in self.rules
            if each is not rule and not each.is_tentative and is_kin(each, rule.origin.example)
            if rule.is_tentative or each.when_length <= rule.when_length
        ]
        shared: dict[Example, tuple[Rule, Case]] = {}
        for heir, (example, _, _) in product(heirs, rule.positives):
            is_free = example not in shared and example.how is None  # A teacher's word stands.
            case = self._case(heir.method, example) if is_free else None
            if case and self.conditions.holds(heir.when, case):
                shared[example] = heir, case
        if not shared:
            return
        lighter = replace(rule, boundary=None)
        lighter.give_up(shared)
        self.conditions.fit(lighter)
        if not lighter.positives:
            self.rules.remove(rule)
        elif lighter.when_length < rule.when_length or rule.is_tentative:
            rule.give_up(shared)
            rule.when, rule.when_length = lighter.when, lighter.when_length
        else:
            return
        self.conditions.changed(rule)
        for heir, case in shared.values():
            self.add(heir, case)
        for heir in {heir for heir, _ in shared.values()}:
            heir.positives.sort(key=lambda case: case.example.id)

    def _adopt(self, found: list[Explanation], heirs: list[Rule]) -> Rule:
        """Revise the oldest rule that the best explanation covers whole, or make a new rule."""
        best = found[0]
        method, new = best.method, best.cases[0]
        cases = {case.example: case for case in best.cases}
        whole = []
        for rule in dict.fromkeys([*best.owners, *heirs]):
            given = [cases.get(e) or self._case(method, e) for e, _, _ in rule.positives]
            if all(given):
                whole.append(rule)
                cases |= {case.example: case for case in given if case}
            elif rule in best.owners and len(cases) <= len(rule.positives):
                cases = {e: c for e, c in cases.items() if e is new.example or not rule.has(e)}
        for rule in best.owners:
            if rule not in whole and any(map(rule.has, cases)):
                rule.give_up(cases)
                self.conditions.fit(rule)
        if whole:
            rule = min(whole, key=lambda rule: rule.id)
            self.rules[:] = [other for other in self.rules if other is rule or other not in whole]
            if new.example.cells is not None and rule.where.slots == method.where.slots:
                method = method._replace(where=method.where & rule.where)
        else:
            self.made += 1
            skill = new.example.skill or f"{new.example.action.cell}-{self.made}"
            self.rules.append(rule := Rule(self.made, skill, method, new))
        if rule.is_tentative and rule.how != method.how:
            rule.right = rule.wrong = 0
        rule.method, rule.positives = method, sorted(cases.values(), key=lambda c: c.example.id)
        rule.origin = next((case for case in rule.positives if case.example.demonstrated), new)
        others = set(cases) - {case.example for case in best.cases}
        rule.evidence = best.evidence + sum(
            [bits(e.action.text) for e in others if not e.is_repeat]
        )
        rule.rivals = [
            each.method._replace(cost=method.cost + each.score - best.score)
            for each in found[1 : 1 + WEIGHTS.few]
            if len(each.cases) == len(best.cases) and each.score < best.score + WEIGHTS.rule
        ]
        self._revised(rule)
        return rule

    def _revised(self, rule: Rule) -> None:
        """The tutor names the same cells for all rules of a skill, so they share a where-part."""
        first = rule.origin.example
        is_shown = rule.is_named and first.cells is not None
        kin = [other for other in self.rules if is_shown and is_kin(other, first)] or [rule]
        where = reduce(and_, [each.where for each in kin])
        for each in kin:
            if each is rule or each.where != where:
                each.method = each.method._replace(where=where)
                self.conditions.start_over(each)

    def _retire(self, newest: Rule) -> None:
        """Drop the oldest of a cell's rules with negative evidence, so that they cannot pile up."""
        cell = newest.origin.example.action.cell
        lone = [r for r in self.rules if r.evidence < 0 and r.origin.example.action.cell == cell]
        if oldest := lone[: -WEIGHTS.pool]:
            self.rules[:] = [rule for rule in self.rules if rule is newest or rule not in oldest]
            self.conditions.changed(newest)
