"""The search for skills as a model like any other, judged beside the log's own KC models."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from simstudent.discovery.distinctions import (
    Distinction,
    Observed,
    by_cell,
    by_how,
    groups,
    plainly,
    role,
)
from simstudent.discovery.english import Describer, FoundSkill
from simstudent.discovery.evidence import Evidence, Rows
from simstudent.discovery.placing import Place, Placing
from simstudent.discovery.pupils import (
    UNEXPLAINED,
    reach_of_how_parts,
    teach,
)
from simstudent.discovery.reading import MODEL
from simstudent.discovery.search import Search, Skill
from simstudent.errors import InputError
from simstudent.measure.algebra import Ints, Mask
from simstudent.measure.columns import kc_model_name
from simstudent.measure.estimates import Method
from simstudent.measure.factors import MAX_TERMS
from simstudent.measure.models import MODELS
from simstudent.measure.protocol import Model, Solution
from simstudent.measure.results import Fit
from simstudent.measure.steps import Log
from simstudent.measure.trials import HAS_KC, Trials
from simstudent.measure.validation import HeldOut, Split, cross_validate
from simstudent.tutors.domain import Domain

STEP_NAMES = "step names"
MOST_HELD_OUT = 3  # of the log's own models, which may be dozens
AFM = MODELS["afm"]

Tell = Callable[[str], object]


@dataclass(frozen=True)
class Rival:
    """A KC model that was there before."""

    name: str
    labels: pl.Series
    fit: Fit


def labelled(log: Log, labels: pl.Series) -> Trials:
    log = replace(log, steps=log.steps.with_columns(kc=labels), columns=log.columns | {"kc": "KC"})
    return Trials(log, None, None)


def fitted(log: Log, labels: pl.Series, name: str, held_out: HeldOut | None = None) -> Fit:
    trials = labelled(log, labels)
    return Fit("afm", trials, AFM.solve(trials, trials.scored, Method()), held_out, name)


def rivals_of(
    log: Log, places: Sequence[Place], split: Split, tell: Tell
) -> tuple[list[Rival], list[str]]:
    """The log's own models, the best first, and last the bare step names. Then some notes."""
    by_name, notes = {}, []
    for header in log.kc_models:
        steps, name = log.with_kc_model(header).steps, kc_model_name(header)
        blank = steps.select((~HAS_KC).sum()).item()
        if 2 * blank > len(steps):
            notes.append(f"{name!r} is left out, since it labels too few of the steps.")
            continue
        if blank:
            notes.append(f"In {name!r}, the {blank:,} steps with no KC go by their step names.")
        by_name[name] = steps.select(pl.when(HAS_KC).then("kc").otherwise("step")).to_series()
    own = []
    for name, labels in by_name.items():
        tell(f"Fitting {name}")
        try:
            own.append(Rival(name, labels, fitted(log, labels, name)))
        except InputError:
            notes.append(f"{name!r} is left out, since it has too many KCs to fit.")
    own.sort(key=lambda rival: rival.fit.bic)
    names = log.steps["step"]
    if names.n_unique() > MAX_TERMS // 2:  # as when each is its problem's own text
        names = pl.Series([place.cell for place in places]).gather(log.steps["place"])
    bare = [Rival(STEP_NAMES, names, fitted(log, names, STEP_NAMES))]
    for rival in own[:MOST_HELD_OUT] + bare:
        tell(f"Trying {rival.name} on held-out students")
        rival.fit.held_out = cross_validate(AFM, labelled(log, rival.labels), Method(), split)
    return own + bare, notes


def usual_labels(log: Log, labels: pl.Series) -> list[str]:
    """The label that each place has most often."""
    counts = pl.DataFrame({"place": log.steps["place"], "kc": labels}).group_by(pl.all()).len()
    return (
        counts.sort("place", "len", "kc")
        .unique("place", keep="last", maintain_order=True)["kc"]
        .to_list()
    )


def by_label(labels: Sequence[str]) -> list[Distinction]:
    return [plainly(at, str(label), is_label=True) for label, at in groups(labels).items()]


def numbers_of(skills: Sequence[Skill]) -> Ints:
    """Each place's skill."""
    return np.asarray(np.argmax([skill.places for skill in skills], axis=0))


