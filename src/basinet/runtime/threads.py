"""Calls that must not run on the main thread."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Value = TypeVar("Value")


def off_main_thread(function: Callable[[], Value]) -> Value:
    """Call a library that would tamper with the main thread, and wait for it even after Ctrl-C."""
    if threading.current_thread() is not threading.main_thread():
        return function()
    with ThreadPoolExecutor(1) as executor:
        return executor.submit(function).result()
