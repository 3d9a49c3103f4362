"""Print each table and figure of the two papers beside what basinet computes.

    python examples/reproduce_papers.py [HELA] [--figures FOLDER]

HELA is a table of experiment Thy-Thy 3 of Whitfield et al. 2002: 48 samples of 20 genes. Beside it,
`known_pairs.csv` (gene_a,gene_b) and `groups.csv` (gene,group) are used if they are there.
The exit status is 1 if a figure differs with no known reason.
"""

import argparse
import sys
import textwrap
import warnings
from itertools import product
from pathlib import Path

import basinet

FIG_6 = {
    "a": "(CycD,Rb,E2F,CycA,p27,Cdc20,Cdh1,UbcH10,CycB)(CycE)",
    "b": "(CycD,Rb,CycE,CycA,p27,Cdc20,Cdh1,UbcH10,CycB)(E2F)",
    "c": "(CycA,p27,Cdc20,Cdh1,UbcH10,CycB)(Rb,E2F)(CycE)(CycD)",
}
FIG_7 = "(CycD,Rb,Cdc20,Cdh1,CycA)(p27,UbcH10,CycB)(E2F)(CycE)"
FIG_8 = "(CycD,p27,Cdc20,Cdh1,UbcH10,CycB)(E2F)(CycE)(Rb,CycA)"
PHASES = ["G1/S", "S", "G2", "G2/M", "M/G1"]
WINDOWS = {"method": "exact", "segments": "6-17,19-31", "pool": True}


class Sheet:
    """Prints the comparison, and saves figures if it has a folder."""

    def __init__(self, folder):
        self.folder, self.unexplained = folder, 0

    def title(self, text):
        print(f"\n{text}\n{'-' * len(text)}")

    def compare(self, what, paper, computed, why=""):
        same = paper == computed
        self.unexplained += not same and not why
        print(f"{what}: {'the same' if same else 'DIFFERENT'}")
        print(f"    paper:    {paper}\n    computed: {computed}")
        if not same:
            self.say(why or "No reason is known.")

    def show(self, what, computed, why):
        """For what has no number to compare with."""
        print(f"{what}:")
        self.say(f"computed: {computed}")
        self.say(why)

    def say(self, text):
        print(textwrap.fill(text, 100, initial_indent="    ", subsequent_indent="    "))

    def figure(self, name, result, kind, **options):
        if self.folder:
            result.plot(kind, **options).savefig(self.folder / f"{name}.png")
            self.say(f"Drawn as {name}.png.")


def lengths(result):
    return [attractor.length for attractor in result.attractors]


def ruz_model(sheet, network):
    sheet.title("Ruz et al. 2014: the model")
    printed, fitted = basinet.load("mammalian-threshold"), basinet.thresholds(network)
    same = basinet.info(network, against=printed).against.same
    sheet.compare("Fig. 1, its weights give the dynamics of the logical rules", True, same)
    unfit = [gene for gene, rule in fitted.rules.items() if hasattr(rule, "on")]
    sheet.compare("Fig. 1, genes with no weights", ["CycA"], unfit)
    genes = [gene for gene in network.genes if gene not in unfit]
    sizes = [
        sum(int(abs(number)) for gene in genes for number in rules[gene].numbers(network.genes))
        for rules in (printed.rules, fitted.rules)
    ]
    why = "Many weights give the same rule. basinet finds the smallest, and the paper took any."
    sheet.compare("Fig. 1, the sum of absolute weights and thresholds", *sizes, why)
    wiring = basinet.info(printed)
    sheet.compare("Fig. 2, edges", 35, sum(arc.written for arc in wiring.arcs))
    sheet.figure("ruz-2", wiring, "network")
    parallel = basinet.attractors(network)
    sheet.compare("Fig. 3, the attractors' lengths", [1, 7], lengths(parallel))
    sheet.figure("ruz-3", parallel, "basins")
    sheet.say("Fig. 4 and Table 1 describe the bees algorithm, and have nothing to compute.")


