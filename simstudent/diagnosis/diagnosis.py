"""The diagnosis of a pretest, and the habits of a cohort that would answer it in the same way."""

from collections import Counter, defaultdict
from functools import cached_property
from itertools import combinations, compress, permutations
from statistics import fmean
from typing import Any

import numpy as np
from scipy.special import rel_entr

from simstudent.diagnosis import mixture
from simstudent.diagnosis.candidates import Candidate, Candidates
from simstudent.diagnosis.mixture import Kind, Mixture, Values, slips
from simstudent.diagnosis.pretest import CORRECT, Pretest
from simstudent.diagnosis.students import consistency
from simstudent.diagnosis.wording import change_in_words, condition_in_words
from simstudent.habits.attempt import total_size
from simstudent.habits.bugs import BLANK, RIGHT, Change, work
from simstudent.habits.formulas import equal
from simstudent.habits.procedure import Procedure, textbook
from simstudent.inspect.roles import listed
from simstudent.learner.costs import has_digit
from simstudent.tutors.domain import Problem
from simstudent.world import library

_ROUNDS, _FACTS, _MOST_GIVEN, _SAMPLE, _LEAST_SHARE = 3, 4, 12, 120, 0.005


class Diagnosis:
    def __init__(self, pretest: Pretest) -> None:
        self.pretest, model, found = pretest, Mixture(pretest), Candidates(pretest)
        domain = pretest.domain
        others = (
            domain.generate(_SAMPLE, "kinds") if domain.generators else textbook(domain).problems
        )
        self._others = [Procedure(problem, domain) for problem in others]
        whole, facts = (
            Kind((), tuple(range(len(pretest.procedures)))),
            _facts(pretest, self._others),
        )
        # From many kinds to few, lest odd bugs be taken to explain what differs between kinds.
        alike = defaultdict[object, list[int]](list)
        for at in whole.problems:
            alike[tuple(truth[at] for truth in facts.values())].append(at)
        bugs, self.kinds = list[Candidate](), [Kind((), tuple(own)) for own in alike.values()]
        for _ in range(_ROUNDS):
            found.seek(bugs)
            bugs = model.select(list(found.found.values()), self.kinds)
            if (kinds := model.divided(bugs, whole, facts)) != self.kinds:
                bugs, self.kinds = model.select(list(found.found.values()), kinds), kinds
        # Where two bugs give the same answers, the first has them all, so the wider goes first.
        bugs.sort(key=lambda bug: -self.explained(bug))
        while not all(is_used := self._shares(model, bugs)[:, 2:].sum(axis=0).tolist()):
            bugs = list(compress(bugs, is_used))
        self.bugs = {chr(ord("A") + n): bug for n, bug in enumerate(bugs)}
        self.ways = [RIGHT, BLANK, *self.bugs]
        self.shares = self._shares(model, bugs)
        """Of the answers: a row for each kind, and a column for each way."""
        self._extend(model.fit(bugs, whole).shares[mixture.RIGHT :])
        self._risks = np.array(
            [[self._risk(kind, way) for way in self.ways] for kind in self.kinds]
        )

    def explained(self, bug: Candidate) -> int:
        """How many of the wrong answers are its."""
        given = zip(self.pretest.counts, bug.answers, strict=True)
        return sum(counts[each] for counts, each in given if each != CORRECT)

    def covers(self, problem: Problem) -> bool:
        """Whether the pretest has every skill that a problem takes."""
        return Procedure(problem, self.pretest.domain).skills.issubset(self._fixed["skills"])

    def share(self, way: str, at: int) -> float:
        kind = next(n for n, kind in enumerate(self.kinds) if at in kind.problems)
        return float(self.shares[kind, self.ways.index(way)])

    def shown_on(self, name: str) -> list[int]:
        """The problems on which some of the class use a bug, and it gives a wrong answer."""
        values = enumerate(self.bugs[name].answers)
        return [at for at, each in values if each != CORRECT and self.share(name, at)]

    def unexplained(self) -> Counter[tuple[int, str]]:
        """How many gave each wrong answer that no bug gives."""
        known = {(at, bug.answers[at]) for n, bug in self.bugs.items() for at in self.shown_on(n)}
        return Counter(
            {
                (at, each): count
                for at, counts in enumerate(self.pretest.counts)
                for each, count in counts.items()
                if each not in (CORRECT, "") and (at, each) not in known
            }
        )

    def example(self, name: str) -> int:
        values = self.bugs[name].answers
        shown = self.shown_on(name) or [at for at, each in enumerate(values) if each != CORRECT]
        return max(shown, key=lambda at: self.pretest.counts[at][values[at]])

    def description(self, name: str) -> str:
        bug, procedures = self.bugs[name].bug, self.pretest.procedures
        said: dict[Change, str] = {}
        for procedure in procedures[self.example(name)], *procedures:
            for change, scene in work(procedure, bug).changed.values():
                said.setdefault(change, change_in_words(change, scene, procedure))
        text = ", and ".join(said[change] for change in bug if change in said)
        types = dict.fromkeys(
            each.problem.type
            for at, each in enumerate(procedures)
            if self.share(name, at) and any(c.is_for(s, each) for c in bug for s in each.steps)
        )
        if len(types) < len({each.problem.type for each in procedures}):
            text = f"on problems of type {listed(types, 'or')}, {text}"
        return f"{text[:1].upper()}{text[1:]}."

    def kind_name(self, kind: Kind) -> str:
        """By its types of problem, with its conditions if another kind has such a type too."""
        procedures = self.pretest.procedures
        types = dict.fromkeys(procedures[at].problem.type for at in kind.problems)
        others = {each.problem.type for n, each in enumerate(procedures) if n not in kind.problems}
        when = [text for text in kind.when if "needs(" not in text] or kind.when
        said = " and ".join(condition_in_words(text, procedures[kind.problems[0]]) for text in when)
        name = ", ".join(types) if kind.when else "all"
        return f"{name}, where {said}" if others & types.keys() else name

    def misfit(self, slips: Values, size_effects: Values) -> Values:
        """In nats, for each pair. Both spoil answers, so few stray ones mean little of either."""
        total = np.zeros(len(slips))
        for kind, shares, risks in zip(self.kinds, self.shares, self._risks, strict=True):
            if known := min(1, shares.sum()):
                answers = sum(self.pretest.counts[at].total() for at in kind.problems)
                meant = _meant(shares, risks, slips[:, None], size_effects[:, None]).sum(axis=1)
                most = np.minimum(known, known / meant)
                total += answers * (rel_entr(known, most) + rel_entr(1 - known, 1 - most))
        return total

    def habits(
        self, slip: float, size_effect: float, rng: np.random.Generator | None = None
    ) -> dict[str, Any]:
        """Shares are raised by what will be spoiled. With `rng`, they are a like class's."""
        kinds = []
        for kind, shares, risks in zip(self.kinds, self.shares, self._risks, strict=True):
            if rng:
                counts = self.pretest.size * np.append(shares, max(0, 1 - shares.sum()))
                shares = rng.dirichlet(counts + 1e-9)[:-1]
            meant = _meant(shares, risks, slip, size_effect)
            rounded = np.floor(meant / max(1, meant.sum()) * 1000) / 1000
            own = {way: float(n) for way, n in zip(self.ways, rounded, strict=True) if n}
            kinds.append({"name": self.kind_name(kind), "when": list(kind.when), "shares": own})
        return {"size_effect": size_effect, **self._fixed, "kinds": kinds}

    @cached_property
    def _fixed(self) -> dict[str, Any]:
        bugs = {
            name: {"description": self.description(name), "changes": list(map(_keys, each.bug))}
            for name, each in self.bugs.items()
        }
        skills = sorted({skill for each in self.pretest.procedures for skill in each.skills})
        steady = {} if (found := consistency(self)) is None else {"consistency": round(found, 3)}
        return {
            "domain": self.pretest.domain.name,
            **steady,
            "skills": skills,
            "kinds": [],
            "bugs": bugs,
        }

    def _shares(self, model: Mixture, bugs: list[Candidate]) -> Values:
        shares = np.array([model.fit(bugs, kind).shares for kind in self.kinds])[:, mixture.RIGHT :]
        return np.where(shares >= _LEAST_SHARE, shares, 0)

    def _extend(self, overall: Values) -> None:
        """A bug that a kind's problems happened to give no opening has its overall share there."""
        for kind, shares in zip(self.kinds, self.shares, strict=True):
            like = [p for p in self._others if all(map(p.holds, kind.when))]
            for name, (bug, _, answers) in self.bugs.items():
                is_hidden = all(answers[at] == CORRECT for at in kind.problems)
                if is_hidden and any(work(each, bug).changed for each in like):
                    column = self.ways.index(name)
                    shares[column] = min(overall[column], shares[0])
                    shares[0] -= shares[column]

    def _risk(self, kind: Kind, way: str) -> tuple[float, float]:
        """The steps at which a slip would change its answer, and the size of its number facts."""
        if way == BLANK:
            return 0, 0
        bug = self.bugs[way].bug if way in self.bugs else ()
        own = [self.pretest.procedures[at] for at in kind.problems]
        steps = fmean(len(slips(each, bug)) for each in own[:_FACTS])
        return steps, fmean(total_size(each, bug) for each in own)


