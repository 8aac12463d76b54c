"""A cohort's fitted parameters, a learner's own traits, and the terms that results are fitted to.

A cohort's threshold and familiarity say little about any one learner, whose own draws from them
say much. So results are regressed on those draws, and averaged over a cohort's distribution.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.special import ndtri

from simstudent.calibration.posterior import Values
from simstudent.diagnosis.diagnosis import Diagnosis
from simstudent.tutoring.cohort import Cohort

SETTINGS = {
    "threshold": (-2.5, 0.5),
    "threshold_spread": (0.0, 1.0),
    "noise": (0.05, 0.85),
    "slip": (0.0, 0.12),
}
"""The settings that are always fitted, and the range that each is sought in."""
HABITS = {
    "habits.strength": (-2.0, 2.5),
    "habits.load": (0.0, 2.0),
    "habits.transfer": (0.5, 1.0),
    "habits.size_effect": (0.0, 0.04),
}
PACE = {"pace": (0.25, 10.0)}

_THRESHOLD, _SPREAD = 0, 1
_FINE, _COARSE = np.linspace(-3, 1.5, 8), np.linspace(-2.5, 0.5, 3)  # Knots among thresholds.
OF_THRESHOLD = 2, 1 + len(_FINE)
"""How many of the first parameters, and of the first terms, have to do with the threshold alone."""
_NORMAL = ndtri((np.arange(16) + 0.5) / 16)
_NORMAL /= _NORMAL.std()


class Traits:
    """Parameters come in rows, in the order of `ranges`. The pace is sought on a log scale."""

    def __init__(self, types: Sequence[str], diagnosis: Diagnosis | None, is_timed: bool) -> None:
        self.types, self.diagnosis = types, diagnosis
        self.ranges = SETTINGS | {f"familiar.{kind}": (0.0, 1.0) for kind in types}
        self.ranges |= (HABITS if diagnosis else {}) | (PACE if is_timed else {})
        self._familiar = slice(len(SETTINGS), len(SETTINGS) + len(types))
        self._shared = [
            n for n, name in enumerate(self.ranges) if n > _SPREAD and name[:9] != "familiar."
        ]
        self._low, self._high = np.array(list(self.ranges.values())).T

    def unscaled(self, scaled: Values) -> Values:
        values: Values = self._low + scaled * (self._high - self._low)
        if PACE.keys() <= self.ranges.keys():
            values[..., -1] = self._low[-1] * (self._high[-1] / self._low[-1]) ** scaled[..., -1]
        return values

    def cohort(self, scaled: Values, rng: np.random.Generator | None = None) -> Cohort:
        """With `rng`, its habits are those of another class that could have given the pretest."""
        values = zip(self.ranges, self.unscaled(scaled).round(3).tolist(), strict=True)
        settings = dict(values)
        familiar = {kind: settings.pop(f"familiar.{kind}") for kind in self.types}
        cohort = Cohort(preset="human", settings=settings, familiar=familiar)
        if self.diagnosis:
            own = {name.removeprefix("habits."): settings.pop(name) for name in HABITS}
            habits = self.diagnosis.habits(settings["slip"], own["size_effect"], rng)
            cohort["habits"] = own | habits
        return cohort

    def misfit(self, scaled: Values) -> Values | float:
        """To the pretest."""
        if not self.diagnosis:
            return 0.0
        values = dict(zip(self.ranges, self.unscaled(scaled).T, strict=True))
        return self.diagnosis.misfit(values["slip"], values["habits.size_effect"])

    def draw(self, cohorts: Values, rng: np.random.Generator) -> Values:
        """One learner of each cohort, drawn as a `Student` would be, as a cohort with no spread."""
        own = cohorts.copy()
        own[:, _THRESHOLD] += self._spread(own) * np.clip(rng.normal(size=len(own)), -4, 4)
        own[:, _SPREAD] = 0
        own[:, self._familiar] = rng.random((len(own), 1)) < own[:, self._familiar]
        return own

    def widened(self, scaled: Values, count: int) -> Values:
        """So many copies of a cohort, with the greatest spread of thresholds."""
        cohorts = np.tile(scaled, (count, 1))
        cohorts[:, _SPREAD] = 1
        return cohorts

    def terms(self, scaled: Values) -> Values:
        """A constant, a curve over the threshold, and each other effect as it varies with that.

        They are means over a cohort's learners, and linear in familiarity, so its chance will do.
        """
        own = scaled[:, :1] + self._spread(scaled)[:, None] * _NORMAL
        thresholds = self._low[_THRESHOLD] + own * (self._high - self._low)[_THRESHOLD]
        shared, familiar = 2 * scaled[:, self._shared] - 1, scaled[:, self._familiar]
        # One draw serves all types, so the chance of two is the lesser of their chances.
        both = [np.minimum(*pair) for pair in combinations(familiar.T, 2)]
        effects = np.column_stack([shared, familiar, *both])
        varying = effects[:, :, None] * _hats(thresholds, _COARSE)[:, None, :]
        fixed = np.ones(len(own)), _hats(thresholds, _FINE), shared**2, effects
        return np.column_stack([*fixed, varying.reshape(len(own), -1)])

    def _spread(self, scaled: Values) -> Values:
        """On the threshold's scale."""
        widths = self._high - self._low
        spread: Values = scaled[:, _SPREAD] * widths[_SPREAD] / widths[_THRESHOLD]
        return spread


def _hats(x: Values, knots: Values) -> Values:
    """The basis of a linear spline that is level beyond its ends, as a mean over each row."""
    return np.column_stack([np.interp(x, knots, peak).mean(axis=1) for peak in np.eye(len(knots))])
