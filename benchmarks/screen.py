"""A screen of all single mutants, beside one `attractors` call for each, with inputs at 0.

    python benchmarks/screen.py MODEL ...

Both are warm and in process. A separate command would add about half a second to each call.
"""

import sys
import time
import warnings
from pathlib import Path

import basinet

warnings.simplefilter("ignore", basinet.ModelWarning)


def seconds(function):
    started = time.perf_counter()
    function()
    return time.perf_counter() - started


def compare(network):
    def apart(method):
        mutants = ({gene: value} for gene in network.free for value in (0, 1))
        return [basinet.attractors(network, fix=one, method=method).attractors for one in mutants]

    together = min(seconds(lambda: basinet.screen(network)) for _ in range(3))
    calls = (seconds(lambda m=method: apart(m)) for method in ("auto", "sat"))
    cells = " | ".join(f"{took:.2g} s ({took / together:.1f})" for took in calls)
    print(f"| {Path(network.name).stem} | {2 * len(network.free)} | {together:.2g} s | {cells} |")


if __name__ == "__main__":
    print("| Model | Mutants | Screen | Separate calls (ratio) | With `--method sat` (ratio) |")
    print("| --- |" + " ---: |" * 4)
    for network in (basinet.load(path, bitwise=True) for path in sys.argv[1:]):
        compare(network.fix(dict.fromkeys(network.inputs, 0)))