def _meant(
    shares: Values, risks: Values, slip: Values | float, size_effect: Values | float
) -> Values:
    steps, sizes = risks.T
    # Over children whose strain is exponential, the facts all hold with chance 1 / (1 + risk).
    meant: Values = shares / (1 - slip) ** steps * (1 + size_effect * sizes)
    return meant


def _keys(change: Change) -> dict[str, Any]:
    return {
        key: each for key, each in (change._asdict() | {"when": list(change.when)}).items() if each
    }


def _facts(pretest: Pretest, sample: list[Procedure]) -> dict[str, list[bool]]:
    """What may set kinds apart: the skills that a problem takes, and what tells types apart."""
    domain, procedures = pretest.domain, pretest.procedures
    given = [repr(name) for name, text in procedures[0].given.items() if has_digit(text)]
    given = given[:_MOST_GIVEN]
    relations = [f"{equal.name}({a}, {b})" for a, b in combinations(given, 2)]
    for predicate in dict.fromkeys([*domain.predicates, library.is_multiple]):
        each_way = permutations(given, predicate.arity)
        relations += [f"{predicate.name}({', '.join(each)})" for each in each_way]

    def truth(fact: str, some: list[Procedure]) -> list[bool]:
        return [each.holds(fact) for each in some]

    def sureness(fact: str) -> float:
        """Whether it holds of all of one type's problems and none of another's."""
        holds, types = (
            np.array(truth(fact, sample)),
            np.array([each.problem.type for each in sample]),
        )
        return float(np.ptp([holds[types == kind].mean() for kind in set(types)] or [0]))

    skills = dict.fromkeys(step.name for each in procedures for step in each.steps)
    telling = [fact for fact in relations if sureness(fact) == 1][:_FACTS]
    return {
        fact: truth(fact, procedures) for fact in [*(f"needs({s!r})" for s in skills), *telling]
    }
