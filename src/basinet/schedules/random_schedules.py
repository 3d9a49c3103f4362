"""Schedules drawn exactly uniformly."""

import random
from collections.abc import Sequence
from math import comb

from basinet.errors import InputError
from basinet.model.update_scheme import Schedule
from basinet.schedules.counting import MOST_GENES_COUNTED, schedule_counts

MOST_SCHEDULES = 1_000_000


def check_schedule_count(number: int | None) -> None:
    """Refuse a number of random schedules that is out of range."""
    if number is not None and not 1 <= number <= MOST_SCHEDULES:
        raise InputError(
            f"the number of schedules must be from 1 to {MOST_SCHEDULES:,}, not {number}"
        )


def draw_schedule(genes: Sequence[str], seed: int, number: int) -> Schedule:
    """The uniformly random schedule that has this number under this seed.

    Each block takes a size in proportion to the schedules that begin so, in exact integers.
    Those proportions converge: past `MOST_GENES_COUNTED`, they change by less than 1e-1000.
    """
    generator = random.Random(f"{seed}/{number}")
    counts = schedule_counts(min(len(genes), MOST_GENES_COUNTED))
    left, blocks = generator.sample(range(len(genes)), len(genes)), []
    while left:
        among = min(len(left), MOST_GENES_COUNTED)
        rank, size = generator.randrange(counts[among]), 0
        while rank >= 0:
            size += 1
            rank -= comb(among, size) * counts[among - size]
        blocks.append(tuple(genes[place] for place in sorted(left[:size])))
        del left[:size]
    return Schedule(tuple(blocks))
