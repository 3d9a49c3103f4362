"""The kernel behind the graded likelihood: ridge regression, one more regulator at a time."""

from typing import NamedTuple

import numpy as np

from basinet.rows.posterior_kernels import EMPTY
from basinet.runtime.arrays import F64, I64, Flags
from basinet.runtime.jit import helper, kernel

_TINY = 1e-12


class Regression(NamedTuple):
    """One gene's response and candidate regulators, both rid of the gene's own past."""

    regulators: F64  # by transition and regulator
    squares: F64  # by regulator
    covariances: F64  # by regulator: with the response
    residual: float  # the response's sum of squares
    freedom: float
    stiffness: float  # the prior precision of a coefficient
    products: F64  # of regulators with each other, filled as needed
    has_products: Flags


class RegressionScratch(NamedTuple):
    """Scratch: the regression on a row's regulators, its *members*."""

    terms: I64  # by member
    effects: F64  # by member
    variances: F64  # by member, in units of the noise
    overlaps: F64  # by member and candidate: the member's coefficient in explaining it
    spreads: F64  # by candidate: its sum of squares that the members leave, plus the stiffness
    leads: F64  # by candidate: its covariance with what they leave of the response
    shared: F64  # by candidate: the factor that its two signs share


@kernel
def fit_extended(
    data: Regression, rows: I64, first: int, fit: RegressionScratch, residuals: F64, factors: F64
) -> None:
    """The likelihood is `factors`, by term, times `residuals`, by entry, to the -freedom/2.

    The row alone is last in both. A factor is the price of fitting the coefficients, times
    twice the chance that each has the sign of its term.
    """
    for row in range(len(rows)):
        members, residual, price = _fit_row(data, rows[row], fit)
        spreads, leads = fit.spreads[first:], fit.leads[first:]
        left, shared = residuals[row, :EMPTY], fit.shared
        for column in range(len(left)):
            left[column] = max(residual - leads[column] ** 2 / spreads[column], _TINY)
            shared[column] = price * np.sqrt(data.stiffness / spreads[column])
        for member in range(members):
            sign, overlaps = 2 * (fit.terms[member] & 1) - 1, fit.overlaps[member, first:]
            effect, variance = fit.effects[member], fit.variances[member]
            price *= 1 + sign * _lean(effect, variance * residual / data.freedom)
            for column in range(len(left)):
                part = overlaps[column] / spreads[column]
                doubt = (variance + part * overlaps[column]) * left[column] / data.freedom
                shared[column] *= 1 + sign * _lean(effect - part * leads[column], doubt)
        by_term = factors[row]
        for column in range(len(left)):
            lean = _lean(leads[column], spreads[column] * left[column] / data.freedom)
            by_term[2 * column] = shared[column] * (1 - lean)
            by_term[2 * column + 1] = shared[column] * (1 + lean)
        residuals[row, EMPTY], factors[row, EMPTY] = residual, price


@helper
def _lean(estimate: float, variance: float) -> float:
    """The chance of being positive less that of being negative.

    This is the normal law's value to within 0.02, in a form that vectorises. It stays inside ±1.
    """
    square = estimate * estimate / variance
    stretch = 0.76 + 0.2 * square
    return float(estimate * stretch / np.sqrt(variance * (1 + square * stretch**2)) * (1 - _TINY))


@helper
def _fit_row(data: Regression, row: I64, fit: RegressionScratch) -> tuple[int, float, float]:
    """The number of members, the penalised sum of squares, and the price of their coefficients."""
    for entry in range(len(data.squares)):
        fit.spreads[entry] = data.squares[entry] + data.stiffness
        fit.leads[entry] = data.covariances[entry]
    members, residual, price = 0, data.residual, 1.0
    for term in row:
        if term != EMPTY:
            spread, lead = fit.spreads[term >> 1], fit.leads[term >> 1]
            residual = max(residual - lead * lead / spread, _TINY)
            price *= np.sqrt(data.stiffness / spread)
            _add_member(data, fit, members, term)
            members += 1
    return members, residual, price


@helper
def _add_member(data: Regression, fit: RegressionScratch, members: int, term: int) -> None:
    """One step of the sweep operator, for all candidates at once."""
    entry = term >> 1
    _fill_products(data, entry)
    spread, new, products = fit.spreads[entry], fit.overlaps[members], data.products[entry]
    effect, inverse = fit.leads[entry] / spread, 1 / spread
    for other in range(len(new)):
        new[other] = products[other] * inverse
    for member in range(members):
        old, shared = fit.overlaps[member], products[fit.terms[member] >> 1] * inverse
        for other in range(len(new)):
            new[other] -= shared * old[other]
    for member in range(members):
        old, overlap = fit.overlaps[member], fit.overlaps[member, entry]
        fit.effects[member] -= overlap * effect
        fit.variances[member] += overlap * overlap * inverse
        for other in range(len(new)):
            old[other] -= overlap * new[other]
    for other in range(len(new)):
        fit.spreads[other] = max(fit.spreads[other] - new[other] ** 2 * spread, data.stiffness)
        fit.leads[other] -= new[other] * spread * effect
    fit.terms[members], fit.effects[members], fit.variances[members] = term, effect, inverse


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
