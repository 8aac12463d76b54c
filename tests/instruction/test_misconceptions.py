import csv
from dataclasses import replace
from pathlib import Path

import pytest
import three_digit_subtraction as subtraction
from planted_bugs import BUGS, planted

from simstudent import (
    InputError,
    Student,
    find_domain,
    find_misconceptions,
    load,
    optimize,
    run_study,
)
from simstudent.misconceptions.description import _said
from simstudent.misconceptions.grouping import Grouping, Misconception
from simstudent.misconceptions.patterns import find_patterns, held
from simstudent.misconceptions.quiz import Typical, choose_quiz
from simstudent.misconceptions.situations import Feature, Situation

SIZES = dict(zip([*BUGS, "none"], [6, 5, 4, 3, 2, 4], strict=True))


@pytest.fixture(scope="module")
def groups():
    return planted(SIZES)


@pytest.fixture(scope="module")
def survey(groups):
    return find_misconceptions(groups, domain="fraction-arithmetic")


def test_five_planted_bugs_are_found_as_five(survey):
    assert len(survey.found) == 5
    for bug, row in zip(BUGS, survey.found, strict=True):
        assert row["shares"] == dict.fromkeys(SIZES, 0) | {bug: 1}
        assert row["share"] == SIZES[bug] / 24


def test_each_has_a_problem_that_its_learners_get_wrong(groups, survey):
    for bug, row in zip(BUGS, survey.found, strict=True):
        problem = find_domain("fraction-arithmetic").read(row["problem"])
        answers = [student.answer(problem) for student in groups[bug]]
        assert all(answers) and not any(map(problem.is_right_answer, answers))


def test_the_quiz_tells_them_apart(groups, survey):
    quiz = survey.quizzes["fraction-arithmetic"]["problems"]
    sheets = [{tuple(map(s.answer, quiz)) for s in students} for students in groups.values()]
    assert len(quiz) <= 4 and [len(each) for each in sheets] == [1] * 6
    assert len(set().union(*sheets)) == 6


def test_a_bug_that_is_written_two_ways_is_one(groups):
    named = groups["adds like denominators"][0]
    bare = Student(named.domain, seed=1, settings={"demonstrations": "cells"})
    bare.train(named.domain.generate(90))
    (row,) = find_misconceptions([named, bare], domain="fraction-arithmetic").found
    assert row["learners"] == 2


def test_borrowing_on_equal_digits_is_named():
    class Eager(subtraction.Subtraction):
        def must_borrow(self, n, taken):
            return self.digits[n] < taken or (n == 2 and self.digits[n] == taken)

    student = Student(replace(subtraction.domain, problem=Eager), "efficient")
    lessons = ["465 - 135", "783 - 251", "976 - 416", "342 - 122", "857 - 324", "668 - 248"]
    student.train(lessons * 2)
    problems = student.domain.generate(60, type="no-borrow")
    found = find_misconceptions(student, [p.text for p in problems], subtraction.domain).found
    assert "“decrement”" in found[0]["description"]
    assert "top ones and bottom ones are equal" in found[0]["description"]


def test_two_misconceptions_that_read_the_same_are_one(groups, survey, monkeypatch):
    find = Grouping.misconceptions

    def with_the_commonest_split(self, sheets):
        first, *others = find(self, sheets)
        halves = sorted(first.learners)[::2], sorted(first.learners)[1::2]
        return [*(Misconception([*first.symptoms], set(half)) for half in halves), *others]

    monkeypatch.setattr(Grouping, "misconceptions", with_the_commonest_split)
    found = find_misconceptions(groups, domain="fraction-arithmetic").found
    assert [row["learners"] for row in found] == [row["learners"] for row in survey.found]


def test_two_features_of_the_same_cells_are_said_once():
    here = Situation(0, *subtraction.domain.read("465 - 135").first_solution[0])
    used = Feature("{0} is odd", "used", (0,))
    named = Feature("{0} is odd", "named", (here.step.uses[0],))
    assert _said([used, named], [here]) == "top ones is odd"


