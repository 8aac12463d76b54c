"""The facts that are seen at a glance, each as one bit, so that a situation is an integer."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import permutations, product
from threading import Lock
from typing import NamedTuple
from zlib import crc32

import numpy as np

from simstudent.learner.costs import WEIGHTS
from simstudent.learner.perception import Perception, Sketch, shared
from simstudent.learner.when import facts
from simstudent.learner.when.facts import RESULT, Fact, Literal, Term, Test, term_cost
from simstudent.learner.where.specific_to_general import Cells
from simstudent.learner.where.spots import Moving, Spot, surroundings, ways
from simstudent.world.arrays import Floats
from simstudent.world.layout import Layout
from simstudent.world.state import State

INCIDENTAL = "incidental"
"""The kind of fact that FOIL may use, but that says nothing about certainty."""


class Entry(NamedTuple):
    fact: Fact
    cost: float
    lot: int
    """Settles ties."""


class Vocabulary:
    """Which bit a fact has depends on what the process met before, so nothing may go by it."""

    def __init__(self, sight: Perception) -> None:
        self.sight = sight
        self.entries: list[Entry] = []
        self.masks: defaultdict[str, int] = defaultdict(int)
        """The bits of each test by its name, or else by its kind: see `_kind`."""
        self.near: defaultdict[Moving, int] = defaultdict(int)
        """For rules that move in one way, the bits of the cells that move with them."""
        self.watched: defaultdict[Moving, int] = defaultdict(int)
        """For those rules, the bits of the near cells that are open, and of signs and words."""
        self.literals: list[tuple[Literal, Literal]] = []
        self._table = tuple(np.zeros((4, 0)))
        self._bits: dict[Fact, int] = {}
        self._lock = Lock()
        self.about = lru_cache(maxsize=1 << 15)(self._about)
        self.around = lru_cache(maxsize=1 << 14)(self._around)
        self.own = lru_cache(maxsize=1 << 15)(self._own)
        self.notable = lru_cache(maxsize=1 << 15)(self._notable)
        self.related = lru_cache(maxsize=1 << 12)(self._related)
        self.pending = lru_cache(maxsize=1 << 14)(self._pending)
        self.open = lru_cache(maxsize=1 << 12)(self._open)
        self._cells_around = lru_cache(maxsize=1 << 13)(self._seen)

    def row(self, state: State, cells: Cells, text: str, moving: Moving) -> int:
        """All that is seen at a glance when a rule would write this text from these cells."""
        row = self.around(self.sight.look(state), cells, moving) | self.own(RESULT, text)
        for slot in range(1, len(cells)):
            row |= self.own(slot, state.texts[cells[slot]])
        return row

    def table(self) -> tuple[Floats, ...]:
        """For each entry: its cost, its lot, whether it names a word, and whether it is pending."""
        with self._lock:
            if new := self.entries[len(self._table[0]) :]:
                rows = [
                    (*e[1:], e.fact.test.name in facts.SAID, e.fact.test == facts.PENDING)
                    for e in new
                ]
                self._table = tuple(np.hstack([self._table, np.transpose(rows)]))
                self.literals += [(Literal(e.fact), Literal(e.fact, True)) for e in new]
        return self._table

    def knows(self, fact: Fact) -> bool:
        """Whether it is the kind of fact that is seen at a glance."""
        is_own = all(isinstance(term, int) for term in fact.terms)
        is_own &= fact.test.name not in (facts.VALUE, facts.ABOVE, facts.BELOW)
        is_related = is_own and (len(fact.terms) == 1 or fact.test in self.sight.relations)
        return is_related or fact.test == facts.PENDING or self.sight.is_in_sketch(fact)

    def listed(self, row: int) -> list[Fact]:
        """The facts of a row, the cheapest first."""
        found = [self.entries[n] for n in range(row.bit_length()) if row >> n & 1]
        return [entry.fact for entry in sorted(found, key=lambda entry: entry[1:])]

    def _around(self, sketch: Sketch, cells: Cells, moving: Moving) -> int:
        layout, output = sketch.layout, cells[0]
        row = self.bit(Fact(Test(facts.GOES_IN, layout.names[output]), (RESULT,)))
        for way in ways(moving):
            spots = surroundings(layout, output, way)
            seen = self._cells_around(sketch, _view(layout, output, way))
            row |= seen
            for slot, cell in enumerate(cells):
                if slot and cell in spots:
                    row |= self.bit(Fact(facts.SAME_CELL, (slot, spots[cell])))
        with self._lock:
            masks = self.masks
            self.near[moving] |= seen
            self.watched[moving] |= seen & masks[facts.OPEN.name]
            self.watched[moving] |= row & (masks[facts.SYMBOL] | masks[facts.WORDS])
        return row

    def _seen(self, sketch: Sketch, view: frozenset[tuple[int, Spot]]) -> int:
        row, glances, locked = 0, sketch.glances, sketch.locked
        for cell, spot in view:
            row |= self.about(spot, glances[cell], not locked[cell])
        return row

    def _notable(self, slot: int, text: str) -> int:
        """Without the tests that hold of many numbers by accident."""
        return self.own(slot, text) & ~self.masks[INCIDENTAL]

    def _own(self, slot: int, text: str) -> int:
        return self.about(slot, self.sight.describe(text))

    def _related(self, texts: tuple[str, ...]) -> int:
        """The domain's own relations between a rule's cells, as in the paper."""
        passes, slots = self.sight.passes, permutations(enumerate(texts, 1), 2)
        pairs = product(self.sight.relations, slots)
        return self._all([Fact(t, (a, b)) for t, ((a, x), (b, y)) in pairs if passes(t, x, y)])

    def _pending(self, layout: Layout, output: int, moving: Moving, cells: Collection[int]) -> int:
        spots = surroundings(layout, output, moving)
        return self._all(
            [Fact(facts.PENDING, (spots[c],)) for c in cells if c in spots and c != output]
        )

    def _open(self, layout: Layout, output: int, moving: Moving, cells: Collection[int]) -> int:
        """The facts that these cells are open, or have been filled."""
        seen = [surroundings(layout, output, way) for way in ways(moving)]
        spots = {each[c] for each in seen for c in cells if c in each and c != output}
        return self._all([Fact(test, (s,)) for s in spots for test in (facts.OPEN, facts.FILLED)])

    def _about(self, term: Term, tests: frozenset[Test], is_open: bool = False) -> int:
        return self._all([Fact(test, (term,)) for test in (*tests, *[facts.OPEN] * is_open)])

    def _all(self, found: Iterable[Fact]) -> int:
        return sum(map(self.bit, found))

    def bit(self, fact: Fact) -> int:
        with self._lock:
            if fact not in self._bits:
                bit = self._bits[fact] = 1 << len(self.entries)
                # Few cells hold a sign or words, so it takes less to say which.
                place = sum(map(term_cost, fact.terms)) / (1 + (fact.test.name in facts.SAID))
                cost = self.sight.test_cost(fact.test) + place
                self.entries.append(Entry(fact, cost, crc32(repr(fact).encode())))
                self.masks[self._kind(fact)] |= bit
        return self._bits[fact]

    def _kind(self, fact: Fact) -> str:
        """A `feature` is a domain's predicate, and `result` a general one on what is written."""
        name, term = fact.test.name, fact.terms[0]
        if predicate := self.sight.predicates.get(name):
            if not predicate.is_general:
                is_own = isinstance(term, int)
                return INCIDENTAL if predicate.arity > 1 else "feature" if is_own else "far feature"
            return "result" if term == RESULT else INCIDENTAL
        if name == facts.SHAPE:
            return "feature"
        return name if isinstance(term, Spot) or name == facts.GOES_IN else INCIDENTAL


@lru_cache(maxsize=1 << 13)
def _view(layout: Layout, output: int, way: Moving) -> frozenset[tuple[int, Spot]]:
    """Many cells have the same one."""
    return shared(frozenset(surroundings(layout, output, way).items()))


_latest: dict[Perception, Vocabulary] = {}


def vocabulary_for(sight: Perception) -> Vocabulary:
    """Learners share one for its caches, until its integers have grown long."""
    if sight not in _latest or len(_latest[sight].entries) > WEIGHTS.view**2:
        _latest.clear()
        _latest[sight] = Vocabulary(sight)
    return _latest.get(sight) or Vocabulary(sight)
