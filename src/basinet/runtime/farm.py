"""Workers whose main tasks can also run on a cluster, and be kept in a checkpoint."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from basinet.errors import InputError
from basinet.runtime.workers import Task, Value, Workers

if TYPE_CHECKING:
    from basinet.runtime.checkpoint import Checkpoint
    from basinet.runtime.cluster import Cluster

Shared = TypeVar("Shared")
Folder: TypeAlias = str | os.PathLike[str]


class WorkerLostError(Exception):
    """A worker that held part of something shared has gone."""


class Farm(Workers):
    """`cluster` is a Dask scheduler's address, and `client` a `distributed.Client`."""

    def __init__(
        self,
        jobs: int | None = None,
        timeout: float | None = None,
        cluster: str | None = None,
        client: Any = None,
        checkpoint: Folder | None = None,
    ) -> None:
        super().__init__(jobs, timeout)
        if cluster is not None and client is not None:
            raise InputError("give a cluster's address or a client, not both")
        self._scheduler, self._folder = client or cluster, checkpoint
        self._cluster: Cluster | None = None
        self._checkpoint: Checkpoint | None = None
        self._opened = ExitStack()

    def __exit__(self, *_: object) -> None:
        super().__exit__()
        self._opened.close()

    def open(self, command: str, digest: str, options: Mapping[str, object], seed: int) -> None:
        """Connect, and take up the checkpoint. The arguments must settle every task's result."""
        if self._folder is not None:
            from basinet.runtime.checkpoint import Checkpoint

            identity = {"command": command, "input_hash": digest, **options, "seed": seed}
            self._checkpoint = self._opened.enter_context(Checkpoint(Path(self._folder), identity))
        if self._scheduler is not None:
            from basinet.runtime.cluster import Cluster

            self._cluster = self._opened.enter_context(Cluster(self._scheduler, self.check_time))

    @property
    def keeps_results(self) -> bool:
        return self._checkpoint is not None

    @property
    def is_remote(self) -> bool:
        return self._cluster is not None

    def spread(
        self,
        stage: str,
        function: Callable[[Task], Value],
        tasks: Iterable[Task],
        *,
        kinds: Sequence[type] = (),
        on_restored: Callable[[Value], object] = lambda value: None,
        is_usable: Callable[[Value], bool] = lambda value: True,
    ) -> Iterator[tuple[int, Value]]:
        """Each task's number and result: first all that were kept, and then as they finish.

        A result is made of arrays, plain values, and named tuples of these `kinds`.
        """
        done = set()
        for number, value in self._checkpoint.read(stage, kinds) if self._checkpoint else ():
            self.check_time()
            if is_usable(value):
                on_restored(value)
                done.add(number)
                yield number, value
        left = (pair for pair in enumerate(tasks) if pair[0] not in done)
        for number, value in self._anywhere(partial(_numbered, function), left):
            if self._checkpoint:
                self._checkpoint.write(stage, number, value)
            yield number, value

    def _anywhere(
        self, function: Callable[[Task], Value], tasks: Iterable[Task]
    ) -> Iterator[Value]:
        if self._cluster is None:
            yield from self.map(function, tasks)
        else:
            with self._cluster.running(function, self.deadline) as submit:
                yield from self._run(submit, tasks, self._cluster.threads)

    def share(self, make: Callable[[int], Shared]) -> Sequence[Callable[..., Callable[[], Any]]]:
        """The parts of something that all tasks use: one here, or one on each worker.

        `make` is told how many parts there are. Call a part with a method's name and arguments to
        start that method, and call what it returns for the result.
        """
        if self._cluster is not None:
            return self._cluster.share(make)
        whole = make(1)
        return [lambda method, *arguments: partial(getattr(whole, method), *arguments)]


def in_order(numbered: Iterable[tuple[int, Value]]) -> Iterator[Value]:
    """The results of `spread` by number, so that where a run stops depends on no clock."""
    early: dict[int, Value] = {}
    wanted = 0
    for number, value in numbered:
        early[number] = value
        while wanted in early:
            yield early.pop(wanted)
            wanted += 1


def _numbered(function: Callable[[Task], Value], pair: tuple[int, Task]) -> tuple[int, Value]:
    return pair[0], function(pair[1])
