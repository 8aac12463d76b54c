"""Exact arithmetic on quotients of polynomials in one unknown."""

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import zip_longest

from simstudent import Number

Polynomial = tuple[Number, ...]
"""Coefficients from the constant up, with no trailing zero."""


def _trim(coefficients: list[Number]) -> Polynomial:
    while coefficients and not coefficients[-1]:
        coefficients.pop()
    return tuple([c.numerator if c.denominator == 1 else c for c in coefficients])


@lru_cache(maxsize=1 << 14)
def _over(a: Number, b: Number) -> Number:
    quotient = Fraction(a, b)
    return quotient.numerator if quotient.denominator == 1 else quotient


def _plus(p: Polynomial, q: Polynomial) -> Polynomial:
    return _trim([a + b for a, b in zip_longest(p, q, fillvalue=0)])


def _times(p: Polynomial, q: Polynomial) -> Polynomial:
    if q == (1,):
        return p
    if len(q) == 1:
        return _trim([a * q[0] for a in p])
    product: list[Number] = [0] * (len(p) + len(q))
    for i, a in enumerate(p):
        for j, b in enumerate(q):
            product[i + j] += a * b
    return _trim(product)


def _divmod(p: Polynomial, q: Polynomial) -> tuple[Polynomial, Polynomial]:
    quotient: list[Number] = []
    rest = list(p)
    while len(rest) >= len(q):
        quotient.insert(0, factor := _over(rest.pop(), q[-1]))
        for n in range(1, len(q)):
            rest[-n] -= factor * q[-1 - n]
    return _trim(quotient), _trim(rest)


@dataclass(frozen=True, slots=True)
class Rational:
    """In lowest terms, with a leading coefficient of 1 below, so that equal values are equal."""

    above: Polynomial
    below: Polynomial = (1,)

    @classmethod
    def of(cls, above: Polynomial, below: Polynomial = (1,)) -> "Rational":
        if below == (1,):
            return cls(_trim(list(above)))
        if not below:
            raise ZeroDivisionError
        common, rest = below, above
        while rest and len(common) > 1:
            common, rest = rest, _divmod(common, rest)[1]
        if len(common) > 1:
            above, below = _divmod(above, common)[0], _divmod(below, common)[0]
        above, below = (tuple([_over(c, below[-1]) for c in p]) for p in (above, below))
        return cls(above, below)

    def __add__(self, other: "Rational") -> "Rational":
        above = _plus(_times(self.above, other.below), _times(other.above, self.below))
        return Rational.of(above, _times(self.below, other.below))

    def __neg__(self) -> "Rational":
        return Rational(tuple(-c for c in self.above), self.below)

    def __mul__(self, other: "Rational") -> "Rational":
        return Rational.of(_times(self.above, other.above), _times(self.below, other.below))

    def __truediv__(self, other: "Rational") -> "Rational":
        return Rational.of(_times(self.above, other.below), _times(self.below, other.above))

    def is_zero_at(self, x: Number) -> bool:
        return not sum(c * x**power for power, c in enumerate(self.above))

    def monomials(self) -> dict[int, Number] | None:
        """The coefficient of each power, highest first, if it is a sum of x, 1 and 1/x."""
        shift = len(self.below) - 1
        if self.below not in ((1,), (0, 1)) or len(self.above) - shift > 2:
            return None
        return {power - shift: c for power, c in reversed(list(enumerate(self.above))) if c}


ZERO, ONE, UNKNOWN = Rational(()), Rational((1,)), Rational((0, 1))
