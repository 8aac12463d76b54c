"""A deeper search than `deepening.py` can afford, for operators that work on arrays.

It builds expressions forward from the numbers in view, cheapest first and on all examples at
once, and works backward from the goal through the operators' inverses. Where the two meet, or
differ by the same number in several examples, there is a candidate.
"""

from collections.abc import Iterator
from functools import lru_cache, partial

import numpy as np

from simstudent.learner.costs import WEIGHTS
from simstudent.learner.how.candidates import Candidate, Goal, call, operator_costs
from simstudent.learner.how.constants import cost_of, number_candidate, slopes_and_intercepts
from simstudent.learner.how.tables import (
    Bounds,
    Move,
    Rows,
    Table,
    agree,
    as_float,
    extended,
    firsts,
    key,
)
from simstudent.world.arrays import OPERATORS, ArrayFunction, Floats
from simstudent.world.functions import Operator
from simstudent.world.subtrees import WHOLE

_BITS = 62


def _swapped(apply: ArrayFunction, a: Floats, b: Floats) -> Floats:
    return apply(b, a)


@lru_cache(maxsize=64)
def _moves(operators: tuple[Operator, ...]) -> tuple[list[Move], list[Move]]:
    forward, backward = [], []
    for operator, cost in operator_costs(operators).items():
        if form := OPERATORS.get(operator):
            forward.append(Move(operator, cost, form.apply))
            if operator.arity == 2 and not operator.commutative:
                forward.append(Move(operator, cost, partial(_swapped, form.apply), True))
            inverses = (form.first, False), (form.second, True)
            backward += [Move(operator, cost, *each) for each in inverses if each[0]]  # type: ignore[arg-type]
    return forward, backward


