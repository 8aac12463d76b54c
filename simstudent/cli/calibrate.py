"""`simstudent calibrate`: fit a cohort to a real class."""

from pathlib import Path
from typing import Annotated

import typer

from simstudent.cli.fit import _selection
from simstudent.cli.run import Jobs, Out, working
from simstudent.cli.terminal import show, tell
from simstudent.report.escapes import printable

Column = Annotated[str | None, typer.Option(metavar="C", help="A log's column, if it is unusual.")]


def calibrate(
    domain: Annotated[str, typer.Option(metavar="NAME", help="A domain, or its .py file.")],
    data: Annotated[
        Path | None, typer.Argument(help="A log, or a table of accuracies by problem.")
    ] = None,
    pretest: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The class's answers before the tutor.")
    ] = None,
    student: Column = None,
    outcome: Column = None,
    item: Column = None,
    where: Annotated[
        list[str] | None, typer.Option(metavar="C=VALUE", help="Use only these rows of a log.")
    ] = None,
    learners: Annotated[int, typer.Option(metavar="N", help="In each of six rounds.")] = 160,
    seed: Annotated[int, typer.Option(metavar="N", help="For the search and its learners.")] = 0,
    out: Out = None,
    jobs: Jobs = 1,
) -> None:
    """Diagnose a real class's bugs, and fit a cohort to it for a study to name."""
    with working("learners") as progress:
        from simstudent.calibration.entry import calibrate

        result = calibrate(
            data,
            domain,
            out,
            pretest=pretest,
            student=student,
            outcome=outcome,
            item=item,
            where=_selection("--where", where),
            learners=learners,
            seed=seed,
            jobs=jobs,
            progress=progress,
        )
    if result.faults:
        print(printable(" ".join(["This calibration fits badly.", *result.faults])), end="\n\n")
    for table in result.tables:
        show(table)
    for note in result.notes:
        tell(note)
    tell(f"Wrote {result.folder / 'cohort.toml'} and {result.folder / 'report.html'}")
