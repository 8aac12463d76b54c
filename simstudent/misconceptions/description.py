"""A misconception in a teacher's words: what is done in place of what, and when."""

from collections.abc import Sequence

from simstudent.inspect.roles import listed
from simstudent.misconceptions.patterns import Pattern
from simstudent.misconceptions.probes import Work
from simstudent.misconceptions.situations import Feature, Situation, Situations

Errors = Sequence[tuple[Situation, Work]]
"""Of one pattern, the commonest first."""


def described(errors: Errors, pattern: Pattern, known: Situations, has_others: bool) -> str:
    situations, features = [situation for situation, _ in errors], pattern.features
    deed, place = _deed(errors), situations[0].place

    def is_news(feature: Feature) -> bool:
        return not (deed.endswith(place) and feature.wording.endswith(place))

    if features is None:
        problems = list(dict.fromkeys(known.probes[each.probe].text for each in situations))
        shared = known.in_common(pattern.situations)
        where = f" where {_said([shared], situations)}" if shared and is_news(shared) else ""
        return f"{deed} on some problems{where}, such as {listed(problems[:3])}."
    if conditions := list(filter(is_news, features)):
        return f"{deed} when {_said(conditions, situations)}{', among other cases' * has_others}."
    return f"{deed}, as a rule."


def _said(features: Sequence[Feature], situations: Sequence[Situation]) -> str:
    here = situations[0]
    moves = any(f.labels(other) != f.labels(here) for f in features for other in situations)
    conditions = " and ".join(dict.fromkeys(f.wording.format(*f.labels(here)) for f in features))
    return conditions + ", and likewise in other places" * moves


def _deed(errors: Errors) -> str:
    here, work = errors[0]
    layout, due = here.state.layout, f"“{here.due}”"
    label = layout.label(layout.index(work.cell))
    is_one_place = all(other.cell == work.cell for _, other in errors)
    if work.cell in layout.buttons:
        return f"Presses {label} instead of doing {due}"
    if work.skill and work.skill != here.due:
        is_elsewhere = is_one_place and work.cell != here.step.cell
        return f"Does “{work.skill}”{f' in {label}' * is_elsewhere} instead of {due}"
    if work.cell == here.step.cell:
        rule = work.how[:1].lower() + work.how[1:].removesuffix(".")
        return f"Gets {due} wrong (its rule: {rule})"
    if not work.skill:
        return f"Fills in {label} instead of doing {due}"
    if is_one_place and all(other.place == here.place for other, _ in errors):
        return f"Does {due} in {label} instead of {here.place}"
    return f"Does {due} in the wrong place"