class Arithmetic:
    """The forward table does not depend on the goal, so a template's blanks share it."""

    def __init__(
        self, leaves: list[Candidate], operators: tuple[Operator, ...], bounds: Bounds, by_use: bool
    ) -> None:
        """With `by_use`, expressions with equal values are told apart by what they read."""
        self.forward, self.backward = _moves(operators)
        self.bounds, self.depth, self.by_use = bounds, bounds.operators, by_use
        self.budget = bounds.rows // WEIGHTS.few
        self._known = dict(enumerate(leaves))
        places: dict[object, int] = {}
        self._bits_of: dict[int, int] = {}
        used = []
        for leaf in leaves:
            used.append(0)
            for slot, part in leaf.percepts:
                which = slot, part != WHOLE and leaf.values[0]
                used[-1] |= (bit := places.setdefault(which, 1 << len(places) % _BITS))
                self._bits_of[slot] = self._bits_of.get(slot, 0) | bit
        values = np.array([list(map(as_float, leaf.values)) for leaf in leaves])
        self.table = Table.of(values, [leaf.cost for leaf in leaves], used)
        self._ends = [len(leaves)]
        """Where each round's rows end."""
        self._distinct = self.table.cost.argsort(kind="stable")
        self._fresh: list[Rows] = []

    def search(self, goal: Goal) -> Iterator[list[Candidate]]:
        """The best candidates of each round. One of n operators is found by the n-th."""
        targets = Table.of(np.array([list(map(as_float, goal.texts))]), [0], [0])
        partners, fresh = [n for n in goal.unsettled if goal.savings[n] > 0], 0
        for size in range(1, self.depth + 1):
            if size > 3 and len(self.forward) ** (size - 1) > self.bounds.rows:
                return  # It would reach next to none of so many expressions.
            with np.errstate(all="ignore"):
                found = self._reached(goal, targets.values[0], size)
                if size == 2 and partners[1:]:
                    self._add_constants(slopes_and_intercepts(self.table, targets.values, partners))
                if size in (2, 3) and self.backward and (partners or size == 2):
                    rows = targets.distinct(np.arange(len(targets.cost)), self.budget)
                    rows, fresh = rows[rows >= fresh], len(targets.cost)
                    targets = targets.joined(self._extended(targets, rows, self.backward))
                    found += self._met(goal, targets, partners)
                if size <= 3 and partners:
                    found += self._met_by_constant(goal, targets, partners)
                if size == 2 and partners:
                    found += self._tried_constants(goal, targets.values[0])
            yield found

    @property
    def distinct(self) -> Rows:
        """The cheapest row for each vector of values, cheapest first."""
        if self._fresh:
            rows = np.concatenate([self._distinct, *self._fresh])
            self._distinct = self.table.distinct(rows, self.bounds.rows, self.by_use)
            self._fresh = []
        return self._distinct

    def _append(self, more: Table) -> None:
        self._fresh.append(len(self.table.cost) + np.arange(len(more.cost)))
        self.table = self.table.joined(more)

    def _extended(self, table: Table, rows: Rows, moves: list[Move]) -> Table:
        bounds = self.bounds if table is self.table else self.bounds._replace(rows=self.budget)
        return extended(table, rows, self.table, self.distinct, moves, bounds)

    def _add_constants(self, numbers: list[float]) -> None:
        count, examples = self.table.values.shape
        if found := [number_candidate(each, examples) for each in numbers]:
            self._known |= dict(enumerate(found, count))
            values = np.array([list(map(as_float, each.values)) for each in found])
            self._append(Table.of(values, [each.cost for each in found], [0] * len(found)))

    def _reached(self, goal: Goal, wanted: Floats, size: int) -> list[Candidate]:
        """This round's expressions that give the goal as they are."""
        if size == len(self._ends):
            rows = self.distinct[self.distinct >= (self._ends[-2] if size > 1 else 0)]
            self._append(self._extended(self.table, rows, self.forward))
            self._ends.append(len(self.table.cost))
        table, (start, end) = self.table, self._ends[size - 1 : size + 1]
        rows = start + agree(table.values[start:end, 0], wanted[0]).nonzero()[0]
        covers = agree(table.values[rows], wanted)
        best = self._best(goal, table.cost[rows], table.used[rows], covers)
        return [self._candidate(rows[n]) for n in best]

    def _met(self, goal: Goal, targets: Table, partners: list[int]) -> list[Candidate]:
        """Expressions that give what the goal, worked backward, calls for."""
        table, rows = self.table, self.distinct[: self.budget]
        ours, theirs = table.values[rows], targets.values
        pairs = [
            _equal_keys(key(theirs[:, [0, *group]]), key(ours[:, [0, *group]]))
            for group in _groups(partners) or [[]]
        ]
        t, f = np.concatenate(pairs, axis=1)
        is_kept = (t > 0) & (targets.size[t] + table.size[rows[f]] <= self.depth)
        t, f = t[is_kept], rows[f[is_kept]]
        cost, used = self._cost(targets, t, f)
        best = self._best(goal, cost, used, agree(table.values[f], targets.values[t]))
        return [self._completed(targets, t[n], self._candidate(f[n])) for n in best]

    def _met_by_constant(self, goal: Goal, targets: Table, partners: list[int]) -> list[Candidate]:
        """A constant is what is left when the same number explains several examples."""
        table, most = self.table, self.budget // WEIGHTS.few
        rows = self.distinct[:most] if len(targets.cost) > 1 else np.arange(self._ends[0])
        wanted = targets.cost.argsort(kind="stable")[:most]
        sides = targets.values[wanted], table.values[rows]
        # A constant term leaves the differences between examples alone, and a factor the ratios.
        pairs = [
            _equal_keys(*[key(np.abs(side[:, group] - side[:, :1])) for side in scaled])
            for scaled in (sides, [np.log(np.abs(side)) for side in sides])
            for group in _groups(partners)
        ]
        t, f = np.concatenate(pairs, axis=1)
        is_kept = targets.size[wanted[t]] + table.size[rows[f]] < self.depth
        t, f, found = wanted[t[is_kept]], rows[f[is_kept]], []
        cost, used = self._cost(targets, t, f)
        cheapest = cost.argsort(kind="stable")[: WEIGHTS.view * WEIGHTS.few]
        t, f, cost, used = t[cheapest], f[cheapest], cost[cheapest], used[cheapest]
        for move in self.backward if len(t) else ():
            if move.operator.arity == 2:
                left = move.apply(targets.values[t], table.values[f])
                covers = agree(left, left[:, :1])
                total = np.where(covers.sum(1) > 1, cost + move.cost + cost_of(left[:, 0]), np.inf)
                for n in self._best(goal, total, used, covers)[:1]:
                    arguments = number_candidate(left[n, 0], len(left[n])), self._candidate(f[n])
                    found.append(self._completed(targets, t[n], _made(move, *arguments)))
        return found

    def _tried_constants(self, goal: Goal, wanted: Floats) -> list[Candidate]:
        """An operator with no inverse is tried with each small whole number."""
        table, rows, found = self.table, self.distinct[: self.budget // WEIGHTS.few], []
        for move in self.forward:
            if (trials := OPERATORS[move.operator].constants) and not move.is_swapped:
                numbers = np.array(trials, float)
                some = rows[: self.budget // len(numbers)]
                f, c = agree(move.apply(table.values[some, :1], numbers), wanted[0]).nonzero()
                f, numbers = some[f], numbers[c]
                covers = agree(move.apply(table.values[f], numbers[:, None]), wanted)
                cost = table.cost[f] + move.cost + cost_of(numbers)
                for n in self._best(goal, cost, table.used[f], covers)[:1]:
                    given = number_candidate(numbers[n], len(wanted))
                    found.append(_made(move, self._candidate(f[n]), given))
        return found

    def _cost(self, targets: Table, t: Rows, f: Rows) -> tuple[Floats, Rows]:
        ours, theirs = self.table.used[f], targets.used[t]
        repeats = WEIGHTS.repeat * (ours & theirs > 0)
        return targets.cost[t] + self.table.cost[f] + repeats, ours | theirs

    def _best(self, goal: Goal, cost: Floats, used: Rows, covers: np.ndarray) -> list[int]:
        """The best few, and then the best of those that explain other sets of examples."""
        if not len(cost):
            return []
        savings = np.einsum("ij,j->i", covers, np.array(goal.savings))
        scores = cost - savings
        for slot in goal.required:
            scores += WEIGHTS.exception * (used & self._bits_of.get(slot, 0) == 0)
        order = scores.argsort(kind="stable")[: WEIGHTS.view]
        order = order[np.isfinite(scores[order])].tolist()
        unlike = dict(zip(savings[order[::-1]].tolist(), order[::-1], strict=True))
        others = sorted(unlike.values(), key=order.index)
        return list(dict.fromkeys(order[: WEIGHTS.few] + others[: WEIGHTS.few]))

    def _candidate(self, row: int) -> Candidate:
        """A row as a how-part, worked out exactly."""
        if row not in self._known:
            move, *rows = self.table.source[row].tolist()
            arguments = [self._candidate(each) for each in rows if each >= 0]
            self._known[row] = _made(self.forward[move], *arguments)
        return self._known[row]

    def _completed(self, targets: Table, target: int, inner: Candidate) -> Candidate:
        """The expression for the goal, given one for a target on the way back from it."""
        while target:
            move, target, other = targets.source[target].tolist()
            others = [self._candidate(other)] if other >= 0 else []
            inner = _made(self.backward[move], inner, *others)
        return inner


def _made(move: Move, *arguments: Candidate) -> Candidate:
    is_reversed = move.is_swapped or move.operator.commutative
    return call(move.operator, move.cost, arguments[::-1] if is_reversed else arguments)


def _groups(partners: list[int]) -> list[list[int]]:
    """Earlier examples to match on. They may not all be of one kind, so it tries several sets."""
    first, second, third = partners[:1], partners[1:2], partners[2:3]
    groups = [first, first + second, second + third, first + third]
    return [list(group) for group in dict.fromkeys(map(tuple, groups)) if group]


def _equal_keys(wanted: Rows, offered: Rows) -> Rows:
    """For each wanted key that is on offer, its position and that of its first offer."""
    keys, first = firsts(offered)
    at = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
    hits = ((keys[at] == wanted) & np.isfinite((wanted << 18).view(float))).nonzero()[0]
    return np.array([hits, first[at[hits]]])
