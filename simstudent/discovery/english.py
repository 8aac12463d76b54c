"""A name and a definition for each skill that was found."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from simstudent.discovery.distinctions import NEARBY, Distinction, Observed, by_cells_of, role
from simstudent.discovery.search import Clause, Skill
from simstudent.inspect.roles import listed
from simstudent.learner.rule import Rule
from simstudent.measure.algebra import Mask

SHORTEST_WORD, LONGEST_NAME, MOST_CONDITIONS, MOST_CLAUSES = 3, 100, 4, 4


@dataclass(frozen=True)
class FoundSkill:
    name: str
    """Its label in the log."""
    definition: str
    """Which steps have it."""
    example: str
    rule: list[str]
    """When and how, in the rule that simulated students use most for it."""
    problems: int


def _holds(clause: Clause, size: int) -> Mask:
    return reduce(np.logical_and, (d.places == holds for d, holds in clause), np.ones(size, bool))


def _length(clauses: Sequence[Clause]) -> float:
    return sum(2 + d.cost + (not holds) for clause in clauses for d, holds in clause)


def _pruned(given: Sequence[Clause], wanted: Mask, barred: Mask) -> list[Clause]:
    """Without the conditions and the clauses that add nothing."""
    clauses, size = [], len(wanted)
    for clause in given:
        for condition in sorted(clause, key=lambda each: -each[0].cost):
            rest = tuple(other for other in clause if other != condition)
            if not condition[0].is_label and not (_holds(rest, size) & barred).any():
                clause = rest
        clauses.append(clause)
    kept, left = [], wanted.copy()
    while left.any():
        kept.append(max(clauses, key=lambda clause: (_holds(clause, size) & left).sum()))
        left &= ~_holds(kept[-1], size)
    return kept


def _afresh(skill: Skill, distinctions: Sequence[Distinction]) -> list[Clause]:
    """One short clause that is true of just the skill's places, if there is one."""
    always = [
        (d, holds)
        for d in distinctions
        for holds in (True, False)
        if d.cost < NEARBY and (d.places[skill.places] == holds).all()
    ]
    clause: Clause = ()
    others = ~skill.places
    while always and others.any() and len(clause) < MOST_CONDITIONS:
        best = max(always, key=lambda c: (others & (c[0].places != c[1])).sum() / _length([(c,)]))
        clause, others = (*clause, best), others & (best[0].places == best[1])
    return [] if others.any() else _pruned([clause], skill.places, ~skill.places)


def _sentence(clause: Clause, skill: Skill) -> str:
    """`where A and B, unless C`."""
    size = len(skill.places)
    around = _holds(tuple(c for c in clause if c[1]), size)
    said = {
        holds: [d.say(around) for d, h in clause if h == holds and not d.is_label]
        for holds in (True, False)
    }
    parts = [f"where {listed(said[True])}"] * bool(said[True])
    return ", ".join(parts + [f"unless {listed(said[False], 'or')}"] * bool(said[False]))


class Describer:
    def __init__(self, seen: Observed) -> None:
        self.seen = seen

    def describe(self, skills: Sequence[Skill]) -> list[FoundSkill]:
        bases = [self._base(skill) for skill in skills]
        found, taken, cells = [], Counter[str](), self.seen.cells
        for skill, name in zip(skills, bases, strict=True):
            clauses = _pruned(skill.clauses, skill.places, ~skill.places)
            plain = [*self.seen.distinctions, by_cells_of(skill.places, cells)]
            if not skill.labels and (afresh := _afresh(skill, plain)):
                clauses = min(clauses, afresh, key=_length)
            if bases.count(name) > 1:
                alike = [other for other, base in zip(skills, bases, strict=True) if base == name]
                name = self._set_apart(name, skill, clauses, alike)
            taken[name] += 1
            name += f" ({taken[name]})" * (taken[name] > 1)
            numbers = np.flatnonzero(skill.places).tolist()
            problems = len({self.seen.places[number].problem for number in numbers})
            definition = _definition(clauses, skill)
            found.append(FoundSkill(name, definition, *self._typical(numbers), problems))
        return found

    def _base(self, skill: Skill) -> str:
        if skill.labels:
            return " + ".join(sorted(d.say(d.places).replace("~~", " + ") for d in skill.labels))
        numbers = np.flatnonzero(skill.places).tolist()
        cells = list(dict.fromkeys(self.seen.places[number].cell for number in numbers))
        roles = list(dict.fromkeys(map(role, cells)))
        shared = [word for word in roles[0].split() if all(word in each.split() for each in roles)]
        where = " ".join(shared)
        if len(cells) == 1 or len(where) < SHORTEST_WORD:
            where = listed(cells, most=1)
        how, count = Counter(self.seen.hows[number] for number in numbers).most_common(1)[0]
        what = how * (how != "press" and 3 * count > 2 * len(numbers))
        # The tutor's own word for it, since a rule may say `add -3` for `subtract 3`.
        verbs = {
            s.text.split(" ")[0] * (" " in s.text)
            for n in numbers
            if (s := self.seen.places[n].step)
        }
        if len(verbs) == 1 and (verb := verbs.pop()).isalpha():
            what = verb
        return ": ".join(filter(None, [where, what])).replace("~~", "~")

    def _set_apart(self, name: str, skill: Skill, clauses: list[Clause], alike: list[Skill]) -> str:
        """With only the conditions that tell it from the skills of the same name."""
        others = np.any([other.places for other in alike if other is not skill], axis=0)
        [own, *more] = _pruned(clauses, skill.places, others)
        if len(alike) == 2 and not any(holds for d, holds in own if not d.is_label):
            return f"{name} (the rest)"
        longer = f"{name}, {_sentence(own, skill)}".replace("~~", "~")
        return name if more or len(longer) > LONGEST_NAME else longer.removesuffix(", ")

    def _typical(self, numbers: list[int]) -> tuple[str, list[str]]:
        """An example, and the rule that takes the most of the steps."""
        uses: dict[tuple[int, Rule], list[int]] = {}
        for n, pupil in enumerate(self.seen.pupils):
            for number in numbers:
                if firing := pupil.solver(number):
                    uses.setdefault((n, firing.rule), []).append(number)
        rule = []
        if uses:
            (n, used), numbers = max(uses.items(), key=lambda each: len(each[1]))
            wording = self.seen.pupils[n].wording(used)
            rule = [*wording.when(), *wording.how()]
        problem, _, cell, step = self.seen.places[numbers[0]]
        done = f"{cell} is left alone"
        if step:
            done = f"press {cell}" if step.action.verb == "press" else f"{cell} is {step.text}"
        return f"In {problem.text}, {done}.", rule


def _definition(clauses: list[Clause], skill: Skill) -> str:
    said = []
    for clause in clauses:
        labels = [f"labelled “{d.say(d.places)}”" for d, _ in clause if d.is_label]
        said.append(", ".join(filter(None, [*labels, _sentence(clause, skill)])))
    said = list(dict.fromkeys(said))
    if len(said) > MOST_CLAUSES + 1:
        said[MOST_CLAUSES:] = [f"in {len(said) - MOST_CLAUSES} more cases"]
    return f"Steps {'; and steps '.join(said)}." if any(said) else "Every step."
