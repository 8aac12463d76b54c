"""Ways to tell steps apart, from what simulated students do at them and what they see there."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np

from simstudent.discovery.placing import Place
from simstudent.discovery.pupils import LEAVE, UNEXPLAINED, Pupil, agreed_how_parts, how_part
from simstudent.inspect.roles import listed, span_of
from simstudent.inspect.wording import Wording
from simstudent.learner.how.expressions import Percept, nodes
from simstudent.learner.perception import Sketch
from simstudent.learner.rule import Rule
from simstudent.learner.when import facts
from simstudent.learner.when.facts import Clause, Fact, Inside, Literal, Term, Test
from simstudent.learner.where.spots import Spot, locate, surroundings, ways
from simstudent.measure.algebra import Mask

# Of two distinctions that fit about as well, the plainer is taken. These are in units of deviance.
PLAIN, SEEN, NEARBY, INTRICATE = 0.0, 1.0, 2.0, 3.0
FEWEST_PLACES = 2
SIZES = 5, 10, 20, 50, 100, 1000
_NUMBER = r"\d+(?:\.\d+)?"

Bindings = dict[int, tuple[int, ...]]
"""A rule's cells, at each place where a condition holds."""


@dataclass(frozen=True, eq=False)
class Distinction:
    places: Mask
    cost: float
    say: Callable[[Mask], str]
    """A clause for "where", which may use what these places have in common."""
    is_label: bool = False
    """Whether it is one of the log's own KCs, which `say` then names."""


def role(cell: str) -> str:
    """A cell's name without its numbers: `left side`, in any row."""
    return " ".join(re.sub(r"\d+", "", cell).split()) or cell


def groups(keys: Iterable[Hashable]) -> dict[Hashable, Mask]:
    """Where each key stands."""
    codes: dict[Hashable, int] = {}
    coded = np.array([codes.setdefault(key, len(codes)) for key in keys])
    return {key: coded == code for key, code in codes.items()}


def plainly(places: Mask, text: str, cost: float = PLAIN, *, is_label: bool = False) -> Distinction:
    return Distinction(places, cost, lambda _: text, is_label)


def by_how(hows: Sequence[str]) -> list[Distinction]:
    said = {LEAVE: "the cell is to be left alone", UNEXPLAINED: "no simulated student has a rule"}
    said |= {"press": "a button is pressed", "copy": "the entry is a copy"}
    return [
        plainly(places, said.get(str(how), f"the entry is {how}"))
        for how, places in groups(hows).items()
    ]


def by_cell(cells: Sequence[str]) -> list[Distinction]:
    return [plainly(at, f"the cell is {cell}") for cell, at in groups(cells).items()]


def by_cells_of(places: Mask, cells: Sequence[str]) -> Distinction:
    """All steps in the cells that these places are in."""
    names = sorted({cells[number] for number in np.flatnonzero(places).tolist()})
    return plainly(np.isin(cells, names), f"the cell is {listed(names, 'or', most=5)}")


@dataclass(frozen=True)
class Observed:
    """What simulated students made of a log's steps."""

    places: Sequence[Place]
    pupils: Sequence[Pupil]
    hows: Sequence[str]
    """For each place, the how-part that they agree on."""
    distinctions: Sequence[Distinction]

    @classmethod
    def of(cls, places: Sequence[Place], pupils: Sequence[Pupil]) -> "Observed":
        hows = agreed_how_parts(pupils, places)
        return cls(places, pupils, hows, Proposer(places, pupils, hows).distinctions())

    @property
    def cells(self) -> list[str]:
        return [place.cell for place in self.places]


