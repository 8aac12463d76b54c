"""A survey of one domain's learners: their misconceptions in words, with shares and a quiz."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from math import ceil
from typing import Any

from simstudent.misconceptions import story
from simstudent.misconceptions.description import described
from simstudent.misconceptions.grouping import Grouping, Misconception, Paper, Sheet
from simstudent.misconceptions.probes import Work
from simstudent.misconceptions.quiz import Typical, choose_quiz
from simstudent.misconceptions.situations import Situation, Situations
from simstudent.tutoring.student import Student
from simstudent.tutors.domain import Problem
from simstudent.world.elements import Action
from simstudent.world.functions import Predicate

Row = dict[str, Any]
Finder = Callable[[int], tuple[str, Student]]
"""Gives a learner's name, and the learner, by its place among those added."""

RAREST, CLASS = 0.02, 10
"""To be listed, it takes this share of some condition; and in a class so large, two learners."""
COMMON, MOST_STORIES = 8, 12
"""So many of the commonest get a place in the quiz, and an origin and a cure."""
RELIABLE = 0.9
"""The share of a misconception's learners that its problem should catch."""


class Survey:
    def __init__(self, probes: Sequence[Problem], predicates: Iterable[Predicate]) -> None:
        self.probes, self._grouping = probes, Grouping(Situations(probes, predicates))
        self._conditions: list[str] = []
        self._sheets: list[Sheet] = []
        self._courses: dict[str, list[list[Sheet]]] = defaultdict(list)
        self.counts: list[int] = []
        """How many misconceptions each learner has, once the results are out."""

    def add(self, condition: str, works: Sequence[Sequence[Work]]) -> None:
        """One learner's papers at the end of training, after any from earlier stages."""
        sheets = list(map(self._grouping.sheet, works))
        self._conditions.append(condition)
        self._sheets.append(sheets[-1])
        if len(sheets) > 1:
            self._courses[condition].append(sheets)

    def results(self, student: Finder, replays: int) -> Row:
        """At most `replays` learners have their past lived again, since that is dear."""
        sizes, found, rare = Counter(self._conditions), [], 0
        self.counts = [0] * len(self._sheets)
        for each in self._distinct(self._grouping.misconceptions(self._sheets)):
            counts = Counter(self._conditions[learner] for learner in each.learners)
            shares = {condition: counts[condition] / size for condition, size in sizes.items()}
            for learner in each.learners:
                self.counts[learner] += 1
            is_shared = len(each.learners) > 1 or len(self._sheets) < CLASS
            if is_shared and max(shares.values()) >= RAREST:
                found.append((each, self._row(each) | {"shares": shares}))
            else:
                rare += 1
        self._follow(found)
        self._tell_stories(found[:MOST_STORIES], student, replays)
        return {
            "probes": len(self.probes),
            "learners": dict(sizes),
            "followed": {condition: len(each) for condition, each in self._courses.items()},
            "found": [row for _, row in found],
            "rare": rare,
            "quiz": self._quiz([each for each, _ in found[:COMMON]]),
        }

    def _distinct(self, found: Sequence[Misconception]) -> list[Misconception]:
        """Those that a teacher would read in the same words are one."""
        merged: dict[object, Misconception] = {}
        for each in found:
            words = self._described(each, has_others=False) if len(each.learners) > 1 else each
            if (first := merged.setdefault(words, each)) is not each:
                first.symptoms += each.symptoms
                first.learners |= each.learners
        return sorted(merged.values(), key=lambda each: -len(each.learners))

    def _described(self, misconception: Misconception, has_others: bool) -> str:
        symptoms, shows = misconception.symptoms, self._grouping.shows
        papers = (paper for n in sorted(misconception.learners) for paper in self._sheets[n])
        symptom = next((s for s in symptoms if s.pattern.features is not None), symptoms[0])
        shown = Counter(paper for paper in papers if shows(paper, [symptom]))
        cases = [(self._situation(paper), paper.work) for paper, _ in shown.most_common()]
        return described(cases, symptom.pattern, self._grouping.situations, has_others)

    def _row(self, misconception: Misconception) -> Row:
        sheets = [self._sheets[learner] for learner in sorted(misconception.learners)]
        symptoms, shows = misconception.symptoms, self._grouping.shows

        def caught(probe: int) -> list[str]:
            answers = [sheet[probe].work.answer for sheet in sheets]
            return [each for each in answers if not self.probes[probe].is_right_answer(each)]

        def clarity(probe: int) -> tuple[float, ...]:
            showing = sum(shows(sheet[probe], symptoms) for sheet in sheets)
            wrong, enough = caught(probe), ceil(RELIABLE * len(sheets))
            written = sum(map(bool, wrong))
            steps = len(self.probes[probe].first_solution)
            return showing > 0, min(len(wrong), enough), min(written, enough), showing, -steps

        probe = max(range(len(self.probes)), key=clarity)
        papers = Counter(sheet[probe] for sheet in sheets if shows(sheet[probe], symptoms))
        paper = papers.most_common(1)[0][0]
        return {
            "description": self._described(misconception, has_others=len(symptoms) > 1),
            "example": self._example(paper),
            "rule": paper.work.how,
            "problem": self.probes[probe].text,
            "caught": len(caught(probe)) / len(sheets),
            "learners": len(sheets),
            "share": len(sheets) / len(self._sheets),
            "learner": "",
            "origin": "",
            "cure": "",
        }

    def _situation(self, paper: Paper) -> Situation:
        assert paper.erred is not None
        return self._grouping.situations.all[paper.erred]

    def _error(self, paper: Paper) -> story.Error:
        probe, state, step = self._situation(paper)
        wrong = Action(paper.work.cell, paper.work.text)
        return story.Error(self.probes[probe], state, wrong, step.action)

    def _example(self, paper: Paper) -> str:
        problem, state, wrong, right = self._error(paper)
        answer, key = paper.work.answer, problem.right_answer
        end = f"It answers {answer}, not {key}." if answer else "It ends with no answer."
        steps = f"{story.doing(wrong, state)}, where the right step is {story.doing(right, state)}"
        return f"On {problem.text}, its first error is {steps}. {end}"

    def _follow(self, found: Sequence[tuple[Misconception, Row]]) -> None:
        """Each one's share at each stage, among the learners that were probed along the way."""
        for _, row in found:
            row["over_time"] = {}
        for condition, courses in self._courses.items():
            stages = [
                [set(self._grouping.symptoms(sheet)) for sheet in sheets]
                for sheets in zip(*courses, strict=True)
            ]
            for each, row in found:
                row["over_time"][condition] = [
                    sum(not own.isdisjoint(each.symptoms) for own in stage) / len(stage)
                    for stage in stages
                ]

    def _tell_stories(
        self, found: Sequence[tuple[Misconception, Row]], student: Finder, replays: int
    ) -> None:
        """Each is told of one learner, and as few learners as may be tell them all."""
        left = list(found)
        while left:
            holders = sorted(left[0][0].learners)
            teller = max(holders, key=lambda n: sum(n in each.learners for each, _ in left))
            own, errors = [(m, row) for m, row in left if teller in m.learners], []
            for each, row in own:
                papers = (p for p in self._sheets[teller] if self._grouping.shows(p, each.symptoms))
                errors.append(
                    sorted(map(self._error, papers), key=lambda e: e.problem.text != row["problem"])
                )
            (name, learner), firsts = student(teller), [made[0] for made in errors]
            if (replays := replays - 1) >= 0:
                origins = story.origins(learner, firsts)
            else:
                origins = [story.rule_origin(learner, error) for error in firsts]
            for (_, row), origin, made in zip(own, origins, errors, strict=True):
                row |= {"learner": name, "origin": origin, "cure": story.cure(learner, made)}
            left = [(each, row) for each, row in left if teller not in each.learners]

    def _quiz(self, common: Sequence[Misconception]) -> Row:
        """Number 0 is a learner with no misconception, and the rest count from 1."""
        groups = [[Typical(probe.right_answer, 1) for probe in self.probes]]
        for each in common:
            groups.append([])
            for n, probe in enumerate(self.probes):
                answers = Counter(self._sheets[learner][n].work.answer for learner in each.learners)
                answer, count = answers.most_common(1)[0]
                answer = probe.right_answer if probe.is_right_answer(answer) else answer
                groups[-1].append(Typical(answer, count / len(each.learners)))
        chosen, confused = choose_quiz(groups)
        return {
            "problems": [self.probes[probe].text for probe in chosen],
            "answers": [[group[probe].answer for probe in chosen] for group in groups],
            "shares": [[group[probe].share for probe in chosen] for group in groups],
            "confused": list(map(list, confused)),
        }
