"""The kernels of the graded model: a Kalman filter, and a Gibbs sampler over sparse regressions.

The filter whitens a target's levels and every candidate column alike. What is left is a linear
regression with unit noise, whose coefficients integrate out.

Candidates are numbered: `form * genes + regulator`, then the constant, and then the stimuli by
course and kind. No two courses share a sample, so each kind of stimulus is stored as one column.
"""

from typing import NamedTuple

import numpy as np

from basinet.rows.posterior_kernels import EMPTY, locate
from basinet.runtime.arrays import F32, F64, I64, Flags
from basinet.runtime.jit import helper, kernel

RAMPED, HELD, DIRECT = 0, 1, 2
"""How a column acts: on the rate, changing evenly over a step or held for it; or on the level."""

DRIFT_TIME = 5.0
GAINS = 7
_LEAST_LOG, _MOST_LOG = -8.0, 4.0  # Of a parameter. Single precision bears no less noise.


class Design(NamedTuple):
    """The targets' levels and the candidate columns."""

    levels: F32  # by gene and sample
    observed: Flags  # by gene and sample
    steps: F64  # by sample: the time since the last, or infinity at the start of a course
    courses: I64  # by sample: the course, among those that may have a stimulus, or `EMPTY`
    columns: F32  # by sample and stored column
    actions: F32  # by stored column
    stiffness: F64  # by candidate: the prior precision of its coefficient
    kinds: I64  # by form: those of one kind count as the same edge
    groups: I64  # by form: a regulator has at most one column in each group
    shares: F64  # by form: its part of its kind's prior odds


class Prior(NamedTuple):
    """What all targets share during a sweep."""

    odds: F32  # by target, regulator and sign: a factor, which is 0 if that is ruled out
    required: I64  # by target and slot: the regulator that must fill it, or `EMPTY`
    caps: I64  # by target: the most regulators
    hubs: F64  # the two parameters of the beta law of a regulator's share of targets
    reach: F64  # by regulator: how many targets it could have
    stimuli: F64  # by kind: the odds in each course
    centre: F64  # of the log parameters
    spread: F64


class State(NamedTuple):
    """One Markov chain."""

    slots: I64  # by target: candidates, or `EMPTY`
    parameters: F64  # by target: the logs of decay rate, measurement noise, process noise and drift
    degrees: F64  # by kind and regulator: its number of targets


class Scratch(NamedTuple):
    """Working memory. A *member* is a column of the regression: the constant, or a slot's."""

    gains: F64  # by sample
    filters: F32  # the filter's two states, by stored column
    white: F32  # like `Design.columns`
    members: F32  # by sample: the members, and then the target
    actions: F32
    stiffness: F64
    white_members: F32
    gram: F64
    vectors: F32  # by slot, then the constant and the target: whitened, by sample
    products: F32  # of `vectors` with each candidate; the last row has the candidates' squares
    basis: F64  # by member and candidate
    spreads: F64  # by candidate: its sum of squares that the members leave, plus the stiffness
    leads: F64  # by candidate: its product with what they leave of the target
    odds: F64  # by sign and candidate
    signed: F64  # by sign and candidate: the posterior weight
    weights: F64  # by candidate


@kernel
def sweep(
    data: Design,
    prior: Prior,
    state: State,
    work: Scratch,
    targets: I64,
    uniforms: F64,
    jumps: F64,
    tally: F32,
) -> None:
    """Update each target's parameters and slots.

    The chance of each edge is added to `tally`, by place in `targets`, kind, regulator and sign.
    If that has one place for the sign, both go there.
    """
    for at in range(len(targets)):
        target = targets[at]
        slots = state.slots[target]
        _move_parameters(data, prior, state, work, target, uniforms[at], jumps[at])
        _count(data, state, slots, -1.0)
        _set_odds(data, prior, state, work, target)
        _prepare(data, work, target, slots)
        _redraw_slots(data, prior, work, target, slots, uniforms[at, 4:], tally[at])
        _count(data, state, slots, 1.0)


