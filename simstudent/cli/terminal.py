"""Tables, notes and progress in the terminal. Users' text is never read as markup or escapes."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from simstudent.report.escapes import printable

if TYPE_CHECKING:
    from simstudent.report.tables import Table

_QUIET_SECONDS = 30


def tell(text: str) -> None:
    """A note, on standard error."""
    sys.stdout.flush()
    print(printable(text), file=sys.stderr)


def duration(seconds: float) -> str:
    for unit, length in ("days", 86_400), ("hours", 3600), ("minutes", 60):
        if seconds >= 2 * length:
            return f"{seconds / length:,.1f} {unit}"
    return f"{seconds:.{int(seconds < 10)}f} seconds"


def stages() -> Callable[[str], None]:
    """Tells each stage of some work as it begins. In a log, it waits until that is slow."""
    start = time.monotonic()

    def begin(words: str) -> None:
        if sys.stderr.isatty() or time.monotonic() - start > 10:
            tell(f"{words}...")

    return begin


def show(content: Table) -> None:
    from rich import box, table
    from rich.console import Console

    grid = table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, name in enumerate(content.header):
        is_label = place < content.labels
        grid.add_column(printable(name), justify="left" if is_label else "right", overflow="fold")
    for row in content.rows:
        grid.add_row(*map(printable, row))
    # A file or a pipe has no edge to fold at.
    width = None if sys.stdout.isatty() else 200
    console = Console(markup=False, emoji=False, highlight=False, width=width)
    console.print(printable(content.title), style="bold", soft_wrap=True)
    console.print(grid)
    console.print()


@contextmanager
def progress_bar(unit: str) -> Iterator[Callable[[int, int], None]]:
    """A bar in a terminal. In a log, a line each tenth or half minute, if the work is slow."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    bar = progress.Progress(
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn(unit),
        progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        refresh_per_second=4,
        disable=not console.is_terminal,
    )
    task = bar.add_task(unit, total=None)

    began = told = time.monotonic()
    first = 0

    def advance(done: int, total: int) -> None:
        nonlocal first, told
        state, now = bar.tasks[0], time.monotonic()
        if done and state.total is None:
            first = done
            tell(f"Going on from {done:,} of {total:,} {unit}.")
        is_next_tenth = 10 * done // total > 10 * state.completed // total
        is_due = now - told > _QUIET_SECONDS or (is_next_tenth and now - began > 10)
        if bar.disable and is_due and done > first:
            left, told = (now - began) * (total - done) / (done - first), now
            tell(f"{done:,} of {total:,} {unit}{f', about {duration(left)} left' * (done < total)}")
        bar.update(task, completed=done, total=total)

    with bar:
        yield advance
