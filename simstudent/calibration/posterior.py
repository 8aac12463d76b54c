"""Which parameters of a noisy simulator could have given what was seen: a synthetic likelihood.

Every simulated learner has parameters of its own, so that one regression gives the effect of every
parameter on every result. A class's mean results are taken to be normal about that surface, with
the error of its own sample and of the surface too. Parameters are scaled to lie from 0 to 1, with
a flat prior.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.stats.qmc import LatinHypercube

Values = NDArray[np.float64]

_CHAINS, _STEPS, _KEPT = 200, 400, 10
_WIDER, _NARROWEST, _LEAST_VARIANCE, _EDGE = 1.5, 0.12, 1e-4, 0.02
_PULL = 1.0
"""On the estimate, toward the draws' mean. It settles what the results leave open."""


class Posterior:
    def __init__(
        self,
        parameters: int,
        mean_terms: Callable[[Values], Values],
        size: float,
        rng: np.random.Generator,
        misfit: Callable[[Values], Values | float] = lambda _: 0.0,
    ) -> None:
        """For a class of this size, whose mean of each result is 0.

        `mean_terms` gives the regression's terms for rows of parameters, with a constant first.
        `misfit` is the negative log likelihood of any other data.
        """
        self.mean_terms, self.size, self.rng, self.misfit = mean_terms, size, rng, misfit
        self.draws: Values = rng.random((_CHAINS, parameters))
        self.estimate = self.mean
        """The parameters that fit best. The draws' mean may lie where none of them fits."""
        self._surface = self._weights = np.zeros(0)
        self._rounds: list[tuple[Values, Values, Values]] = []

    @property
    def mean(self) -> Values:
        mean: Values = self.draws.mean(axis=0)
        return mean

    def propose(self, count: int) -> Values:
        """Anywhere at first, and then somewhat more widely than the draws."""
        design: Values = LatinHypercube(len(self.mean), seed=self.rng).random(count)
        if not self._rounds:
            return design
        drawn = self.rng.choice(self.draws, count)
        wider = self.mean + _WIDER * (drawn - self.mean) + 2 * _NARROWEST * (design - 0.5)
        reflected: Values = 1 - abs(1 - abs(wider))
        return reflected.clip(0, 1)

    def update(
        self,
        tried: Values,
        terms: Values,
        results: Values,
        is_last: bool = True,
        least: Values | float = 0.0,
    ) -> None:
        """Take in a round. Before the last, rough draws will do.

        `least` is the variance that chance gives each result in the class, or 0 if that is not
        known. It is a floor, lest a problem that all learners fail rule the fit, and it weights
        the estimate, which is to be like this very class.
        """
        self._rounds.append((tried, terms, results))
        tried, terms, results = map(np.vstack, zip(*self._rounds, strict=True))
        # The surface is only locally true, so the nearest learners have most weight.
        reach = 2 * self.draws.std(axis=0) + _NARROWEST
        nearness = np.exp(-np.mean(((tried - self.mean) / reach) ** 2, axis=1))
        # A term that few learners have would otherwise get a wild coefficient.
        ridge = np.diag([1e-9, *[0.1] * (terms.shape[1] - 1)])
        weighted = terms.T * nearness
        inverse = np.linalg.inv(weighted @ terms + ridge)
        surface = inverse @ weighted @ results
        leverage = inverse @ (weighted @ weighted.T + ridge) @ inverse
        spread = np.cov(self._rounds[-1][2].T)
        # With few learners for each result, the correlations between results are mostly noise.
        doubt = min(1, len(spread) / len(self._rounds[-1][2]))
        spread = (1 - doubt) * spread + np.diag(doubt * spread.diagonal() + _LEAST_VARIANCE)
        spread += np.diag(np.maximum(0, least - spread.diagonal()))
        whitened = np.linalg.solve(np.linalg.cholesky(spread), surface.T).T

        def errors(rows: Values) -> tuple[Values, Values]:
            at = self.mean_terms(rows)
            variance = 1 / self.size + ((at @ leverage) * at).sum(axis=1)
            return ((at @ whitened) ** 2).sum(axis=1) / variance, variance

        def surprise(rows: Values, dispersion: float) -> Values:
            squares, variance = errors(rows)
            total: Values = (squares / dispersion + len(spread) * np.log(variance)) / 2
            return total + self.misfit(rows)

        # Where no parameters fit, the class is unlike the model, and says less than its size would.
        best = errors(np.vstack([self.draws, tried]))[0].min()
        self._sample(
            lambda rows: surprise(rows, max(1, best / len(spread))),
            _STEPS if is_last else _STEPS // 3,
        )
        self._surface = surface
        self._weights = self.size / np.where(least, least, spread.diagonal())
        if is_last:
            self.estimate = self._best_fit(self.intervals(), _PULL)

    def settle(self, terms: Values, results: Values, free: int, varying: int) -> None:
        """Fit the first `free` parameters again, to learners who have the estimate's others.

        Only the first `varying` terms differ between them, so these are far better known here.
        """
        own, left = terms[:, :varying], results - terms @ self._surface
        ridge = np.diag([1e-9, *[1] * (varying - 1)])
        self._surface[:varying] += np.linalg.solve(own.T @ own + ridge, own.T @ left)
        ends = self.intervals()
        ends[free:] = self.estimate[free:, None]
        self.estimate = self._best_fit(ends, _PULL / 4)

    def intervals(self) -> Values:
        """The shortest that holds 95% of the draws, for each parameter. It may reach an end."""
        ordered, inside = np.sort(self.draws, axis=0), round(0.95 * len(self.draws))
        first = (ordered[inside:] - ordered[:-inside]).argmin(axis=0)
        ends = np.take_along_axis(ordered, np.array([first, first + inside]), axis=0).T
        return np.where(ends < _EDGE, 0, np.where(ends > 1 - _EDGE, 1, ends))

    def _best_fit(self, ends: Values, pull: float) -> Values:
        """By least squares, within these ends."""
        mean, scale = self.mean, self.draws.std(axis=0) + _EDGE

        def cost(row: Values) -> float:
            errors, away = self.mean_terms(row[None])[0] @ self._surface, (row - mean) / scale
            squares = errors**2 @ self._weights + pull * away @ away
            return float(squares / 2 + np.sum(self.misfit(row[None])))

        found: Values = minimize(cost, mean.clip(*ends.T), bounds=ends, method="L-BFGS-B").x
        return found

    def _sample(self, surprise: Callable[[Values], Values], steps: int) -> None:
        """Metropolis steps along the differences between chains: differential evolution."""
        rng, rows, kept = self.rng, self.propose(_CHAINS), []
        now = surprise(rows)
        for left in reversed(range(steps)):
            scale = rng.choice([0.2, 0.5, 1], (_CHAINS, 1))
            step = scale * (rng.permutation(rows) - rng.permutation(rows))
            tried = rows + step + rng.normal(0, 0.002, rows.shape)
            then = np.where(((tried >= 0) & (tried <= 1)).all(axis=1), surprise(tried), np.inf)
            is_taken = then - now < rng.exponential(size=_CHAINS)
            rows, now = np.where(is_taken[:, None], tried, rows), np.where(is_taken, then, now)
            kept += [rows] * (left % (steps // (3 * _KEPT)) == 0)
        self.draws = np.vstack(kept[-_KEPT:])
