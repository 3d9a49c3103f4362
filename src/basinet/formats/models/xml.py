"""XML with no entities, no fetching and bounded depth."""

from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from basinet.errors import InputError

MOST_DEPTH = 20_000


def root_name(text: str, source: str, builder: TreeBuilder | None = None) -> str:
    """Check the whole document, hand it to any `builder`, and name its outermost element.

    Expat reads no outside DTD unless it is asked to.
    """
    parser, depth, first = expat.ParserCreate(), 0, ""

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth, first
        depth, first = depth + 1, first or tag
        if depth > MOST_DEPTH:
            raise InputError(f"{source} nests deeper than the limit of {MOST_DEPTH:,}")
        if builder is not None:
            builder.start(tag, {**attributes, "line": str(parser.CurrentLineNumber)})

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        if builder is not None:
            builder.end(tag)

    def refuse(*_: object) -> NoReturn:
        raise InputError(
            f"{source} uses XML entities or declarations of its own, which are not read"
        )

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.EntityDeclHandler = parser.SkippedEntityHandler = parser.AttlistDeclHandler = refuse
    try:
        parser.Parse(text.lstrip(), True)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        raise InputError(
            f"{source}, line {error.lineno}: this is not well-formed XML ({cause})"
        ) from None
    return first.rpartition(":")[2]


def read_tree(text: str, source: str) -> Element:
    """Elements and attributes alone. Each also has its `line`."""
    root_name(text, source, builder := TreeBuilder())
    return builder.close()
