"""What a learner notices in a cell, and whether a fact is true of a state."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from operator import itemgetter, ne
from typing import Any

from simstudent.learner.costs import WEIGHTS, has_digit
from simstudent.learner.when import facts
from simstudent.learner.when.facts import RESULT, Fact, Inside, Term, Test, When
from simstudent.learner.where.specific_to_general import Cells
from simstudent.learner.where.spots import seen_at
from simstudent.world.knowledge import PriorKnowledge
from simstudent.world.layout import Layout
from simstudent.world.spans import MAX_PIECES, spans, words
from simstudent.world.state import State
from simstudent.world.subtrees import WHOLE, Part, parts_of, shapes_of
from simstudent.world.text import number

Tests = frozenset[Test]
Tester = Callable[[Sequence[str]], bool]
"""Takes the texts of a state, then an empty one, then the text that a rule would write."""


class Sketch:
    """A state without its numbers. Most of matching is the same in all states with one sketch."""

    def __init__(self, layout: Layout, glances: tuple[Tests, ...], locked: tuple[bool, ...]):
        self.layout, self.glances, self.locked = layout, glances, locked
        self.outline = _outline(layout, tuple(map(bool, glances)), locked)


@dataclass(eq=False, slots=True)
class Outline:
    """A sketch without its signs and words, which is all that where-parts go by."""

    layout: Layout
    filled: tuple[bool, ...]
    locked: tuple[bool, ...]


_outline = lru_cache(maxsize=4096)(Outline)
_sketch = lru_cache(maxsize=4096)(Sketch)


@lru_cache(maxsize=1 << 13)
def shared(items: frozenset[Any]) -> frozenset[Any]:
    """One object for equal sets, which then compare at once."""
    return items


class _Glances(dict[str, Tests]):
    """A cache that is read for every cell at every step, where `lru_cache` is too slow."""

    def __init__(self, glance: Callable[[str], Tests]) -> None:
        self.glance = glance

    def __missing__(self, text: str) -> Tests:
        if len(self) > 1 << 14:
            self.clear()
        return self.setdefault(text, self.glance(text))


class Perception:
    """Reads cells through prior knowledge. It only caches, so learners share it."""

    def __init__(self, knowledge: PriorKnowledge) -> None:
        self.knowledge = knowledge
        self.predicates = {predicate.name: predicate for predicate in knowledge.predicates}
        self.relations = [
            Test(p.name) for p in knowledge.predicates if p.arity == 2 and not p.is_general
        ]
        self.has_text_operators = any(each.takes_text for each in knowledge.operators)
        self.parts = lru_cache(maxsize=1 << 14)(self._parts)
        self.glance = _Glances(self._glance).__getitem__
        self.describe = lru_cache(maxsize=1 << 14)(self._describe)
        self.passes = lru_cache(maxsize=1 << 16)(self._passes)
        self.tester = lru_cache(maxsize=1 << 14)(self._tester)
        self.is_in_sketch = lru_cache(maxsize=1 << 12)(self._is_in_sketch)
        self.has_features = bool(knowledge.grammar) or not all(
            p.is_general for p in knowledge.predicates
        )
        self.look = lru_cache(maxsize=1 << 10)(self.sketch)

    def sketch(self, state: State) -> Sketch:
        return _sketch(state.layout, tuple(map(self.glance, state.texts)), state.locked)

    def likeness(self, a: State, b: State) -> int:
        """How many of the things seen at a glance two states share."""
        pairs = zip(map(self.glance, a.texts), map(self.glance, b.texts), strict=False)
        return sum([len(ours & theirs) for ours, theirs in pairs])

    def symbols_differ(self, a: State, b: State) -> bool:
        """Whether some cell holds one sign or word in one state, and another in the other."""
        return _symbols_differ(self.look(a), self.look(b))

    def is_alike(self, a: State, b: State) -> bool:
        """Whether they have the same symbols, and all but a cell or two are filled in both."""
        unlike = sum(map(ne, map(bool, a.texts), map(bool, b.texts)))
        return unlike <= WEIGHTS.reach and not self.symbols_differ(a, b)

    def satisfies(
        self, when: When, state: State, cells: Cells, text: str, pending: Container[int] = ()
    ) -> bool:
        for clause in when:
            for fact, negated in clause:
                if self.holds(fact, state, cells, text, pending) == negated:
                    break
            else:
                return True
        return False

    def holds(
        self, fact: Fact, state: State, cells: Cells, text: str, pending: Container[int] = ()
    ) -> bool:
        """When a rule would write `text`, and other steps are due in the `pending` cells."""
        test, terms = fact
        if test.name == facts.GOES_IN:
            return test.constant == state.layout.names[cells[0]]
        if test in _OF_PLACE:
            cell = seen_at(terms[-1], state.layout, cells[0])
            if test == facts.SAME_CELL:
                return isinstance(terms[0], int) and cell == cells[terms[0]]
            return cell is not None and (
                not state.locked[cell] if test == facts.OPEN else cell in pending
            )
        return self.tester(fact, state.layout, cells)((*state.texts, "", text))

    def _tester(self, fact: Fact, layout: Layout, cells: Cells) -> Tester:
        passes, test = self.passes, fact.test
        first, *others = [_reader(term, layout, cells) for term in fact.terms]
        if others:
            return lambda texts: passes(test, first(texts), others[0](texts))
        return lambda texts: passes(test, first(texts))

    def _is_in_sketch(self, fact: Fact) -> bool:
        """Whether a fact is the same in all states with one sketch."""
        (name, _), terms = fact
        if fact.test in (facts.OPEN, facts.SAME_CELL) or name == facts.GOES_IN:
            return True
        is_glanced = name in (facts.FILLED.name, facts.SYMBOL, facts.WORDS)
        if predicate := self.predicates.get(name):
            is_glanced = not predicate.is_general and predicate.arity == 1
        return is_glanced and terms[0] != RESULT and not isinstance(terms[0], Inside)

    def test_cost(self, test: Test) -> float:
        if predicate := self.predicates.get(test.name):
            return (
                WEIGHTS.general_test + 2 * predicate.rarity
                if predicate.is_general
                else WEIGHTS.own_test
            )
        return WEIGHTS.plain_test * (1 + (test.name == facts.WORDS and " " in test.constant))

    def _passes(self, test: Test, *texts: str) -> bool:
        name, limit = test
        if not all(texts):
            return False
        if predicate := self.predicates.get(name):
            return predicate.holds(*texts)
        if name in (facts.ABOVE, facts.BELOW):
            value, bound = number(texts[0]), number(limit) or 0
            return value is not None and (value > bound if name == facts.ABOVE else value < bound)
        if test == facts.EQUAL or name == facts.VALUE:
            return texts[0] == (limit or texts[1])
        return test in self.describe(texts[0])

    def _parts(self, text: str) -> dict[Part, str]:
        grammar = self.knowledge.grammar
        return parts_of(grammar.parse(text)) if grammar else {WHOLE: text}

    def _glance(self, text: str) -> Tests:
        """What is noticed of any cell, whether or not a rule reads it."""
        if not text:
            return shared(frozenset())
        tests = [facts.FILLED, *self._passed(text, is_general=False)]
        is_prose = not (self.knowledge.grammar or text.isalnum()) and number(text) is None
        said = words(text)[:MAX_PIECES] if is_prose else []
        if not has_digit(text):
            tests.append(Test(facts.SYMBOL, text))
        if said[1:]:
            phrases = [*said, *map(" ".join, pairwise(said))]
            tests += [Test(facts.WORDS, phrase) for phrase in phrases if phrase != "#"]
        return shared(frozenset(tests))

    def _describe(self, text: str) -> Tests:
        """All that is noticed of a text that a rule reads or writes."""
        grammar = self.knowledge.grammar
        shapes = shapes_of(grammar.parse(text)) if grammar and text else ()
        tests = [*self._passed(text, is_general=True), *[Test(facts.SHAPE, s) for s in shapes]]
        return shared(self.glance(text).union(tests))

    def _passed(self, text: str, is_general: bool) -> list[Test]:
        unary = [p for p in self.predicates.values() if p.arity == 1 and not p.rarity]
        return [Test(p.name) for p in unary if p.is_general == is_general and p.holds(text)]


@lru_cache(maxsize=1 << 12)
def _symbols_differ(a: Sketch, b: Sketch) -> bool:
    ours, theirs = (
        [{t for t in each if t.name == facts.SYMBOL} for each in s.glances] for s in (a, b)
    )
    return any(x and y and x != y for x, y in zip(ours, theirs, strict=False))


def _reader(term: Term, layout: Layout, cells: Cells) -> Callable[[Sequence[str]], str]:
    if isinstance(term, Inside):
        whole, span = _reader(term.whole, layout, cells), term.span
        return lambda texts: spans(whole(texts), span.kind).get(span, ("",))[0]
    if isinstance(term, int):
        return itemgetter(cells[term] if term else -1)
    cell = seen_at(term, layout, cells[0])
    return itemgetter(-2 if cell is None else cell)


_OF_PLACE = frozenset({facts.OPEN, facts.PENDING, facts.SAME_CELL})

perception_of = lru_cache(maxsize=16)(Perception)
