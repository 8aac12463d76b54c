"""The literals that FOIL chooses from: those seen at a glance, and those that compare numbers."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, reduce
from math import ceil, floor, log10
from operator import and_, or_
from statistics import mode

import numpy as np
from numpy.typing import NDArray

from simstudent.learner.costs import WEIGHTS, bits, has_digit
from simstudent.learner.examples import Case
from simstudent.learner.how.tables import as_float
from simstudent.learner.perception import Perception
from simstudent.learner.when import facts
from simstudent.learner.when.facts import Fact, Literal, Term, Test, term_cost
from simstudent.learner.when.foil import Condition, Examples
from simstudent.learner.when.terms import place_of, texts_by_term
from simstudent.learner.when.vocabulary import Vocabulary
from simstudent.learner.where.specific_to_general import Cells
from simstudent.learner.where.spots import Moving
from simstudent.world.arrays import RELATIONS, Floats
from simstudent.world.functions import Predicate
from simstudent.world.layout import Layout

Mask = NDArray[np.bool_]
Tests = tuple[tuple[Test, int], ...]
"""Each with the number of its terms."""


def glanced(rows: Sequence[int], vocabulary: Vocabulary, seed: int) -> list[Condition]:
    """Of the vocabulary's facts that are true of the same examples, the cheapest."""
    varying = reduce(or_, rows) ^ reduce(and_, rows)
    size, (costs, lots, is_said, is_pending) = varying.bit_length() // 8 + 1, vocabulary.table()
    data = b"".join([(row & varying).to_bytes(size, "little") for row in (*rows, varying)])
    every = np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little").reshape(-1, 8 * size)
    found = every[-1].nonzero()[0]
    truth = every[:-1, found].T
    # The seed settles ties, and it takes bits to say which word or sign.
    costs = costs[found] + lots[found] * (2 * (seed % 9973) + 1) % 1_000_003 * 1e-9
    costs += is_said[found] * np.log2(len(rows) / truth.sum(axis=1))
    dearest_first = costs.argsort(kind="stable")[::-1]
    ranked = list(zip(_as_integers(truth[dearest_first]), dearest_first.tolist(), strict=True))
    waits, entries = is_pending[found].tolist(), found.tolist()
    # A rule may wait for another's step, but never needs one to be pending.
    plain = {true_of: n for true_of, n in ranked if not waits[n]}
    prices, literal = costs.tolist(), vocabulary.literals
    return [
        Condition(prices[n], true_of, literal[entries[n]][0]) for true_of, n in plain.items()
    ] + [
        Condition(prices[n] + WEIGHTS.negation, ~true_of, literal[entries[n]][1])
        for true_of, n in dict(ranked).items()
    ]


def _as_integers(truth: Mask) -> list[Examples]:
    packed = np.packbits(truth, axis=1, bitorder="little")
    if packed.shape[1] == 1:
        return list(packed.ravel().tolist())
    data, size = packed.tobytes(), packed.shape[1]
    return [int.from_bytes(data[n : n + size], "little") for n in range(0, len(data), size)]


