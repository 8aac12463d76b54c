"""The right way to work a problem, in a form that can go on from a wrong entry.

The right procedure is given, and a bug is a change to it. Its steps
are those of the tutor's solution. How each follows from the cells that it uses is learned.
"""

from functools import cached_property, lru_cache

from simstudent.habits.formulas import Scene, compiled
from simstudent.learner.how.expressions import How, writer
from simstudent.learner.learner import Learner
from simstudent.tutors.domain import Domain, Problem
from simstudent.tutors.tutor import Step
from simstudent.world.knowledge import PriorKnowledge
from simstudent.world.state import State
from simstudent.world.text import canonical

_STUDIED = 24
"""Generated problems that a textbook is learned from, beside the domain's examples."""


class Textbook:
    """The how-parts of a domain's skills, as a learner finds them in worked examples."""

    def __init__(self, domain: Domain) -> None:
        self.domain, grammar = domain, domain.hand_written_grammar
        operators, constants = tuple(domain.operators), tuple(domain.constants)
        self.learner = Learner(PriorKnowledge(operators, (), grammar, constants, domain.depth))

    @cached_property
    def problems(self) -> list[Problem]:
        domain = self.domain
        generated = domain.generate(_STUDIED, "textbook") if domain.generators else []
        return [*map(domain.read, domain.examples[:_STUDIED]), *generated]

    @cached_property
    def _hows(self) -> dict[tuple[str, int], list[How]]:
        for problem in self.problems:
            for state, step in problem.first_solution:
                if step.uses and step.cell in state.layout:
                    action = state.layout.action(step.cell, step.text)
                    self.learner.study(state, action, skill=step.name, cells=step.uses)
            self.learner.end_problem()
        hows: dict[tuple[str, int], list[How]] = {}
        for rule in sorted(self.learner.rules, key=lambda rule: -len(rule.positives)):
            hows.setdefault((rule.skill, rule.where.slots - 1), []).append(rule.how)
        return hows

    def how(self, step: Step, used: list[str]) -> How | None:
        """One that gives the step from the texts of the cells that it uses."""
        for how in self._hows.get((step.name, len(used)), ()):
            if canonical(self.write(how, used) or "") == canonical(step.text):
                return how
        return None

    def write(self, how: How, used: list[str]) -> str | None:
        return writer(how, range(len(used) + 1), self.learner.sight.parts)(["", *used])


textbook = lru_cache(maxsize=16)(Textbook)


class Procedure:
    """For one problem. Its steps fall into episodes, each of which ends in a cell of the answer."""

    def __init__(self, problem: Problem, domain: Domain) -> None:
        self.problem, self.domain, self.form = problem, domain, problem.answer_form
        self.given = problem.start.filled()
        self.steps = [
            Step(step.skill, step.cell, step.text, tuple(dict.fromkeys(step.uses)))
            for _, step in problem.first_solution
        ]
        self.skills = frozenset(step.name for step in self.steps)
        written = {step.cell for step in self.steps}
        self.fixed = {cell: text for cell, text in self.given.items() if cell not in written}
        self._hows: dict[int, How | None] = {}
        self._facts: dict[str, bool] = {}
        self.episodes: list[list[int]] = [[]]
        for n, step in enumerate(self.steps):
            self.episodes[-1].append(n)
            if step.cell in self.form.names:
                self.episodes.append([])

    def how(self, at: int) -> How | None:
        if at not in self._hows:
            self._hows[at] = textbook(self.domain).how(self.steps[at], self.used(at))
        return self._hows[at]

    def used(self, at: int) -> list[str]:
        """What a step's cells hold in the right solution."""
        state = self.problem.first_solution[at][0]
        return [state.text(name) if name in state.layout else "" for name in self.steps[at].uses]

    def scene(self, at: int, texts: dict[str, str]) -> Scene:
        """At a step, when the page holds these texts. A step that cannot be done has no text."""
        step, state = self.steps[at], self.problem.first_solution[at][0]
        used = [texts.get(name, "") for name in step.uses]
        if used != self.used(at) and (how := self.how(at)):
            step = step._replace(text=textbook(self.domain).write(how, used) or "")
        return Scene(state.layout, texts, step, self.skills)

    def answer(self, texts: dict[str, str]) -> str:
        """That of a finished page with these texts."""
        return self.problem.written_answer(_holding(self.problem.solved, texts))

    def page(self, at: int, texts: dict[str, str]) -> State:
        """The screen at a step, with these texts."""
        return _holding(self.problem.first_solution[at][0], texts)

    def opening(self) -> Scene:
        """Before any step."""
        return Scene(self.problem.start.layout, self.given, Step("", "", ""), self.skills)

    def holds(self, condition: str) -> bool:
        if condition not in self._facts:
            self._facts[condition] = bool(compiled(condition, self.domain)(self.opening()))
        return self._facts[condition]

    def without(self, skipped: list[int], texts: dict[str, str]) -> dict[str, str]:
        """The page if some steps are skipped: in place of each, one reads what it was made from."""
        texts = dict(texts)
        for step in map(self.steps.__getitem__, skipped):
            texts[step.cell] = texts.get(step.uses[0], "") if step.uses else ""
        return texts

    def fits(self, step: Step, at: int) -> bool:
        """Whether it can be written. Where cells spell a number, each has room for a digit."""
        is_digit = step.cell in self.form.names and self.form.is_digits
        return bool(step.text) and not (is_digit and len(step.text) > len(self.steps[at].text))


def _holding(state: State, texts: dict[str, str]) -> State:
    page = tuple(map(texts.get, state.layout.names, state.texts))
    return State(state.layout, page, state.locked, state.position)


procedure_of = lru_cache(maxsize=256)(Procedure)
"""A class takes the same tests."""
