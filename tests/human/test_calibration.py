"""Reading a real class, and fitting a cohort to it."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

from simstudent import InputError, calibrate, find_domain, run_study
from simstudent.calibration.posterior import Posterior
from simstudent.calibration.real_class import read_class
from simstudent.tutoring.cohort import read_cohort

TABLE = "type,accuracy,students\nsame,0.25,20\nsame,0.5,20\nmultiply,0.1,20\nsame,0.75,18\n"
ACCURACY = {("same", 1): 0.25, ("same", 2): 0.5, ("same", 3): 0.75, ("multiply", 1): 0.1}


@pytest.fixture(autouse=True)
def _short_chains(monkeypatch):
    monkeypatch.setattr("simstudent.calibration.posterior._STEPS", 90)


def read(text, encoding="utf-8"):
    Path("class.csv").write_text(text, encoding=encoding, newline="")
    return read_class("class.csv", find_domain("fraction-arithmetic"), {}, {})


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        TABLE.replace("students", "N"),
        "Period 3\r\n\r\n" + TABLE.replace(",", ";").replace(".", ",").replace("\n", "\r\n"),
        "Problem,% correct\n1/5 + 2/5,25\n1/7 + 3/7,50\n2/3 * 4/5,10\n2/9 + 5/9,75\n",
        "Problem\tType\tAccuracy\n4\tSame\t75%\n1\tSame\t25%\n2\tSame\t50%\n3\tMultiply\t10%\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_table_reads_the_same_however_it_is_saved(text, encoding):
    real = read(text, encoding)
    assert real.accuracy == ACCURACY
    assert [kind for kind, _ in real.curricula[0]] == ["same", "same", "multiply", "same"]


def test_a_problem_in_a_log_is_right_only_if_all_of_its_steps_are():
    problems = ["1/5 + 2/5", "1/7 + 3/7", "2/3 * 4/5", "2/9 + 5/9"]
    rows = [
        f"{student},{problem},{int(student == 'ann' or n > 1 or step)}"
        for student in ("ann", "bo")
        for n, problem in enumerate(problems)
        for step in (0, 1)
    ]
    real = read("\n".join(["student,problem,correct", *rows]))
    assert list(real.accuracy.values()) == [0.5, 0.5, 1, 1]
    assert (real.size, real.spread) == (2, pytest.approx(0.5 / 2**0.5))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TABLE.replace("0.5", "50"), "line 3: accuracy is a number from 0 to 1"),
        (TABLE.replace("multiply", "multipy"), "line 4: .* Did you mean 'multiply'"),
        (TABLE.replace("accuracy", "score"), "needs the columns accuracy, and problem or type"),
        (TABLE.replace("accuracy", "percent correct"), "no accuracy is above 1%"),
        ("number,type,accuracy\n3,same,.8\n,same,.6\n1,same,.4\n", "line 3: number is a number"),
        ("number,type,accuracy\n1,same,.4\n2,same,.6\n1,same,.3\n", "lines 2 and 4 have the same"),
        ("class,type,accuracy\nA,same,.4\nA,same,.6\nB,same,.3\n", "it has 2 classes"),
        ("N,type,accuracy\n1,same,.4\n2,same,.6\n3,same,.7\n", "Call it number or students"),
        (TABLE.removesuffix("same,0.75,18\n"), "needs 4 problems or more, and it has 3"),
        (
            "student,problem,correct\na,1/5 + 2/5,1\n" + "".join(f"a,P{n},1\n" for n in range(9)),
            r"(?s)cannot read 9 of its 10 problems.*line 3: 'P0'.*line 7: 'P4'[^\n]*$",
        ),
    ],
)
def test_bad_data_is_refused_with_the_line_and_the_mend(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_intervals_hold_the_truth_and_are_wide_only_where_results_say_nothing():
    def results(x, rng):
        means = np.column_stack([x[:, 0], x[:, 1] ** 2, x[:, 0] - x[:, 1]])
        return means + rng.normal(0, 0.3, means.shape)

    def terms(x):
        return np.column_stack([np.ones(len(x)), x, x**2])

    held = []
    for rng in map(np.random.default_rng, range(20)):
        truth, posterior = rng.uniform(0.1, 0.9, 3), Posterior(3, terms, 40, rng)
        seen = results(np.tile(truth, (40, 1)), rng).mean(axis=0)
        for _ in range(2):
            tried = posterior.propose(100)
            posterior.update(tried, terms(tried), results(tried, rng) - seen)
        low, high = posterior.intervals().T
        held += list((low <= truth) & (truth <= high))[:2]
        assert high[2] - low[2] > 2 * (high[0] - low[0])
    assert np.mean(held) >= 0.88


def test_a_result_that_no_learner_varies_in_does_not_rule_the_fit_which_new_learners_settle():
    rng = np.random.default_rng(0)
    posterior = Posterior(1, lambda x: np.column_stack([np.ones(len(x)), x]), 40, rng)
    tried = posterior.propose(200)
    results = np.column_stack([tried[:, 0] - rng.normal(0.3, 0.2, 200), 0.02 * tried - 0.1])
    posterior.update(tried, posterior.mean_terms(tried), results, least=np.array([0.04, 0.09]))
    assert posterior.estimate == pytest.approx(0.3, abs=0.05)

    near = np.tile(posterior.estimate, (200, 1))
    posterior.settle(posterior.mean_terms(near), np.tile([0.04, -0.094], (200, 1)), 1, 1)
    assert posterior.estimate == pytest.approx(near[0] - 0.04, abs=0.015)


def test_it_recovers_a_known_cohort_and_its_clock_from_a_log(study):
    known = {"preset": "human", "settings": {"slip": 0.1, "pace": 3}, "familiar": {"same": 0.9}}
    study |= known | {"train": {"same": 6}, "test_every": 0, "keep_learners": 0, "probes": 0}
    result = calibrate(run_study(study, learners=100).folder, study["domain"], learners=60)
    for name, truth in ("slip", 0.1), ("pace", 3), ("familiar.same", 0.9):
        low, high = result.intervals[name]
        assert 0 < low <= truth <= high
    assert result.cohort["settings"]["pace"] == pytest.approx(3, rel=0.2)
    assert not result.faults
    assert read_cohort(result.folder / "cohort.toml") == result.cohort


def test_an_interrupted_calibration_goes_on_and_comes_to_the_same():
    def stop(done, _):
        if done == 60:
            raise KeyboardInterrupt

    Path("class.csv").write_text(TABLE.replace("multiply", "same"))
    arguments, steps = ("class.csv", "fraction-arithmetic"), []
    with pytest.raises(KeyboardInterrupt):
        calibrate(*arguments, "out", learners=20, progress=stop)
    with pytest.raises(InputError, match="unfinished calibration with other data, options"):
        calibrate(*arguments, "out", learners=20, seed=1)
    resumed = calibrate(*arguments, "out", learners=20, progress=lambda done, _: steps.append(done))
    assert steps == [60, 80, 100, 120]
    assert {path.name for path in resumed.folder.iterdir()} == {"cohort.toml", "report.html"}
    assert resumed.cohort == calibrate(*arguments, learners=20).cohort


def test_a_bad_fit_says_so_first_and_a_name_stays_text(command):
    zigzag = pl.DataFrame({"type": "same", "accuracy": [1.0, 0.0] * 2, "students": 100})
    zigzag.write_csv("a&b.csv")
    arguments = "calibrate", "a&b.csv", "--domain", "fraction-arithmetic", "--learners", "20"
    status, out, _ = command(*arguments, "--out", "out")
    page = Path("out/report.html").read_text("utf-8")
    assert status == 0
    assert out.startswith("This calibration fits badly.")
    assert page.index("fits badly") < page.index("<h1>A cohort for a&amp;b.csv")

    cohort = Path("out/cohort.toml").read_text("utf-8")
    status, _, message = command(*arguments, "--out", "out", "--seed", "1")
    assert (status, "not empty" in message) == (2, True)
    assert Path("out/cohort.toml").read_text("utf-8") == cohort
