"""`simstudent run`: run a study and write its report."""

from __future__ import annotations

import logging
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from simstudent.cli.terminal import duration, progress_bar, show, tell
from simstudent.errors import InputError
from simstudent.report.escapes import printable

if TYPE_CHECKING:
    from simstudent.study.runner import Progress, Results

Out = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The folder. By default, one under results/.")
]
Seed = Annotated[int | None, typer.Option(metavar="N", help="In place of the study's seed.")]
Preset = Annotated[str | None, typer.Option(metavar="NAME", help="The kind of learner.")]
Jobs = Annotated[int, typer.Option(metavar="N", help="Processes to use on this machine.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="A Dask cluster to use.")]
_SHOWN_FAILURES = 10
_DRY_RUN_SECONDS = 3


def run(
    study: Annotated[
        str | None, typer.Argument(help="A shipped study's name, or a TOML file.")
    ] = None,
    domain: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="With no study: a name, file or CTAT package."),
    ] = None,
    train: Annotated[str | None, typer.Option(metavar="FILE", help="Training problems.")] = None,
    test: Annotated[str | None, typer.Option(metavar="FILE", help="Test problems.")] = None,
    preset: Preset = None,
    out: Out = None,
    seed: Seed = None,
    learners: Annotated[
        int | None, typer.Option(metavar="N", help="For each condition and order of the types.")
    ] = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Check the study and estimate its cost.")
    ] = False,
) -> None:
    """Run a study, or compare blocked and interleaved orders of your own problems."""
    began = time.monotonic()
    if study and (domain or train or test):
        raise InputError("give a study, or --domain with --train and --test, but not both")
    from simstudent.tutors.plugins import is_authored, is_package

    is_split = bool(
        domain and not train and not test and (is_package(domain) or is_authored(domain))
    )
    if not study and not is_split and not (domain and train and test):
        raise InputError(
            "name a study, as in `simstudent run problem-order`, or give all of --domain, --train "
            "and --test. A CTAT package or a .tutor.json file needs only --domain."
        )
    from simstudent.study.inert import InertFactorError
    from simstudent.study.source import paper_design

    changes = {"seed": seed, "learners": learners, "preset": preset}

    def go(design: str | dict[str, Any]) -> None:
        if dry_run:
            _size_up(design, changes, jobs, began + _DRY_RUN_SECONDS)
        else:
            _report(design, out, changes | {"jobs": jobs, "scheduler": scheduler})

    design = study or paper_design(str(domain), str(train), str(test))
    if is_split and isinstance(design, dict):
        from simstudent.study.packages import with_own_problems

        design = with_own_problems(design)
        tell(design["description"])
    try:
        go(design)
    except InertFactorError:
        if isinstance(design, str):
            raise
        tell("The problems are all of one type, so there is no interleaved order to compare.")
        go(design | {"conditions": {"blocked": design["conditions"]["blocked"]}})


def _report(design: str | dict[str, Any], out: Path | None, options: dict[str, Any]) -> None:
    with working("learners") as progress:
        from simstudent.misconceptions.tables import commonest
        from simstudent.study.findings import training
        from simstudent.study.overview import overview
        from simstudent.study.page import run_study

        results = run_study(design, out, progress=progress, **options)
    for line in training(results.summary):
        tell(line)
    for sentence in results.summary["findings"]:
        print(printable(sentence), end="\n\n")
    for table in overview(results.summary):
        show(table)
    for domain, survey in results.summary["misconceptions"].items():
        for line in commonest(domain, survey):
            print(printable(line))
    close(results)


@contextmanager
def working(unit: str, if_stopped: str = "Run the same command to go on.") -> Iterator[Progress]:
    # A study's arrays are small, and idle BLAS threads would spin in every process.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # If a scheduler goes away, one message says so, without Dask's tracebacks.
    logging.getLogger("distributed.client").disabled = True
    try:
        with progress_bar(unit) as progress:
            yield progress
    except KeyboardInterrupt:
        tell(f"Stopped. {if_stopped}")
        raise


def close(results: Results) -> None:
    """Say where the report is and what went wrong. A failed learner makes the exit status 1."""
    from simstudent.study.tasks import describe

    failures = results.summary["failures"]
    for note in results.summary["notes"]:
        tell(note)
    for failure in failures[:_SHOWN_FAILURES]:
        tell(f"Failed: {describe(failure)}")
    tell(f"Wrote {results.folder / 'report.html'}")
    if failures:
        raise typer.Exit(1)


def _size_up(study: str | dict[str, Any], changes: dict[str, Any], jobs: int, by: float) -> None:
    from simstudent.study.estimate import estimate
    from simstudent.study.inert import refuse_inert_factors
    from simstudent.study.overview import design
    from simstudent.study.plan import Plan
    from simstudent.study.source import Source
    from simstudent.study.tasks import describe, tasks

    plan = Plan(Source.of(study, **changes), skim_seconds=1)
    if plan.is_skimmed:
        tell("Only a sample of the listed problems was checked. The run checks them all first.")
    else:
        refuse_inert_factors(plan)
    show(design(plan))
    learners, count = len(plan), len(tasks(plan))
    size = f"{learners:,} learner{'s' * (learners > 1)} in {count:,} task{'s' * (count > 1)}."
    print(size, flush=True)
    allowed = max(1, by - time.monotonic())
    if (found := estimate(plan, allowed)) is None:
        print(f"No estimate: a learner's first few problems take over {duration(allowed)}.")
        return
    seconds, megabytes, is_rough, failures = found
    shared = f" ({duration(seconds / jobs)} with {jobs} jobs)" if jobs > 1 else ""
    print(f"Estimate: {duration(seconds)} on one core{shared}, and {megabytes:,.1f} MB of results.")
    if is_rough:
        print("That is scaled up from shorter runs, so it is rough.")
    if failures:
        tell(f"A trial failed: {describe(failures[0])}")
