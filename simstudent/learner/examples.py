"""The log of examples: the one record of what a learner has been shown and told."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress, count
from operator import not_
from typing import NamedTuple

from simstudent.learner.how.expressions import How
from simstudent.learner.where.specific_to_general import Cells
from simstudent.world.elements import Action
from simstudent.world.layout import Layout
from simstudent.world.state import State
from simstudent.world.text import canonical

Traces = tuple[tuple[float, float, float], ...]
"""The time of each use, the rate at which its trace in memory decays, and its weight."""
Written = frozenset[tuple[str, bool]]
"""The cells that a problem wrote, each with whether it was written over."""


@dataclass(eq=False, slots=True)
class Example:
    """A step that was demonstrated, accepted or refused."""

    id: int
    problem: int
    """How many problems came before this one."""
    time: float
    state: State
    action: Action
    correct: bool
    source: tuple[int, Cells] | None = None
    """The rule that proposed it, and the rule's cells."""
    demonstrated: bool = False
    skill: str | None = None
    cells: tuple[str, ...] | None = None
    """The cells that the step used, if the tutor named them."""
    how: How | None = None
    """What it did with them, if the tutor said that too."""
    is_slip: bool = False
    is_repeat: bool = False
    """Whether its problem already had this right step, in another state."""
    is_forgotten: bool = False
    """It stays in the log for people to read, but the learner can no longer use it."""
    traces: Traces = ()

    @property
    def output(self) -> int:
        return self.state.layout.index(self.action.cell)

    def as_named(self) -> "Case":
        cells = self.output, *map(self.state.layout.index, self.cells or ())
        return Case(self, cells, self.action.text)

    def matches(self, text: str) -> bool:
        return text == self.action.text or canonical(text) == canonical(self.action.text)


class Case(NamedTuple):
    """An example as one rule sees it: the cells that it binds, and the text that it writes."""

    example: Example
    cells: Cells
    text: str


class Log:
    """Examples in order, with the views on them that learning needs."""

    def __init__(self) -> None:
        self.examples: list[Example] = []
        self.problem = 0
        """The number of the problem that is under way, or that comes next."""
        self.refusals: list[Example] = []
        self.refused: dict[State, list[Example]] = {}
        """Refusals that still stand, by their state."""
        self.contradicted: list[Example] = []
        """Refusals of a step that the tutor then demonstrated."""
        self.shown: dict[tuple[str, ...], Example] = {}
        """The latest demonstration on each screen."""
        self.eventful: list[int] = []
        """The finished problems that took any help."""
        self.ever_written: dict[str, int] = {}
        """For each cell, a bit for each kind of problem that wrote it."""
        self._kinds: dict[Written, int] = {}
        self.left_open: dict[Layout, frozenset[int]] = {}
        """The cells that a problem may do without."""
        self.unused = 0.0
        """The share of the cells to fill in that no problem has needed yet."""
        self._steps: defaultdict[int, list[Example]] = defaultdict(list)
        self._written: dict[int, Written] = {}
        self._taken: set[tuple[str, str]] = set()
        self._took_help = False

    def steps(self, problem: int) -> list[Example]:
        """A problem's right steps, in order."""
        return self._steps.get(problem, [])

    def written(self, problem: int) -> Written:
        """Of a problem that is over."""
        if problem not in self._written:
            steps = self.steps(problem)
            self._written[problem] = frozenset(
                [(e.action.cell, e.state.locked[e.output]) for e in steps]
            )
        return self._written[problem]

    def add(self, example: Example) -> None:
        self.examples.append(example)
        if example.correct:
            self._steps[example.problem].append(example)
            step = example.action.cell, example.action.text
            example.is_repeat = step in self._taken
            self._taken.add(step)
        elif not example.is_slip:
            self.refusals.append(example)
            self.refused.setdefault(example.state, []).append(example)
            self._took_help = True
        if example.demonstrated:
            self.shown[example.state.texts], self._took_help = example, True
            if refused := self.refused.get(example.state):
                self.contradicted += [each for each in refused if each.action == example.action]
                refused[:] = [each for each in refused if each.action != example.action]

    def leave_open(self, layout: Layout, cells: Iterable[int]) -> None:
        known = self.left_open.get(layout, frozenset())
        self.left_open = self.left_open | {layout: known.union(cells)}

    def end_problem(self) -> bool:
        """Go on to the next problem, unless this one has not begun."""
        if not self.examples or self.examples[-1].problem < self.problem:
            return False
        if self._took_help:
            self.eventful.append(self.problem)
            last = self.examples[-1]
            kind = self._kinds.setdefault(self.written(self.problem), 1 << len(self._kinds))
            for name, _ in self.written(self.problem):
                self.ever_written[name] = self.ever_written.get(name, 0) | kind
            layout, _, locked, _ = last.state.after(last.action) if last.correct else last.state
            self.leave_open(layout, compress(count(), map(not_, locked)))
            names = {each.names[cell] for each, cells in self.left_open.items() for cell in cells}
            known = self.ever_written.keys()
            self.unused = len(names - known) / (1 + len(names | known))
        self.problem, self._took_help, self._taken = self.problem + 1, False, set()
        return True
