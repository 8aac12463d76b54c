"""What each heuristic earns: `python benchmarks/heuristics.py` prints the help needed without it.

The generated tutors and those of school mathematics played no part in developing the engine.
"""

import random
import sys
from contextlib import nullcontext
from itertools import product
from unittest.mock import patch

from generated_tutors import REPORTED, generated
from help_needed import outside
from outside_tutors import OF_DIGITS, agent_for, teach
from school_tutors import SCHOOL, first_attempts

from simstudent import Student
from simstudent.learner.costs import WEIGHTS
from simstudent.tutorgym import Agent

TUTORS, PROBLEMS = 45, 24


def without(target: str, value: object = None):
    return patch(f"simstudent.learner.{target}", lambda *_, **__: value)


HEURISTICS = {
    "none": nullcontext(),
    "intermediate results": without("grouping.explain.worked_out", ()),
    "reconsidering a how-part": without("grouping.skills.Skills.reconsider"),
    "ceding shared examples": without("grouping.skills.Skills._cede"),
    "suspecting a rule that erred": without("grouping.pool._is_suspect", False),
    "rare facts": patch.object(WEIGHTS, "rare", 0),
    "repeated values": patch.object(WEIGHTS, "repeat", 0),
}


def help_needed(name_cells: bool) -> int:
    total = 0
    for seed in REPORTED[:TUTORS]:
        tutor, rng = generated(seed), random.Random(seed)
        agent = agent_for(tutor, seed=seed)
        for _ in range(PROBLEMS):
            total += sum(teach(agent, tutor.make(rng), rng, name_cells)[:2])
    return total


def missed_at_school() -> int:
    total = 0
    for name, make in SCHOOL.items():
        for seed in range(2):
            agent, rng = Agent(seed=seed), random.Random(f"{name} {seed}")
            total += sum(first_attempts(agent, make(rng)).count(False) for _ in range(PROBLEMS))
    return total


def help_in_subtraction() -> int:
    total = 0
    for preset, seed in product(["classic", "efficient"], range(3)):
        student = Student("column-subtraction", preset, seed)
        total += sum(
            t.outcome != "correct" for t in student.train(student.domain.generate(PROBLEMS, seed))
        )
    return total


if __name__ == "__main__":
    print("| Left out | Generated: cells named | Bare | School tutors | Subtraction | Digits |")
    for name in sys.argv[1:] or HEURISTICS:
        with HEURISTICS[name]:
            figures = (
                help_needed(True),
                help_needed(False),
                missed_at_school(),
                help_in_subtraction(),
                round(sum(outside(name, False, {}, 10)[0] for name in OF_DIGITS)),
            )
        print(f"| {name} | {' | '.join(map(str, figures))} |", flush=True)
