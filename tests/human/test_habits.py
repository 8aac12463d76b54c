"""What a child brings: habits, earlier schooling, and repairs when it is stuck."""

from collections import Counter
from pathlib import Path
from statistics import fmean

import pytest

from simstudent import InputError, Student, find_domain, load, run_study
from simstudent.habits.bugs import Change, work
from simstudent.habits.procedure import Procedure
from simstudent.tutoring.replay import rewound

DOMAIN, DAY = find_domain("fraction-arithmetic"), 86_400
ACROSS = [
    {"cell": f"answer {part}", "write": f"add('{part} 1', '{part} 2')", "skips": True}
    for part in ("numerator", "denominator")
]


def child(seed, shares, settings=None, **keys):
    habits = {"kinds": [{"shares": shares}], "bugs": {"A": {"changes": ACROSS}}, **keys}
    return Student(DOMAIN, "human", seed, settings={"slip": 0} | (settings or {}), habits=habits)


def test_a_class_shows_each_way_in_its_share():
    shares = {"right": 0.5, "A": 0.25, "blank": 0.1}
    answers = Counter(child(seed, shares).answer("1/4 + 3/5") for seed in range(600))
    assert [answers[each] / 600 for each in ("17/20", "4/9", "")] == pytest.approx(
        list(shares.values()), abs=0.05
    )
    assert len(answers) > 8  # The rest improvise.


@pytest.mark.parametrize(("consistency", "repeats"), [(0, 0.3), (0.85, 0.77), (1, 1)])
def test_a_child_repeats_its_bug_as_steadily_as_its_class_does(consistency, repeats):
    children = [child(n, {"right": 0.7, "A": 0.3}, consistency=consistency) for n in range(500)]
    having = [each for each in children if each.answer("1/4 + 3/5") == "4/9"]
    assert fmean(c.answer("1/6 + 6/7") == "7/13" for c in having) == pytest.approx(
        repeats, abs=0.08
    )


def test_a_bug_gives_way_to_the_tutor_and_comes_back_after_a_delay():
    children, shown = [child(seed, {"A": 1.0}, strength=-0.7) for seed in range(20)], []
    for stage in "before", "trained", "rested":
        for seed, each in enumerate(children):
            if stage == "trained":
                each.train(DOMAIN.generate(8, seed, "same"))
            each.rest(365 * DAY * (stage == "rested"))
        shown.append(fmean(each.answer("2/7 + 3/7") == "5/14" for each in children))
    assert shown[0] == 1
    assert shown[1] < 0.2
    assert shown[2] > 0.6


def test_large_numbers_fail_more_often_and_give_a_neighbouring_fact():
    children = [child(seed, {"right": 1.0}, size_effect=0.05) for seed in range(200)]
    ones, small, large = (
        Counter(each.answer(problem) for each in children)
        for problem in ("1/9 * 8/1", "1/2 * 1/3", "1/8 * 1/9")
    )
    assert 200 == ones["8/9"] > small["1/6"] > large["1/72"] + 15
    assert large.keys() == {"1/72", "1/63", "1/81", "1/64", "1/80"}


def test_a_long_problem_is_harder_to_recall_than_a_short_one():
    exact = {"noise": 0, "threshold": -1, "threshold_spread": 0}
    children = [child(seed, {"right": 1.0}, exact, load=0.5) for seed in range(200)]
    short, long = (fmean(c.accuracy(p) for c in children) for p in ("1/4 * 3/5", "1/4 + 3/5"))
    # Eight steps cost those of over the usual strain more than the 0.5 that they have to spare.
    assert (short, long) == (1, pytest.approx(0.64, abs=0.08))


def test_a_right_way_on_paper_need_not_be_the_tutors_which_is_then_learned():
    student = child(0, {"right": 1.0}, {"noise": 0}, transfer=0)
    assert (student.answer("2/7 + 3/7"), student.accuracy("2/7 + 3/7")) == ("5/7", 0)
    assert all(step.rule for step in student.train(DOMAIN.generate(6, 0, "same")))
    assert student.accuracy("2/7 + 3/7") == 1


def test_a_rare_way_is_weaker_than_a_common_one():
    exact = {"noise": 0, "threshold": -1, "threshold_spread": 0}
    children = [child(seed, {"right": 0.7, "A": 0.3}, exact) for seed in range(30)]
    outcomes = {
        (each.answer("2/7 + 3/7"), each.attempt("2/7 + 3/7")[0].outcome) for each in children
    }
    assert outcomes == {("5/7", "correct"), ("5/14", "demonstration")}


def test_each_step_of_a_faint_habit_comes_to_mind_by_its_own_chance():
    even = {"threshold": -0.5, "threshold_spread": 0}
    solved = [child(seed, {"right": 1.0}, even).accuracy("2/7 + 3/7") for seed in range(200)]
    assert fmean(solved) == pytest.approx(0.5**3, abs=0.06)