class Comparisons:
    """The facts that take more than a glance, tried on all terms and examples at once."""

    def __init__(
        self, cases: Sequence[Case], sight: Perception, moving: Moving, seed: int = 0
    ) -> None:
        columns, ids = texts_by_term(cases, moving, not sight.knowledge.grammar), {"": 0}
        table = [[ids.setdefault(text, len(ids)) for text in texts] for texts in columns.values()]
        self.cases, self.sight, self.terms, self.texts = cases, sight, tuple(columns), list(ids)
        self.lean = (-1) ** seed
        """`a < b` and `not b < a` differ only on equal numbers. Until then, the seed chooses."""
        self.ids = np.array(table, np.int64).reshape(-1, len(cases))
        """A row for each term, and a column for each example."""
        self.numbers = np.array(list(map(as_float, ids)))[self.ids]
        self.one_per_problem = list(
            {case.example.problem: n for n, case in enumerate(cases)}.values()
        )

    def conditions(
        self, positive: Mask, alike: Mask, most: int | None = WEIGHTS.view
    ) -> list[Condition]:
        """Those that most set the positive examples apart, for their cost.

        The negative examples that look `alike` at a glance count most.
        """
        if not self.terms:
            return []
        tests, truth, costs = self._of_terms()
        with_constants = (
            list(self._with_constants(positive)) if len(self.one_per_problem) >= WEIGHTS.few else []
        )
        truth = np.vstack([truth, *[row for _, _, row in with_constants]])
        costs = np.append(costs, [cost for _, cost, _ in with_constants])
        negative = ~positive + alike * float(len(alike))
        weights = positive / positive.sum() - negative / negative.sum()
        contrast = np.einsum("ij,j->i", truth, weights)  # A matrix product would wake threads.
        merit = (np.abs(contrast) / costs).round(9)
        best = (-merit).argsort(kind="stable")[: np.count_nonzero(merit)][:most]
        # Of facts that are true of the same examples, the first is the cheapest.
        firsts = dict(zip(_as_integers(truth[best])[::-1], best.tolist()[::-1], strict=True))
        found = []
        count, size = len(self.terms), len(costs) - len(with_constants)
        for true_of, n in firsts.items():
            cost = float(costs[n])
            if n < size:
                (test, arity), pair = tests[n // count**2], divmod(n % count**2, count)
                fact = Fact(test, tuple([self.terms[term] for term in pair[:arity]]))
            else:
                fact = with_constants[n - size][0]
            found.append(Condition(cost, true_of, Literal(fact)))
            has_converse = len(fact.terms) == 2 and fact.test != facts.EQUAL
            cost += WEIGHTS.negation * self.lean**has_converse
            found.append(Condition(cost, ~true_of, Literal(fact, True)))
        return found

    def _of_terms(self) -> tuple[list[tuple[Test, int]], Mask, Floats]:
        """Each test on each pair of terms. A test of one term is where it meets itself."""
        ids, predicates, count = self.ids, self.sight.predicates.values(), len(self.terms)
        binary = [each for each in predicates if each.arity == 2]
        unary = tuple([each for each in predicates if each.arity == 1 and each.is_general])
        tests = [(facts.EQUAL, 2), *[(Test(p.name), p.arity) for p in (*binary, *unary)]]
        truth = np.zeros((len(tests), count, *ids.shape), bool)
        is_filled, own, pairs = ids > 0, np.arange(count), 1 + len(binary)
        truth[:pairs] = (ids[:, None] == ids) & is_filled, *map(self._relation, binary)
        truth[:pairs, own, own] = False
        passed = np.array([_passed(unary, text) for text in self.texts], bool)
        truth[pairs:, own, own] = passed[ids].transpose(2, 0, 1)
        # What is rarely true is unlikely to hold of several problems by accident.
        filled, held = is_filled.sum(axis=0), truth.reshape(len(tests), -1).sum(axis=1)
        tried = [filled @ (filled - 1) + 2] * pairs + [filled.sum() + 2] * len(unary)
        surprise = np.log2(tried / (held + 1) / 2).clip(0)[:, None, None]
        problems = truth[..., self.one_per_problem].sum(axis=3).clip(0, WEIGHTS.few)
        example, cells, _ = self.cases[-1]
        costs, apart = _costs(self.sight, tuple(tests), self.terms, example.state.layout, cells)
        costs = np.maximum(costs - WEIGHTS.rare * surprise * problems, costs / 2) + apart
        return tests, truth.reshape(-1, len(self.cases)), costs.ravel()

    def _relation(self, predicate: Predicate) -> Mask:
        if predicate in RELATIONS:
            with np.errstate(all="ignore"):
                return RELATIONS[predicate](self.numbers[:, None], self.numbers)
        first, second = (
            np.array([bool(text) and read(text) is not None for text in self.texts])
            for read in predicate.readers
        )
        table, pairs = np.zeros((len(self.texts),) * 2, bool), (self.ids[:, None], self.ids)
        table[pairs] = True
        i, j = (table & first[:, None] & second).nonzero()
        table[:] = False
        met = zip(i.tolist(), j.tolist(), strict=True)
        table[i, j] = [_holds(predicate, self.texts[x], self.texts[y]) for x, y in met]
        return table[pairs]

    def _with_constants(self, positive: Mask) -> Iterator[tuple[Fact, float, Mask]]:
        """A value that keeps coming up on one side, and thresholds between the two sides."""
        numbers, costs = self.numbers, [WEIGHTS.general_test + term_cost(t) for t in self.terms]
        for side in positive, ~positive:
            for n, ids in enumerate(self.ids[:, side].tolist()):
                if len(set(ids)) < len(ids) and has_digit(text := self.texts[common := mode(ids)]):
                    fact = Fact(Test(facts.VALUE, text), (self.terms[n],))
                    yield fact, costs[n] + bits(text), self.ids[n] == common
        inside, outside = numbers[:, positive], numbers[:, ~positive]
        least, most = np.fmin.reduce(inside, axis=1), np.fmax.reduce(inside, axis=1)
        for sign, end in (1, least), (-1, -most):
            beyond = np.where(sign * outside < end[:, None], sign * outside, np.nan)
            nearest, furthest = np.fmax.reduce(beyond, axis=1), np.fmin.reduce(beyond, axis=1)
            for n in np.flatnonzero((least < most) & (furthest < nearest)).tolist():
                low, high = sorted([sign * float(nearest[n]), sign * float(end[n])])
                limit = _roundest(low, high)
                test = Test(facts.BELOW if limit == high else facts.ABOVE, f"{limit:.15g}")
                truth = numbers[n] < limit if limit == high else numbers[n] > limit
                yield Fact(test, (self.terms[n],)), costs[n] + bits(test.constant), truth


@lru_cache(maxsize=1 << 8)
def _costs(
    sight: Perception, tests: Tests, terms: tuple[Term, ...], layout: Layout, cells: Cells
) -> tuple[Floats, Floats]:
    """Of each test on each pair of terms, and what it adds that the two are not in line."""
    own = np.array(list(map(term_cost, terms)))
    # The second cell of a pair is found from the first.
    pair = np.maximum.outer(own, own) + WEIGHTS.part * (1 - np.eye(len(terms)))
    costs = np.add.outer([sight.test_cost(test) for test, _ in tests], pair)
    # People compare cells that are in line, and seldom a cell with what they would write.
    places = np.array([place_of(term, layout, cells) for term in terms])
    is_general = [arity == 2 and test not in sight.relations for test, arity in tests]
    apart = np.multiply.outer(is_general, WEIGHTS.other_cell * (places[:, None] != places).sum(2))
    apart[0][np.tril_indices(len(terms), -1)] = np.inf  # Equality has no order.
    return costs, apart


@lru_cache(maxsize=1 << 16)
def _holds(predicate: Predicate, first: str, second: str) -> bool:
    return predicate.holds(first, second)


@lru_cache(maxsize=1 << 14)
def _passed(predicates: tuple[Predicate, ...], text: str) -> list[bool]:
    return [bool(text) and predicate.holds(text) for predicate in predicates]


def _roundest(low: float, high: float) -> float:
    for power in range(ceil(log10(max(abs(low), abs(high)))), -12, -1):
        for step in 10.0**power, 10.0**power / 2:
            if (limit := round(floor(high / step + 1e-9) * step, 12)) >= low:
                return limit
    return high
