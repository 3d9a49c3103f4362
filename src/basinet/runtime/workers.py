"""Run tasks on threads, within a time limit, while the caller stays free to take Ctrl-C."""

import math
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import partial
from itertools import islice
from typing import Any, Self, TypeVar

from basinet.errors import InputError, check_at_least
from basinet.runtime.deadline import Deadline, check_cancelled
from basinet.runtime.deadline import OutOfTimeError as OutOfTimeError
from basinet.runtime.resources import usable_cores

Task = TypeVar("Task")
Value = TypeVar("Value")
Pause = Callable[[], None]
"""Long work calls this now and then. It raises `OutOfTimeError` if the work should stop."""

_WAKE_SECONDS = 0.1


class PerThread(threading.local):
    """Working memory of each thread. A copy in another process starts empty."""

    def __reduce__(self) -> tuple[Any, ...]:
        return PerThread, ()


class Workers:
    """A pool of `jobs` threads, at most one a core, and a clock that starts when it is made."""

    def __init__(self, jobs: int | None = None, timeout: float | None = None) -> None:
        check_at_least("jobs", jobs, 1)
        if timeout is not None and not timeout > 0:
            raise InputError(f"timeout must be a positive number of seconds, not {timeout}")
        self.jobs = min(jobs or usable_cores(), usable_cores())
        self.deadline = Deadline(timeout or math.inf, is_chosen=timeout is not None)
        self._in_force = self.deadline.in_force()
        self._pool = ThreadPoolExecutor(self.jobs)

    def __enter__(self) -> Self:
        self._in_force.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._in_force.__exit__(None, None, None)
        self.deadline.expire()  # Tasks that are still running stop at their next check.
        self._pool.shutdown(wait=False, cancel_futures=True)

    def __reduce__(self) -> tuple[Any, ...]:
        """A task takes just the clock with it to another process."""
        return _Alone, (self.deadline,)

    def alone(self) -> "Workers":
        """For use inside a task: the same clock, but all work is done by the calling thread."""
        return _Alone(self.deadline)

    def check_time(self) -> None:
        self.deadline.check()
        check_cancelled()

    def map(self, function: Callable[[Task], Value], tasks: Iterable[Task]) -> Iterator[Value]:
        """Results as they finish. Tasks are drawn only as they are needed."""
        timed = partial(within, self.deadline, function)
        return self._run(lambda task: self._pool.submit(timed, task), tasks, lambda: self.jobs)

    def _run(
        self,
        submit: Callable[[Task], Future[Value]],
        tasks: Iterable[Task],
        threads: Callable[[], int],
    ) -> Iterator[Value]:
        tasks = iter(tasks)
        running: set[Future[Value]] = set()
        while True:
            running |= set(map(submit, islice(tasks, max(2 * threads() - len(running), 0))))
            if not running:
                return
            self.check_time()
            finished, running = wait(running, _WAKE_SECONDS, FIRST_COMPLETED)
            yield from (future.result() for future in finished)

    def each(
        self, function: Callable[[Task], Value], tasks: Iterable[Task]
    ) -> Iterator[tuple[Task, Value]]:
        """Like `map`, with each result's task."""
        return self.map(lambda task: (task, function(task)), tasks)

    def call(self, function: Callable[[], Value]) -> Value:
        """One long step, run so that Ctrl-C and the time limit need not wait for it."""
        return next(self.map(lambda _: function(), [None]))


def within(deadline: Deadline, function: Callable[[Task], Value], task: Task) -> Value:
    with deadline.in_force():
        return function(task)


class _Alone(Workers):
    def __init__(self, deadline: Deadline) -> None:
        self.jobs, self.deadline = 1, deadline

    def map(self, function: Callable[[Task], Value], tasks: Iterable[Task]) -> Iterator[Value]:
        for task in tasks:
            self.check_time()
            yield function(task)
