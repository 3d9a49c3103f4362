"""Soft evidence for edges, and how far the data say that it can be trusted.

An edge's prior odds are multiplied by exp(trust times its support), with support from -1 to 1.
"""

import numpy as np

from basinet.runtime.arrays import F32, F64

TRUSTS = np.arange(0, 8.1, 0.25)
_USUAL_TRUST = 2.0  # The mean of its exponential prior.


def trusted(
    odds: F32, support: F32 | None, trust: float, targets: int | slice = slice(None)
) -> F32:
    """The odds of these targets, by regulator and sign, after the evidence."""
    return odds if support is None else odds * np.exp(np.float32(trust) * support[targets])


def trust_chances(present: F64, odds: F64, support: F32) -> F64:
    """The posterior of each of `TRUSTS`, if edges with these prior odds are `present` so often."""
    listed = support.any(axis=2) & odds.any(axis=2)
    raised = (odds[listed] * np.exp(TRUSTS[:, None, None] * support[listed])).sum(axis=2)
    logs = (present[listed] * np.log(raised) - np.log1p(raised)).sum(axis=1) - TRUSTS / _USUAL_TRUST
    chances: F64 = np.exp(logs - np.logaddexp.reduce(logs))
    return chances