@kernel
def log_likelihood(data: Design, state: State, work: Scratch, target: int) -> float:
    """The log density of the target's levels, but for the factors of 2π."""
    count = _gather(data, work, target, state.slots[target])
    return _fit(data, work, target, state.parameters[target], count)


@kernel
def add_noise(data: Design, state: State, work: Scratch, noise: F64) -> None:
    """Add the posterior mean of each measurement's error, by gene and sample."""
    for target in range(len(noise)):
        log_likelihood(data, state, work, target)
        count = 1
        for candidate in state.slots[target]:
            count += candidate != EMPTY
        effects = work.gram[count]
        for i in range(count - 1, -1, -1):
            for j in range(i + 1, count):
                effects[i] -= work.gram[j, i] * effects[j]
            effects[i] /= work.gram[i, i]
        level = drift = 0.0
        variance = np.exp(state.parameters[target, 1])
        for k in range(len(data.steps) - 1, -1, -1):  # The filter's transpose.
            gains, left = work.gains[k], float(work.white_members[k, count])
            for i in range(count):
                left -= effects[i] * work.white_members[k, i]
            error = gains[6] * left - gains[4] * level + gains[5] * drift
            level, drift = gains[0] * (level + error), gains[3] * (drift - error)
            noise[target, k] += variance * error


@helper
def _set_gains(steps: F64, observed: Flags, parameters: F64, gains: F64) -> float:
    """The filter's coefficients at each sample. Returns the log determinant of the covariance."""
    rate, noise = np.exp(parameters[0]), np.exp(parameters[1])
    process, wander = np.exp(parameters[2]), np.exp(parameters[3])
    level = both = drift = kept = late = lasting = logs = 0.0
    step, product = -1.0, 1.0
    for k in range(len(steps)):
        if steps[k] != step:
            step = steps[k]
            kept, lasting = np.exp(-rate * step), np.exp(-step / DRIFT_TIME)
            late = 1 + np.expm1(-rate * step) / (rate * step)
        level = process + kept * kept * (level - process)
        drift = wander + lasting * lasting * (drift - wander)
        both *= kept * lasting
        variance = level + 2 * both + drift + noise
        precision = 1 / variance if observed[k] else 0.0
        first, second = level + both, both + drift
        gains[k, 0], gains[k, 1], gains[k, 2], gains[k, 3] = kept, 1 - kept - late, late, lasting
        gains[k, 4], gains[k, 5] = first * precision, second * precision
        gains[k, 6] = np.sqrt(precision)
        level -= first * first * precision
        both -= first * second * precision
        drift -= second * second * precision
        product *= variance if observed[k] else 1.0
        if k % 32 == 31:
            logs, product = logs + np.log(product), 1.0
    return float(logs + np.log(product))


@helper
def _whiten(gains: F64, columns: F32, actions: F32, count: int, filters: F32, white: F32) -> None:
    """The scaled innovations of the response to each of the first `count` columns."""
    level, drift, zero = filters[0], filters[1], np.float32(0)
    for c in range(count):
        level[c] = drift[c] = zero
    for k in range(len(gains)):
        kept, early = np.float32(gains[k, 0]), np.float32(gains[k, 1])
        late, lasting = np.float32(gains[k, 2]), np.float32(gains[k, 3])
        to_level, to_drift = np.float32(gains[k, 4]), np.float32(gains[k, 5])
        scale = np.float32(gains[k, 6])
        before, now, out = columns[max(k - 1, 0)], columns[k], white[k]
        for c in range(count):
            value, last, is_direct = now[c], before[c], actions[c] == np.float32(DIRECT)
            push = early * (value if actions[c] == np.float32(HELD) else last) + late * value
            response = kept * level[c] + (zero if is_direct else push)
            expected = lasting * drift[c]
            error = response - expected + (value if is_direct else zero)
            level[c], drift[c] = response - to_level * error, expected + to_drift * error
            out[c] = scale * error


@helper
def _constant(data: Design) -> int:
    return len(data.kinds) * len(data.levels)


@helper
def _stimulus_kinds(data: Design) -> int:
    return len(data.actions) - _constant(data) - 1


