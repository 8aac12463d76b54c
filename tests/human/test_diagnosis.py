"""Reading a pretest, and finding the bugs in it."""

from pathlib import Path
from random import Random
from statistics import fmean

import numpy as np
import polars as pl
import pytest
from invented_bugs import FRACTIONS, SUBTRACTION, pretest

from simstudent import InputError, Student, find_domain
from simstudent.diagnosis import tables
from simstudent.diagnosis.diagnosis import Diagnosis
from simstudent.diagnosis.pretest import CORRECT, read_pretest
from simstudent.diagnosis.students import consistency, holders

FRACTION = find_domain("fraction-arithmetic")
COUNTS = (
    "problem,answer,students\n2/5 + 4/5,6/5,6\n2/5 + 4/5,6/10,3\n1/2 * 3/2,3/4,7\n1/2 * 3/2,,2\n"
)


@pytest.fixture(autouse=True)
def _a_short_search(monkeypatch):
    monkeypatch.setattr("simstudent.diagnosis.answer_bugs._BUDGET", 30_000)
    monkeypatch.setattr("simstudent.diagnosis.step_bugs._BUDGET", 10_000)


def read(text, encoding="utf-8"):
    Path("pretest.csv").write_text(text, encoding=encoding, newline="")
    return read_pretest("pretest.csv", FRACTION)


def simulated(domain, shares, noise=0.05):
    problems = [p for kind in domain.generators for p in domain.generate(4, 0, kind)]
    right = {problem.text: problem.right_answer for problem in problems}
    return pl.DataFrame(pretest(right, shares, 40, noise, Random(0)))


@pytest.mark.parametrize(
    "text",
    [
        COUNTS,
        "Period 3\r\n\r\n" + COUNTS.replace(",", ";").replace("\n", "\r\n").title(),
        COUNTS.replace("6/5,6", '1 1/5,2\n2/5+4/5,1.2,1\n2/5 + 4/5,"1,2",1\n2/5 + 4/5,1⅕,2'),
        COUNTS.replace("6/10,3", "6 / 10,2\n2/5 + 4/5,3/5,1").replace(",,2", ",?,1\n1/2 × 3/2,,1"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_pretest_reads_the_same_however_it_is_saved_or_spelt(text, encoding):
    assert read(text, encoding).counts == [{CORRECT: 6, "6/10": 3}, {CORRECT: 7, "": 2}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (COUNTS.replace("students", "score"), "needs the columns problem, answer, and either"),
        (COUNTS.replace("6/10,3", "6/10,some"), "line 3: students is a whole number"),
        (COUNTS.replace("6/10", "10-Jun"), "line 3: .* is a date"),
        (COUNTS.replace("1/2 * 3/2,3/4", "Q7,3/4"), "line 4.*'Q7'"),
        (COUNTS.replace("1/2 * 3/2,3/4", ",3/4"), "line 4: it has no problem"),
        (COUNTS[: COUNTS.index("1/2")], "too small to say anything.* it has 9 and 1"),
        ("student,problem,answer\n", "too small to say anything"),
        ("student,problem,answer\na,1/2 + 1/2,1\na,1/2+1/2,2/4\n", "line 3: 'a' has another"),
    ],
)
def test_a_bad_pretest_is_refused_with_the_line_and_the_mend(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("name", "first", "second", "problem"),
    [
        ("fraction-arithmetic", "adds crosswise", "converts only the first", "3/7 + 2/11"),
        ("column-subtraction", "smaller from larger", "never pays back", "6243 - 1578"),
    ],
)
def test_invented_bugs_are_found_with_who_has_them_and_show_on_a_new_problem(
    name, first, second, problem
):
    domain, ways = find_domain(name), FRACTIONS | SUBTRACTION
    shares = {ways[first]: 0.3, ways[second]: 0.2}
    diagnosis = Diagnosis(read_pretest(simulated(domain, shares), domain))
    having = ["".join(own) for own in holders(diagnosis).values()]
    assert having == ["A"] * 12 + ["B"] * 8 + [""] * 20
    assert consistency(diagnosis) > 0.95
    keys = {"settings": {"slip": 0}, "habits": diagnosis.habits(0, 0)}
    answers = [Student(domain, "human", seed, **keys).answer(problem) for seed in range(300)]
    for way, share in shares.items():
        assert fmean(each == way(problem) for each in answers) == pytest.approx(share, abs=0.08)


@pytest.mark.parametrize("name", ["fraction-arithmetic", "column-subtraction"])
def test_careless_errors_make_no_bug(name):
    domain = find_domain(name)
    assert not Diagnosis(read_pretest(simulated(domain, {}, noise=0.2), domain)).bugs


def test_a_pretest_with_no_stray_answers_rules_out_failures_of_its_large_facts():
    def misfit(*problems):
        rows = "".join(f"{problem},{answer},30\n" for problem, answer in problems)
        diagnosis = Diagnosis(read(f"problem,answer,students\n{rows}"))
        return diagnosis.misfit(np.zeros(1), np.array([0.02]))[0]

    assert misfit(("1/9 * 8/1", "8/9"), ("7/1 * 1/5", "7/5")) == pytest.approx(0, abs=0.01)
    assert misfit(("7/9 * 8/5", "56/45"), ("7/8 * 9/5", "63/40")) > 5


def test_a_common_answer_that_nothing_explains_is_counted_and_listed():
    diagnosis = Diagnosis(read(COUNTS + "1/2 * 3/2,no idea why,5\n1/2 * 3/2,977/613,4\n"))
    listed = [["1/2 * 3/2", "no idea why", "5"], ["1/2 * 3/2", "977/613", "4"]]
    assert tables.unexplained(diagnosis).rows[:2] == listed


def test_the_command_prints_the_diagnosis_and_writes_a_cohort_and_each_students_bugs(command):
    table = simulated(FRACTION, {FRACTIONS["multiplies tops, adds bottoms"]: 0.25})
    table.with_columns(pl.col("student").replace("child 0", "=<b>")).write_csv("pretest.csv")
    options = "--domain", FRACTION.name, "--learners", "20", "--out", "out"
    status, out, _ = command("calibrate", "--pretest", "pretest.csv", *options)
    assert status == 0
    assert "type multiply, writes denominator 1 plus denominator 2 in answer denominator." in out
    assert "'=<b>,A (4 of 4)" in Path("out/students.csv").read_text("utf-8")
    assert "=&lt;b&gt;" in Path("out/report.html").read_text("utf-8")
    students = (Student(FRACTION, seed=seed, cohort="out/cohort.toml") for seed in range(30))
    assert {"10/21", "10/10"} <= {student.answer("2/3 * 5/7") for student in students}
