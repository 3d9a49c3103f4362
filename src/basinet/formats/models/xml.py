"""XML with no entities, no fetching and bounded depth."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from operator import indexOf
from typing import NoReturn
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser
from xml.parsers import expat

from basinet.errors import InputError
from basinet.formats.text import located

MOST_DEPTH = 20_000
_PIECE = 1 << 16  # characters between checks


class XmlFile:
    """A document's tree. With `namespaces`, names are `{URI}name`; without, text is left out.

    No Python runs for each element, so a line is only looked up when there is a fault to report.
    """

    def __init__(self, text: str, source: str, *, namespaces: bool = False) -> None:
        self._text, self.source = text, source
        builder = TreeBuilder()
        holder = builder.start("document", {})
        if namespaces:
            root_name(text, source)  # It refuses any declarations, which all precede the root.
            parser = XMLParser(target=builder)
            pieces = _in_pieces(text, source, parser.feed, parser.close)
        else:
            pieces = _parse(text, source, builder.start, builder.end)
        for _ in pieces:  # So that endless nesting cannot fill the memory.
            last, depth = holder, 0
            while len(last):
                last, depth = last[-1], depth + 1
            self._check_depth(depth)
        layer, depth = list(holder), 0
        while layer:
            layer, depth = [child for one in layer if len(one) for child in one], depth + 1
        self._check_depth(depth)
        self.root: Element = holder[0]

    def _check_depth(self, depth: int) -> None:
        if depth > MOST_DEPTH:
            raise InputError(f"{self.source} nests deeper than the limit of {MOST_DEPTH:,}")

    @contextmanager
    def at(self, element: Element) -> Iterator[None]:
        """Put the file and the element's line in front of any refusal."""
        try:
            yield
        except InputError:
            lines: list[int] = []
            parser = expat.ParserCreate()
            parser.StartElementHandler = lambda *_: lines.append(parser.CurrentLineNumber)
            parser.Parse(self._text.lstrip(), True)
            with located(self.source, lines[indexOf(self.root.iter(), element)]):
                raise


def local_name(name: str) -> str:
    """An element's or attribute's name, without its namespace."""
    return name.rpartition("}")[2]


def root_name(text: str, source: str) -> str:
    """The name of the outermost element, without any prefix."""
    names: list[str] = []
    for _ in _parse(text, source, lambda name, _: names.append(name), None, piece=256):
        if names:
            break
    return names[0].rpartition(":")[2]


def _parse(
    text: str,
    source: str,
    start: Callable[[str, dict[str, str]], object],
    end: Callable[[str], object] | None,
    piece: int = _PIECE,
) -> Iterator[None]:
    """Expat reads no outside DTD unless it is asked to."""

    def refuse(*_: object) -> NoReturn:
        raise InputError(
            f"{source} uses XML entities or declarations of its own, which are not read"
        )

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.EntityDeclHandler = parser.SkippedEntityHandler = parser.AttlistDeclHandler = refuse
    return _in_pieces(text, source, parser.Parse, lambda: parser.Parse("", True), piece)


def _in_pieces(
    text: str,
    source: str,
    feed: Callable[[str], object],
    close: Callable[[], object],
    piece: int = _PIECE,
) -> Iterator[None]:
    """Feed the text to a parser, and pause after each piece."""
    text = text.lstrip()
    try:
        for start in range(0, len(text), piece):
            feed(text[start : start + piece])
            yield
        close()
        yield
    except (expat.ExpatError, ParseError) as error:
        line = error.position[0] if isinstance(error, ParseError) else error.lineno
        cause = expat.ErrorString(error.code)
        raise InputError(f"{source}, line {line}: this is not well-formed XML ({cause})") from None
