"""Whether the winner of a search is better than the standard orders, and how it differs."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from math import inf, sqrt
from statistics import fmean
from typing import Any

from simstudent.optimization.contest import WINNER, Contest
from simstudent.study.findings import undecided
from simstudent.study.measures import CURVES, WORDING, Curve, span
from simstudent.tutors.domain import Problem

Row = dict[str, Any]
_NOTHING = "The search found nothing clearly better than a standard order."


def verdict(contest: Contest, summary: Row, winner: Sequence[Problem]) -> tuple[bool, list[str]]:
    if summary["failures"]:
        return False, ["Some learners failed, so there is no verdict."]
    *standard, own = summary["results"]
    if contest.mastery is None:
        is_better, sentence = _by_score(own, standard, summary, contest.goal)
        headline = "The search found a better curriculum."
    else:
        is_better, sentence = _by_mastery(contest, own, standard)
        headline = "The search found a shorter way to mastery."
        winner = winner[: own["problems_to_target"]]
    if not is_better:
        return False, [f"{_NOTHING} {sentence}"]
    return True, [f"{headline} {sentence}", *_traits(winner, contest.pool)]


def preferred(contest: Contest, summary: Row) -> str:
    """The condition that did best within the budget. The winner has the benefit of a tie."""
    if summary["failures"]:
        return WINNER

    def merit(row: Row) -> tuple[float, ...]:
        if contest.mastery is None:
            measure, sign = _measure(summary, contest.goal)
            return (round(sign * row[measure], 3),)
        if (needs := row["problems_to_target"] or inf) <= contest.budget:
            return 1, -needs
        return 0, round(row[_mastery_curve(contest).key]["mean"][: contest.budget][-1], 3)

    return str(max(reversed(summary["results"]), key=merit)["condition"])


def _measure(summary: Row, goal: str) -> tuple[str, int]:
    """What the curricula are judged by, and whether more of it is better."""
    (lead,) = summary["lead"].values()
    return ("misconceptions", -1) if goal == "misconceptions" else (lead, 1)


def _mastery_curve(contest: Contest) -> Curve:
    return CURVES["final_step_score" if contest.goal == "step-score" else "posttest_accuracy"]


def _by_score(own: Row, standard: list[Row], summary: Row, goal: str) -> tuple[bool, str]:
    measure, sign = _measure(summary, goal)
    rival = max(standard, key=lambda row: sign * row[measure])
    effects = {e["levels"][0][0]: e for e in summary["effects"] if e["levels"][0][1] == WINNER}
    leads = [effect["measures"][measure] for effect in effects.values()]
    is_ahead = all(lead["is_clear"] and sign * lead["difference"] > 0 for lead in leads)
    sentence = (
        f"On {own['learners']:,} fresh learners, its {WORDING[measure].name} is "
        f"{own[measure]:.3f}. The best standard order, {rival['condition']}, gives "
        f"{rival[measure]:.3f}."
    )
    effect = effects[rival["condition"]]
    gap = "its lead" if sign > 0 else "the difference"
    if ends := effect["measures"][measure]["interval"]:
        sentence += f" The interval of {gap} is {span(measure, ends)}."
    elif not effect["measures"][measure]["is_clear"]:
        sentence += f" Compared with that, it {undecided(effect, measure)}."
    ablest = max(standard, key=lambda row: row["posttest_accuracy"])
    ours, theirs = own["posttest_accuracy"], ablest["posttest_accuracy"]
    if measure != "posttest_accuracy":
        sentence += (
            f" {'But its' if is_ahead and ours < theirs else 'Its'} post-test accuracy is "
            f"{ours:.3f}, against {theirs:.3f} for "
            f"{ablest['condition']}."
        )
    return is_ahead and ours >= theirs, sentence


def _by_mastery(contest: Contest, own: Row, standard: list[Row]) -> tuple[bool, str]:
    is_steps, curve = contest.goal == "step-score", _mastery_curve(contest)
    mark = f"{'a step score' if is_steps else 'an accuracy'} of {contest.mastery:g}"
    rival = min(standard, key=lambda row: (row["problems_to_target"] or inf, -row[curve.mean]))
    needs, rival_needs = own["problems_to_target"], rival["problems_to_target"]
    ours = f"reaches {mark} after {_problems(needs)}" if needs else f"does not reach {mark}"
    sentence = f"On {own['learners']:,} fresh learners, it {ours}. "
    if rival_needs:
        sentence += f"The best standard order, {rival['condition']}, needs {rival_needs}"
    else:
        sentence += f"No standard order reaches it in {_problems(round(rival['problems']))}"
    # Two curves that run close together can cross the mark far apart by chance.
    if (needs or inf) >= (rival_needs or inf) or _lead(own, rival, curve.key, needs - 1) <= 2:
        is_sooner = (needs or inf) < (rival_needs or inf)
        return False, f"{sentence}{', but the curves are too close to tell' * is_sooner}."

    def accuracy(row: Row) -> float:
        return float(row["accuracy_curve"]["mean"][needs - 1])

    if accuracy(ablest := max(standard, key=accuracy)) > accuracy(own):
        return False, (
            f"{sentence}, but after {_problems(needs)} {ablest['condition']} solves more of the "
            f"test: {accuracy(ablest):.3f} against {accuracy(own):.3f}."
        )
    sentence += f", so it saves {1 - needs / rival_needs:.0%}." if rival_needs else "."
    if rival["posttest_accuracy"] > own["posttest_accuracy"]:
        sentence += (
            f" They run on for different lengths: the post-test's accuracy is "
            f"{own['posttest_accuracy']:.3f} after its {_problems(round(own['problems']))}, and "
            f"{rival['posttest_accuracy']:.3f} after {rival['problems']:.0f} {rival['condition']}."
        )
    return True, sentence


def _lead(own: Row, rival: Row, curve: str, checkpoint: int) -> float:
    """In standard errors."""
    lead = own[curve]["mean"][checkpoint] - rival[curve]["mean"][checkpoint]
    variance = sum(row[curve]["sd"][checkpoint] ** 2 / row["learners"] for row in (own, rival))
    return float(lead / (sqrt(variance) + 1e-9))


def _traits(winner: Sequence[Problem], pool: Sequence[Problem]) -> list[str]:
    """What the curriculum does differently."""
    own, whole = (Counter(problem.type for problem in problems) for problems in (winner, pool))
    traits = [f"It goes: {'; '.join(problem.text for problem in winner)}."]
    if len(whole) > 1:
        runs = [(kind, len(list(run))) for kind, run in groupby(p.type for p in winner)]
        order = ", then ".join(f"{length} {kind}" for kind, length in runs)
        traits.append(f"By type, that is {order}.")
        if unused := [kind for kind in whole if kind not in own]:
            traits.append(f"It has no {' or '.join(unused)} problem, though the pool has.")
        kind = max(own, key=lambda kind: own[kind] / len(winner) - whole[kind] / len(pool))
        share, usual = own[kind] / len(winner), whole[kind] / len(pool)
        if share > usual + 0.1:
            traits.append(
                f"It favours {kind}: {share:.0%} of its problems, and {usual:.0%} of the pool's."
            )
    if again := len(winner) - len(set(winner)):
        traits.append(f"It repeats {_problems(again)}.")
    steps, usual = (fmean(len(p.solution()) for p in problems) for problems in (winner, pool))
    if abs(steps - usual) > 0.1 * usual:
        traits.append(
            f"Its problems take {steps:.1f} steps on average, and the pool's {usual:.1f}."
        )
    return traits


def _problems(count: int) -> str:
    return f"{count} problem{'s' * (count != 1)}"
