"""A learner together with its domain: what a script trains, tests and saves."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from itertools import accumulate
from random import Random
from typing import TYPE_CHECKING, Any

from simstudent.errors import InputError, unknown
from simstudent.files import PathLike
from simstudent.habits.child import Child, begin
from simstudent.learner.learner import Learner
from simstudent.learner.rule import Rule
from simstudent.learner.settings import Settings
from simstudent.tutoring import presets
from simstudent.tutoring.alone import work_alone
from simstudent.tutoring.classmate import Classmate
from simstudent.tutoring.garbage import collecting_seldom
from simstudent.tutoring.loop import Session, Transaction, is_unaided
from simstudent.tutoring.prior import Choice, prior_knowledge
from simstudent.tutoring.schooling import familiar_types, school
from simstudent.tutoring.scoring import StepTest
from simstudent.tutors.domain import Domain, Problem
from simstudent.tutors.plugins import find_domain
from simstudent.tutors.problems import read_all
from simstudent.tutors.tutor import MAX_STEPS
from simstudent.world.grammar import Grammar
from simstudent.world.knowledge import PriorKnowledge

if TYPE_CHECKING:
    from simstudent.habits.repertoire import Repertoire

Problems = str | Problem | Iterable[str | Problem]


class Student:
    _classmate: Classmate | None = None
    _repertoire: "Repertoire | None" = None

    def __init__(
        self,
        domain: Domain | PathLike,
        preset: str | None = None,
        seed: int = 0,
        *,
        settings: Mapping[str, Any] | None = None,
        grammar: str | Grammar = "hand-written",
        operators: Choice = "domain",
        predicates: Choice = "domain",
        familiar: Mapping[str, float] | None = None,
        habits: Mapping[str, Any] | None = None,
        schooling: Sequence[Mapping[str, Any]] | None = None,
        cohort: PathLike | None = None,
    ) -> None:
        """The preset is `classic`, or its cohort's. Other arguments override the cohort's too.

        `familiar` is the chance that it has practised each type of problem before.
        """
        keys = {} if cohort is None else _cohort(cohort)
        self.domain, self.preset = find_domain(domain), preset or keys.get("preset", "classic")
        if keys.get("familiar"):
            familiar = {**keys["familiar"], **(familiar or {})}
        if habits := keys.get("habits") if habits is None else habits:
            from simstudent.habits.repertoire import Repertoire

            self._repertoire = Repertoire.of(habits)
            self._repertoire.check(self.domain)
        knowledge = prior_knowledge(self.domain, grammar, operators, predicates, seed)
        own, self.instruction = presets.preset(self.preset).changed(
            {**keys.get("settings", {}), **(settings or {})}
        )
        self.learner = self.new_learner(knowledge, own, seed)
        self.problems: dict[int, str] = {}
        """The text of each problem that it has learned from, by its number in the learner's log."""
        schooling = keys.get("schooling", ()) if schooling is None else schooling
        if familiar is None and own.familiarity and not (habits or schooling):
            familiar = dict.fromkeys(familiar_types(self.domain), own.familiarity)
        if familiar or schooling:
            school(self, familiar or {}, schooling)

    @property
    def rules(self) -> list[Rule]:
        return self.learner.rules

    @collecting_seldom()
    def train(self, problems: Problems, shown: float = 0) -> list[Transaction]:
        """Tutor it on each problem in turn, after the first share of its steps is `shown`."""
        if not 0 <= shown <= 1:
            raise InputError(f"shown is a share of the steps, from 0 to 1, not {shown!r}")
        return [t for problem in self.read(problems) for t in self._work(problem, shown)]

    @collecting_seldom()
    def watch(self, problems: Problems, erroneous: bool = False) -> list[Transaction]:
        """Have it study each problem as a worked example, perhaps with errors marked as wrong."""
        return [t for problem in self.read(problems) for t in self._work(problem, 1, erroneous)]

    def instruct(self, **changes: Any) -> None:
        """Change how it is tutored from now on: `feedback`, `demonstrations` or `tutor_error`."""
        for name in changes.keys() - (names := asdict(self.instruction).keys()):
            raise unknown("setting of the tutor", name, names)
        self.instruction = replace(self.instruction, **changes)

    def answer(self, problem: str | Problem) -> str:
        """What it writes as the answer when it works alone, or "" if it gives up."""
        return work_alone(self.learner, self.read(problem)[0]).answer

    def test(self, problems: Problems) -> float:
        """Its mean step score on these problems. It learns nothing from them."""
        return StepTest(self.read(problems), self.learner.seed).score(self.learner)

    def attempt(self, problem: str | Problem) -> list[Transaction]:
        """Its first try at each step of a problem, with no feedback."""
        return self._work(self.read(problem)[0], learn=False)

    def accuracy(self, problems: Problems) -> float:
        """The share of these problems that it solves with no error and no help."""
        solved = [is_unaided(self.attempt(problem)) for problem in self.read(problems)]
        return sum(solved) / len(solved)

    def rest(self, seconds: float) -> None:
        """Let time pass, as before a delayed test. It matters only to a learner that forgets."""
        self.learner.rest(seconds)

    def save(self, path: PathLike) -> None:
        from simstudent.tutoring.storage import save

        save(self, path)

    def read(self, problems: Problems) -> list[Problem]:
        """Problems from text, all checked before any is used."""
        given = [problems] if isinstance(problems, str | Problem) else list(problems)
        texts = [(f"problem {n}", p, "") for n, p in enumerate(given, 1) if isinstance(p, str)]
        read = iter(read_all(self.domain, texts))
        return [next(read) if isinstance(problem, str) else problem for problem in given]

    def new_learner(self, knowledge: PriorKnowledge, settings: Settings, seed: int) -> Learner:
        """One that has learned nothing yet, with this student's habits."""
        if self._repertoire is None:
            return Learner(knowledge, settings, seed)
        return Child(knowledge, settings, seed, self._repertoire, self.domain)

    def _work(
        self, problem: Problem, shown: float = 0, erroneous: bool = False, learn: bool = True
    ) -> list[Transaction]:
        learner = self.learner
        # The tutor's choices follow from the log, so a loaded learner goes on as it would have.
        rng = Random(f"{learner.seed} {len(learner.log.examples)}")
        clock = learner.time + learner.time_away
        steps = MAX_STEPS if shown == 1 else shown and round(shown * len(problem.first_solution))
        classmate = None
        if erroneous:
            if self._classmate is None or self._classmate.of is not learner:
                self._classmate = Classmate(learner)
            classmate = self._classmate
            classmate.catch_up()
        session = Session(learner, self.instruction, problem.start, learn)
        begin(learner, problem)
        if learn:
            self.problems[learner.log.problem] = problem.text
        transactions = session.run(problem, rng, int(steps), classmate)
        if not (learn and self.learner.memory):
            return transactions
        ends = accumulate(t.latency or 0 for t in transactions)
        return [t._replace(time=clock + end) for t, end in zip(transactions, ends, strict=True)]

    def __repr__(self) -> str:
        examples = len(self.learner.log.examples)
        known = f"{len(self.rules)} rules, {examples} examples"
        return f"<{self.preset} student of {self.domain.name}: {known}>"


def _cohort(name: PathLike) -> dict[str, Any]:
    from simstudent.tutoring.cohort import find_cohort, read_cohort

    return read_cohort(find_cohort(str(name)))
