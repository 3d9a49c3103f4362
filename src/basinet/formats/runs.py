"""Where each series of a table starts and ends. One is never joined to another."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise

from basinet.errors import InputError
from basinet.model.network import Note

Run = tuple[int, ...]


def find_runs(
    labels: Sequence[Hashable], times: Sequence[float] | None, breaks: Sequence[bool]
) -> Iterator[Run]:
    """A series ends with its label, where time starts again, or at one of `breaks`.

    `breaks[s]` says that one follows sample s.
    """
    groups: dict[Hashable, list[int]] = {}
    for sample, label in enumerate(labels):
        groups.setdefault(label, []).append(sample)
    for samples in groups.values():
        run = samples[:1]
        for before, after in pairwise(samples):
            if breaks[before] or (times and _starts_again(times, run, after)):
                yield tuple(run)
                run = []
            run.append(after)
        yield tuple(run)


def _starts_again(times: Sequence[float], run: Sequence[int], sample: int) -> bool:
    if times[sample] >= times[run[-1]]:
        return False
    if times[sample] > times[run[0]] or len(run) == 1:
        raise InputError(
            f"time goes back from {times[run[-1]]:g} to {times[sample]:g}. Sort the samples by "
            "time or, if a new series starts there, add a column called series"
        )
    return True


def check_steps(times: Sequence[float], runs: Sequence[Run]) -> Iterator[Note]:
    steps = Counter(float(f"{times[b] - times[a]:.3g}") for run in runs for a, b in pairwise(run))
    if 3 * steps[0] > steps.total():
        raise InputError(
            "many time points repeat. If these are replicates, "
            "add a column called replicate that tells them apart"
        )
    if len(steps) > 1:
        yield Note(
            f"Time steps are uneven, from {min(steps):g} to {max(steps):g}. "
            "Each counts as one step.",
            suspicious=True,
        )