def ruz_census(sheet, network):
    sheet.title("Ruz et al. 2014: every schedule")
    sheet.say("The paper's 'different dynamics' are distinct one-step maps: the third unit.")
    growing = basinet.census(network.fix(CycD=1))
    frozen = dict(growing.frozen[0].genes)
    sheet.compare("Fig. 5, genes that CycD=1 freezes", {"Rb": 0, "p27": 0}, frozen)
    sheet.compare("Proposition 3.1, fixed points", 0, lengths(growing).count(1))
    core = basinet.census(network.fix(CycD=1, **frozen))
    sheet.figure("ruz-5", basinet.info(core.network), "network")
    sheet.compare("Table 2, dynamics", 1696, core.totals.dynamics)
    counts = [row.counts.dynamics for row in core.by_cycle_length.values()]
    sheet.compare("Table 2, by cycle length from 2 to 7", [16, 298, 812, 432, 132, 6], counts)
    quiet = basinet.census(network.fix(CycD=0))
    sheet.compare("Table 3, dynamics", 130_297, quiet.totals.dynamics)
    counts = [row.counts.dynamics for row in quiet.by_cycle_count.values()]
    sheet.compare("Table 3, with 0, 1 and 2 limit cycles", [110_415, 19_719, 163], counts)
    spans = [
        (row.lengths[0], row.lengths[-1]) for row in quiet.by_cycle_count.values() if row.lengths
    ]
    sheet.compare("Table 3, their shortest and longest cycles", [(2, 8), (2, 6)], spans)
    rows = quiet.by_cycle_length.values()
    paper = [6587, 3383, 6148, 2892, 919, 21, 63]
    sheet.compare("Table 4, by length from 2 to 8", paper, [row.counts.dynamics for row in rows])
    paper = [140.5, 321.7, 273.4, 298.1, 325.0, 363.3, 372.9]
    means = [round(round(row.mean_basin.dynamics * 100) / 10) / 10 for row in rows]
    sheet.compare("Table 4, mean basins", paper, means)
    sheet.say("These are rounded to two decimals and then to one: 273.347 is printed as 273.4.")
    sheet.figure("ruz-table-4", quiet, "lengths")


def ruz_schedules(sheet, network):
    sheet.title("Ruz et al. 2014: single schedules")
    census = basinet.census(network)
    (cycle,) = census.survival
    shown = {basinet.attractors(network, schedule=s).attractors[-1].states for s in FIG_6.values()}
    others = {variant.cycle.states for variant in cycle.variants}
    sheet.compare("Fig. 6, its schedules give all the other 7-cycles", True, shown == others)
    sheet.compare("Fig. 6, states common to all four", 3, len(cycle.common_states))
    distance = max(max(variant.distances) for variant in cycle.variants)
    sheet.compare("Fig. 6, the greatest Hamming distance", 2, distance)
    sheet.figure("ruz-6", census, "variants")
    for number, schedule, paper in ((7, FIG_7, [1, 4, 8]), (8, FIG_8, [1, 2, 6, 6])):
        found = basinet.attractors(network, schedule=schedule)
        sheet.compare(f"Fig. {number}, the attractors' lengths", paper, lengths(found))
        sheet.figure(f"ruz-{number}", found, "basins")


def ruz_wiring(sheet, network, size):
    sheet.title("Ruz et al. 2014: other wirings")
    bees = basinet.ensemble(network, method="bees", size=size)
    always = sum(edge.frequency == 1 and edge.written is not None for edge in bees.edges)
    uniform = basinet.ensemble(network, size=1000)
    proven = [f"{edge.regulator} on {edge.target}" for edge in uniform.edges if edge.mandatory]
    why = (
        "What a search always finds depends on the search. Under parallel updating, threshold "
        f"networks within the default bounds need just these: {', '.join(proven)}. The fixed "
        "point alone forces none, and the model itself is not such a network."
    )
    sheet.compare(f"Fig. 9, original edges in all of {size} networks by bees", 14, always, why)
    new = sum(edge.frequency > 0 and edge.written is None for edge in bees.edges)
    why = "The paper's networks vary only in CycE's edges. Independent runs vary in every gene."
    sheet.compare("Fig. 9, new edges in any of them", 13, new, why)
    sheet.figure("ruz-9-bees", bees, "edges")
    sheet.figure("ruz-9-uniform", uniform, "edges")


def best_pairs(result):
    return ", ".join(f"{'-'.join(pair.genes)} {pair.score:.2f}" for pair in result.ranking[:10])


def rates(result):
    percents = [round(100 * r) for r in result.scores["undirected"].true_positive_rate.values()]
    return min(percents), max(percents)