class Proposer:
    def __init__(self, places: Sequence[Place], pupils: Sequence[Pupil], hows: Sequence[str]):
        self.places, self.pupils, self.hows = places, pupils, hows
        self.sight = pupils[0].student.learner.sight

    def distinctions(self) -> list[Distinction]:
        """The plainest first, and each set of places once."""
        cells = [place.cell for place in self.places]
        found = [
            *by_how(self.hows),
            *by_cell(cells),
        ]
        found += [by_cells_of(at, cells) for at in groups(map(role, cells)).values()]
        found += [*self._problems(), *self._errors(), *self._texts(), *self._surroundings()]
        for pupil in self.pupils:
            found += self._rules(pupil)
        kept: dict[bytes, Distinction] = {}
        for each in sorted(found, key=lambda each: each.cost):
            if FEWEST_PLACES <= each.places.sum() <= len(self.places) - FEWEST_PLACES:
                kept.setdefault(np.packbits(each.places).tobytes(), each)
        return list(kept.values())

    def _mask(self, numbers: Iterable[int]) -> Mask:
        mask = np.zeros(len(self.places), dtype=bool)
        mask[list(numbers)] = True
        return mask

    def _problems(self) -> Iterator[Distinction]:
        for kind, places in groups(place.problem.type for place in self.places).items():
            yield plainly(places, f'the problem\'s type is "{kind}"', SEEN)
        problems = np.unique([place.problem.text for place in self.places], return_inverse=True)[1]
        for how, places in groups(self.hows).items():
            if how not in (LEAVE, UNEXPLAINED):
                text = f"some entry in the problem is {how}"
                yield plainly(np.isin(problems, problems[places]), text, NEARBY)

    def _errors(self) -> Iterator[Distinction]:
        misses = np.mean([pupil.misses for pupil in self.pupils], axis=0)
        yield plainly(misses > 0.5, "most simulated students miss it at first", INTRICATE)
        rivals: dict[str, set[int]] = defaultdict(set)
        for pupil in self.pupils:
            for number, hows in enumerate(pupil.rivals):
                for how in sorted(hows):
                    rivals[how].add(number)
        for how, numbers in rivals.items():
            yield plainly(self._mask(numbers), f"a rival rule ({how}) fires too", INTRICATE)

    def _read(self, number: int) -> list[str]:
        """The texts that a step depends on: as the tutor says, or else as a student's rule does."""
        _, state, _, step = self.places[number]
        if step and step.uses:
            return [state.text(cell) for cell in step.uses]
        for firing in filter(None, (pupil.solver(number) for pupil in self.pupils)):
            if how_part(firing.rule) == self.hows[number]:
                slots = {part.slot for part in nodes(firing.rule.how) if isinstance(part, Percept)}
                return [state.texts[firing.cells[slot]] for slot in sorted(slots)]
        return []

    def _texts(self) -> Iterator[Distinction]:
        """What is to be seen in the entry, and in the cells that it is worked out from."""
        found: dict[tuple[str, Test | str], list[int]] = defaultdict(list)
        for number, (_, state, _, step) in enumerate(self.places):
            read, entry = self._read(number), step.text if step else ""
            for subject, texts in (("the entry", [entry]), ("a cell that it reads", read)):
                for text in filter(None, texts):
                    features: list[Test | str] = [*self.sight.describe(text), *_forms(text)]
                    for feature in features:
                        found[subject, feature].append(number)
            if any(a == b for a, b in combinations(read, 2)):
                found["two cells that it reads", "are the same"].append(number)
            if set(re.findall(_NUMBER, entry)) - set(re.findall(_NUMBER, " ".join(state.texts))):
                found["the entry", "has a number that is not on the screen"].append(number)
        for (subject, feature), numbers in sorted(found.items(), key=repr):
            if len(numbers) < max(FEWEST_PLACES, len(self.places) / 1000):
                continue
            if isinstance(feature, str):
                cost = NEARBY if feature.startswith(('is "', "are ")) else SEEN
                yield plainly(self._mask(numbers), f"{subject} {feature}", cost)
            elif wording := self._wording(numbers):
                said = wording.literal(Literal(Fact(feature, (1,))), partial(_always, subject))
                yield plainly(self._mask(numbers), said, SEEN + 0.1 * (feature.name == facts.SHAPE))

    def _surroundings(self) -> Iterator[Distinction]:
        """What is seen at a glance in the cells around."""
        alike: dict[tuple[Sketch, str], list[int]] = defaultdict(list)
        for number, place in enumerate(self.places):
            alike[self.sight.look(place.state), place.cell].append(number)
        found: dict[Fact, list[int]] = defaultdict(list)
        for (sketch, name), numbers in alike.items():
            layout = sketch.layout
            for way in ways((True,) * len(layout.levels)):
                for cell, spot in surroundings(layout, layout.index(name), way).items():
                    for test in sketch.glances[cell]:
                        found[Fact(test, (spot,))] += numbers
        for fact, numbers in sorted(found.items(), key=repr):
            if len(numbers) >= FEWEST_PLACES:
                cost = NEARBY + 0.1 * (facts.term_cost(fact.terms[0]) + (fact.test == facts.FILLED))
                say = partial(self._say, None, (Literal(fact),), dict.fromkeys(numbers, ()))
                yield Distinction(self._mask(numbers), cost, say)

    def _rules(self, pupil: Pupil) -> Iterator[Distinction]:
        """Each rule, each clause of its when-part and each of their conditions."""
        solved: dict[Rule, list[int]] = defaultdict(list)
        holding: dict[tuple[Rule, Clause], Bindings] = defaultdict(dict)
        tests = {rule: _clauses(rule) for rule in pupil.student.rules}
        for number, firings in enumerate(pupil.firings):
            if best := pupil.solver(number):
                solved[best.rule].append(number)
            for rule, cells, text, *_ in firings:
                for clause in tests[rule]:
                    if self.sight.satisfies((clause,), self.places[number].state, cells, text):
                        holding[rule, clause][number] = cells
        for (rule, clause), bound in holding.items():
            bound = self._everywhere(clause, bound)
            say = partial(self._say, pupil.wording(rule), clause, bound)
            cost = SEEN / 2 + sum(1 + (literal.fact.test == facts.FILLED) for literal in clause)
            yield Distinction(self._mask(bound), cost, say)
        for rule, numbers in solved.items():
            yield Distinction(self._mask(numbers), INTRICATE + 1, partial(_by_rule, pupil, rule))

    def _everywhere(self, clause: Clause, bound: Bindings) -> Bindings:
        """A condition on cells that never move holds at other steps than its rule's too."""
        slots = {term for literal in clause for term in literal.fact.terms}
        read = sorted(slot for slot in slots if isinstance(slot, int) and slot != facts.RESULT)
        seen = {(self.places[n].state.layout, *(c[s] for s in read)): c for n, c in bound.items()}
        if len(read) < len(slots) or len(seen) > 1:
            return bound
        [((layout, *_), cells)] = seen.items()
        return {
            number: cells
            for number, (_, state, *_) in enumerate(self.places)
            if state.layout is layout and self.sight.satisfies((clause,), state, cells, "")
        }

    def _wording(self, numbers: Iterable[int]) -> Wording | None:
        """That of a rule which takes one of these steps, or else of any rule."""
        for number in numbers:
            for pupil in self.pupils:
                if firing := pupil.solver(number):
                    return pupil.wording(firing.rule)
        return next((p.wording(rule) for p in self.pupils for rule in p.student.rules), None)

    def _say(
        self,
        wording: Wording | None,
        clause: Clause,
        bound: Bindings,
        among: Mask,
    ) -> str:
        """A cell goes by its own name, if it is the same cell at all of these places."""
        numbers = [number for number in bound if among[number]] or list(bound)
        words = wording or self._wording(numbers)
        assert words, "every student has been shown a step"

        def call(term: Term) -> str:
            if isinstance(term, Inside):
                return span_of(term.span, call(term.whole))
            names = set()
            for number in numbers if term != facts.RESULT else ():
                layout, name = self.places[number].state.layout, self.places[number].cell
                if isinstance(term, Spot):
                    cell = locate(term, layout.tree, layout.index(name))
                else:
                    cell = bound[number][term]
                names.add("" if cell is None else layout.names[cell])
            return names.pop() if len(names) == 1 and all(names) else words.roles.term(term)

        return listed(words.literal(literal, call) for literal in clause)


