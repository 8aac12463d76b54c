"""The two studies around a search: one that it climbs in, and one that judges its winner."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil
from random import Random
from typing import Any

from simstudent.errors import InputError, unknown
from simstudent.study.curricula import arranged, every_type_order, grouped, sampled
from simstudent.study.plan import Plan
from simstudent.study.schema import Treatment
from simstudent.study.source import Source
from simstudent.tutors.domain import Problem
from simstudent.tutors.plugins import find_domain, is_authored, is_package
from simstudent.tutors.problems import read_problems

STANDARD_ORDERS = "blocked", "interleaved", "shuffled"
WINNER = "optimized"
MAX_BUDGET, MAX_ROUNDS = 200, 10_000

_CURRICULUM_KEYS = {
    *("train", "sample", "order", "type_order", "repeats", "block_size", "blocked_share"),
    *("mastery_streak", "mastery_bkt", "policy", "minutes"),
}
_POOL_PER_TYPE, _TESTS_PER_TYPE = 12, 3
_CLIMBING_TESTS = 120
_MOST_STANDARD_PROBLEMS = 60
_CHECKPOINTS = 3


def generated_design(domain: str, pool: str | None, test: str | None) -> dict[str, Any]:
    """A study of one domain, with generated problems wherever no file is given."""
    found = find_domain(domain)
    if (is_package(domain) or is_authored(domain)) and not (pool and test):
        from simstudent.study.packages import without_overlap

        return {"name": found.name, "domain": domain} | without_overlap(domain, pool, test)
    types = [p.type for p in read_problems(pool, found)] if pool else list(found.generators)
    if not (pool and test) and not (types and found.generators.keys() >= set(types)):
        raise InputError(f"{found.name} cannot generate such problems. Give --pool and --test.")
    return {
        "name": found.name,
        "domain": domain,
        "train": pool or dict.fromkeys(types, _POOL_PER_TYPE),
        "test": test or dict.fromkeys(types, _TESTS_PER_TYPE),
    }


class Contest:
    """A study's first condition gives the cohort, the pool (its training set) and the test."""

    def __init__(
        self, source: Source, domain: str | None, budget: int, mastery: float | None
    ) -> None:
        if not 1 <= budget <= MAX_BUDGET:
            raise InputError(
                f"--budget is a number of problems from 1 to {MAX_BUDGET}, not {budget}"
            )
        if mastery is not None and not 0 < mastery <= 1:
            raise InputError(f"--mastery is a number above 0 and up to 1, not {mastery}")
        given = Plan(source)
        if mastery is not None and given.study.goal == "misconceptions":
            raise InputError("--mastery is a level of accuracy or step score. Choose that --goal.")
        names = list(given.study.domains) or [str(given.study.domain)]
        if domain is None and len(names) > 1:
            raise InputError(f"{source.label}: choose one of {', '.join(names)} with --domain")
        if domain is not None and domain not in names:
            raise unknown("domain of this study", domain, names)
        name = domain or names[0]
        self.cell = given.cells[names.index(name) * len(given.conditions)]
        self.budget, self.mastery, self._source, self._study = budget, mastery, source, given.study
        self.seed = given.study.seed
        self.pool = self.cell.train.draw(f"pool {self.seed}")
        self.goal, keys = given.study.goal, self.cell.treatment
        learner = keys.model_dump(exclude=_CURRICULUM_KEYS, exclude_defaults=True)
        self._keys = {"domain": name, "goal": self.goal, "preset": keys.preset, **learner}
        self._keys["train"] = self._listed(self.pool)

    def climbing(self) -> Plan:
        """The judges' learners and test problems have no part in it."""
        test = self.cell.test
        unseen: object = self._keys["train"]
        if self.cell.domain.generators.keys() >= test.types.keys():
            unseen = {kind: ceil(_CLIMBING_TESTS * n / len(test)) for kind, n in test.types.items()}
        # The search is for mastery at the end of training, whatever follows it.
        delay = {} if self.mastery is None else {"delay_hours": 0}
        return self._plan(test=unseen, seed=self.seed ^ 2**62, test_every=0, **delay)

    def in_order(self, order: str, length: int, rng: Random) -> tuple[int, ...]:
        """So many places in the pool, drawn and put in a standard order."""
        whole, rest = divmod(length, len(self.pool))
        problems = self.pool * whole + (sampled(self.pool, rest, rng) if rest else [])
        rng.shuffle(problems)
        if order != "shuffled":
            problems = arranged(grouped(problems), Treatment.model_construct(order=order))
        return tuple(map(self.pool.index, problems))

    def judging(
        self, winner: Sequence[Problem], description: str, learners: int, is_long: bool = False
    ) -> Plan:
        """Each standard order has the budget or, in a race to mastery, twice as much or more."""
        keys: dict[str, Any] = {"test_every": ceil(self.budget / _CHECKPOINTS)}
        length = self.budget
        if self.mastery is not None:
            keys = {"target_accuracy" if self.goal == "accuracy" else "target_score": self.mastery}
            length = max(2 * self.budget, min(len(self.pool), _MOST_STANDARD_PROBLEMS) * is_long)
        # A sample of the repeated pool, since a repeated sample could pass the length.
        keys["train"] = self._keys["train"] * ceil(length / len(self.pool))
        standard = {order: {"order": order, "sample": length} for order in STANDARD_ORDERS}
        if self._study.probes is not None or self.goal != "misconceptions":
            keys["probes"] = self._study.probes or 0
        orders = len(every_type_order(list(self.cell.train.types), 0))
        return self._plan(
            name=f"{self._study.name[:80]}-{WINNER}",
            description=description,
            seed=self.seed,
            learners=ceil(learners / orders),
            type_orders="all",
            conditions=standard | {WINNER: {"order": "listed", "train": self._listed(winner)}},
            **keys,
        )

    def _plan(self, **keys: Any) -> Plan:
        return Plan(replace(self._source, data=self._keys | keys, contents={}))

    def _listed(self, problems: Sequence[Problem]) -> list[str | dict[str, str]]:
        """With a type only where the domain would not work it out."""
        read = self.cell.domain.read
        return [
            p.text if read(p.text).type == p.type else {"problem": p.text, "type": p.type}
            for p in problems
        ]
