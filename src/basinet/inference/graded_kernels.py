"""The kernel behind the graded likelihood: ridge regression, one more regulator at a time."""

from typing import NamedTuple

import numpy as np

from basinet.rows.sparse_kernels import EMPTY
from basinet.runtime.jit import F64, I64, Flags, helper, kernel


class Regression(NamedTuple):
    """One gene's response and candidate regulators, both rid of the gene's own past."""

    regulators: F64  # by transition and regulator
    squares: F64  # by regulator
    covariances: F64  # by regulator: with the response
    residual: float  # the response's sum of squares
    effect: float  # the prior mean of an activator's coefficient
    stiffness: float  # the prior precision of a coefficient
    products: F64  # of regulators with each other, filled as needed
    has_products: Flags


@kernel
def fit_extended(
    data: Regression, rows: I64, first: int, factors: F64, residuals: F64, volumes: F64
) -> None:
    """Penalised sums of squares, by term, and determinants, by entry; the row alone is last.

    Each regulator of the row is one step of a Cholesky factorisation that is carried out for
    all candidates at once. `factors` is scratch, with two rows more than a row has places.
    """
    pull, count = data.effect * data.stiffness, len(data.squares)
    spreads, leads = factors[-2], factors[-1]
    for row in range(len(rows)):
        for entry in range(count):
            spreads[entry] = data.squares[entry] + data.stiffness
            leads[entry] = data.covariances[entry]
        residual, volume, steps = data.residual, 1.0, 0
        for term in rows[row]:
            if term != EMPTY:
                entry = term >> 1
                spread, lead = spreads[entry], leads[entry] + (pull if term & 1 else -pull)
                residual += data.effect * pull - lead * lead / spread
                volume *= spread / data.stiffness
                _eliminate(data, entry, spread, lead, factors, steps)
                steps += 1
        base = residual + data.effect * pull
        fitted, sizes = residuals[row], volumes[row]
        for column in range(count - first):
            spread, lead = spreads[first + column], leads[first + column]
            fitted[2 * column] = max(base - (lead - pull) ** 2 / spread, 1e-12)
            fitted[2 * column + 1] = max(base - (lead + pull) ** 2 / spread, 1e-12)
            sizes[column] = volume * spread / data.stiffness
        fitted[EMPTY], sizes[EMPTY] = max(residual, 1e-12), volume


@helper
def _eliminate(
    data: Regression, entry: int, spread: float, lead: float, factors: F64, step: int
) -> None:
    """Take from every candidate the part that this regulator explains."""
    factor, spreads, leads = factors[step], factors[-2], factors[-1]
    _fill_products(data, entry)
    products, scale = data.products[entry], 1 / np.sqrt(spread)
    for other in range(len(factor)):
        factor[other] = products[other] * scale
    for earlier in factors[:step]:
        shared = earlier[entry] * scale
        for other in range(len(factor)):
            factor[other] -= earlier[other] * shared
    for other in range(len(factor)):
        spreads[other] = max(spreads[other] - factor[other] ** 2, data.stiffness)
        leads[other] -= factor[other] * lead * scale


@helper
def _fill_products(data: Regression, entry: int) -> None:
    products = data.products[entry]
    if not data.has_products[entry]:
        data.has_products[entry] = True
        for other in range(len(products)):
            products[other] = 0
        for levels in data.regulators:
            own = levels[entry]
            for other in range(len(products)):
                products[other] += own * levels[other]
