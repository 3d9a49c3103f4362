"""The one place where kernels get their compiler options."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numpy.typing import NDArray

U8 = NDArray[np.uint8]
I8 = NDArray[np.int8]
U32 = NDArray[np.uint32]
U64 = NDArray[np.uint64]
I32 = NDArray[np.int32]
I64 = NDArray[np.int64]
F64 = NDArray[np.float64]
Flags = NDArray[np.bool_]

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Compile on first use, cache on disk, and run without the GIL.

    Kernels allocate nothing: callers hand them every buffer. That lets Numba drop its
    reference counting, whose atomic operations would cost as much as a short inner loop.
    A kernel calls only helpers in `bits` or its own file, which alone the cache watches.
    """
    return cast(_Function, numba.njit(cache=True, **_OPTIONS)(function))


def helper(function: _Function) -> _Function:
    """A function that only kernels call."""
    return cast(
        _Function, numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function)
    )


_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains the first run's wait. Numba sends this event only when its cache has missed."""

    given = False

    def on_start(self, started: Any) -> None:
        if not self.given and started.data["dispatcher"].py_func.__module__.startswith("basinet."):
            self.given = True
            logging.getLogger("basinet").warning(
                "Compiling for this machine. It takes a few seconds, and is kept for later runs."
            )

    def on_end(self, ended: Any) -> None:
        """Numba requires this method."""


event.register("numba:compile", _CompileNotice())
