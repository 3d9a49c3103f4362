"""How reading grows with the file: real files, and the same made ten times as large.

    python benchmarks/reading.py MODEL.bnet TABLE.tsv

TABLE has its genes in rows. Each file is read by a process of its own, whose CPU time is given.
"""

import gzip
import re
import sys
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pandas as pd

import basinet

warnings.simplefilter("ignore", basinet.ModelWarning)


def measure(path, reader):
    started = time.process_time()
    try:
        outcome = f"{len(getattr(basinet, reader)(path).genes):,} genes"
    except basinet.BasinetError:
        outcome = "refused"
    seconds = time.process_time() - started
    kilobytes = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]
    return f"{outcome} | {seconds:.2f} s | {int(kilobytes) / 1000:,.0f} MB"


def report(path, reader):
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        figures = process.submit(measure, path, reader).result()
    print(f"| {path.name} | {path.stat().st_size / 1e6:.1f} MB | {figures} |", flush=True)


def main(model, table, folder):
    print("| File | Size | Read as | Time | Peak memory |\n| --- |" + " ---: |" * 4)
    rules, frame = Path(model).read_text().partition("\n")[2], pd.read_table(table, index_col=0)
    for copies in (1, 10):
        text = "".join(re.sub(r"\bv_", f"c{copy}_", rules) + "\n" for copy in range(copies))
        (bnet := folder / f"{copies}x.bnet").write_text(text)
        report(bnet, "load")
        for suffix in (".aeon", ".sbml"):
            basinet.convert(basinet.load(bnet), bnet.with_suffix(suffix))
            report(bnet.with_suffix(suffix), "load")
        levels = pd.concat(frame.add_suffix(f"_{copy}", axis=0) for copy in range(copies))
        levels.to_csv(folder / f"{copies}x.csv"), levels.to_excel(folder / f"{copies}x.xlsx")
        for suffix in (".csv", ".xlsx"):
            report(bnet.with_suffix(suffix), "load_series")
        by_sample = levels.T.reset_index(drop=True).rename_axis(index="time", columns="gene")
        by_sample.to_csv(wide := folder / f"{copies}x-wide.csv")
        by_sample.stack().rename("level").to_csv(long := folder / f"{copies}x-long.csv")
        report(wide, "load_series"), report(long, "load_series")
    (bomb := folder / "1GB.csv.gz").write_bytes(gzip.compress(b"0," * 5_000_000) * 100)
    report(bomb, "load_series")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(*sys.argv[1:], Path(temporary))
