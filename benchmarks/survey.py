"""Every analysis, with its default limits, on generated inputs and on inputs ten times as large.

    python benchmarks/survey.py [--seed N] [--limit SECONDS] [--commands] [WORD ...]

Only the cases that have each WORD in their name are run, such as `census` or `sparse`. Each runs in
a process of its own, stage by stage through Python and, with --commands, as a whole command. Times
are CPU seconds, and a case is stopped at the limit. Run it twice if nothing is compiled yet.
"""

import argparse
import gc
import io
import json
import os
import resource
import sys
import tempfile
import time
import warnings
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import basinet
from basinet.formats.command_words import as_arguments

import generated

NETWORKS = {
    generated.sparse: 12,
    generated.multi_valued: 10,
    generated.dense: 10,
    generated.threshold: 12,
    generated.many_inputs: 14,
    generated.long_cycles: 10,
    generated.many_attractors: 10,
}
SERIES = {
    "short": (generated.levels, (10, 6), (10, 60)),
    "long": (generated.levels, (10, 1000), (10, 10_000)),
    "wide": (generated.levels, (50, 20), (500, 20)),
    "noisy": (generated.noisy_bits, (10, 100), (100, 100)),
}
STAGES = ("read", "analyse", "text", "json", "figure")


class Case(NamedTuple):
    command: str
    variant: str
    path: Path
    options: dict

    def __str__(self):
        return f"{self.command} {self.variant}".strip() + f" | {self.path.stem}"

    @property
    def subject(self):
        return "series" if self.path.parent.name == "series" else "network"


def on_a_network(path):
    first, *_, last = basinet.load(path).genes
    plain = ("info", "fixpoints", "trapspaces", "attractors", "screen", "check", "census")
    for command in (*plain, "orders", "thresholds", "ensemble", "report"):
        yield Case(command, "", path, {})
    for command in ("attractors", "screen"):
        yield Case(command, "async", path, {"schedule": "async"})
    yield Case("convert", "", path, {"output": path.with_name("converted.sbml")})
    yield Case("simulate", "", path, {"start": {first: 1}})
    yield Case("fates", "", path, {"start": "*"})
    yield Case("control", "", path, {"phenotype": {last: 1}})


def on_series(path):
    yield from (
        Case(command, "", path, {}) for command in ("binarize", "infer", "suggest", "report")
    )
    yield Case("infer", "networks", path, {"size": 100})


def cases(folder, seed):
    for kind, size in NETWORKS.items():
        for genes in (size, 10 * size):
            network = generated.network(kind, genes, seed)
            suffix = ".sbml" if network.max_levels else ".csv"
            basinet.convert(network, path := folder / f"{kind.__name__}-{genes}{suffix}")
            yield from on_a_network(path)
    (folder / "series").mkdir()
    for name, (make, *shapes) in SERIES.items():
        for genes, samples in shapes:
            path = folder / "series" / f"{name}-{genes}x{samples}.csv"
            make(genes, samples, seed).to_csv(path)
            yield from on_series(path)


def run_stages(case, note):
    def timed(stage, function):
        started = time.process_time()
        value = function()
        note({stage: time.process_time() - started})
        return value

    load = basinet.load_series if case.subject == "series" else basinet.load
    given = {case.subject: timed("read", partial(load, case.path)), **case.options}
    try:
        result = timed("analyse", partial(getattr(basinet, case.command), **given))
    except basinet.BasinetError:
        return note({"outcome": "refused"})
    timed("text", lambda: str(result))
    timed("json", lambda: json.dumps(result.to_dict()))
    if case.command == "report":
        timed("figure", lambda: result.save(case.path.with_suffix(".html")))
    else:
        with suppress(basinet.InputError):  # There may be nothing to draw.
            timed("figure", lambda: result.plot().savefig(io.BytesIO(), format="svg"))
    return note({"outcome": result.certainty})


def run_command(case, _):
    options = dict(case.options)
    words = [case.path, options.pop("output")] if "output" in options else [case.path]
    if case.command == "report":
        words = ["--series", *words] if case.subject == "series" else words
        words += ["-o", case.path.with_suffix(".html")]
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    os.execl(
        sys.executable,
        sys.executable,
        "-m",
        "basinet",
        case.command,
        *words,
        *as_arguments(options),
    )


def apart(function, limit):
    """What a forked function notes, and its CPU seconds and peak megabytes."""
    with tempfile.TemporaryFile("w+") as notes:
        if not (child := os.fork()):
            resource.setrlimit(resource.RLIMIT_CPU, (limit, limit))
            try:
                function(lambda values: print(json.dumps(values), file=notes, flush=True))
            except Exception as error:
                print(json.dumps({"outcome": f"FAILED: {error!r}"}), file=notes, flush=True)
            os._exit(0)
        usage = os.wait4(child, 0)[2]
        notes.seek(0)
        found = {name: value for line in notes for name, value in json.loads(line).items()}
    return found, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def measure(case, limit, as_command):
    found, seconds, megabytes = apart(partial(run_stages, case), limit)
    cells = [f"{found[stage]:.2f}" if stage in found else "" for stage in STAGES]
    cells += [f"{seconds:.1f}", f"{megabytes:,.0f}"]
    cells.append(f"{apart(partial(run_command, case), limit)[1]:.1f}" if as_command else "")
    return f"| {case} | {found.get('outcome', 'stopped')} | {' | '.join(cells)} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("words", nargs="*")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--limit", type=int, default=30)
    parser.add_argument("--commands", action="store_true")
    given = parser.parse_args()
    warnings.simplefilter("ignore", basinet.ModelWarning)
    print(f"| Analysis | Input | Outcome | {' | '.join(STAGES)} | All | MB | Command |")
    print("| --- " * 3 + "| ---: " * (len(STAGES) + 3) + "|", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        # Load the libraries and most kernels once, so that the stages time their own work.
        basinet.report(basinet.load("fission-yeast")).save(Path(folder) / "first.html")
        gc.freeze()
        for case in cases(Path(folder), given.seed):
            if all(word in str(case) for word in given.words):
                print(measure(case, given.limit, given.commands), flush=True)


if __name__ == "__main__":
    main()
