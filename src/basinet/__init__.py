"""Which conclusions about a logical gene network survive its update order and its wiring?

>>> import basinet
>>> basinet.census(basinet.load("mammalian").fix(CycD=1, Rb=0, p27=0)).totals
Counts(schedules=47293, classes=1970, dynamics=1696)
"""

import lazy_loader

# Names load on first use, so that `--help` and `info` never wait for Numba. See `__init__.pyi`.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
