"""Every command and option, described once for both `--help` and the functions' docstrings."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple


class Option(NamedTuple):
    """What an option means, and the `kind` of value that the command takes for it.

    A kind is a type or a tuple of choices. `bool` is a flag, `list` may be repeated, and `set` is a
    comma-separated list that may be repeated. `in_python` tells what else the function takes.
    """

    meaning: str
    kind: type | tuple[str, ...] = str
    metavar: str | None = None
    in_python: str = ""
    short_flag: str | None = None
    required: bool = False


class Command(NamedTuple):
    """A command, which calls the function of the same name on what it `reads`.

    The first line of `summary` goes in the list of commands.
    """

    summary: str
    reads: Literal["model", "optional model", "series", "model or series"]
    options: Mapping[str, Option]


_NAMES, _TABLE = "Or a list of names.", "Or a DataFrame, or the rows themselves."
_RULES = ("or", "threshold-off", "threshold-on", "threshold-keep")
_CUTOFFS = ("mean", "median", "two-means")

PYTHON_ONLY = {
    "network": Option("The model, from `load` or `Network`."),
    "model": Option("A file's path, or the name of a bundled example."),
    "series": Option("Time series: a path, a bundled example's name, a DataFrame or an AnnData."),
    "claims": Option("A file, a DataFrame or a list of rows: name, fix, start, expect, phenotype."),
    "output": Option("The file to write. Its extension chooses the format."),
    "progress": Option("Show progress on standard error."),
    "client": Option("A `distributed.Client` to run on, in place of `cluster`."),
}
MODEL_FORMATS = (
    *("bnet", "booleannet", "cellcollective", "boolode", "cnet", "aeon", "maboss"),
    *("sbml", "ginml", "sif", "weights"),
)
MODEL_READING = {
    "rule": Option(
        "The dynamics of a SIF file or a bare matrix, which state none: threshold-off, "
        "threshold-on or threshold-keep, by what a gene does when its sum is 0. A SIF file also "
        "takes or.",
        metavar="R",
    ),
    "bitwise": Option(
        "Read a booleanised file's Rb_b1 and Rb_b2 as two genes, and not as the levels of Rb. "
        "Impossible states then count.",
        bool,
    ),
    "targets_in": Option(
        "Where the regulated genes are, in a matrix that does not say.", ("rows", "columns")
    ),
    "format": Option(
        f"The model's format, where its extension and content do not tell: "
        f"{', '.join(MODEL_FORMATS)}.",
        metavar="F",
    ),
}
SERIES_READING = {
    "design": Option(
        "A sample sheet: sample,time and any of condition, replicate and clamp. Only the samples "
        "that it names are read.",
        Path,
        "FILE",
        "Or a DataFrame.",
    ),
    "draft_design": Option("Write a draft of the sample sheet, to be corrected.", Path, "FILE"),
    "genes_in": Option("Where the genes are, if the layout is unclear.", ("rows", "columns")),
    "gene_column": Option("With genes in rows: the column that names them.", metavar="NAME"),
    "time_column": Option("The column that holds the times.", metavar="NAME"),
    "level_column": Option(
        "The column of a long table's levels, or columns that are genes despite their look.",
        set,
        "NAME",
    ),
    "ignore": Option("Columns, or rows of genes, to set aside.", set, "A,B", _NAMES),
    "sheet": Option("The sheet of a workbook.", metavar="NAME"),
    "times": Option(
        "Each sample's time, if the table does not give it.", str, "0,10,20", "Or a list."
    ),
    "pseudotime": Option(
        "The column that orders single cells, or one for each branch.", set, "NAME"
    ),
    "branch": Option("The column that gives each cell's branch.", metavar="NAME"),
    "replicates": Option("What to make of samples that share a time.", ("mean", "series")),
    "repeated_genes": Option("What to make of a gene that is listed twice.", ("mean", "first")),
    "values": Option(
        "What the numbers are: counts are scaled for sequencing depth, ct values are negated, and "
        "levels stay as they are. Whole numbers of 1,000 genes or more are taken for counts.",
        ("levels", "counts", "ct"),
    ),
    "most_variable": Option("Use only the genes that vary most.", int, "N"),
}

_CLAMPS = {
    "fix": Option(
        "Clamp genes to levels or ranges, as A=0,B=1..2, or as in a mutant that the file stores.",
        set,
        "A=0,B=1",
        "Or a mapping from gene to level.",
    ),
    "cut": Option(
        "Knock out arcs: with A:B=0 the rule of B reads A as 0, and other rules are untouched.",
        set,
        "A:B=0",
        "Or a mapping from pairs of regulator and target to levels.",
    ),
    "inputs": Option("Clamp every other input to 0, or to level 1.", int, "0|1"),
}
_BLOCKS = "parallel (the default), sequential, or blocks such as '(A,B)(C)', with (*) for the rest"
_SCHEDULE = {"schedule": Option(f"The update order: {_BLOCKS}.", str, "S", "Or a list of blocks.")}
_SCHEME = {
    "schedule": _SCHEDULE["schedule"]._replace(
        meaning=f"The update order: {_BLOCKS}; async, for one gene at a time; or priority classes, "
        "such as 'A,B over {C,D+} over *' or a name that the file stores."
    )
}
_SEED = {"seed": Option("The seed of whatever has to be sampled. Default: 0.", int, "N")}
_THREADS = {
    "jobs": Option("The number of threads. Default: one for each core.", int, "N"),
    "timeout": Option(
        "Stop after so many seconds, with a partial result. It replaces any default limit on work.",
        float,
        "SECONDS",
    ),
}
_LONG_RUN = {
    **_SEED,
    **_THREADS,
    "cluster": Option("The address of a Dask scheduler to run on.", metavar="ADDRESS"),
    "checkpoint": Option(
        "A folder for finished work, from which the same run resumes.", Path, "DIR"
    ),
}
_MARKERS = {"markers": Option("Genes that should switch on in this order.", set, "A,B,C", _NAMES)}
_STATE = "a digit for every gene, the genes that are on, as A=1,B=2, or a stored start's name"
_REACHED = f"Count only the attractors that can be reached from here: {_STATE}. A=* is any level."
_PHENOTYPES = {
    "phenotype": Option(
        "Give the share of states that reach this, written as NAME:A=1,B=0 or 'NAME:A>=2 & !B'. "
        "Default: the outputs that the file names.",
        list,
        "NAME:A=1,B=0",
        "Or a list of those, or a mapping from names to levels by gene.",
    ),
    "start": Option(f"Give each mutant's fate from this state: {_STATE}.", metavar="STATE"),
}
_STABLE = {
    "phenotype": _PHENOTYPES["phenotype"]._replace(
        meaning="Group and count them by this, written as NAME:A=1,B=0 or 'NAME:A>=2 & !B'. "
        "Default: the outputs that the file names."
    ),
    "limit": Option("List at most so many. All are still counted. Default: 10000.", int, "N"),
    **_CLAMPS,
    "timeout": _THREADS["timeout"],
}
_SELECTION = {
    "segments": Option(
        "Use these samples, counted from 1, as separate series.",
        metavar="6-17,19-31",
        in_python="As '6-17,19-31', or a list of pairs.",
    ),
    "genes": Option("Use only these genes, or those in this file.", set, "A,B|FILE", _NAMES),
}
_INFERENCE = {
    **_SELECTION,
    "method": Option(
        "auto (the default) is graded for levels, and noisy for 0/1 data. exact trusts every bit.",
        ("auto", "exact", "noisy", "graded"),
    ),
    "binarize": Option("Each gene's cut-off, for exact, noisy and rules. Default: mean.", _CUTOFFS),
    "steady_end": Option("Each series ends in a steady state.", bool),
    "pool": Option("Solve the series apart, and mix them equally.", bool),
    "target": Option("Find the regulators of only these genes.", set, "A,B", _NAMES),
    "regulators": Option(
        "The only genes that may regulate, or a file that lists them.", set, "A,B|FILE", _NAMES
    ),
    "prior": Option(
        "Known connections: regulator,target,effect. With a confidence column, or from a "
        "database, they are soft evidence.",
        Path,
        "FILE",
        _TABLE,
    ),
    "groups": Option("A table of each gene's group: gene,group.", Path, "FILE", _TABLE),
    "group_rules": Option(
        "A table of which groups may regulate which: regulator,target.", Path, "FILE", _TABLE
    ),
    "max_regulators": Option("The most regulators that a gene may have.", int, "N"),
    "self_degrading": Option("Genes that go off at a tie; '*' is all.", set, "A,B", _NAMES),
    **_SCHEDULE,
    "noise": Option("For noisy: the chance of a wrong bit, or else it is estimated.", float, "P"),
    "sweeps": Option("For noisy and graded: the length of each Markov chain.", int, "N"),
    **_SEED,
    **_THREADS,
}
_TRUTH = {
    "truth": Option(
        "Score against a table of known edges: regulator,target or gene_a,gene_b.",
        Path,
        "FILE",
        _TABLE,
    )
}
_DRAWN_NETWORKS = {
    "size": Option(
        "Draw so many runnable networks, and test them on held-out transitions. Where networks "
        "are needed, the default is 100.",
        int,
        "N",
        short_flag="-n",
    ),
    "samples": Option("For exact: draw so many consistent threshold networks instead.", int, "N"),
    "max_attractors": Option("Count only networks with at most so many.", int, "N"),
    "min_basin": Option(
        "Count only networks in which this share, or number, of states ends as each series does.",
        float,
        "X",
    ),
}
_BEES = {
    "ns": "the scouts (20)",
    "ne": "the elite sites (5)",
    "nb": "the further sites (10)",
    "nre": "the recruits for an elite site (20)",
    "nrb": "the recruits for a further site (5)",
    "maxi": "the iterations of one run (4000)",
    "ngh": "the changes that make a neighbour (3)",
    "patience": "how many runs in a row may fail (50)",
}

_ACROSS = "MODEL may be a folder written by --networks, to answer across its networks."

COMMANDS = {
    "info": Command(
        "Show what was read: genes, inputs and signed arcs.",
        "model",
        {
            "against": Option("Say whether this model has the same dynamics.", str, "MODEL"),
            **_CLAMPS,
            "timeout": _THREADS["timeout"],
        },
    ),
    "convert": Command(
        "Write the model in the format of OUTPUT's extension.\n\n"
        "That is .bnet, .sbml, .aeon, .bnd or .csv or, for its signed graph, .graphml or .dot.",
        "model",
        _CLAMPS,
    ),
    "simulate": Command(
        "Follow one state to an attractor.",
        "model",
        {
            "start": Option(f"The first state: {_STATE}.", metavar="STATE", required=True),
            **_SCHEME,
            "substeps": Option("Give the state after each block too.", bool),
            "steps": Option("Give up after so many steps. Default: 10000.", int, "N"),
            **_CLAMPS,
            **_SEED,
        },
    ),
    "attractors": Command(
        "Find the attractors and basins of one update scheme.",
        "model",
        {
            **_SCHEME,
            "start": Option(_REACHED, metavar="STATE"),
            "phenotype": _PHENOTYPES["phenotype"]._replace(
                meaning="Show them by this, written as NAME:A=1,B=0 or 'NAME:A>=2 & !B'. "
                "Default: the outputs that the file names."
            ),
            "method": Option(
                "exhaustive counts basins, and sat reaches any size. auto (the default) prefers "
                "the first.",
                ("auto", "exhaustive", "sat"),
            ),
            "samples": Option(
                "Where basins cannot be counted, estimate them from so many states.", int, "N"
            ),
            "limit": Option("List at most so many attractors.", int, "N"),
            "sizes": Option("Under async, count the states of very large attractors too.", bool),
            **_CLAMPS,
            **_SEED,
            **_THREADS,
        },
    ),
    "fixpoints": Command("Find the states that are stable under any updating.", "model", _STABLE),
    "trapspaces": Command("Find the least subspaces that no updating leaves.", "model", _STABLE),
    "fates": Command(
        "Find how likely each outcome is under random updating.\n\n" + _ACROSS,
        "model",
        {
            "start": Option(
                f"Where runs begin: {_STATE}. A=* is any level, and * any state. A MaBoSS model "
                "has its own distribution, and any other needs this.",
                metavar="STATE",
            ),
            "phenotype": _PHENOTYPES["phenotype"]._replace(
                meaning="Give the probability of this, written as NAME:A=1,B=0 or "
                "'NAME:A>=2 & !B'. Default: the outputs that the file names."
            ),
            "runs": Option(
                "How many random runs to follow. Default: 10000, or 1000 in each of many networks.",
                int,
                "N",
            ),
            "until": Option(
                "Stop each run at this time, and not once it is inside an attractor.", float, "T"
            ),
            "schedule": Option(
                "async, or priority classes: a name that the file stores, or such as "
                "'A,B over {C,D} over *'. Default: async, or the classes that networks were "
                "fitted under.",
                metavar="S",
            ),
            **_CLAMPS,
            **_LONG_RUN,
        },
    ),
    "screen": Command(
        "Find which knockouts and over-expressions matter.\n\n" + _ACROSS,
        "model",
        {
            "each_gene": Option("Mutate each gene, in place of the file's own mutants.", bool),
            "arcs": Option("Cut each arc, in place of clamping each gene.", bool),
            "double": Option("Try every pair too, and rank those by their excess.", bool),
            "genes": Option("Mutate only these genes, or their arcs.", set, "A,B", _NAMES),
            "mutants": Option(
                "Try just those in this file, one to a line as A=0,B=1 or for a cut arc A:B=0, or "
                "these stored ones.",
                Path,
                "FILE",
                "Or a list of clamps.",
            ),
            **_PHENOTYPES,
            "score": Option(
                "Give this sum of levels, written as 'NAME:A + B - 2*C'.",
                list,
                "NAME:A-B",
                "Or a list of those, or a mapping from names to sums.",
            ),
            "schedules": Option(
                "Check each prediction under so many random schedules or, with all, prove or "
                "refute it under every one.",
                metavar="N|all",
            ),
            "samples": Option("The states to follow, where shares are estimated.", int, "N"),
            "runs": Option("The random runs for each mutant's fates. Default: 10000.", int, "N"),
            **_SCHEME,
            **_CLAMPS,
            **_LONG_RUN,
        },
    ),
    "check": Command(
        "Prove or refute your conclusions under every update order.\n\n"
        "CLAIMS is a table with the columns name,fix,start,expect,phenotype. Without it or "
        "--expect, the claims are what parallel updating says of the model's outputs.\n\n"
        + _ACROSS,
        "model",
        {
            "expect": Option(
                "Claim this of each phenotype, in place of a table.",
                ("always", "never", "possible", "oscillates", "settles"),
            ),
            "phenotype": Option(
                "A condition, as 'A & !B' or NAME:A=1,B=0.",
                list,
                "CONDITION",
                "Or a list of those, or a mapping from names to conditions.",
            ),
            "start": Option(f"For claims with no start of their own. {_REACHED}", metavar="STATE"),
            "schedule": Option(
                "Also give verdicts under these blocks, such as '(A,B)(*)', or priority classes. "
                "Shares of networks are under this mode, which may be parallel, all or async.",
                metavar="S",
            ),
            "verdicts_only": Option("Leave out shares of schedules and critical arcs.", bool),
            "require": Option(
                "The modes under which every claim must hold, or else the command exits with 1: "
                "parallel, all, async, and schedule for the one added.",
                set,
                "MODE",
                _NAMES,
            ),
            "samples": Option(
                "The random schedules from which a claim's share of all is estimated. "
                "By default 25 to 400, as many as are quick to decide.",
                int,
                "N",
            ),
            **_CLAMPS,
            **_LONG_RUN,
        },
    ),
    "control": Command(
        "Find the smallest interventions that force a phenotype.",
        "model",
        {
            "phenotype": Option(
                "What every attractor should have, as 'A & !B' or NAME:A=1,B=0.",
                metavar="CONDITION",
                in_python="Or a mapping from gene to level.",
                required=True,
            ),
            "max_size": Option("The most clamps in one intervention. Default: 2.", int, "N"),
            "genes": Option(
                "Clamp only these genes. By default, any that is free and not in the condition.",
                set,
                "A,B",
                _NAMES,
            ),
            "start": Option(_REACHED, metavar="STATE"),
            "schedule": Option(
                "The updating under which it must work: async (the default), all for every "
                "schedule, parallel, blocks such as '(A,B)(*)', or priority classes.",
                metavar="S",
            ),
            **_CLAMPS,
            **{name: option for name, option in _LONG_RUN.items() if name not in _SEED},
        },
    ),
    "census": Command(
        "Find what happens under every update schedule.\n\n"
        "Of a large model only the core is solved, or else a uniform sample of them.",
        "model",
        {
            **_MARKERS,
            "exact": Option("Count every schedule, however long that takes.", bool),
            "core": Option("Solve only the core: quicker, but with no basins or dynamics.", bool),
            "samples": Option("Solve only so many random schedules.", int, "N"),
            **_CLAMPS,
            **_LONG_RUN,
        },
    ),
    "orders": Command(
        "Count the schedules that keep each limit cycle.",
        "model",
        {
            **_SCHEDULE,
            "limit": Option("Take only the first so many limit cycles.", int, "N"),
            **_CLAMPS,
            **_THREADS,
        },
    ),
    "thresholds": Command(
        "Find the smallest integer weights for each rule.\n\n"
        "-o FILE.csv writes them as a weights file, in which other rules stay as they are.",
        "model",
        {**_CLAMPS, **_THREADS},
    ),
    "ensemble": Command(
        "Find other wirings or rules that would do as well.\n\n"
        "With any arcs, it finds threshold networks with the same attractors, and proves which "
        "edges they all need. With the written arcs, it tells which rules are pinned down.",
        "optional model",
        {
            "size": Option("How many networks to find. Default: 100.", int, "N", short_flag="-n"),
            "arcs": Option(
                "written draws other rules on the model's own signed arcs, that keep its fixed "
                "points. any draws threshold networks, and is used where it can be: for Boolean "
                "models of up to 24 free genes, with no claims.",
                ("written", "any"),
            ),
            "claims": Option(
                "Keep these claims too, under the schedule: name,fix,start,expect,phenotype.",
                Path,
                "FILE",
                _TABLE,
            ),
            "only_claims": Option("Keep the claims, and let the fixed points change.", bool),
            "method": Option(
                "uniform (the default) is unbiased. bees is the search of Ruz et al. 2014.",
                ("uniform", "bees"),
            ),
            "attractors": Option(
                "Take the attractors from this table of states, and not from the model.",
                Path,
                "FILE",
                "Or a DataFrame, or a list with each attractor's state or states.",
            ),
            "allow_extra": Option("Allow other attractors as well.", bool),
            "keep": Option("Genes that keep the model's rule.", set, "A,B", _NAMES),
            "max_regulators": Option("The most that a gene may have. Default: 5.", int, "N"),
            "max_weight": Option(
                "The bound on whole weights of either sign. Default: 5.", int, "N"
            ),
            "max_threshold": Option("The same bound on thresholds. Default: 2.", int, "N"),
            "tie": Option(
                "A gene's value when its sum equals its threshold. With model (the default), as "
                "in the model, or else off.",
                ("model", "off", "on", "keep"),
            ),
            "sparsest": Option("Also find a network with the fewest edges.", bool),
            "schedule": _SCHEDULE["schedule"]._replace(
                meaning=f"The update order: {_BLOCKS}. With claims, also async, all for every "
                "schedule, or priority classes."
            ),
            **_CLAMPS,
            **_LONG_RUN,
            **{name: Option(f"For bees: {what}.", int, "N") for name, what in _BEES.items()},
        },
    ),
    "binarize": Command(
        "Turn expression levels into 0 and 1.",
        "series",
        {"method": Option("Each gene's cut-off. Default: mean.", _CUTOFFS), **_SELECTION},
    ),
    "infer": Command(
        "Find which interactions time series determine.",
        "series",
        {
            **_INFERENCE,
            **_DRAWN_NETWORKS,
            **_TRUTH,
        },
    ),
    "suggest": Command(
        "Rank the interactions to test next, or the genes to knock down.",
        "series",
        {
            "experiments": Option(
                "Rank knock-downs, by how much the networks disagree about their effects.", bool
            ),
            "by": Option(
                "information (the default) is what a test would teach. score, for exact, is the "
                "best outcome's induced-connection score.",
                ("information", "score"),
            ),
            **_INFERENCE,
            **_DRAWN_NETWORKS,
            **_TRUTH,
        },
    ),
    "report": Command(
        "Write every analysis that fits as one offline HTML page.",
        "model or series",
        {
            "series": Option("Time series.", list, "SERIES", "As for `infer`."),
            "claims": Option(
                "Open with these claims: name,fix,start,expect,phenotype. "
                "Default: what parallel updating says of each phenotype.",
                Path,
                "FILE",
                _TABLE,
            ),
            **_CLAMPS,
            **_MARKERS,
            "phenotype": Option(
                "An outcome to follow, as NAME:A=1,B=0 or 'NAME:A>=2 & !B'. "
                "Default: the model's outputs.",
                list,
                "NAME:A=1,B=0",
                "Or a list of those, or a mapping from names to levels by gene.",
            ),
            "start": Option(
                "Where cells start: the genes that are on, as A=1,B=*, or a stored start. "
                "Default: any state.",
                metavar="STATE",
            ),
            **_INFERENCE,
            **_TRUTH,
        },
    ),
}


def flag(name: str) -> str:
    """How the command spells a keyword argument."""
    return "--" + name.replace("_", "-")


def in_python_terms(message: str) -> str:
    """The message with each option as a keyword argument: `--method sat` as `method='sat'`."""
    spellings = {"--schedule async": "schedule='async'"}
    for options in (MODEL_READING, SERIES_READING, *(one.options for one in COMMANDS.values())):
        for name, option in options.items():
            keyword = f"{name}=True" if option.kind is bool else f"`{name}`"
            spellings |= dict.fromkeys(filter(None, [flag(name), option.short_flag]), keyword)
            for value in option.kind if isinstance(option.kind, tuple) else ():
                spellings[f"{flag(name)} {value}"] = f"{name}={value!r}"
    spellings |= {f"--rule {rule}": f"rule={rule!r}" for rule in _RULES}
    longest_first = "|".join(sorted(spellings, key=len, reverse=True))
    return re.sub(rf"(?<![^\s(])({longest_first})(?![\w-])", lambda m: spellings[m[0]], message)
