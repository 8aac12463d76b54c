"""A learner who comes with habits, which compete with the rules that the tutor teaches it.

On each problem one way of working comes first to mind, by a race between lasting and passing
leanings. Each of its steps has an old strength, to which use in the tutor adds as it does to a
rule's. A refusal inhibits the step, and the inhibition fades as any trace does. A long problem
makes every step harder to recall, and large numbers are harder to work with.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from math import exp, inf, log, sqrt
from random import Random
from statistics import NormalDist
from typing import TYPE_CHECKING, Any
from zlib import crc32

from simstudent.habits.attempt import Due, due
from simstudent.habits.bugs import BLANK, IMPROVISED, RIGHT, Bug, improvised
from simstudent.habits.facts import miscalculated
from simstudent.habits.procedure import Procedure, procedure_of
from simstudent.habits.rules import HABIT, move
from simstudent.learner.examples import Example, Traces
from simstudent.learner.how.expressions import size_of
from simstudent.learner.learner import Learner, Proposal
from simstudent.learner.memory import Memory
from simstudent.learner.settings import Settings
from simstudent.tutors.domain import Domain, Problem
from simstudent.tutors.tutor import Step
from simstudent.world.knowledge import PriorKnowledge
from simstudent.world.state import State

if TYPE_CHECKING:
    from simstudent.habits.repertoire import Repertoire

SPAN = 3
"""The steps of a problem that put no load on working memory."""
_NORMAL = NormalDist()


@dataclass(slots=True, eq=False)
class _Record:
    traces: Traces = ()


@dataclass
class _Attempt:
    """The way that came to mind for the problem at hand."""

    procedure: Procedure
    way: str
    strength: float
    load: float
    """The activation that goes to keeping its place in a long procedure."""
    bug: Bug | None
    """None until it is improvised."""
    seed: str

    @cached_property
    def changes(self) -> Bug:
        return improvised(self.procedure, Random(self.seed)) if self.bug is None else self.bug


class Child(Learner):
    def __init__(
        self,
        knowledge: PriorKnowledge,
        settings: Settings,
        seed: int,
        repertoire: "Repertoire",
        domain: Domain,
    ) -> None:
        super().__init__(knowledge, settings, seed)
        self.repertoire, self.domain = repertoire, domain
        self._mind, rng = self.memory or Memory(settings, seed), Random(f"habits {seed}")
        ways = RIGHT, BLANK, IMPROVISED, *sorted(repertoire.bugs)
        self.leanings = {way: rng.gauss() for way in ways}
        """Its lasting bent for each way, in standard deviations."""
        self.strain = rng.expovariate(1)
        """How many times the usual toll long problems and large numbers take of it."""
        self._records = defaultdict[tuple[str, str, bool], _Record](_Record)
        """Of the times that a way's step of some skill was accepted, and that it was refused."""
        self._at: tuple[Problem, int] | None = None
        self._attempt: _Attempt | None = None
        self._peak: tuple[object, float] = None, inf
        self._moment = 0
        """It keys the draws for the problem at hand."""

    def begin(self, problem: Problem) -> None:
        if self._at != (at := (problem, self.log.problem)):
            self._moment = crc32(repr((problem.start.texts, self.log.problem)).encode())
            self._at, self._attempt = at, self._recollect(problem)

    def propose(self, state: State, is_alone: bool = False) -> list[Proposal]:
        mind, threshold = self._mind, self._mind.threshold
        rate = self.strain * self.repertoire.size_effect
        # A load takes as much from the activation of every rule, which is to raise the threshold.
        mind.threshold += self._attempt.load if self._attempt else 0
        try:
            found = self._chosen(state, is_alone)
        finally:
            mind.threshold = threshold
        for n, each in enumerate(found if rate else ()):
            if size_of(each.rule.how) and not (each.is_slip or each.is_guess):
                key = ((len(self.log.examples) + 1) << 12) + each.cells[0]  # Fresh at each try.
                chance = mind.chance(self._moment, key)
                found[n] = miscalculated(each, state, self.sight.parts, rate, chance)
        return found

    @property
    def leaves_blank(self) -> bool:
        return self._attempt is not None and self._attempt.way == BLANK

    def judge(self, state: State, proposal: Proposal, is_right: bool) -> None:
        if proposal.rule.id == HABIT and self._attempt and not proposal.is_slip:
            record = self._records[self._attempt.way, proposal.rule.skill, is_right]
            self._mind.use(record, self.time)
        super().judge(state, proposal, is_right)

    def relive(self, example: Example) -> None:
        if not example.source or example.source[0] != HABIT:
            return super().relive(example)
        self.time, (cell, text) = example.time, example.action
        step = Step(example.skill or "", cell, text, example.cells or ())
        proposal = move(example.state, step).proposal()
        proposal.is_slip = example.is_slip
        return super().judge(example.state, proposal, example.correct)

    def __getstate__(self) -> dict[str, Any]:
        """A copy begins its problem anew, since a tutor is no part of a learner."""
        return vars(self) | {"_at": None, "_attempt": None}

    def dump_habits(self) -> dict[str, Any]:
        records = [[*key, record.traces] for key, record in self._records.items()]
        return {"habits": self.repertoire.model_dump(), "habit_traces": records}

    def restore_habits(self, data: dict[str, Any]) -> None:
        for way, skill, is_right, traces in data["habit_traces"]:
            numbers = tuple((float(a), float(b), float(c)) for a, b, c in traces)
            self._records[str(way), str(skill), bool(is_right)].traces = numbers

    def _chosen(self, state: State, is_alone: bool) -> list[Proposal]:
        """In the tutor a faint habit gives way to asking. Alone, it is better than nothing."""
        attempt, mind, now = self._attempt, self._mind, self.time
        if not attempt:
            return super().propose(state)
        habit = None if attempt.way in (BLANK, IMPROVISED) else self._habit(attempt, state)
        refusals = self.log.refused.get(state)
        # A test is mostly habits that no rule can beat, and then none need be matched.
        is_unrivalled = habit and is_alone and not refusals and exp(habit[1]) > self._strongest()
        own = [] if is_unrivalled else super().propose(state)
        is_sure = bool(own) and not own[0].is_guess
        if is_alone and not is_sure:
            if attempt.way == BLANK:
                return []
            if attempt.way == IMPROVISED:
                habit = self._habit(attempt, state)
        if not habit:
            return own
        step, level = habit
        if is_sure and (not self.memory or mind.strength(own[0].rule, now) >= exp(level)):
            return own
        if not (is_alone or (level >= mind.threshold and (step.is_bug or self._transfers(step)))):
            return own
        found = mind.carry_out([mind.timed(step.move.proposal(), level)], state, now)
        return (self.untried(found, refusals) or own) if refusals else found

    def _habit(self, attempt: _Attempt, state: State) -> tuple[Due, float] | None:
        """Its next step, and that step's activation."""
        if (step := due(attempt.procedure, attempt.changes, state)) is None:
            return None
        mind, now, level = self._mind, self.time, attempt.strength
        if used := self._records.get((attempt.way, step.skill, True)):
            level = log(exp(level) + mind.strength(used, now))
        if refused := self._records.get((attempt.way, step.skill, False)):
            level -= mind.strength(refused, now)
        # One draw for each step, or a bug would get a new chance in every state that it waits in.
        return step, level + mind.noise(self._moment, -step.at)

    def _strongest(self) -> float:
        """Of its own rules. Without a memory, any of them beats a habit."""
        if self._peak[0] != (revision := self.revision):
            strengths = [self._mind.strength(rule, self.time) for rule in self.rules]
            self._peak = revision, max(strengths, default=0) if self.memory else inf
        return self._peak[1]

    def _transfers(self, step: Due) -> bool:
        """Whether its own right way with a skill is the tutor's. If not, it must learn that one."""
        return self._mind.chance(crc32(step.skill.encode()), HABIT) < self.repertoire.transfer

    def _recollect(self, problem: Problem) -> _Attempt | None:
        """With Gumbel noise on the log of its share, each way wins in just that share of races."""
        procedure = procedure_of(problem, self.domain)
        shares, steady = self.repertoire.shares(procedure), self.repertoire.consistency
        levels = {}
        for n, (way, lasting) in enumerate(self.leanings.items(), 1):
            if shares.get(way, 0) > 0:
                passing = _NORMAL.inv_cdf(self._mind.chance(self._moment, n))
                leaning = _NORMAL.cdf(sqrt(steady) * lasting + sqrt(1 - steady) * passing)
                levels[way] = log(shares[way] / -log(leaning)) if leaning < 1 else inf
        if not levels:
            return None
        way = max(levels, key=levels.__getitem__)
        bug = None if way == IMPROVISED else self.repertoire.bug(way)
        load = self.strain * self.repertoire.load * log(max(1, len(procedure.steps) / SPAN))
        # Activation follows the log of how often a thing was used, so a rare way is a weak one.
        strength = self.repertoire.strength + log(shares[way])
        return _Attempt(procedure, way, strength, load, bug, f"{self.seed} {self._moment}")


def begin(learner: Learner, problem: Problem) -> None:
    """Show a learner the problem that it is to work, which matters only to one with habits."""
    if isinstance(learner, Child):
        learner.begin(problem)
