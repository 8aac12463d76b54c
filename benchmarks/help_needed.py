"""Help needed and speed: `python benchmarks/help_needed.py [TABLE ...]` prints tables."""

import gc
import random
import sys
from collections.abc import Callable
from itertools import permutations
from statistics import fmean
from time import process_time
from typing import Any

from outside_tutors import OF_DIGITS, TUTORS, teach

from simstudent import Student, find_domain, induce_in_stages, number
from simstudent.tutorgym import Agent

DOMAINS = ["fractions", "equations", "stoichiometry", "fraction-arithmetic", "column-addition"]
PAPER_SIZES = {
    "fractions": ((5, 5, 10), (3, 1, 2)),
    "equations": ((6, 4, 2), (9, 1, 1)),
    "stoichiometry": ((4, 2, 2), (1, 1, 1)),
}
UNSIGNED_STAGES = [
    ("number", ["3", "12", "0.5"]),
    ("variable", ["x", "y"]),
    ("term", ["3x", "4y", "6", "x"]),
    ("expression", ["3x+2", "2-5y", "-4x", "-7", "x"]),
    ("verb", ["add", "subtract", "multiply", "divide"]),
    ("step", ["divide 3", "divide -3", "subtract 2"]),
]
"""A pupil who met numbers before negative ones, and so reads a minus sign as an operator."""
WEAK = {"operators": "general", "predicates": "general"}


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def domains() -> None:
    """Help over 100 problems, then new problems solved unaided; means of 3 learners."""
    row("Domain", "Preset", "Demonstrations", "Help", "Unaided after", "Transactions a second")
    for name in DOMAINS:
        domain = find_domain(name)
        for preset in "classic", "efficient":
            for shown in "named", "bare":
                helps, solved, count, seconds = [], [], 0, 0.0
                gc.collect()  # Or one row pays for the caches of all before it.
                for seed in range(3):
                    problems, start = domain.generate(100, seed), process_time()
                    student = Student(domain, preset, seed, settings={"demonstrations": shown})
                    transactions = student.train(problems)
                    count, seconds = count + len(transactions), seconds + process_time() - start
                    helps.append(sum(t.outcome != "correct" for t in transactions))
                    solved.append(student.accuracy(domain.generate(100, "new")))
                figures = f"{fmean(helps):.0f}", f"{fmean(solved):.0%}", f"{count / seconds:,.0f}"
                row(name, preset, shown, *figures)


def growth() -> None:
    """Microseconds a transaction, early and late in 1,000 problems, under `efficient`."""
    row("Domain", "Problems 51-150", "Problems 901-1,000")
    for name in DOMAINS:
        student, times = Student(name, "efficient"), []
        problems = student.domain.generate(1000)
        for part in problems[:50], problems[50:150], problems[150:900], problems[900:]:
            start = process_time()
            count = len(student.train(part))
            times.append((process_time() - start) / count * 1e6)
        row(name, f"{times[1]:.0f}", f"{times[3]:.0f}")


def bare() -> None:
    """Stoichiometry from bare demonstrations: new problems solved unaided; means of 12 learners."""
    row("Preset", "After 100", "Worst", "After 200", "Worst")
    domain = find_domain("stoichiometry")
    test = domain.generate(100, "new")
    for preset in "classic", "efficient":
        solved: list[list[float]] = [[], []]
        for seed in range(12):
            student = Student(domain, preset, seed, settings={"demonstrations": "bare"})
            problems = domain.generate(200, seed)
            for shares, some in zip(solved, (problems[:100], problems[100:]), strict=True):
                student.train(some)
                shares.append(student.accuracy(test))
        row(preset, *(f"{summary(shares):.1%}" for shares in solved for summary in (fmean, min)))


def outside(name: str, name_cells: bool, settings: dict[str, Any], seeds: int) -> list[float]:
    """Mean help, and milliseconds a learner, over 100 problems."""
    make, operators = TUTORS[name]
    results = []
    for seed in range(seeds):
        rng = random.Random(seed)
        tasks, start = [make(rng) for _ in range(100)], process_time()
        agent = Agent(operators, seed=seed, settings=settings)
        needed = sum(sum(teach(agent, task, rng, name_cells)[:2]) for task in tasks)
        results.append((needed, (process_time() - start) * 1000))
    return [fmean(column) for column in zip(*results, strict=True)]