def test_it_says_where_a_bug_came_from_and_what_cures_it():
    student = Student("fraction-arithmetic")
    student.watch(["2/3 * 4/7", "5/8 * 3/11", "7/9 * 2/5"])
    before = student.answer("1/7 + 3/7")
    row = find_misconceptions(student, student.domain.generate(8, type="same")).found[0]
    assert row["description"].startswith("Does “multiply-")
    assert "problem 1 (2/3 * 4/7), when it was shown" in row["origin"]
    assert f"Tutoring on {row['problem']}" in row["cure"] and "ends all" in row["cure"]
    assert student.answer("1/7 + 3/7") == before


def test_learners_who_are_right_have_none(groups):
    assert "No misconception showed" in repr(find_misconceptions(groups["none"]))


def test_a_learner_who_always_errs_is_not_said_to_have_the_narrow_bug():
    everywhere, even = 2**12 - 1, 0b010101010101
    learners = [(everywhere, even)] * 5 + [(everywhere, everywhere)] * 2
    patterns = find_patterns(learners, range(12), {even: Feature("it is even")})
    held_by = [[patterns[n].features for n in held(patterns, *each)] for each in learners]
    assert held_by == [[(Feature("it is even"),)]] * 5 + [[()]] * 2


def test_a_quiz_admits_what_it_cannot_tell_apart():
    right, wrong = [Typical("1", 1), Typical("2", 1)], [Typical("1", 1), Typical("9", 1)]
    assert choose_quiz([right, wrong, wrong]) == ([1], [(1, 2)])


def test_a_study_writes_its_misconceptions(tmp_path):
    study = {
        "domain": "fraction-arithmetic",
        "test": {"same": 2, "different": 2, "multiply": 2},
        "learners": 5,
        "keep_learners": 4,
        "conditions": {
            "products": {"train": {"multiply": 8}},
            "all": {"train": {"same": 9, "different": 9, "multiply": 9}, "order": "shuffled"},
        },
    }
    results = run_study(study, tmp_path / "run")
    with (results.folder / "misconceptions.csv").open(encoding="utf-8") as file:
        first = next(csv.DictReader(file))
    assert (first["condition"], float(first["share"])) == ("products", 1)
    learner = load(results.folder / "learners" / "fraction-arithmetic-products-1.json")
    problem = learner.domain.read(first["problem"])
    assert not problem.is_right_answer(learner.answer(problem))
    assert first["description"] in (results.folder / "report.html").read_text(encoding="utf-8")
    stored = find_misconceptions(results.folder).found[0]
    assert stored["description"] == first["description"]
    assert stored["over_time"]["products"][-1] == 1 and len(stored["over_time"]["all"]) == 4
    products, everything = results.summary["results"]
    assert products["misconceptions"] > everything["misconceptions"]


def test_a_search_for_the_fewest_does_not_teach_nothing(tmp_path):
    mix = {"same": 4, "different": 4, "multiply": 4}
    study = {"domain": "fraction-arithmetic", "train": mix, "test": mix}
    found = optimize(study, tmp_path, goal="misconceptions", budget=6, rounds=7, learners=6)
    assert "number of misconceptions" in found.verdict[0]
    assert found.summary["results"][-1]["posttest_accuracy"] > 0.5


@pytest.mark.parametrize(
    ("learners", "problems", "message"),
    [([], 9, "one or more"), (["x"], 9, "one or more"), (None, 1, "at least two")],
)
def test_bad_input_is_refused(learners, problems, message):
    with pytest.raises(InputError, match=message):
        find_misconceptions(Student("fractions") if learners is None else learners, problems)


def test_a_stored_survey_opens():
    survey = find_misconceptions(Path(__file__).parents[1] / "stored" / "misconceptions-1")
    assert survey.found[0]["share"] == 1
    assert survey.found[0]["description"] in " ".join(repr(survey).split())