def _always(subject: str, _: Term) -> str:
    return subject


def _forms(text: str) -> list[str]:
    """What anyone sees in a text, whatever predicates the domain has."""
    form = re.sub(_NUMBER, "N", text)
    found = [f'is "{text}"', *[f'has the form "{form}"'] * (form != text)] * (len(text) < 30)
    found += [f'starts with "{word}"' for word in re.findall(r"^[^\W\d]{2,}(?= )", text)]
    found += ["has a minus sign"] * ("-" in text)
    largest = max(map(float, re.findall(_NUMBER, text)), default=0)
    return found + [f"has a number of {size:,} or more" for size in SIZES if largest >= size]


def _clauses(rule: Rule) -> list[Clause]:
    """Without the conditions on the order of steps, which is no part of a step's skill."""
    of_order = facts.PENDING, facts.OPEN, facts.SAME_CELL
    clauses = [tuple(x for x in clause if x.fact.test not in of_order) for clause in rule.when]
    single = [(Literal(literal.fact),) for clause in clauses for literal in clause]
    return list(dict.fromkeys([*single, *(clause for clause in clauses if clause[1:])]))


def _by_rule(pupil: Pupil, rule: Rule, _: Mask) -> str:
    wording = pupil.wording(rule)
    return f"a simulated student uses the rule “{' '.join([*wording.when(), *wording.how()])}”"