@helper
def _copy_candidate(data: Design, columns: F32, candidate: int, out: F32) -> int:
    """Copy a candidate's values by sample, and return the stored column that they are from."""
    first, kinds = _constant(data) + 1, _stimulus_kinds(data)
    course, column = EMPTY, candidate
    if candidate >= first:
        course, column = (candidate - first) // kinds, first + (candidate - first) % kinds
    for k in range(len(out)):
        out[k] = columns[k, column] if course < 0 or course == data.courses[k] else 0
    return column


@helper
def _gather(data: Design, work: Scratch, target: int, slots: I64) -> int:
    """Put the members and the target side by side, and return the number of members."""
    count = 0
    for slot in range(len(slots) + 1):
        candidate = slots[slot] if slot < len(slots) else _constant(data)
        if candidate != EMPTY:
            column = _copy_candidate(data, data.columns, candidate, work.members[:, count])
            work.actions[count] = data.actions[column]
            work.stiffness[count] = data.stiffness[candidate]
            count += 1
    for k in range(len(data.steps)):
        work.members[k, count] = data.levels[target, k]
    work.actions[count] = DIRECT
    return count


@helper
def _fit(data: Design, work: Scratch, target: int, parameters: F64, count: int) -> float:
    """The log likelihood with the gathered members. It leaves their Cholesky factor in `gram`."""
    logs = _set_gains(data.steps, data.observed[target], parameters, work.gains)
    white, gram = work.white_members, work.gram
    _whiten(work.gains, work.members, work.actions, count + 1, work.filters, white)
    for i in range(count + 1):
        for j in range(i + 1):
            left = 0.0
            for k in range(len(white)):
                left += np.float64(white[k, i]) * white[k, j]
            for k in range(j):
                left -= gram[i, k] * gram[j, k]
            if j < i:
                gram[i, j] = left / gram[j, j]
            elif i < count:
                gram[i, i] = np.sqrt(max(left, 0.0) + work.stiffness[i])
                logs += np.log(gram[i, i] ** 2 / work.stiffness[i])
            else:
                logs += left
    return -logs / 2


@helper
def _move_parameters(
    data: Design, prior: Prior, state: State, work: Scratch, target: int, uniforms: F64, jumps: F64
) -> None:
    """A Metropolis step on each parameter that has a jump. It leaves `gains` set for the result."""
    parameters = state.parameters[target]
    count, present = _gather(data, work, target, state.slots[target]), 0.0
    for which in range(-1, len(jumps)):  # The first round only scores the present values.
        old, new = parameters[which], parameters[which] + (jumps[which] if which >= 0 else 0.0)
        if which >= 0 and (new == old or not _LEAST_LOG < new < _MOST_LOG):
            continue
        parameters[which] = new
        proposed = _fit(data, work, target, parameters, count)
        centre, spread = prior.centre[which], prior.spread[which]
        gain = proposed - present + ((old - centre) ** 2 - (new - centre) ** 2) / (2 * spread**2)
        if which < 0 or uniforms[which] < np.exp(gain):
            present = proposed
        else:
            parameters[which] = old
    _set_gains(data.steps, data.observed[target], parameters, work.gains)


