"""The decorators of compiled code, and its cache on disk."""

import hashlib
import logging
import re
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any, cast

from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from basinet.runtime.compiler import Helper, Kernel

_LONGEST_WAIT = 30


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use, cache on disk if that is possible, and run without the GIL.

    Kernels allocate nothing: callers hand them every buffer. That lets Numba drop its
    reference counting, whose atomic operations would cost as much as a short inner loop.
    """
    # Numba watches only a kernel's own file, and reads its index before it checks even that. So
    # the cache's files are named after all code compiled in, and an upgrade never opens an old one.
    function.__qualname__ += f"_{_digest(Path(function.__code__.co_filename))}"
    try:
        return cast(Function, _CachedKernel(function))
    except RuntimeError:  # Neither the package's folder nor the user's cache can be written.
        _CompileNotice.advice = "To keep it, set NUMBA_CACHE_DIR to a folder that can be written."
        return cast(Function, Kernel(function))


def helper[Function: Callable[..., Any]](function: Function) -> Function:
    """A function that only kernels call, and that is always inlined."""
    return cast(Function, Helper(function, inline=True))


@cache
def _digest(source: Path) -> str:
    """A hash of the file, of the compiled code that it imports, and of the compiler."""
    here, text = Path(__file__), source.read_text(encoding="utf-8")
    imported = re.findall(r"^from basinet\.(\S+(?:_kernels|\.bits)) import", text, re.MULTILINE)
    others = [_digest(here.parents[1] / f"{name.replace('.', '/')}.py") for name in imported]
    compiler = here.with_name("compiler.py").read_bytes()
    return hashlib.sha256(compiler + "".join([text, *others]).encode()).hexdigest()[:10]


class _CachedKernel(Kernel):
    """Of the processes that need it at once, one compiles it, and the others wait and load it."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache = _Cache(function)

    def compile(self, signature: Any) -> Any:
        with ExitStack() as held:
            if not self._cache.has(signature, self.targetctx):
                from filelock import FileLock

                path = Path(self._cache.cache_path, f"{self.__qualname__}.lock")
                with suppress(OSError, NotImplementedError):  # Then both compile it.
                    held.enter_context(FileLock(path, _LONGEST_WAIT, fallback_to_soft=False))
            return super().compile(signature)


class _Cache(FunctionCache):  # type: ignore[misc]
    """Numba's cache, in which a damaged file or a full disk costs only the time to compile."""

    def has(self, signature: Any, context: Any) -> bool:
        with suppress(Exception):
            return self._index_key(signature, context.codegen()) in self._cache_file._load_index()
        return False

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)  # Numba's own method would import all that compiling needs.
        with suppress(Exception):
            return self._load_overload(signature, context)
        with suppress(OSError):
            self.flush()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, compiled)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """The notice for the first run's wait. Numba sends this event only on a cache miss."""

    given, advice = False, "It takes some seconds, and is kept for later runs."

    def on_start(self, started: Any) -> None:
        if not self.given and started.data["dispatcher"].py_func.__module__.startswith("basinet."):
            self.given = True
            logging.getLogger("basinet").warning(f"Compiling for this machine. {self.advice}")

    def on_end(self, ended: Any) -> None:
        """Numba requires this method."""


event.register("numba:compile", _CompileNotice())
