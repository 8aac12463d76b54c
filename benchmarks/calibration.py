"""Calibration: `python benchmarks/calibration.py TABLE [PRETEST.csv ...]` prints a table.

`fit`, `halves` and `steadiness` take real children's answers. The results say where to find them.
"""

import csv
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import chdir
from math import sqrt
from pathlib import Path
from random import Random
from statistics import fmean, stdev
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any

import invented_bugs
import polars as pl
from help_needed import row

from simstudent import Student, calibrate, find_domain, run_study
from simstudent.calibration.real_class import read_class
from simstudent.calibration.retest import overlap
from simstudent.cli.terminal import show
from simstudent.diagnosis.pretest import CORRECT, read_pretest
from simstudent.files import shipped
from simstudent.study.plan import Plan
from simstudent.study.simulation import simulate
from simstudent.study.source import Source

STUDY, DOMAIN = "classroom-fractions", find_domain("fraction-arithmetic")
TABLE = shipped(".csv")[f"{STUDY}-blocked"]
CLASSES, SIZE = 20, 39


def classroom() -> None:
    """The shipped study with 300 learners in each condition: the fit, and the predictions."""
    real, plan = read_class(TABLE, DOMAIN, {}, {}), Plan(Source.of(STUDY, probes=0))
    row("Condition", *DOMAIN.generators, "all", "SD", "post-test", "RMSE")
    for cell in plan.cells:
        courses = [simulate(plan.run(cell, n), plan.study) for n in range(1, 301)]
        lessons = [lesson for course in courses for lesson in course.lessons]
        means = [
            fmean(x.is_unaided for x in lessons if x.problem.type == kind)
            for kind in DOMAIN.generators
        ]
        own = [fmean(x.is_unaided for x in course.lessons) for course in courses]
        post = fmean(course.measures["posttest_accuracy"] for course in courses)
        curve = [fmean(c.lessons[n].is_unaided for c in courses) for n in range(len(real.accuracy))]
        error = sqrt(
            fmean((a - b) ** 2 for a, b in zip(curve, real.accuracy.values(), strict=True))
        )
        figures = *means, fmean(own), stdev(own), post, *[error] * (cell.condition == "blocked")
        row(cell.condition, *(f"{each:.3f}" for each in figures))


def fit(pretest: Path) -> None:
    """Calibrate on the blocked class and its pretest, with the default number of learners."""
    start = process_time()
    result = calibrate(TABLE, DOMAIN.name, pretest=pretest)
    print(f"{process_time() - start:.0f} CPU seconds")
    for table in result.tables:
        show(table)
    print(
        *result.faults, *result.notes, (result.folder / "cohort.toml").read_text("utf-8"), sep="\n"
    )


def halves(*pretests: Path) -> None:
    """Fit one problem of each kind, and set 1,000 of that cohort the others."""
    row("File", "Fitted on", "Overlap", "Children", "Cohort", "Children, on the fitted half")
    for path in pretests:
        table = pl.DataFrame(list(csv.DictReader(path.read_text("utf-8").splitlines())))
        kinds = defaultdict(list)
        for problem in map(DOMAIN.read, table["problem"].unique(maintain_order=True)):
            bottoms = {problem.start.text(f"denominator {n}") for n in (1, 2)}
            kinds[problem.type, len(bottoms)].append(problem.text)
        parts = [
            table.filter(pl.col("problem").is_in(own)) for own in zip(*kinds.values(), strict=True)
        ]
        for name, (fitted, other) in {"first": parts, "second": parts[::-1]}.items():
            cohort = calibrate(pretest=fitted, domain=DOMAIN.name, learners=20).cohort
            students = [Student(DOMAIN, seed=seed, **cohort) for seed in range(1000)]
            real = read_pretest(other, DOMAIN)
            ours = [
                Counter(real.counted(at, student.answer(each.problem)) for student in students)
                for at, each in enumerate(real.procedures)
            ]
            accuracies = map(_accuracy, (real.counts, ours, read_pretest(fitted, DOMAIN).counts))
            row(path.name, name, *(f"{n:.3f}" for n in (overlap(real.counts, ours), *accuracies)))


def _accuracy(counts: Sequence[Counter[str]]) -> float:
    return sum(each[CORRECT] for each in counts) / sum(each.total() for each in counts)


def steadiness(pretest: Path) -> None:
    """1,000 of the shipped cohort take the pretest: how often a bug recurs on a like problem."""
    problems = [each.problem for each in read_pretest(pretest, DOMAIN).procedures]
    students = (Student(DOMAIN, seed=seed, cohort=STUDY) for seed in range(1000))
    papers = [{problem: student.answer(problem) for problem in problems} for student in students]
    scores = [fmean(p.is_right_answer(answer) for p, answer in paper.items()) for paper in papers]
    row("Accuracy", f"{fmean(scores):.2f}", "SD", f"{stdev(scores):.2f}")
    given = {p: [int(n) for n in p.start.filled().values() if n.isdigit()] for p in problems}
    for kind in DOMAIN.generators:
        wrong = {
            p: f"{a * c}/{b}" if kind == "multiply" else f"{a + c}/{b + d}"
            for p, (a, c, b, d) in given.items()
            if p.type == kind and (kind != "multiply" or b == d)
        }
        counts = Counter(sum(paper[p] == answer for p, answer in wrong.items()) for paper in papers)
        row(kind, "twice, of those who showed it", f"{counts[2] / (counts[1] + counts[2]):.2f}")


