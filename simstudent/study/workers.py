"""Where tasks run: in this process, in local processes, or on a Dask cluster."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from contextlib import ExitStack, suppress
from functools import partial
from itertools import islice
from typing import Any, Self, TypeVar, cast

from simstudent.errors import InputError, SimStudentError
from simstudent.study.plan import Plan
from simstudent.study.source import Source
from simstudent.tutoring.garbage import collecting_seldom
from simstudent.tutors.guard import guarded

MAX_JOBS = 256
CONNECT_SECONDS = 3
STOP_SECONDS = 2
"""How long an interrupted process may take to answer, before it is killed."""

Task = TypeVar("Task")
Result = TypeVar("Result")


class Workers:
    """Does `work(plan, task)` for each task, and gives the results as they come."""

    def __init__(self, plan: Plan, jobs: int = 1, scheduler: str | None = None) -> None:
        if not 1 <= jobs <= MAX_JOBS:
            raise InputError(f"--jobs is a number from 1 to {MAX_JOBS}, not {jobs}")
        if scheduler and jobs > 1:
            raise InputError("give --jobs for this machine or --scheduler for a cluster, not both")
        self.plan, self._stack = plan, ExitStack()
        self._executor: futures.Executor | None = None
        self._running: dict[futures.Future[Any], Any] = {}
        self.count: Callable[[], int] = lambda: jobs
        if scheduler:
            client = self._stack.enter_context(_connect(scheduler))
            self._executor = client.get_executor(pure=False)
            self.count = lambda: sum(client.nthreads().values())
            if not self.count():
                logging.getLogger(__name__).warning("Waiting for a worker to join the cluster.")
        elif jobs > 1:
            spawn = multiprocessing.get_context("spawn")
            self._executor = futures.ProcessPoolExecutor(jobs, spawn, _follow_parent)
            self._stack.callback(self._executor.shutdown, cancel_futures=True)

    def __enter__(self) -> Self:
        self._stack.enter_context(collecting_seldom())
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if self._running and isinstance(self._executor, futures.ProcessPoolExecutor):
            places = self._interrupt(self._executor)
            if isinstance(error, KeyboardInterrupt):
                for place in places:
                    error.add_note(place)
        self._stack.close()

    def _interrupt(self, pool: futures.ProcessPoolExecutor) -> list[str]:
        """End the tasks that are out, and say which plug-ins they were in."""
        processes = [process for process in pool._processes.values() if process.is_alive()]
        begun = [future for future in self._running if not future.cancel()]
        for process in processes:
            with suppress(OSError):
                os.kill(cast(int, process.pid), signal.SIGINT)
        ended, deaf = futures.wait(begun, STOP_SECONDS)
        for process in processes if deaf else ():
            process.kill()
        return sorted({n for future in ended for n in getattr(future.exception(), "__notes__", ())})

    def map(
        self, work: Callable[[Plan, Task], Result], tasks: Iterable[Task]
    ) -> Iterator[tuple[Task, Result]]:
        if self._executor is None:
            yield from ((task, work(self.plan, task)) for task in tasks)
            return
        waiting, running = iter(tasks), self._running
        is_local = isinstance(self._executor, futures.ProcessPoolExecutor)
        on_study = partial(
            _work_locally if is_local else _work_on, self.plan.source, self.plan.fingerprint, work
        )
        try:
            while True:
                # Only a few tasks are out at a time, so that results never pile up in memory.
                for task in islice(waiting, max(0, 2 * self.count() + 2 - len(running))):
                    # A process that starts here must not hear Ctrl-C until it can answer it.
                    _hold_ctrl_c(is_local)
                    try:
                        running[self._executor.submit(on_study, task)] = task
                    finally:
                        _hold_ctrl_c(False)
                if not running:
                    return
                for done in futures.wait(running, return_when=futures.FIRST_COMPLETED).done:
                    result = done.result()
                    yield running.pop(done), result
        except SimStudentError:
            raise
        except Exception as error:
            raise SimStudentError(
                f"the workers were lost ({error!r:.300}). Run the same command to go on. A script "
                'that uses several processes needs `if __name__ == "__main__":` around its work.'
            ) from error


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install distributed") from None
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"no Dask scheduler answers at {address} ({error}). Give the address that your "
            "scheduler printed. The manual's page on clusters says how to start one safely."
        ) from None


def _hold_ctrl_c(is_held: bool) -> None:
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_BLOCK if is_held else signal.SIG_UNBLOCK, [signal.SIGINT])


def _follow_parent() -> None:
    """Let Ctrl-C end only a task, and end when the parent ends, even if it is killed."""

    def interrupt(*_: object) -> None:
        was_stopped = _stopped.is_set()
        _stopped.set()
        if _turn.locked() and not was_stopped:
            raise KeyboardInterrupt

    def follow() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, interrupt)
    _hold_ctrl_c(False)
    threading.Thread(target=follow, daemon=True).start()


_stopped = threading.Event()
_latest: list[Plan] = []
_turn = threading.Lock()  # A Dask worker's threads share the engine's caches, and gain nothing.


def _work_locally(*arguments: Any) -> Any:
    with guarded():
        return _work_on(*arguments)


def _work_on(
    source: Source, fingerprint: dict[str, str], work: Callable[[Plan, Task], Result], task: Task
) -> Result:
    """In a worker: plan the study once, from the files that came with it, and do one task."""
    with _turn, collecting_seldom():
        if _stopped.is_set():
            raise KeyboardInterrupt
        if not _latest or _latest[0].fingerprint != fingerprint:
            _latest[:] = [Plan(source)]
        if changed := _latest[0].difference(fingerprint):
            raise InputError(f"a worker has another {changed}. Install the same, and restart it.")
        return work(_latest[0], task)
