"""The kernels of the graded model: a Kalman filter, and a Gibbs sampler over sparse regressions.

The filter whitens a target's levels and every candidate column alike. What is left is a linear
regression with unit noise, whose coefficients integrate out.

Candidates are numbered: `form * genes + regulator`, then the constant, and then the stimuli by
course and kind. No two courses share a sample, so each kind of stimulus is stored as one column.
Columns are stored in *tiles*, whose columns are the lanes. The stimuli have the last to themselves.
"""

from typing import NamedTuple

import numpy as np

from basinet.inference.methods.lane_kernels import full_like, load, store
from basinet.rows.posterior_kernels import EMPTY, locate
from basinet.runtime.arrays import F32, F64, I64, Flags
from basinet.runtime.jit import helper, kernel

RAMPED, HELD, DIRECT = 0, 1, 2
"""How a column acts: on the rate, changing evenly over a step or held for it; or on the level."""

DRIFT_TIME = 5.0
GAINS = 7
TILE = 32
"""The columns in a tile. One holds all the stimuli, and one a target with all its members."""

_LEAST_LOG, _MOST_LOG = -8.0, 4.0  # Of a parameter. Single precision bears no less noise.
# A plain number would turn a whole loop to double precision.
_ZERO, _HALF, _ONE, _MILLS, _LEAST_EXPONENT = map(np.float32, (0, 0.5, 1, 8 / np.pi, -64))


class Design(NamedTuple):
    """The targets' levels and the candidate columns."""

    levels: F32  # by gene and sample
    observed: Flags  # by gene and sample
    steps: F64  # by sample: the time since the last, or infinity at the start of a course
    courses: I64  # by sample: the course, among those that may have a stimulus, or `EMPTY`
    columns: F32  # by tile, sample and lane
    actions: F32  # by tile and lane
    stimuli: int  # the number of kinds
    stiffness: F32  # by candidate: the prior precision of its coefficient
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
    """Working memory. A *member* is a column of the regression: the constant, or a slot's.

    `products`, `spreads` and `leads` have a tile to spare at the end.
    """

    gains: F64  # by sample
    masks: F32  # by lane: whether it acts on the rate, and whether it is ramped
    white: F32  # like `Design.columns`
    members: F32  # a tile: the members, and then the target
    actions: F32
    stiffness: F64
    white_members: F32
    gram: F64
    vectors: F32  # by slot, then the constant and the target: whitened, by sample
    spans: I64  # by row of `products`: the samples outside which its vector is 0
    products: F32  # of `vectors` with each candidate, and then the candidates' squares
    rows: I64  # by member: its row of `products`
    factor: F32  # the members' Cholesky factor, with the diagonal inverted; then the target's row
    basis: F32  # by member and lane
    spreads: F32  # by candidate: its sum of squares that the members leave
    leads: F32  # by candidate: its product with what they leave of the target
    odds: F32  # by sign and candidate
    signed: F32  # by sign and candidate: the posterior weight
    weights: F32  # by candidate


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
        _prepare(data, work, slots)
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
        gains[k, 0], gains[k, 1], gains[k, 2], gains[k, 3] = (
            kept,
            1 - kept - late,
            1 - kept,
            lasting,
        )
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
def _whiten(work: Scratch, tile: F32, actions: F32, white: F32) -> None:
    """The scaled innovations of the response to each of the tile's columns."""
    gains, masks = work.gains, work.masks
    for lane in range(TILE):
        masks[0, lane], masks[1, lane] = actions[lane] != DIRECT, actions[lane] == RAMPED
    on_rate, ramped = load(masks, 0, TILE), load(masks, TILE, TILE)
    level = drift = full_like(ramped, 0.0)
    for k in range(len(gains)):
        kept, early = np.float32(gains[k, 0]), np.float32(gains[k, 1])
        lasting, scale = np.float32(gains[k, 3]), np.float32(gains[k, 6])
        to_level, to_drift = np.float32(gains[k, 4]), np.float32(gains[k, 5])
        value, last = load(tile, k * TILE, TILE), load(tile, max(k - 1, 0) * TILE, TILE)
        drive = on_rate * value
        push = np.float32(gains[k, 2]) * drive + early * (ramped * (last - value))
        response, expected = kept * level + push, lasting * drift
        error = response + (value - drive - expected)
        level, drift = response - to_level * error, expected + to_drift * error
        store(white, k * TILE, scale * error)


