"""A production rule: where to look, when to act, and how to work out the step."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from simstudent.learner.costs import WEIGHTS, bits, has_digit
from simstudent.learner.examples import Case, Example, Traces
from simstudent.learner.how.expressions import Constant, How, Writer, writer
from simstudent.learner.perception import Outline, Perception, Sketch
from simstudent.learner.when.facts import ALWAYS, When
from simstudent.learner.where.specific_to_general import Cells, Where, bindings
from simstudent.learner.where.spots import Moving, moving_levels
from simstudent.world.layout import Layout
from simstudent.world.state import State

if TYPE_CHECKING:
    from simstudent.learner.certainty import Boundary, Doubts


class Method(NamedTuple):
    """One explanation of a rule's examples: which cells, and what is done with them."""

    where: Where
    how: How
    cost: float

    def ready(self, sketch: Sketch, is_press: bool) -> list[Cells]:
        """The bindings with a cell that can be written, and something in each cell to read."""
        return _ready(self.where, is_press, sketch.outline)

    def writer(self, layout: Layout, cells: Cells, sight: Perception) -> Writer:
        return writer(self.how, cells, sight.parts, layout.elements[cells[0]].options)

    def write(self, state: State, cells: Cells, sight: Perception) -> str | None:
        """The text for the first of the cells, if the how-part applies to the others."""
        return self.writer(state.layout, cells, sight)(state.texts)

    def cases(self, example: Example, sight: Perception) -> Iterator[Case]:
        """Each way in which this method gives the example's step."""
        state = example.state
        for cells in bindings(self.where, state.layout.tree).get(example.output, ()):
            if all(map(state.texts.__getitem__, cells[1:])):
                text = self.write(state, cells, sight)
                if text and example.matches(text):
                    yield Case(example, cells, text)


@lru_cache(maxsize=1 << 14)
def _ready(where: Where, is_press: bool, outline: Outline) -> list[Cells]:
    is_filled, found = outline.filled.__getitem__, []
    for output, choices in bindings(where, outline.layout.tree).items():
        kind = outline.layout.elements[output].kind
        is_open = not outline.locked[output] or (where.rewrites and is_filled(output))
        if is_open and kind != "text" and (kind == "button") == is_press:
            found += [cells for cells in choices if all(map(is_filled, cells[1:]))]
    return found


@dataclass(eq=False, slots=True)
class Rule:
    id: int
    skill: str
    method: Method
    origin: Case
    """An early example, which shows the rule on an interface even once it is forgotten."""
    when: When = ALWAYS
    when_length: float = 0.0
    """In bits, with a price for each negative example that the when-part lets through."""
    positives: list[Case] = field(default_factory=list)
    negatives: list[Case] = field(default_factory=list)
    """Steps of its that were refused, or that a problem went without."""
    rivals: list[Method] = field(default_factory=list)
    """Other methods that explain all of the examples so far."""
    evidence: float = 0.0
    """The bits of its examples that the how-part explains, less the bits that it takes."""
    right: int = 0
    wrong: int = 0
    traces: Traces = ()
    in_any_order: bool = False
    """Whether its steps may come in any order until one is refused, as format 1 had it."""
    # Caches, which `Conditions.changed` clears.
    boundary: "Boundary | None" = None
    doubts: "Doubts | None" = None
    matches: dict[Sketch, Any] = field(default_factory=dict)

    @property
    def where(self) -> Where:
        return self.method.where

    @property
    def how(self) -> How:
        return self.method.how

    @property
    def moving(self) -> Moving:
        return moving_levels(self.method.where, len(self.origin.example.state.layout.levels))

    @property
    def is_named(self) -> bool:
        return self.origin.example.skill is not None

    @property
    def is_press(self) -> bool:
        return self.origin.example.action.verb == "press"

    @property
    def is_tentative(self) -> bool:
        """Whether its how-part could still be a coincidence."""
        return self.evidence < WEIGHTS.rule

    @property
    def is_rote(self) -> bool:
        """Whether it repeats a number or an expression that nothing known could work out."""
        return isinstance(self.how, Constant) and has_digit(self.how.text) and self.evidence < 0

    @property
    def record(self) -> float:
        """The share of its steps that were right, by Laplace's rule."""
        return (self.right + 1) / (self.right + self.wrong + 2)

    def has(self, example: Example) -> bool:
        return any(case.example is example for case in self.positives)

    def give_up(self, examples: Container[Example]) -> None:
        """They were another rule's all along, and so are no evidence for this one."""
        self.evidence -= sum([bits(text) for each, _, text in self.positives if each in examples])
        self.positives = [case for case in self.positives if case.example not in examples]

    def telling(self, most: int) -> list[Case]:
        """At most so many of the examples that it was shown, and as many of the latest."""
        shown = [case for case in self.positives[:-most] if case.example.demonstrated]
        return shown[-most:] + self.positives[-most:]

    def fires(
        self, state: State, cells: Cells, text: str, sight: Perception, pending: Container[int] = ()
    ) -> bool:
        """Whether the when-part holds."""
        return sight.satisfies(self.when, state, cells, text, pending)

    def __repr__(self) -> str:
        return f"<rule {self.id} of {self.skill}>"
