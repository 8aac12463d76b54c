"""Explaining a step that no rule explains, together with as many earlier steps as possible.

The best explanation is the one that shortens the rules most: it costs its operators and cells, and
saves the cost of each rule whose examples it also explains. That one measure revises a how-part,
merges rules that turn out to be one, and takes examples back from a coincidence.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from math import comb, inf, log2
from operator import and_

from simstudent.learner.costs import WEIGHTS, bits, has_digit
from simstudent.learner.examples import Case, Example, Log
from simstudent.learner.grouping.kinship import is_same_step, levels_between, worked_out
from simstudent.learner.grouping.pool import Pool
from simstudent.learner.how.candidates import Candidate, constant
from simstudent.learner.how.expressions import Constant, How, renumbered, size_of
from simstudent.learner.how.leaves import Leaves
from simstudent.learner.how.search import Search
from simstudent.learner.perception import Perception
from simstudent.learner.rule import Method, Rule
from simstudent.learner.settings import Settings
from simstudent.learner.where.specific_to_general import most_specific
from simstudent.world.text import number


@dataclass
class Explanation:
    score: float
    """How much longer the rules would be with it, in bits."""
    how: How
    cost: float
    evidence: float
    cases: list[Case]
    """The new example, and those of the pool that it explains too."""
    owners: list[Rule]
    """The rules that have those now."""

    @cached_property
    def method(self) -> Method:
        wheres = {most_specific(case.example.state, case.cells) for case in self.cases}
        return Method(reduce(and_, wheres), self.how, self.cost)


class Explainer:
    """For one new example."""

    def __init__(
        self,
        example: Example,
        rules: Sequence[Rule],
        log: Log,
        sight: Perception,
        settings: Settings,
    ) -> None:
        self.example, self.pool = example, Pool(example, rules, sight)
        new, texts = self.pool.cases[0], example.state.texts
        recent = [each.action.cell for each in log.steps(example.problem)[-WEIGHTS.few - 1 :]]
        self.leaves = Leaves(self.pool.cases, sight, recent if settings.prefer_near else None)
        if example.action.verb == "write":
            self.leaves.add_results(list(worked_out(example, rules, sight)))
        named = [
            slot for slot, cell in enumerate(new.cells) if slot and number(texts[cell]) is not None
        ]
        self.goal = self.pool.goal(frozenset(named if settings.use_named_cells else ()))
        depth = settings.depth or max(sight.knowledge.depth, min(len(self.goal.required), 5))
        doubted = {rule for n in self.goal.unsettled if (rule := self.pool.owners[n])}
        is_open = example.cells is not None or any(r.is_tentative or r.is_named for r in doubted)
        if doubted and not is_open:
            # A how-part that has often been right lacks an operator or two at most.
            depth = min(depth, WEIGHTS.reach + max([size_of(rule.how) for rule in doubted]))
        is_one_skill = example.cells is not None and bool(example.skill or self.goal.required)
        self.search = Search(self.leaves, depth, settings.search_nodes, is_one_skill)

    def explanations(self, seed: int) -> list[Explanation]:
        """The best few, best first. The seed settles ties."""
        text = self.example.action.text
        if self.example.action.verb == "press":
            found = [constant(text, 0.0, len(self.pool.cases))]
        else:
            found = self.search.explain(self.pool.texts, self.goal)
        # No candidate does better than if every example that it gives were the same step.
        salt = seed + 1_000_003 * self.example.id
        lots = [(salt + n) ** 3 % 10_007 for n in range(len(found))]
        ranked = sorted(
            zip([round(self.goal.score(c), 6) for c in found], lots, range(len(found)), strict=True)
        )
        kept: dict[object, Explanation] = {}
        worst = inf
        for score, _, n in ranked:
            if score > worst:
                break
            for each in self._explanation(found[n]):
                kept.setdefault((each.how, *[case.cells for case in each.cases]), each)
                scores = sorted([each.score for each in kept.values()])
                worst = min([scores[0] + WEIGHTS.rule, *scores[WEIGHTS.few :]])
        return sorted(kept.values(), key=lambda each: round(each.score, 6))

    def _explanation(self, candidate: Candidate) -> Iterator[Explanation]:
        pool, covered = self.pool, self.goal.covered(candidate)
        if covered[:1] != [0]:
            return
        refused = sum(pool.savings[n] for n in covered if pool.savings[n] < 0)
        how, given = self._bound(candidate, [n for n in covered if pool.savings[n] >= 0])
        owners = Counter(rule for n in given if (rule := pool.owners[n]))
        # A rule gives up only some of its examples to an explanation that has more of them.
        for rule, count in list(owners.items()):
            is_outweighed = len(given) > len(rule.positives) and not rule.is_named
            if count < pool.owners.count(rule) and not is_outweighed:
                del owners[rule]
        cases = {n: case for n, case in given.items() if not n or pool.owners[n] in owners}
        # It takes bits to say which of the examples in these cells it is for.
        cells = {case.example.action.cell for case in cases.values()}
        alike = [n for cell in cells for n in pool.owned_in.get(cell, ())]
        missed = sum([n not in cases and bool(candidate.values[n]) for n in alike])
        choice = log2(comb(len(cases) - 1 + missed, missed))
        # Steps that stay with the other rules of these cells, and that it gives too, speak for it.
        rivals = {pool.owners[n] for n in alike}
        choice -= sum(
            [bits(given[n].text) for n in given.keys() - cases if pool.owners[n] in rivals]
        )
        ignored = (self.goal.price(candidate) - candidate.cost) * bool(candidate.percepts)
        misspelt = WEIGHTS.exception * (candidate.values[0] != pool.texts[0])
        savings = refused + sum(pool.savings[n] for n in cases)
        yield Explanation(
            self.goal.price(candidate) + choice + misspelt - savings,
            how,
            candidate.cost,
            _evidence(candidate, [n for n, c in cases.items() if not n or not c.example.is_repeat])
            - choice
            + len(self.goal.required)
            - ignored,
            list(cases.values()),
            list(owners),
        )

    def _bound(self, candidate: Candidate, covered: list[int]) -> tuple[How, dict[int, Case]]:
        """The how-part with its slots in order, and the examples in which it is the same step."""
        pool, cells, how = self.pool, self.leaves.cells, candidate.how
        slots = list(range(len(cells)))
        if self.example.cells is None:
            used = dict.fromkeys(percept.slot for percept in candidate.percepts)
            first = {cells[slot][0]: slot for slot in reversed(used)}
            slots = [0, *(slot for slot in used if first[cells[slot][0]] == slot)]
            how = renumbered(how, {slot: slots.index(first[cells[slot][0]]) for slot in used})
            covered = [
                n for n in covered if all(cells[s][n] == cells[first[cells[s][0]]][n] for s in used)
            ]
        cases: dict[int, Case] = {}
        for n in covered:
            bound = tuple([cell for slot in slots if (cell := cells[slot][n]) is not None])
            case = Case(pool.cases[n].example, bound, candidate.values[n] or "")
            if not n or (
                len(set(bound[1:])) == len(slots) - 1 and self._is_like(case, cases[0], how)
            ):
                cases[n] = case
        return how, cases

    def _is_like(self, case: Case, new: Case, how: How) -> bool:
        if self.example.skill is not None or self.example.cells is not None:
            return True
        if isinstance(how, Constant) and has_digit(how.text):
            # A number is a constant only if it recurs in its cell, from problem to problem.
            return not levels_between(case, new)
        return is_same_step(case, new)


def _evidence(candidate: Candidate, covered: list[int]) -> float:
    """The bits that it explains, less those that it takes. A template is as weak as any blank."""
    return min(
        sum([bits(each.values[n] or "") for n in covered])
        - (each.cost if has_digit(each.values[0] or "") or each.percepts else 0)
        for each in candidate.blanks or [candidate]
    )