@helper
def _constant(data: Design) -> int:
    return len(data.kinds) * len(data.levels)


@helper
def _copy_candidate(data: Design, columns: F32, candidate: int, out: F32) -> float:
    """Copy a candidate's values by sample, and return how it acts."""
    course, tile, lane = EMPTY, candidate // TILE, candidate % TILE
    if candidate > _constant(data):
        course, lane = divmod(candidate - _constant(data) - 1, data.stimuli)
        tile = len(columns) - 1
    for k in range(len(out)):
        out[k] = columns[tile, k, lane] if course < 0 or course == data.courses[k] else 0
    return float(data.actions[tile, lane])


@helper
def _gather(data: Design, work: Scratch, target: int, slots: I64) -> int:
    """Put the members and the target side by side, and return the number of members."""
    count = 0
    for slot in range(len(slots) + 1):
        candidate = slots[slot] if slot < len(slots) else _constant(data)
        if candidate != EMPTY:
            member = work.members[:, count]
            work.actions[count] = _copy_candidate(data, data.columns, candidate, member)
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
    _whiten(work, work.members, work.actions, white)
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
    """A Metropolis step on each parameter that has a jump. It leaves the members whitened."""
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
    _whiten(work, work.members, work.actions, work.white_members)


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
def _prepare(data: Design, work: Scratch, slots: I64) -> None:
    """Whiten everything, and multiply the members and the target with every candidate."""
    count, member = len(slots), 0
    for row in range(count + 2):
        if row >= count or slots[row] != EMPTY:
            for k in range(len(data.steps)):
                work.vectors[row, k] = work.white_members[k, member]
            member += 1
            _set_span(work, row)
    work.spans[count + 2, 0], work.spans[count + 2, 1] = 0, len(data.steps)
    for tile in range(len(data.columns)):  # Each is used while it is still in the nearest cache.
        _whiten(work, data.columns[tile], data.actions[tile], work.white[tile])
        for row in range(count + 3):
            if row >= count or slots[row] != EMPTY:
                _multiply(data, work, tile, row)


@helper
def _set_span(work: Scratch, row: int) -> None:
    vector = work.vectors[row]
    start, stop = 0, len(vector)
    while start < stop and vector[stop - 1] == 0:
        stop -= 1
    while start < stop and vector[start] == 0:
        start += 1
    work.spans[row, 0], work.spans[row, 1] = start, stop


@helper
def _multiply(data: Design, work: Scratch, tile: int, row: int) -> None:
    """Fill a tile's part of this row of `products`. It spills over, so tiles must go in order."""
    white, out, courses = work.white[tile], work.products[row], data.courses
    vector = work.vectors[min(row, len(work.vectors) - 1)]
    total = zero = full_like(load(white, 0, TILE), 0.0)
    is_square, is_stimuli = row == len(work.vectors), tile == len(work.white) - 1
    start, stop = (0, len(white)) if is_stimuli else (work.spans[row, 0], work.spans[row, 1])
    for k in range(start, stop):
        values = load(white, k * TILE, TILE)
        total = total + (values * values if is_square else vector[np.uint64(k)] * values)
        if is_stimuli and (k + 1 == stop or courses[k + 1] != courses[k]):
            if courses[k] != EMPTY:
                store(out, _constant(data) + 1 + courses[k] * data.stimuli, total)
            total = zero
    if not is_stimuli:
        store(out, tile * TILE, total)


