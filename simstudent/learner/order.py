"""The order of steps: a rule can learn to wait while another has a step to take.

No state shows that a step is due in a cell. While working, the learner takes it from its other
rules. While learning, it takes it from hindsight: from what the problem went on to do.
"""

from functools import lru_cache

from simstudent.learner.examples import Case, Log, Written
from simstudent.world.layout import Layout


def surely_due(log: Log, case: Case) -> tuple[int, ...]:
    """The other cells that were rightly written in the very state of a negative example.

    Two cells that no problem has both written are a choice, and have no order to wait for.
    """
    state, kinds = case.example.state, log.ever_written
    own = kinds.get(state.layout.names[case.cells[0]], -1)
    steps = [each for each in log.steps(case.example.problem) if each.state == state]
    steps = [each for each in steps if kinds.get(each.action.cell, -1) & own]
    return tuple(sorted({each.output for each in steps} - {case.cells[0]}))


def possibly_due(log: Log, case: Case) -> tuple[int, ...]:
    """The cells that were still to be written when a positive example was."""
    layout, _, locked, _ = case.example.state
    if case.example.problem == log.problem:
        return tuple([cell for cell, is_locked in enumerate(locked) if not is_locked])
    return _still_to_write(layout, locked, log.written(case.example.problem))


@lru_cache(maxsize=1 << 14)
def _still_to_write(layout: Layout, locked: tuple[bool, ...], written: Written) -> tuple[int, ...]:
    cells = [(layout.index(name), again) for name, again in written if name in layout]
    return tuple(sorted({cell for cell, again in cells if again or not locked[cell]}))