def bugs() -> None:
    """Classes of 80 with three invented bugs each. The cohort's share is on 20 new problems."""
    row("Bug", "True share", "Cohort", "Bugs printed")
    domains = {
        DOMAIN.name: invented_bugs.FRACTIONS,
        "column-subtraction": invented_bugs.SUBTRACTION,
    }
    for name, ways in domains.items():
        domain = find_domain(name)
        for seed in range(100, 108):
            rng = Random(seed)
            shares = dict(zip(rng.sample(sorted(ways), 3), (0.3, 0.2, 0.1), strict=True))
            problems = [p for kind in domain.generators for p in domain.generate(6, seed, kind)]
            right = {problem.text: problem.right_answer for problem in problems}
            answers = invented_bugs.pretest(
                right, {ways[b]: s for b, s in shares.items()}, 80, 0.05, rng
            )
            cohort = calibrate(pretest=pl.DataFrame(answers), domain=name, learners=20).cohort
            for bug, share in shares.items():
                telling = [
                    (problem, answer)
                    for problem in domain.generate(400, seed + 1000)
                    if (answer := ways[bug](problem.text))
                    and not problem.is_right_answer(answer)
                    and [ways[other](problem.text) for other in shares].count(answer) == 1
                ]
                found = (
                    fmean(
                        Student(domain, seed=50 * n + child, **cohort).answer(problem) == answer
                        for n, (problem, answer) in enumerate(telling[:20])
                        for child in range(50)
                    )
                    if telling
                    else float("nan")
                )
                row(bug, share, f"{found:.2f}", len(cohort["habits"]["bugs"]))


def coverage() -> None:
    """Logs of 20 simulated classes of 39 on 16 problems. Every other class has a pretest too."""
    held, widths = defaultdict(list), defaultdict(list)
    for seed in range(100, 100 + CLASSES):
        truth, keys, pretest = _simulated_class(seed)
        design = {"domain": DOMAIN.name, "train": {"same": 4, "different": 6, "multiply": 6}}
        design |= {"test": {"same": 1}, "test_every": 0, "probes": 0, "keep_learners": 0}
        log = run_study(design | keys, learners=SIZE, seed=seed).folder
        result = calibrate(log, DOMAIN.name, pretest=pretest, learners=100, seed=seed)
        for name, (low, high) in result.intervals.items():
            held[name].append(low <= truth[name] <= high)
            widths[name].append(high - low)
        print(f"seed {seed}: missed {[name for name in truth if not held[name][-1]]}", flush=True)
    row("Parameter", "Held", "Of", "Mean width")
    for name, own in held.items():
        row(name, sum(own), len(own), f"{fmean(widths[name]):.2f}")
    row("All", sum(map(sum, held.values())), sum(map(len, held.values())), "")


def _simulated_class(seed: int) -> tuple[dict[str, float], dict[str, Any], pl.DataFrame | None]:
    rng = Random(f"class {seed}")
    ranges = {"threshold": (-2.2, 0), "threshold_spread": (0.1, 0.9), "noise": (0.1, 0.8)}
    ranges |= {"slip": (0.005, 0.09), "pace": (0.5, 4)}
    settings = {name: rng.uniform(*ends) for name, ends in ranges.items()}
    keys: dict[str, Any] = {"preset": "human", "settings": settings}
    if seed % 2:
        keys["familiar"] = {kind: rng.uniform(0.05, 0.95) for kind in DOMAIN.generators}
        return settings | {f"familiar.{k}": n for k, n in keys["familiar"].items()}, keys, None
    changes = [{"cell": "answer denominator", "write": "add('denominator 1', 'denominator 2')"}]
    ranges = {"strength": (-1.5, 2.2), "load": (0.1, 1.8), "transfer": (0.55, 0.98)}
    ranges |= {"size_effect": (0.002, 0.035)}
    own = {name: rng.uniform(*ends) for name, ends in ranges.items()}
    keys["habits"] = own | {
        "kinds": [{"shares": {"right": rng.uniform(0.3, 0.6), "A": rng.uniform(0.1, 0.3)}}],
        "bugs": {"A": {"changes": changes}},
    }
    problems = [p for kind in DOMAIN.generators for p in DOMAIN.generate(3, seed, kind)]
    students = [Student(DOMAIN, seed=rng.getrandbits(40), **keys) for _ in range(SIZE)]
    rows = [(str(n), p.text, each.answer(p)) for n, each in enumerate(students) for p in problems]
    pretest = pl.DataFrame(rows, schema=["student", "problem", "answer"], orient="row")
    return settings | {f"habits.{name}": n for name, n in own.items()}, keys, pretest


if __name__ == "__main__":
    tables = {
        table.__name__: table for table in (classroom, fit, halves, steadiness, bugs, coverage)
    }
    if len(sys.argv) < 2 or sys.argv[1] not in tables:
        sys.exit(f"{__doc__}\nThe tables are {', '.join(tables)}.")
    files = [Path(name).resolve() for name in sys.argv[2:]]
    print(tables[sys.argv[1]].__doc__)
    with TemporaryDirectory() as folder, chdir(folder):
        tables[sys.argv[1]](*files)