@helper
def _factor(data: Design, work: Scratch, slots: I64) -> int:
    """Set `rows` and `factor`, and return the number of members."""
    products, factor, count = work.products, work.factor, 0
    for slot in range(len(slots), -1, -1):
        member = slots[slot] if slot < len(slots) else _constant(data)
        if member == EMPTY:
            continue
        spread, lead = products[-1, member], products[-2, member]
        for earlier in range(count):
            overlap = products[work.rows[earlier], member]
            for other in range(earlier):
                overlap -= factor[count, other] * factor[earlier, other]
            factor[count, earlier] = overlap = overlap * factor[earlier, earlier]
            spread, lead = spread - overlap * overlap, lead - overlap * factor[-1, earlier]
        scale = _ONE / np.sqrt(max(spread, _ZERO) + data.stiffness[member])
        work.rows[count], factor[count, count], factor[-1, count] = slot, scale, lead * scale
        count += 1
    return count


@helper
def _regress(data: Design, work: Scratch, slots: I64) -> None:
    """Set `spreads` and `leads`, by taking one member after another out of all candidates."""
    count, products, factor = _factor(data, work, slots), work.products, work.factor
    for at in range(0, len(data.stiffness), TILE):
        spreads, leads = load(products[-1], at, TILE), load(products[-2], at, TILE)
        for member in range(count):
            new = load(products[work.rows[member]], at, TILE)
            for earlier in range(member):
                new = new - factor[member, earlier] * load(work.basis, earlier * TILE, TILE)
            new = factor[member, member] * new
            store(work.basis, member * TILE, new)
            spreads, leads = spreads - new * new, leads - factor[-1, member] * new
        store(work.spreads, at, spreads)
        store(work.leads, at, leads)


@helper
def _offer(data: Design, work: Scratch, slots: I64, required: int, cap: int) -> None:
    """Set `weights` to 1 for the candidates that may fill an empty slot, and 0 for the rest."""
    genes, constant, kinds = len(data.levels), _constant(data), data.stimuli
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
def _exp(x: np.float32) -> np.float32:
    """The exponential of a number up to 0, to five digits near 0, in a form that vectorises."""
    y, total = max(x, _LEAST_EXPONENT) * np.float32(1 / 64), _ONE
    for order in range(6, 0, -1):
        total = _ONE + total * y * np.float32(1 / order)
    for _ in range(6):
        total *= total
    return total


@helper
def _weigh(data: Design, work: Scratch) -> tuple[float, float]:
    """Weigh the offered candidates. Returns their total, and the weight of adding nothing."""
    weights, leads, spreads, stiffness = work.weights, work.leads, work.spreads, data.stiffness
    down, up, lower, raise_ = work.odds[0], work.odds[1], work.signed[0], work.signed[1]
    for c in range(len(weights)):
        inverse = _ONE / np.sqrt(max(spreads[c], _ZERO) + stiffness[c])
        leads[c] *= inverse  # Now in standard errors.
        weights[c] *= inverse * np.sqrt(stiffness[c])
    peak = _ZERO
    for c in range(len(weights)):
        if leads[c] * leads[c] > peak and weights[c] * (up[c] if leads[c] > 0 else down[c]) > 0:
            peak = leads[c] * leads[c]
    nothing = _exp(-peak * _HALF)
    for c in range(len(weights)):
        z, rises, falls = leads[c], up[c], down[c]
        # The coefficient's prior is cut at 0. This is Mills's ratio, to 6%, for the far side.
        against = nothing * np.sqrt(_MILLS) / (abs(z) + np.sqrt(z * z + _MILLS))
        along = max(_exp(min(z * z - peak, _ZERO) * _HALF) / _HALF - against, _ZERO)
        lower[c] = weights[c] * falls * (against if z > _ZERO else along)
        raise_[c] = weights[c] * rises * (along if z > _ZERO else against)
    total = 0.0
    for c in range(len(weights)):
        weights[c] = lower[c] + raise_[c]
        total += weights[c]
    return total, float(nothing)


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
                _set_span(work, slot)
                for tile in range(len(work.white)):
                    _multiply(data, work, tile, slot)
    _record(data, work, owed, tally)