class Discovering(Model):
    """AFM with the skills that the training rows support, so that a fold repeats the search."""

    def __init__(self, seen: Observed, labels: Sequence[str], tell: Tell) -> None:
        self.seen, self.tell, cells, hows = seen, tell, seen.cells, seen.hows
        self.starts = [each for each in (by_label(labels), by_how(hows), by_cell(cells)) if each]
        texts = [place.problem.text for place in seen.places]
        self.problems = np.unique(texts, return_inverse=True)[1]
        kinship = list(groups(map(role, cells)).values())
        for pupil in seen.pupils:
            rules = [
                firing.rule if (firing := pupil.solver(n)) else None for n in range(len(cells))
            ]
            kinship += [at for rule, at in groups(rules).items() if rule]
        self.kinship = np.array(kinship)
        self.reach = np.array([*groups(hows).values(), *reach_of_how_parts(seen.pupils)])
        self._searches = 0

    def skills(self, log: Log, train: Mask) -> list[Skill]:
        self._searches += 1
        again = f" again, without fold {self._searches - 1} of the students" * (self._searches > 1)
        self.tell(f"Searching for skills{again}")
        search = Search(self.evidence(log, train), self.seen.distinctions, self.reach, self.kinship)
        return search.best(self.starts)

    def evidence(self, log: Log, train: Mask) -> Evidence:
        places = log.steps["place"].to_numpy()
        trials = labelled(log, pl.Series(self.seen.hows).gather(places))
        ability = AFM.solve(trials, train, Method(se=False)).estimates.student_effects
        students = trials.students.codes[train]
        dense = np.unique(students, return_inverse=True)[1]
        rows = Rows(places[train], dense, ability[students], trials.correct[train])
        return Evidence(rows, self.problems)

    def solve(self, trials: Trials, train: Mask, method: Method) -> Solution:
        numbers = numbers_of(self.skills(trials.log, train))[trials.steps["place"].to_numpy()]
        return AFM.solve(labelled(trials.log, pl.Series(numbers).cast(pl.String)), train, method)


@dataclass(frozen=True)
class Judgement:
    proposed: Fit
    rivals: list[Rival]
    kept: Rival | None
    """The log's own model, if its labels stay."""
    skills: list[FoundSkill]
    labels: pl.Series
    evidence: Evidence
    notes: list[str]


def beats(fit: Fit, rival: Rival) -> bool:
    return bool(fit.held_out and rival.fit.held_out and fit.held_out.beats(rival.fit.held_out))


def judge(placing: Placing, domain: Domain, seed: int, tell: Tell) -> Judgement:
    log, places, split = placing.log, placing.places, Split("student", seed=seed)
    rivals, notes = rivals_of(log, places, split, tell)
    own = rivals[0] if rivals[0].name != STEP_NAMES else None
    usual = usual_labels(log, own.labels) if own else []
    seen = Observed.of(places, teach(domain, places, seed, tell))
    model = Discovering(seen, usual, tell)
    trials = labelled(log, log.steps["step"])
    skills = model.skills(log, trials.scored)

    describe = Describer(seen).describe
    found = describe(skills)
    numbers = numbers_of(skills)[log.steps["place"].to_numpy()]
    labels = pl.Series([skill.name for skill in found]).gather(numbers)
    proposed = fitted(log, labels, MODEL, cross_validate(model, trials, Method(), split))
    # The folds' searches may do well by luck where the whole log's has changed nothing.
    if own and beats(proposed, own) and proposed.bic < own.fit.bic - 0.01:
        own = None
    if own:
        is_same = abs(proposed.bic - own.fit.bic) < 0.01
        proposed.kc_model = f"the search's ({'no change' if is_same else 'not kept'})"
        found, labels = describe([*map(Skill.of, by_label(usual))]), own.labels
    if unexplained := int(np.equal(seen.hows, UNEXPLAINED)[log.steps["place"].to_numpy()].sum()):
        notes.append(
            f"No simulated student found a rule for {unexplained:,} of the {len(labels):,} steps. "
            "They are told apart by their cells and by what is on the screen."
        )
    evidence = model.evidence(log, trials.scored)
    return Judgement(proposed, rivals, own, found, labels, evidence, notes)
