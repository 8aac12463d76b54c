"""A class's earlier ways of working, and how common each is on each kind of problem."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from simstudent.errors import InputError, unknown
from simstudent.habits.bugs import BLANK, IMPROVISED, RIGHT, Bug, Change
from simstudent.habits.formulas import compiled
from simstudent.habits.procedure import Procedure
from simstudent.tutors.domain import Domain

_Share = Annotated[float, Field(ge=0, le=1)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class _Change(_Table):
    write: str
    skill: str = ""
    cell: str = ""
    when: list[str] = []
    skips: bool = False


class _Bug(_Table):
    description: str = ""
    changes: list[_Change]


class Kind(_Table):
    name: str = ""
    when: list[str] = []
    shares: dict[str, _Share]


class Repertoire(_Table):
    """The `habits` table of a cohort. The manual's page on human learners explains each key."""

    domain: str = ""
    strength: float = Field(-0.5, ge=-10, le=5)
    consistency: _Share = 0.85
    load: float = Field(0.0, ge=0, le=10)
    transfer: _Share = 1.0
    size_effect: _Share = 0.0
    skills: list[str] | None = None
    kinds: list[Kind]
    bugs: dict[str, _Bug] = {}

    @classmethod
    def of(cls, table: Mapping[str, Any]) -> "Repertoire":
        try:
            made = cls.model_validate(table)
        except ValidationError as errors:
            error = errors.errors()[0]
            place = ".".join(map(str, ["habits", *error["loc"]]))
            raise InputError(f"{place}: {error['msg']}") from None
        for name in made.bugs.keys() & {RIGHT, BLANK, IMPROVISED}:
            raise InputError(f"habits.bugs: {name!r} is taken. Give the bug another name.")
        for kind in made.kinds:
            for name in kind.shares.keys() - (names := [RIGHT, BLANK, *made.bugs]):
                raise unknown("way in habits.kinds.shares", name, names)
            if (total := sum(kind.shares.values())) > 1.01:
                raise InputError(f"habits.kinds: the shares of one kind add up to {total:g}, not 1")
        return made

    def check(self, domain: Domain) -> None:
        if self.domain not in ("", domain.name):
            raise InputError(f"this cohort's habits are for {self.domain}, not {domain.name}")
        changes = [change for bug in self.bugs.values() for change in bug.changes]
        texts = [text for change in changes for text in (change.write, *change.when)]
        for text in texts + [text for kind in self.kinds for text in kind.when]:
            compiled(text, domain)

    def bug(self, name: str) -> Bug:
        changes = self.bugs[name].changes if name in self.bugs else []
        return tuple(Change(c.write, c.skill, c.cell, tuple(c.when), c.skips) for c in changes)

    def shares(self, procedure: Procedure) -> dict[str, float]:
        """Of each way on a problem. There is none where it needs a skill that nobody has met."""
        if self.skills is None or procedure.skills.issubset(self.skills):
            for kind in self.kinds:
                if all(map(procedure.holds, kind.when)):
                    return kind.shares | {IMPROVISED: 1 - sum(kind.shares.values())}
        return {}
