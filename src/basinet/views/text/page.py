"""A finding and its tables, written once for terminals and notebooks."""

import html
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import rich.box
import rich.console
import rich.table
from rich.cells import cell_len
from rich.segment import Segments
from rich.text import Text

MOST_ROWS, MOST_ROWS_ON_A_PAGE = 12, 300
_GAP = "  "
_PLAIN_HEAD = rich.box.Box(  # Redirected text may be in any encoding.
    str(rich.box.SIMPLE_HEAD).replace("\N{BOX DRAWINGS LIGHT HORIZONTAL}", "-"), ascii=True
)


@dataclass(frozen=True)
class Table:
    """`align` has a character for each column: < for left and > for right.

    `further` has the rest of the `total` rows, made only if there is room for them.
    """

    title: str
    header: Sequence[str]
    align: str
    rows: Sequence[Sequence[str]]
    note: str = ""
    total: int = 0
    further: Iterable[Sequence[str]] = ()

    @property
    def footnote(self) -> str:
        cut = f"Showing {len(self.rows):,} of {self.total:,}; --json and -o give all. "
        return (cut * (self.total > len(self.rows)) + self.note).strip()

    def at_length(self) -> "Table":
        more = islice(self.further, MOST_ROWS_ON_A_PAGE - len(self.rows))
        return replace(self, rows=[*self.rows, *more])


def short_table(
    title: str,
    header: Sequence[str],
    align: str,
    rows: Iterable[Sequence[str]],
    total: int | None,
    *,
    most: int = MOST_ROWS,
    note: str = "",
) -> Table:
    """The first rows of `total`, saying so if that is known and some are left out."""
    rows = iter(rows)
    return Table(title, header, align, list(islice(rows, most)), note, total or 0, rows)


@dataclass(frozen=True)
class Page:
    """Every string is plain text: names from a file are never read as markup."""

    finding: str
    parts: Sequence[Table | str]

    def show(self, console: rich.console.Console) -> None:
        console.print(Text(self.finding, style="bold"), soft_wrap=not console.is_terminal)
        for part in self.filled():
            console.print()
            if isinstance(part, str):
                console.print(Text(part), soft_wrap=not console.is_terminal)
                continue
            console.print(Text(part.title, style="bold"), soft_wrap=not console.is_terminal)
            _print_table(console, part)
            if part.footnote:
                console.print(Text(part.footnote, style="dim"), soft_wrap=not console.is_terminal)

    def to_text(self) -> str:
        buffer = io.StringIO()
        self.show(
            rich.console.Console(file=buffer, width=120, force_terminal=False, force_jupyter=False)
        )
        return "\n".join(line.rstrip() for line in buffer.getvalue().splitlines())

    def to_html(self) -> str:
        parts = (_tag("p", p) if isinstance(p, str) else _html_table(p) for p in self.filled())
        return f"<div><p>{_tag('strong', self.finding)}</p>{''.join(parts)}</div>"

    def filled(self) -> list[Table | str]:
        return [part for part in self.parts if (part if isinstance(part, str) else part.rows)]


def _print_table(console: rich.console.Console, table: Table) -> None:
    """Cells wrap between words only, so that a state or a schedule can always be copied whole."""
    columns = list(zip(table.header, *table.rows, strict=True))
    widths = [max(map(cell_len, cells)) for cells in columns]
    least = [max(map(cell_len, " ".join(cells).split()), default=0) for cells in columns]
    for _ in range(sum(widths) + len(_GAP) * (len(widths) - 1) - console.width):
        roomiest = max(range(len(widths)), key=lambda column: widths[column] - least[column])
        widths[roomiest] = max(widths[roomiest] - 1, least[roomiest])
    box = rich.box.SIMPLE_HEAD if console.is_terminal else _PLAIN_HEAD
    drawn = rich.table.Table(box=box, show_edge=False, pad_edge=False, collapse_padding=True)
    for name, align, width in zip(table.header, table.align, widths, strict=True):
        drawn.add_column(Text(name), justify="left" if align == "<" else "right", width=width)
    for row in table.rows:
        drawn.add_row(*map(Text, row))
    lines = console.render(drawn, console.options.update_width(sum(widths) + 3 * len(widths)))
    console.print(Segments(lines), crop=False)


def _html_table(table: Table) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        sides = ("left" if align == "<" else "right" for align in table.align)
        styles = (f' style="text-align:{side}"' for side in sides)
        return f"<tr>{''.join(_tag(tag, *cell) for cell in zip(cells, styles, strict=True))}</tr>"

    body = line("th", table.header) + "".join(line("td", row) for row in table.rows)
    note = _tag("p", table.footnote) if table.footnote else ""
    return f"<table>{_tag('caption', table.title)}{body}</table>{note}"


def _tag(name: str, text: str, attributes: str = "") -> str:
    return f"<{name}{attributes}>{html.escape(text)}</{name}>"