def tutors() -> None:
    """The TutorGym agent on outside tutors; means of 40 learners."""
    row("Tutor", "Help, cells named", "ms", "Help, bare", "ms")
    for name in TUTORS:
        figures = [figure for cells in (True, False) for figure in outside(name, cells, {}, 40)]
        row(name.replace("_", " "), *(f"{figure:.0f}" for figure in figures))


def settings() -> None:
    """Help with one setting of `efficient` changed, summed over tutors; means of 3 learners."""
    row("Change", "Outside: cells named", "Outside: bare", "Shipped: named", "Shipped: bare")
    quick = [name for name in DOMAINS if name != "stoichiometry"]
    off = "analogy", "implicit_negatives", "waiting", "prefer_near", "use_named_cells"
    changes = [{}, {"caution": 0}, *({name: False} for name in off)]
    for change in [*changes, {"choice": "record"}, {"choice": "cost"}, {"choice": "age"}]:
        # Bare single digits need so much help, and so erratically, that they would hide the rest.
        sets = (True, TUTORS), (False, [name for name in TUTORS if name not in OF_DIGITS])
        totals = [sum(outside(n, cells, change, 3)[0] for n in names) for cells, names in sets]
        for shown in "named", "bare":
            changed = change | {"demonstrations": shown}
            students = [
                Student(n, "efficient", s, settings=changed) for n in quick for s in range(3)
            ]
            logs = [each.train(each.domain.generate(50, each.learner.seed)) for each in students]
            totals.append(sum(t.outcome != "correct" for log in logs for t in log) / 3)
        row(", ".join(f"`{k} = {v}`" for k, v in change.items()) or "none", *map(round, totals))


def fresh_sets(name: str, seed: int, order: tuple[int, ...]) -> list[list[Any]]:
    """Random training and test problems of the paper's types and counts."""
    domain = find_domain(name)
    kinds = list(domain.generators)
    return [
        [p for n in order for p in domain.generate(counts[n], f"{part} {seed} {n}", kinds[n])]
        for part, counts in enumerate(PAPER_SIZES[name])
    ]


def fresh() -> None:
    """Final step score of interleaved `classic` learners on 20 random sets, six orders each."""
    row("Domain", "Mean", "Worst set", "Best set")
    for name in PAPER_SIZES:
        means = []
        for seed in range(20):
            scores = []
            for order in permutations(range(3)):
                training, test = fresh_sets(name, seed, order)
                student = Student(name, seed=seed)
                student.train(training * 2)
                scores.append(student.test(test))
            means.append(fmean(scores))
        row(name, *(f"{summary(means):.3f}" for summary in (fmean, min, max)))


def misconception() -> None:
    """Dividing by 3 for -3x, among 100 learners, each on 30 random linear equations."""
    row("Numbers first met", "Learners who do it", "Times each", "Last at problem")
    for label, grammar in ("signed", "learned"), ("unsigned", induce_in_stages(UNSIGNED_STAGES)):
        lapses = []
        for seed in range(100):
            student = Student("equations", seed=seed, grammar=grammar, **WEAK)
            lapses.append([])
            for position, problem in enumerate(student.domain.generate(30, seed, "linear"), 1):
                for t in student.train(problem):
                    verb, _, operand = t.action.text.partition(" ")
                    is_positive = verb == "divide" and (number(operand) or 0) > 0
                    if is_positive and t.step.text == f"divide -{operand}":
                        lapses[-1].append(position)
        made = [each for each in lapses if each] or [[0]]
        figures = f"{fmean(map(len, made)):.1f}", f"{fmean(each[-1] for each in made):.1f}"
        row(label, f"{sum(map(bool, lapses))}%", *(figures if any(lapses) else "--"))


TABLES: list[Callable[[], None]] = [domains, bare, growth, tutors, settings, fresh, misconception]

if __name__ == "__main__":
    for table in TABLES:
        if table.__name__ in (sys.argv[1:] or [table.__name__]):
            print(f"\n{table.__name__}: {table.__doc__}")
            table()
