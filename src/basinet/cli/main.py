"""The process around the commands: refusals, Ctrl-C and exit status."""

import gc
import io
import logging
import os
import signal
import sys
import threading

import click

from basinet.cli.commands import cli
from basinet.cli.output import CUT_SHORT
from basinet.errors import BasinetError, python_errors

REFUSED, INTERRUPTED = 2, 130
_SECONDS_TO_UNWIND = 0.5
_ALLOCATIONS_PER_COLLECTION = 200_000


def main(arguments: list[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    try:
        with python_errors():
            return cli.main(arguments, prog_name="basinet", standalone_mode=False) or 0
    except click.ClickException as error:
        error.show()
        return REFUSED
    except (BasinetError, OSError) as error:
        click.echo(f"Error: {getattr(error, 'message', error)}", err=True)
        return REFUSED
    except click.Abort:
        return INTERRUPTED


def run() -> None:
    """The `basinet` command."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # It was closed, and files may still be wanted.
            setattr(sys, name, io.StringIO())
    if isinstance(sys.stdout, io.TextIOWrapper):  # A name that the terminal lacks is no crash.
        sys.stdout.reconfigure(errors="backslashreplace")
    logging.getLogger("distributed.client").disabled = True  # A lost cluster is one line.
    signal.signal(signal.SIGINT, _interrupt)
    # Scanning Numba's objects for cycles, while they load and at exit, is a fifth of a short run.
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    status = main()
    gc.freeze()
    try:
        sys.stdout.flush()
    except OSError:  # It has been reported, and a normal exit would do so again at length.
        os._exit(REFUSED)
    if status in (INTERRUPTED, CUT_SHORT):
        # A normal exit would wait for the compiler, or for kernels whose results nobody wants.
        os._exit(status)
    sys.exit(status)


def _interrupt(*_: object) -> None:
    """Unwind, but leave in any case: the compiler's callbacks can swallow the exception."""
    threading.Timer(_SECONDS_TO_UNWIND, os._exit, [INTERRUPTED]).start()
    raise KeyboardInterrupt
