"""Tables of arithmetic expressions, a row for each and a column for each example."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simstudent.learner.costs import WEIGHTS
from simstudent.world.arrays import ArrayFunction, Floats
from simstudent.world.functions import Operator
from simstudent.world.text import number

Rows = NDArray[np.int64]

_LARGEST = 1e15
"""Floats hold every whole number below this."""


class Move(NamedTuple):
    """An operator, or its inverse, with the row that it extends as its first or second argument."""

    operator: Operator
    cost: float
    apply: ArrayFunction
    is_swapped: bool = False


class Table(NamedTuple):
    values: Floats
    cost: Floats
    size: Rows
    """How many operators."""
    used: Rows
    """A bit for each percept."""
    source: Rows
    """The move that made it, the row that it extends, and the other argument's row or -1."""

    @classmethod
    def of(cls, values: Floats, cost: Sequence[float], used: Sequence[int]) -> "Table":
        count = len(values)
        made = np.zeros(count, np.int64), np.array(used, np.int64), np.full((count, 3), -1)
        return cls(values, np.array(cost, float), *made)

    def joined(self, other: "Table") -> "Table":
        return Table._make(map(np.concatenate, zip(self, other, strict=True)))

    def distinct(self, rows: Rows, most: int, by_use: bool = False) -> Rows:
        """Of the `most` cheapest rows, the first for each vector of values."""
        rows = rows[self.cost[rows].argsort(kind="stable")[:most]]
        values = self.values[rows]
        values[~np.isfinite(values)] = np.pi
        keys = key(values, np.sqrt(self.used[rows]) if by_use else 0.0)
        return rows[np.sort(firsts(keys)[1])]


class Bounds(NamedTuple):
    rows: int
    operators: int
    bits: float


def extended(
    table: Table,
    rows: Rows,
    others: Table,
    other_rows: Rows,
    moves: Sequence[Move],
    bounds: Bounds,
) -> Table:
    """Moves applied to the cheapest rows and pairs, each in proportion to its probability."""
    budget, depth, limit = bounds
    shares = [int(budget * 2 ** (1 - move.cost)) for move in moves]
    limit -= min([move.cost for move in moves])
    rows = rows[(table.size[rows] < depth) & (table.cost[rows] < limit)]
    i, j = _cheapest_pairs(table.cost[rows], others.cost[other_rows], max(shares), limit)
    i, j = rows[i], other_rows[j]
    is_kept = table.size[i] + others.size[j] < depth
    if table is others:
        is_kept &= j <= i  # A move has both orders.
    i, j = i[is_kept], j[is_kept]
    alone, first, second = table.values[rows[: max(shares)]], table.values[i], others.values[j]
    results, extends, besides, none = [], [], [], np.full(len(alone), -1)
    for move, share in zip(moves, shares, strict=True):
        if move.operator.arity == 1:
            results.append(move.apply(alone[:share]))
            extends.append(rows[:share])
            besides.append(none[:share])
        else:
            results.append(move.apply(first[:share], second[:share]))
            extends.append(i[:share])
            besides.append(j[:share])
    values = np.concatenate(results)
    made = np.repeat(np.arange(len(moves)), list(map(len, results)))
    kept = (np.abs(values[:, 0]) < _LARGEST).nonzero()[0]
    made, i, j = made[kept], np.concatenate(extends)[kept], np.concatenate(besides)[kept]
    is_pair = j >= 0
    used = others.used[j] * is_pair
    cost = np.array([move.cost for move in moves])[made] + table.cost[i] + others.cost[j] * is_pair
    cost += WEIGHTS.repeat * (table.used[i] & used > 0)
    size = 1 + table.size[i] + others.size[j] * is_pair
    return Table(values[kept], cost, size, table.used[i] | used, np.stack([made, i, j], 1))


def _cheapest_pairs(first: Floats, second: Floats, most: int, limit: float) -> tuple[Rows, Rows]:
    """Of two ascending lists. The r-th and the s-th can be among them only if r * s <= most."""
    first = first[:most]
    counts = np.minimum(most // np.arange(1, len(first) + 1), second.searchsorted(limit - first))
    i = np.repeat(np.arange(len(counts)), counts)
    j = np.arange(len(i)) - (counts.cumsum() - counts)[i]
    order = (first[i] + second[j]).argsort(kind="stable")[:most]
    return i[order], j[order]


def key(columns: Floats, start: Floats | float = 0.0) -> Rows:
    """One integer for each row, the same for rows that agree to about ten figures."""
    mixed = start + np.einsum("ij,j->i", columns, np.sqrt(np.arange(columns.shape[1]) + np.e))
    keys: Rows = (mixed + np.pi).view(np.int64) >> 18
    return keys


def firsts(keys: Rows) -> tuple[Rows, Rows]:
    """As `np.unique` with `return_index`, whose stable sort takes several times as long."""
    order = keys.argsort()
    keys = keys[order]
    starts = np.concatenate([keys[:1] == keys[:1], keys[1:] != keys[:-1]]).nonzero()[0]
    return keys[starts], np.minimum.reduceat(order, starts)


def agree(values: Floats, goal: Floats) -> NDArray[np.bool_]:
    return np.abs(values - goal) <= 1e-10 * np.abs(goal) + 1e-13


@lru_cache(maxsize=1 << 14)
def as_float(text: str | None) -> float:
    value = number(text) if text else None
    return float(value) if value is not None and -1e300 < value < 1e300 else np.nan