@helper
def _count(data: Design, state: State, slots: I64, change: float) -> None:
    genes = len(data.levels)
    for candidate in slots:
        if 0 <= candidate < _constant(data):
            state.degrees[data.kinds[candidate // genes], candidate % genes] += change


@helper
def _set_odds(data: Design, prior: Prior, state: State, work: Scratch, target: int) -> None:
    """Each candidate's prior odds. The more other targets a regulator has, the better they are."""
    genes, first, given = len(data.levels), _constant(data) + 1, prior.odds[target]
    for form in range(len(data.kinds)):
        degrees, share = state.degrees[data.kinds[form]], data.shares[form]
        down, up = work.odds[0, form * genes :], work.odds[1, form * genes :]
        for gene in range(genes):
            others = max(prior.reach[gene] - 1 - degrees[gene], 0.0)
            odds = share * (prior.hubs[0] + degrees[gene]) / (prior.hubs[1] + others)
            down[gene], up[gene] = odds * given[gene, 0], odds * given[gene, 1]
    for sign in range(2):
        work.odds[sign, first - 1] = 0
        for start in range(first, work.odds.shape[1], len(prior.stimuli)):
            for kind in range(len(prior.stimuli)):
                work.odds[sign, start + kind] = prior.stimuli[kind] / 2


@helper
def _prepare(data: Design, work: Scratch, target: int, slots: I64) -> None:
    """Whiten everything, and multiply the members and the target with every candidate."""
    count, samples = len(slots), len(data.steps)
    _whiten(work.gains, data.columns, data.actions, len(data.actions), work.filters, work.white)
    for k in range(samples):
        work.members[k, 0] = data.levels[target, k]
    work.actions[0] = DIRECT
    _whiten(work.gains, work.members, work.actions, 1, work.filters, work.white_members)
    for k in range(samples):
        work.vectors[count + 1, k] = work.white_members[k, 0]
    for slot in range(count + 1):
        candidate = slots[slot] if slot < count else _constant(data)
        if candidate != EMPTY:
            _copy_candidate(data, work.white, candidate, work.vectors[slot])
    _multiply(data, work, slots, 0, count + 3)


@helper
def _multiply(data: Design, work: Scratch, slots: I64, start: int, stop: int) -> None:
    """Fill these rows of `products`, in one pass over the whitened columns."""
    first, kinds = _constant(data) + 1, _stimulus_kinds(data)
    for row in range(start, stop):
        for c in range(work.products.shape[1]):
            work.products[row, c] = 0
    for k in range(len(data.steps)):
        white, stimuli = work.white[k], work.white[k, first:]
        present = 0 if data.courses[k] == EMPTY else kinds
        for row in range(start, stop):
            out, block = work.products[row], work.products[row, first + data.courses[k] * present :]
            if row == len(slots) + 2:
                for c in range(first):
                    out[c] += white[c] * white[c]
                for c in range(present):
                    block[c] += stimuli[c] * stimuli[c]
            elif (row >= len(slots) or slots[row] != EMPTY) and work.vectors[row, k] != 0:
                value = work.vectors[row, k]
                for c in range(first):
                    out[c] += value * white[c]
                for c in range(present):
                    block[c] += value * stimuli[c]


@helper
def _regress(data: Design, work: Scratch, slots: I64) -> None:
    """Set `spreads` and `leads`, by taking one member after another out of all candidates."""
    spreads, leads, stiffness, count = work.spreads, work.leads, data.stiffness, 0
    covariances, squares = work.products[len(slots) + 1], work.products[len(slots) + 2]
    for c in range(len(spreads)):
        spreads[c], leads[c] = squares[c] + stiffness[c], covariances[c]
    for slot in range(len(slots), -1, -1):
        member = slots[slot] if slot < len(slots) else _constant(data)
        if member == EMPTY:
            continue
        new, products, scale = work.basis[count], work.products[slot], spreads[member] ** -0.5
        for c in range(len(new)):
            new[c] = products[c] * scale
        for earlier in range(count):
            old = work.basis[earlier]
            overlap = old[member] * scale
            for c in range(len(new)):
                new[c] -= overlap * old[c]
        lead = leads[member] * scale
        for c in range(len(new)):
            spreads[c] = max(spreads[c] - new[c] * new[c], stiffness[c])
            leads[c] -= lead * new[c]
        count += 1


@helper
def _offer(data: Design, work: Scratch, slots: I64, required: int, cap: int) -> None:
    """Set `weights` to 1 for the candidates that may fill an empty slot, and 0 for the rest."""
    genes, constant, kinds = len(data.levels), _constant(data), _stimulus_kinds(data)
    offered, regulators = work.weights, 0
    for candidate in slots:
        regulators += 0 <= candidate < constant
    for c in range(len(offered)):
        offered[c] = required == EMPTY and (c > constant or regulators < cap)
    if required != EMPTY:
        for form in range(len(data.kinds)):
            offered[form * genes + required] = 1
        return
    for candidate in slots:
        if candidate > constant:
            start = candidate - (candidate - constant - 1) % kinds
            for kind in range(kinds):
                offered[start + kind] = 0
        elif candidate != EMPTY:
            for form in range(len(data.kinds)):
                if data.groups[form] == data.groups[candidate // genes]:
                    offered[form * genes + candidate % genes] = 0


@helper
def _exp(x: float) -> float:
    """The exponential of a number up to 0, to eight digits, in a form that vectorises."""
    y = max(x, -64.0) * (1 / 1024)
    y = 1 + y * (1 + y * (1 / 2 + y * (1 / 6 + y * (1 / 24 + y * (1 / 120 + y * (1 / 720))))))
    for _ in range(10):
        y *= y
    return y


@helper
def _weigh(data: Design, work: Scratch) -> tuple[float, float]:
    """Weigh the offered candidates. Returns their total, and the weight of adding nothing."""
    weights, leads, spreads, stiffness = work.weights, work.leads, work.spreads, data.stiffness
    down, up, lower, raise_ = work.odds[0], work.odds[1], work.signed[0], work.signed[1]
    for c in range(len(weights)):
        inverse = 1 / np.sqrt(spreads[c])
        leads[c] *= inverse  # Now in standard errors.
        weights[c] *= inverse * np.sqrt(stiffness[c])
    peak = 0.0
    for c in range(len(weights)):
        if leads[c] ** 2 > peak and weights[c] * (up[c] if leads[c] > 0 else down[c]) > 0:
            peak = leads[c] ** 2
    nothing = np.exp(-min(peak / 2, 600.0))
    for c in range(len(weights)):
        z, rises, falls = leads[c], up[c], down[c]
        # The coefficient's prior is cut at 0. This is Mills's ratio, to 6%, for the far side.
        against = nothing * np.sqrt(8 / np.pi) / (abs(z) + np.sqrt(z * z + 8 / np.pi))
        along = max(2 * _exp(min(z * z - peak, 0.0) / 2) - against, 0.0)
        lower[c] = weights[c] * falls * (against if z > 0 else along)
        raise_[c] = weights[c] * rises * (along if z > 0 else against)
    total = 0.0
    for c in range(len(weights)):
        weights[c] = lower[c] + raise_[c]
        total += weights[c]
    return total, nothing


@helper
def _record(data: Design, work: Scratch, scale: float, tally: F32) -> None:
    genes = len(data.levels)
    for form in range(len(data.kinds)):
        for sign in range(2):
            signed, place = work.signed[sign, form * genes :], sign % tally.shape[2]
            for gene in range(genes):
                tally[data.kinds[form], gene, place] += scale * signed[gene]


@helper
def _redraw_slots(
    data: Design, prior: Prior, work: Scratch, target: int, slots: I64, uniforms: F64, tally: F32
) -> None:
    """Redraw each slot among all candidates, which adds, drops or swaps a member."""
    total = nothing = owed = 0.0
    is_current = False  # Empty slots in a row all face the same choice.
    for slot in range(len(slots)):
        old, required = slots[slot], prior.required[target, slot]
        slots[slot] = EMPTY
        if old != EMPTY or not is_current:
            if owed:
                _record(data, work, owed, tally)
            _regress(data, work, slots)
            _offer(data, work, slots, required, prior.caps[target])
            total, nothing = _weigh(data, work)
            owed, empty = 0.0, 0
            for candidate in slots:
                empty += candidate == EMPTY
            # The members can fill the slots in many ways, and these must count as one.
            nothing *= empty if required == EMPTY else 0
        owed += 1 / (total + nothing)
        point = uniforms[slot] * (total + nothing)
        is_current = point >= total
        if not is_current:
            slots[slot] = locate(work.weights, point)
            if slots[slot] != old:
                _copy_candidate(data, work.white, slots[slot], work.vectors[slot])
                _multiply(data, work, slots, slot, slot + 1)
    _record(data, work, owed, tally)