def higa_yeast(sheet):
    sheet.title("Higa et al. 2011: budding yeast")
    sheet.say("Tables 1 to 3 illustrate the constraints, and have nothing to compute.")
    network, series = basinet.load("budding-yeast"), basinet.load_series("budding-yeast-series")
    wiring = basinet.info(network)
    sheet.show("Fig. 1", f"{len(network.genes)} genes", "The model is bundled as budding-yeast.")
    sheet.figure("higa-1", wiring, "network")
    basins = sorted((one.basin for one in basinet.attractors(network).attractors), reverse=True)
    sheet.compare("Table 4, basins", [1764, 151, 109, 9, 7, 7, 1], basins)
    (states,) = basinet.binarize(series).series
    simulated = list(basinet.simulate(network, start=states[0]).states)
    sheet.compare("Table 5, the model goes through its 13 states", True, simulated == states)
    truth = [(arc.regulator, arc.target) for arc in wiring.arcs if arc.written]
    found = basinet.infer(series, method="exact", truth=truth)
    statuses = [connection.status for connection in found.connections]
    why = (
        "The paper drew 100 rows a gene, unevenly and with one connection fixed at random. A value "
        "that such a sample misses looks impossible. basinet counts every row."
    )
    counts = statuses.count("determined"), statuses.count("partial")
    sheet.compare("Figs. 2 to 4, determined and partial connections", (11, 13), counts, why)
    sheet.figure("higa-2-3", found, "bars")
    sheet.figure("higa-4", found, "graph")
    sheet.show("Table 6", best_pairs(found), "The paper's own values were not available.")
    sheet.compare("Fig. 5, the least and greatest true-positive %", (75, 100), rates(found))
    sheet.figure("higa-5", found, "truth")


def higa_hela(sheet, path):
    sheet.title("Higa et al. 2011: HeLa")
    if path is None:
        sheet.say("Tables 7 to 10 and Figs. 6 to 9 need the HeLa table: give its path.")
        return
    series, pairs = basinet.load_series(path), path.with_name("known_pairs.csv")
    sheet.compare("Table 7, genes", 20, len(series.genes), "This is another table.")
    options = {**WINDOWS, "truth": pairs if pairs.exists() else None}
    runs = [("Table 9", 6, (17, 30), {})]
    if (groups := path.with_name("groups.csv")).exists():
        sheet.say("Table 8 was not available. In its place, only neighbouring phases interact.")
        rules = [
            (a, b) for (i, a), (j, b) in product(enumerate(PHASES), repeat=2) if abs(i - j) <= 1
        ]
        runs.append(("Table 10", 7, (25, 35), {"groups": groups, "group_rules": rules}))
    for table, number, paper, knowledge in runs:
        found = basinet.infer(series, **options, **knowledge)
        sheet.show(table, best_pairs(found), "The paper's values and clones were not available.")
        sheet.figure(f"higa-{number}", found, "bars")
        if found.scores:
            chance = found.scores["undirected"].chance
            why = f"It searched the literature. Against these pairs, chance gives {chance:.0%}."
            sheet.compare(
                "Fig. 8, the least and greatest true-positive %", paper, rates(found), why
            )
            sheet.figure(f"higa-8-{table[6:]}", found, "truth")
    higa_test(sheet, series)


def higa_test(sheet, series):
    tests = basinet.suggest(series, **WINDOWS, target="CCNF", by="score")
    after = basinet.infer(series, **WINDOWS, target="CCNF", prior=[("RRM2", "CCNF", "inhibits")])
    fixed = [c.regulator for c in after.connections if c.status == "determined"]
    paper = ["DHFR", "E2F1", "PTTG1", "RAD21", "RFC4", "STK15"]
    why = "The paper's clones may differ, and its sample of rows may have missed rare values."
    computed = sorted(set(fixed) - {"RRM2"})
    sheet.compare("Fig. 9, determined once RRM2 inhibits CCNF", paper, computed, why)
    sheet.compare("Fig. 9, the best test for CCNF", "RRM2", tests.suggestions[0].regulator, why)
    sheet.figure("higa-9", tests, "outcomes", regulator="RRM2")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("hela", nargs="?", type=Path, help="the HeLa expression table")
    parser.add_argument("--figures", type=Path, metavar="FOLDER", help="draw the figures here")
    parser.add_argument("--bees", type=int, default=100, metavar="N", help="networks for Fig. 9")
    given = parser.parse_args()
    warnings.simplefilter("ignore", basinet.ModelWarning)  # HeLa has two arrays at 0 h.
    if given.figures:
        given.figures.mkdir(parents=True, exist_ok=True)
    sheet, network = Sheet(given.figures), basinet.load("mammalian")
    try:
        for part in (ruz_model, ruz_census, ruz_schedules):
            part(sheet, network)
        ruz_wiring(sheet, network, given.bees)
        higa_yeast(sheet)
        higa_hela(sheet, given.hela)
    except basinet.BasinetError as error:
        parser.error(str(error))
    return bool(sheet.unexplained)


if __name__ == "__main__":
    sys.exit(main())
