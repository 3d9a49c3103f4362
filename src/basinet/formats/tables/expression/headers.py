"""The names that give a column, or a row, its role."""

import re

from basinet.formats.tables.expression.times import UNIT


def _names(pattern: str) -> re.Pattern[str]:
    """A space in the pattern stands for any one separator, or none."""
    return re.compile(pattern.replace(" ", r"[\s_.-]?"), re.I)


def is_called(name: str, *kinds: re.Pattern[str]) -> bool:
    return any(kind.fullmatch(name) for kind in kinds)


_ID = r"( (id|no\.?|number|name|#))?"
TIME = _names(
    r"([a-z]+[\s_.-])?(?<!pseudo.)(time( (point|step))?|hour|minute|day|week|month|second)s?"
    rf"([\s_./(\[,-]\D*)?|step|t[\s_.]*([(\[].*[)\]]|(?<=[\s_./])({UNIT}))|time({UNIT})"
)
PSEUDOTIME = _names(r".*(pseudo|latent) time.*|dpt")
SAMPLE = _names(rf"|(sample|array)s?{_ID}|index|unnamed: \d+|geo accession")
CELL = _names(rf"cells?{_ID}|(cell )?barcodes?")
CONDITION = _names(rf"(series|experiment|condition|trajectory|branch|lineage){_ID}")
REPLICATE = _names(rf"((bio|tech)\w* rep(licate)?|replicate){_ID}")
CLAMP = _names("clamps?")
GENE = _names(
    r"(genes?|probe( set)?|clone|transcript|feature|locus|ensembl( gene)?|hgnc|entrez( gene)?)"
    r"( (symbol|name|id)s?)?|symbol|orf|id_ref"
)

# These are also genes, so their cells must agree.
MAYBE_TIME = _names(r"t|h|hrs?|mins?|secs?|[hd]p[ifat]|[zc]t|age")
MAYBE_CONDITION = _names(r"genotype|strain|treatment|group|cell line")
MAYBE_REPLICATE = _names(r"rep|run|donor|patient|subject")
MAYBE_GENE = _names(r"variable|(target|detector|assay)( name)?|species|protein|name")

HEADER_ROWS = (TIME, GENE, CONDITION, REPLICATE, CLAMP)  # above the genes, if those are in rows

SUMMARY = _names(r"(grand )?total|sum|mean|average|median|st(d|d?ev)")
ABOUT_SAMPLES = _names(
    r"batch|(cell cycle )?(phase|stage)|(comment|note|remark|description)s?|well( position)?|"
    r"rin|lane|plate|title|fastq \d|strandedness|size factors?|lib(rary)? size|"
    r"n (genes|counts?|features?)( \w+)?|total counts|(percent|pct)[\s_.-].+"
)
P_VALUE = r"(adj\w* )?[pq] (val(ue)?|adj)|fdr"
ABOUT_GENES = _names(
    rf"{P_VALUE}|[pq]|log2? (fc|fold change)|fold change|basemean|lfcse|stat|logcpm|aveexpr|"
    r"(gene |transcript |effective )?length|start|end|strand|chr(om(osome)?)?|cluster|gweight"
)
QUANTITY = _names(r"tpm|[fr]pkm|numreads|coverage|expected count")  # in a file of one sample
STATISTIC = re.compile(r"[tBF]|LR")  # of limma and edgeR, but samples where there is no p-value
NO_GENE = _names(
    rf"{P_VALUE}|dose|conc(entration)?|temp(erature)?|od \d*|(mouse|animal){_ID}|cluster|id|date|"
    r"year|value|level|expression|counts?|rq|sem|(umap|tsne) \d|.+[\s_.](sd|se|sem|stdev)"
)
CYCLES = _names(
    r"(?!neg|minus)([a-z]+[\s_.])?(d|delta |Δ){0,2}c[tqp\u0442]([\s_.(].*|mean|values?)?"
)
COUNTER = re.compile(r"__\w+|N_(unmapped|multimapping|noFeature|ambiguous)|EWEIGHT")  # HTSeq, STAR
