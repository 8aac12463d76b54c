"""One side of an equation as it is written: its terms, their values, and how to rewrite it."""

import re
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any

from simstudent import Number, number, write
from simstudent_equations.rational import UNKNOWN, ZERO, Rational

_GRAMMAR = r"""
    side: first later*
    first: product -> term
    later: SIGN product -> term
    ?product: operand | product "*" operand -> times | product "/" operand -> over
            | product adjacent -> times
    ?operand: SIGN operand -> signed | NUMBER -> constant | adjacent
    ?adjacent: LETTER -> unknown | bracket
    bracket: "(" side ")"
    SIGN: "+" | "-"
    NUMBER: /[0-9]+\.?[0-9]*|\.[0-9]+/
    LETTER: /[^\W\d_]/
"""
_N, _V = r"[0-9.]+", r"[^\W\d_]"
_SIMPLE = re.compile(
    rf"[+-]?(({_N}|({_N})?{_V})(/-?{_N})?|{_N}/-?{_V}|{_N}/\(-?{_N}{_V}\)|\(-?{_N}/{_N}\){_V})"
)


@dataclass(frozen=True)
class Term:
    text: str
    """With its sign."""
    value: Rational

    @cached_property
    def power(self) -> int | None:
        """The unknown's power in a term that is written as simply as it can be."""
        if not _SIMPLE.fullmatch(self.text):
            return None
        return next(iter(self.value.monomials() or [0]))


@dataclass(frozen=True)
class Side:
    terms: tuple[Term, ...]
    letter: str
    """The unknown, or nothing."""
    divisors: tuple[Rational, ...] = ()

    @staticmethod
    def parse(text: str) -> "Side | None":
        side = _read(text)
        return side if isinstance(side, Side) else None

    @staticmethod
    def read(text: str) -> "Side":
        side = _read(text)
        if isinstance(side, str):
            raise ValueError(side)
        return side

    @staticmethod
    def of(value: Rational, letter: str) -> "Side | None":
        """The simplest way to write a value, unless it needs a square."""
        monomials = value.monomials()
        if monomials is not None:
            return Side(tuple([_term(*item, letter) for item in monomials.items()]), letter)
        if max(len(value.above), len(value.below)) > 2:
            return None
        above, below = (Side.of(Rational(p), letter) for p in (value.above, value.below))
        return Side((Term(f"+({above})/({below})", value),), letter)

    def __str__(self) -> str:
        return "".join([term.text for term in self.terms]).removeprefix("+") or "0"

    @cached_property
    def value(self) -> Rational:
        return sum((term.value for term in self.terms), ZERO)

    @cached_property
    def powers(self) -> list[int | None]:
        return [term.power for term in self.terms]

    @property
    def has_brackets(self) -> bool:
        return any("(" in term.text and term.power is None for term in self.terms)

    @property
    def is_tidy(self) -> bool:
        """Whether it has simple terms only, no two alike and none zero."""
        has_zero = any(term.value == ZERO for term in self.terms) and str(self) != "0"
        return not has_zero and len(set(self.powers) - {None}) == len(self.terms)

    def plus(self, other: "Side", sign: int = 1) -> "Side | None":
        """Like terms are combined, and the others stay as they are written."""
        letter, terms = self.letter or other.letter, list(self.terms)
        for term in other.terms:
            value = term.value if sign > 0 else -term.value
            like = [
                n
                for n, own in enumerate(terms)
                if term.power is not None and own.power == term.power
            ]
            at = like[0] if like else len(terms)
            total = Side.of(value + terms[at].value if like else value, letter)
            if total is None:
                return None
            terms[at : at + 1] = total.terms
        return Side(tuple([term for term in terms if term.value.above]), letter)

    def distributed(self) -> "Side | None":
        terms: list[Term] = []
        for term in self.terms:
            is_plain = term.power is not None or "(" not in term.text
            expanded = Side((term,), "") if is_plain else Side.of(term.value, self.letter)
            if expanded is None:
                return None
            terms += expanded.terms
        return Side(tuple(terms), self.letter)


@lru_cache(maxsize=1 << 14)
def _term(power: int, coefficient: Number, letter: str) -> Term:
    above, _, below = write(abs(coefficient)).partition("/")
    if power < 0:
        text = f"{above}/({below}{letter})" if below else f"{above}/{letter}"
    else:
        text = (
            (above if above != "1" or not power else "")
            + letter * power
            + f"/{below}" * bool(below)
        )
    value = Rational((0,) * (power > 0) + (coefficient,), (0, 1) if power < 0 else (1,))
    return Term("+-"[coefficient < 0] + text, value)


@cache
def _parser() -> Any:
    from lark import Lark

    return Lark(_GRAMMAR, start="side", parser="lalr", propagate_positions=True)


@lru_cache(maxsize=1 << 16)
def _read(text: str) -> Side | str:
    """A side, or what is wrong with the text."""
    from lark import UnexpectedInput

    text = re.sub(r"(?<![\d.]) | (?![\d.])", "", text)
    try:
        tree = _parser().parse(text)
    except UnexpectedInput as error:
        rest = text[error.pos_in_stream or 0 :] if getattr(error, "token", 1) != "" else ""
        return f"{text!r} cannot be read from {rest!r} on" if rest else f"{text!r} stops short"
    letters = {str(token) for token in tree.scan_values(lambda token: token.type == "LETTER")}
    if len(letters) > 1:
        return f"it has more than one unknown ({', '.join(sorted(letters))})"
    divisors: list[Rational] = []
    try:
        terms = [
            Term(_signed(text[node.meta.start_pos : node.meta.end_pos]), _value(node, divisors))
            for node in tree.children
        ]
    except ZeroDivisionError:
        return "it divides by zero"
    except OverflowError:
        return "it is not linear: the unknown is multiplied by itself"
    return Side(tuple(terms), "".join(letters), tuple(divisors))


def _signed(text: str) -> str:
    return text if text[0] in "+-" else f"+{text}"


def _value(node: Any, divisors: list[Rational]) -> Rational:
    if node.data == "constant":
        return Rational.of((number(str(node.children[0])) or 0,))
    if node.data == "unknown":
        return UNKNOWN
    parts = [_value(c, divisors) for c in node.children if c is not None and not isinstance(c, str)]
    if node.data == "over":
        divisors.append(parts[1])
        value = parts[0] / parts[1]
    elif node.data == "times":
        value = parts[0] * parts[1]
    else:
        value = sum(parts[1:], parts[0])
    if max(len(value.above), len(value.below)) > 3:
        raise OverflowError
    return -value if node.children[0] == "-" else value
