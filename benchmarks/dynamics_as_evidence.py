"""Does keeping only networks with robust dynamics rank the yeast interactions better?

python benchmarks/dynamics_as_evidence.py
"""

import time

import basinet

FILTERS = (
    {},
    {"max_attractors": 7},
    {"max_attractors": 2},
    {"min_basin": 0.5},
    {"min_basin": 1764},
    {"max_attractors": 7, "min_basin": 1764},
)

model = basinet.info(basinet.load("budding-yeast"))
truth = [(arc.regulator, arc.target) for arc in model.arcs if arc.written]
print("| Filter | Passing | Top 5, 10, 15, 20, 25 pairs | Precision, pairs | Directed | Time |")
print("| --- | ---: | --- | ---: | ---: | ---: |")
for options in FILTERS:
    started = time.perf_counter()
    result = basinet.infer(
        "budding-yeast-series",
        method="exact",
        truth=truth,
        samples=20_000 if options else None,
        **options,
    )
    pairs, directed, kept = result.scores["undirected"], result.scores["directed"], result.dynamics
    print(
        f"| {' '.join(f'--{k} {v}' for k, v in options.items()).replace('_', '-') or 'none'} "
        f"| {kept.accepted / kept.tried if kept else 1:.1%} "
        f"| {', '.join(f'{rate:.0%}' for rate in pairs.true_positive_rate.values())} "
        f"| {pairs.average_precision:.2f} | {directed.average_precision:.2f} "
        f"| {time.perf_counter() - started:.1f} s |"
    )