def test_a_bug_is_reported_as_a_rule_that_came_from_before_the_tutor(study):
    habits = {"strength": 3, "kinds": [{"shares": {"A": 1}}], "bugs": {"A": {"changes": ACROSS}}}
    study |= {"preset": "human", "habits": habits, "train": {"same": 1}, "probes": 10}
    found = (run_study(study, learners=3).folder / "misconceptions.csv").read_text("utf-8")
    assert "Write denominator 1 plus denominator 2." in found
    assert "from before the tutor" in found


def test_a_child_has_no_habit_for_a_skill_that_its_class_has_not_met():
    known = child(0, {"right": 1.0}, skills=["add-numerators", "keep-denominator", "done"])
    assert (known.answer("2/7 + 3/7"), known.answer("2/3 * 5/7")) == ("5/7", "")


def test_a_saved_or_replayed_child_goes_on_as_it_would_have():
    first, later = DOMAIN.generate(8, 1), DOMAIN.generate(6, 2)
    student = child(3, {"right": 0.5, "A": 0.5}, {"slip": 0.05}, consistency=0.0, strength=0.5)
    assert any(step.rule == 0 for step in student.train(first))
    student.save("child.json")
    twin = rewound(student, len(student.learner.log.examples))
    assert [(r.skill, r.how, r.when) for r in twin.rules] == [
        (r.skill, r.how, r.when) for r in student.rules
    ]
    assert load("child.json").train(later) == student.train(later)


@pytest.mark.parametrize(
    ("change", "problem", "answer"),
    [
        (Change("difference(used(1), used(2))", "subtract", skips=True), "532 - 178", "446"),
        (Change("used(1)", "borrow-from"), "532 - 178", "464"),
        # The tens no longer need the borrow that the right way has, so it is skipped.
        (Change("used(1)", "borrow-from"), "442 - 148", "304"),
        # Nine cannot be taken from nothing, so the numbers are swapped.
        (Change("0", "borrow-into"), "52 - 19", "47"),
        (Change("9", "borrow-from", when=("is_zero(near(2, '-1'))",)), "50 - 12", "88"),
    ],
)
def test_the_rest_of_the_work_follows_from_a_changed_step(change, problem, answer):
    domain = find_domain("column-subtraction")
    assert work(Procedure(domain.read(problem), domain), (change,)).answer == answer


def test_whole_number_sums_are_overgeneralised_to_tops_and_bottoms():
    def answer(**settings):
        sums = {"problems": ["3/1 + 4/1", "5/1 + 9/1", "8/1 + 3/1"], "skills": ["add-numerators"]}
        settings |= {"noise": 0, "slip": 0, "threshold_spread": 0}
        return Student(DOMAIN, "human", settings=settings, schooling=[sums]).answer("1/4 + 3/5")

    assert (answer(), answer(guess=0), answer(threshold=3)) == ("4/9", "", "")


def test_a_cohort_gives_its_keys_and_arguments_override_them():
    Path("class.toml").write_text("format = 1\nsettings.slip = 0.2\nsettings.noise = 0.1\n")
    student = Student(DOMAIN, cohort="class.toml", settings={"slip": 0})
    own = student.learner.settings
    assert (student.preset, own.slip, own.noise) == ("human", 0, 0.1)


KINDS = "[[habits.kinds]]\nshares = { A = 0.5 }\n[habits.bugs.A]\nchanges = [{ write = %s }]"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (KINDS % '"ad(1, 2)"', "unknown operator 'ad'. Did you mean 'add'"),
        (KINDS % '"add(1)"', "add takes 2, not 1"),
        (KINDS % '"add(1,"', "write it as"),
        (KINDS % '"used(1).upper()"', "is no cell in quotes"),
        (KINDS % "3", "habits.bugs.A.changes.0.write"),
        (KINDS.replace("A = 0.5", "A = 0.5, right = 0.7") % '"1"', "add up to 1.2"),
        (KINDS.replace("A = 0.5", "rihgt = 0.5") % '"1"', "Did you mean 'right'"),
        ("habits.domain = 'fractions'\n" + KINDS % '"1"', "habits are for fractions"),
        ("[[schooling]]\nproblems = { same = -1 }", "a count from 0"),
        ("[[schooling]]\nproblems = { same = 2 }\nskills = ['add']", "unknown skill"),
    ],
)
def test_bad_habits_are_refused_with_the_mend(text, message):
    Path("class.toml").write_text(f"format = 2\n{text}")
    with pytest.raises(InputError, match=message):
        Student(DOMAIN, cohort="class.toml")
