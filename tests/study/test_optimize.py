"""The search for a curriculum, and the honesty of its verdict."""

import json
import re
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest

from simstudent import InputError, optimize, run_study
from simstudent.cli import terminal
from simstudent.optimization import trials
from simstudent.optimization.contest import Contest
from simstudent.optimization.race import Race
from simstudent.optimization.search import Search
from simstudent.optimization.verdict import verdict
from simstudent.study.source import Source

# 2 + 2 is also 2 * 2, and with a 1 or a 0 the answer looks like a copy. One of each type teaches.
MISLEADING = [f"{n} * 1" for n in range(3, 13)] + [f"{n} + 0" for n in range(3, 13)]
TEACHING = ["7 * 6", "5 + 9"]


def test_it_finds_the_few_problems_that_teach(study, tables):
    study["train"] = MISLEADING + TEACHING
    found = optimize(study, "out", budget=5, mastery=0.95, rounds=6, learners=24)
    *standard, own = (row["problems_to_target"] for row in found.summary["results"])
    assert found.is_better
    assert set(TEACHING) <= set(found.curriculum[:own])
    assert own <= 0.5 * min(needed or 99 for needed in standard)
    assert found.verdict[0] in Path("out/report.html").read_text("utf-8")

    written = tomllib.loads(Path("out/study.toml").read_text("utf-8"))
    assert written["conditions"]["optimized"]["train"] == found.curriculum
    run_study("out/study.toml", "again")
    assert tables("again")["scores.csv"] == tables("out")["scores.csv"]


def test_it_says_so_when_no_order_is_better(command):
    Path("pool.txt").write_text("7 + 6\n5 + 9\n8 + 3\n")
    options = "--pool", "pool.txt", "--budget", "2", "--rounds", "3", "--learners", "6"
    status, out, _ = command("optimize", "--domain", "sums.py", "--out", "out", *options)
    assert status == 0
    assert "nothing clearly better" in out
    assert json.loads(Path("out/optimized.json").read_text())["is_better"] is False


def test_a_draft_takes_the_problems_that_its_learner_gets_wrong(study):
    study["train"] = [f"{n} + {n + 9}" for n in range(3, 30)] + ["7 * 6"]
    plan = Contest(Source.of(study), None, 3, None).climbing()
    assert all(27 in trials.draft(plan, (learner, 3)) for learner in range(1, 6))


@pytest.mark.parametrize("options", [{}, {"mastery": 0.9}])
def test_a_winner_that_loses_gives_way_to_a_standard_order(study, monkeypatch, options):
    monkeypatch.setattr(Search, "best", lambda _: (0, 0, 0, 0))
    found = optimize(study, "out", budget=4, learners=4, **options)
    assert found.order != "optimized"
    assert {text.split()[1] for text in found.curriculum} == {"+", "*"}
    assert found.curriculum[0] in found.verdict[-1]


def test_progress_counts_the_judges_too_and_a_plain_case_needs_fewer(study):
    told = []
    study |= {"train": {"add": 9}, "test": {"add": 3}, "factors": {}}
    found = optimize(study, budget=6, progress=lambda *counts: told.append(counts))
    assert [row["learners"] for row in found.summary["results"]] == [24] * 4
    assert told == sorted(told, key=lambda counts: counts[0])
    assert all(done < total for done, total in told[:-1])
    assert told[-1][0] == told[-1][1] > 4 * 24


def test_a_log_hears_of_slow_work_and_how_long_is_left(monkeypatch, capsys):
    clock = iter([0, 0, 60])
    monkeypatch.setattr(terminal, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    with terminal.progress_bar("learners") as progress:
        progress(0, 404)
        progress(4, 404)
    assert "4 of 404 learners, about 100.0 minutes left" in capsys.readouterr().err


def test_the_search_never_meets_the_judges_learners_or_problems(study):
    contest = Contest(Source.of(study, test=["11 + 12", "13 * 14"]), None, 4, None)
    climbing, judging = contest.climbing(), contest.judging(contest.pool[:4], "", 20)
    assert not climbing.cells[0].test.listed
    assert [problem.text for problem in judging.cells[3].test.listed] == ["11 + 12", "13 * 14"]
    seeds = [{p.run(p.cells[0], n).seed for n in range(1, 500)} for p in (climbing, judging)]
    assert not seeds[0] & seeds[1]
    assert [cell.length for cell in judging.cells] == [4] * 4


def test_every_order_gets_the_budget_and_the_page_says_so(study):
    found = optimize(study | {"train": ["7 + 6", "5 + 9", "8 * 3"]}, "out", budget=4, learners=4)
    assert [row["problems"] for row in found.summary["results"]] == [4] * 4
    page = Path("out/report.html").read_text("utf-8")
    mixes = re.findall(r"by type: (.*?)\.(?:<|\s)", page)
    assert {sum(map(float, re.findall(r"[\d.]+", mix))) for mix in mixes} == {4}


def test_a_higher_step_score_is_not_better_if_the_post_test_is_worse(study):
    contest = Contest(Source.of(study, goal="step-score"), None, 2, None)
    lead = {"final_step_score": {"is_clear": True, "difference": 0.1, "interval": [0.05, 0.15]}}

    def is_better(posttest):
        row = {"domain": "sums", "learners": 24, "final_step_score": 0.5, "posttest_accuracy": 0.21}
        own = {"condition": "optimized", "final_step_score": 0.6, "posttest_accuracy": posttest}
        summary = {
            "failures": [],
            "lead": {"sums": "final_step_score"},
            "results": [row | {"condition": "blocked"}, row | own],
            "effects": [{"levels": [["blocked", "optimized"]], "measures": lead}],
        }
        return verdict(contest, summary, contest.pool[:2])[0]

    assert [is_better(0.16), is_better(0.3)] == [False, True]


@pytest.mark.parametrize("options", [{"budget": 0}, {"mastery": 95}, {"rounds": 0}])
def test_an_option_out_of_range_is_named(study, options):
    with pytest.raises(InputError, match=f"--{next(iter(options))} is"):
        optimize(study, **options)


@pytest.mark.parametrize(("test", "starts"), [({"add": 2}, 1), ({"multiply": 2}, 2)])
def test_it_starts_again_unless_nothing_is_left_to_gain(study, monkeypatch, test, starts):
    drafted, drafts = [], Race.drafts
    monkeypatch.setattr(Race, "drafts", lambda *given: drafted.append(1) or drafts(*given))
    optimize(study | {"train": {"add": 6}, "test": test, "factors": {}}, budget=3, learners=2)
    assert len(drafted) == starts
