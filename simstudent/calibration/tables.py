"""How well a cohort fits its class, as tables and sentences for the terminal and the page."""

from itertools import combinations
from math import sqrt

import numpy as np
from numpy.typing import NDArray

from simstudent.calibration.fitting import Match
from simstudent.calibration.posterior import Values
from simstudent.report.tables import Table

Mask = NDArray[np.bool_]

TOLERANCE = 0.1
"""An error in accuracy, beyond what chance gives a class of its size, that makes a fit bad."""
_ENOUGH_LEARNERS = 100
_ENTANGLED = 0.6  # A correlation between two estimates.


class Assessment:
    def __init__(self, match: Match) -> None:
        self.match, real = match, match.real
        self.accuracy = np.array(list(real.accuracy.values()))
        # In a large log, a problem that few students reached may have been set to no learner.
        self.weights = np.array(real.weights) * np.isfinite(match.curve)
        self.curve = np.nan_to_num(match.curve)
        types = np.array([kind for kind, _ in real.accuracy])
        self.every = np.ones(len(types), bool)
        self.types: dict[str, Mask] = {str(kind): types == kind for kind in types}
        ends = match.traits.unscaled(match.posterior.intervals().T).T.tolist()
        self.intervals = {
            name: (a, b) for name, (a, b) in zip(match.traits.ranges, ends, strict=True)
        }

    def mean(self, values: Values, some: Mask) -> float:
        return float(values[some] @ self.weights[some] / max(1, self.weights[some].sum()))

    def rmse(self, some: Mask) -> float:
        return sqrt(self.mean((self.curve - self.accuracy) ** 2, some))

    def chance(self, some: Mask) -> float:
        """The RMSE of a class of this size that really did come from the cohort."""
        return sqrt(self.mean(self.curve * (1 - self.curve) / np.maximum(1, self.weights), some))

    def faults(self) -> list[str]:
        real, spread, faults = self.match.real, self.match.spread, []
        for name, some in ("all problems", self.every), ("those left out", self.match.is_left_out):
            if self.rmse(some) ** 2 > self.chance(some) ** 2 + TOLERANCE**2:
                faults.append(
                    f"The RMSE over {name} is {self.rmse(some):.2f}, where chance alone would "
                    f"give {self.chance(some):.2f}."
                )
        margin = 2 * spread / sqrt(real.size)
        for kind, some in self.types.items():
            theirs, ours = self.mean(self.accuracy, some), self.mean(self.curve, some)
            if abs(ours - theirs) > max(TOLERANCE, margin):
                faults.append(f"On {kind}, the class has {theirs:.2f} and the cohort {ours:.2f}.")
        if real.spread is not None and abs(spread - real.spread) > max(TOLERANCE / 2, margin):
            faults.append(
                f"The SD between students is {real.spread:.2f} in the class and {spread:.2f} in "
                "the cohort."
            )
        return faults

    def doubts(self) -> list[str]:
        """What the data leave open."""
        ranges, doubts = self.match.traits.ranges, []
        if self.match.learners < _ENOUGH_LEARNERS:
            doubts.append(
                f"With under {_ENOUGH_LEARNERS} learners a round, the fit is rough and its "
                "intervals may be far too narrow."
            )
        widths = np.diff(self.match.posterior.intervals()).ravel()
        if loose := [name for name, width in zip(ranges, widths, strict=True) if width > 0.5]:
            doubts.append(f"The data say little about {', '.join(loose)}.")
        varied = [
            (n, v) for n, v in zip(ranges, self.match.posterior.draws.T, strict=True) if np.ptp(v)
        ]
        for (one, first), (other, second) in combinations(varied, 2):
            if abs(r := np.corrcoef(first, second)[0, 1]) > _ENTANGLED:
                doubts.append(f"The data hardly tell {one} from {other} (r = {r:.2f}).")
        return doubts

    def tables(self) -> list[Table]:
        match, real = self.match, self.match.real
        means = [
            [name, *_cells(self.mean(self.accuracy, some), self.mean(self.curve, some))]
            for name, some in [("all problems", self.every), *self.types.items()]
        ]
        spread = "" if real.spread is None else f"{real.spread:.3f}"
        means.append(["SD between students", spread, *_cells(match.spread)])
        if real.seconds:
            means.append(["seconds to solve one", f"{real.seconds:.1f}", f"{match.seconds:.1f}"])
        estimate = match.traits.unscaled(match.posterior.estimate)
        parts = {"left out": match.is_left_out, "in the fit": ~match.is_left_out, "all": self.every}
        errors = [
            [name, str(some.sum()), *_cells(self.rmse(some), self.chance(some))]
            for name, some in parts.items()
        ]
        parameters = [
            [name, *_cells(value), " to ".join(_cells(*ends)), f"{low:g} to {high:g}"]
            for (name, (low, high)), value, ends in zip(
                match.traits.ranges.items(), estimate, self.intervals.values(), strict=True
            )
        ]
        return [
            Table("Accuracy", ["problems", "class", "cohort"], means),
            Table("Error over the curves", ["problems", "number", "RMSE", "by chance"], errors),
            Table("Parameters", ["name", "estimate", "95% interval", "sought in"], parameters),
        ]


def _cells(*values: float) -> list[str]:
    return [f"{value:z.3f}" for value in values]
