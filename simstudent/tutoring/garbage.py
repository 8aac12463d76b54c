"""Learners make many objects and little garbage, which Python would look for after every 700."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_A_COLLECTION = 100_000


@contextmanager
def collecting_seldom() -> Iterator[None]:
    usual = gc.get_threshold()
    gc.set_threshold(usual[0] and max(usual[0], _OBJECTS_A_COLLECTION))
    try:
        yield
    finally:
        gc.set_threshold(*usual)
