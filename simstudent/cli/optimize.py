"""`simstudent optimize`: search for a better curriculum."""

from typing import Annotated

import typer

from simstudent.cli.run import Jobs, Out, Preset, Scheduler, Seed, close, working
from simstudent.cli.terminal import show
from simstudent.errors import InputError
from simstudent.report.escapes import printable


def optimize(
    study: Annotated[
        str | None, typer.Argument(help="A study, which gives the cohort, the pool and the test.")
    ] = None,
    domain: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A domain or its .py file, or one of the study's."),
    ] = None,
    pool: Annotated[
        str | None, typer.Option(metavar="FILE", help="With no study. By default, generated.")
    ] = None,
    test: Annotated[
        str | None, typer.Option(metavar="FILE", help="With no study. By default, generated.")
    ] = None,
    budget: Annotated[int, typer.Option(metavar="N", help="The most problems to use.")] = 10,
    goal: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="accuracy (the default), step-score or misconceptions."),
    ] = None,
    mastery: Annotated[
        float | None,
        typer.Option(metavar="SCORE", help="Seek the fewest problems that reach this."),
    ] = None,
    rounds: Annotated[int, typer.Option(metavar="N", help="The most to search for.")] = 40,
    learners: Annotated[
        int | None, typer.Option(metavar="N", help="To judge each order by. By default, 24 or 48.")
    ] = None,
    preset: Preset = None,
    out: Out = None,
    seed: Seed = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
) -> None:
    """Search for the curriculum that teaches the most, or the quickest mastery."""
    if study and (pool or test):
        raise InputError("a study names its own problems. Leave out --pool and --test.")
    if not study and not domain:
        raise InputError(
            "name a study, or a domain, as in `simstudent optimize --domain equations`"
        )
    with working("learners") as progress:
        from simstudent.optimization.contest import generated_design
        from simstudent.optimization.entry import optimize
        from simstudent.study.overview import instruction, means

        results = optimize(
            study or generated_design(str(domain), pool, test),
            out,
            domain=domain,
            budget=budget,
            goal=goal,
            mastery=mastery,
            rounds=rounds,
            learners=learners,
            seed=seed,
            preset=preset,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    print(printable("\n".join(results.verdict), "\n"), end="\n\n")
    for table in means(results.summary), *instruction(results.summary):
        show(table)
    close(results)
