"""A study's learning curves. A template draws them, since matplotlib takes long to load."""

from collections.abc import Sequence
from itertools import count
from math import ceil
from typing import Any, NamedTuple

from markupsafe import Markup

from simstudent.report.page import PALETTE, render
from simstudent.study.measures import CURVES
from simstudent.study.schema import Study

Row = dict[str, Any]
MOST_LINES, MOST_PLOTS = 6, 12
_CAPTIONS = {
    "posttest_accuracy": "The share of the test problems that a learner solves unaided",
    "posttest_step_accuracy": "The share of the test problems' steps that are right at once",
    "final_step_score": "The step score on the test problems",
}
_MOST_TICKS = 7


class Plot(NamedTuple):
    drawing: Markup
    conditions: list[str]
    """In the palette's order. The page writes the legend, so that long names can wrap."""
    caption: str


def curves(rows: Sequence[Row], lead: str, study: Study, is_alone: bool) -> list[Plot]:
    """One domain's conditions, a few to a plot and as many in each. A lone plot is wider."""
    plots, lines = [], ceil(len(rows) / ceil(len(rows) / MOST_LINES))
    width = 389 if is_alone and lines == len(rows) else 266
    targets = {"posttest_accuracy": study.target_accuracy, "final_step_score": study.target_score}
    for start in range(0, min(len(rows), lines * MOST_PLOTS), lines):
        some = rows[start : start + lines]
        if any(len(row["curve"]["problems"]) > 1 for row in some):
            plots.append(_tests(some, lead, targets.get(lead), width))
        else:
            plots.append(_accuracies(some, width))
    return plots


def _tests(rows: Sequence[Row], lead: str, target: float | None, width: int) -> Plot:
    key, name, _ = CURVES[lead]
    lines = []
    for row in rows:
        errors = [sd / row["learners"] ** 0.5 for sd in row[key]["sd"]]
        lines.append((row[key]["problems"], row[key]["mean"], errors))
    caption = f"{_CAPTIONS[lead]}: the mean, and one standard error each side."
    return Plot(_draw(lines, name, target, width), [row["condition"] for row in rows], caption)


def _accuracies(rows: Sequence[Row], width: int) -> Plot:
    lines = []
    for row in rows:
        shares = row["accuracy_by_problem"]
        errors = [(share * (1 - share) / row["learners"]) ** 0.5 for share in shares]
        lines.append((list(range(1, len(shares) + 1)), shares, errors))
    caption = "The share who solve each training problem unaided, and one standard error each side."
    return Plot(_draw(lines, "accuracy", None, width), [row["condition"] for row in rows], caption)


def _draw(
    lines: Sequence[tuple[list[int], list[float], list[float]]],
    name: str,
    target: float | None,
    width: int,
) -> Markup:
    bands = [
        [(x, min(1, m + s)) for x, m, s in zip(*line, strict=True)]
        + [(x, max(0, m - s)) for x, m, s in zip(*line, strict=True)][::-1]
        for line in lines
    ]
    last = max(1, *(x for band in bands for x, _ in band))
    lowest = min(80, 100 * (target or 1), *(100 * y for band in bands for _, y in band))
    x_step, y_step = _step(last), _step(100 - lowest)
    bottom = int(lowest // y_step) * y_step
    drawing = render(
        "study/curves.html",
        name=name,
        width=width,
        lines=[list(zip(x, mean, strict=True)) for x, mean, _ in lines],
        bands=bands,
        target=target,
        last=last,
        bottom=bottom / 100,
        x_ticks=range(0, last + 1, x_step),
        y_ticks=[percent / 100 for percent in range(bottom, 101, y_step)],
        decimals=2 if y_step % 10 else 1,
        palette=PALETTE,
    )
    return Markup(drawing)


def _step(span: float) -> int:
    """A round distance between ticks."""
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    return int(next(step for step in steps if span / step < _MOST_TICKS))
