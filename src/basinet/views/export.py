"""Write results to files, whole or not at all."""

import logging
import os
from collections.abc import Iterable
from pathlib import Path

from basinet.errors import InputError
from basinet.result import Result
from basinet.runtime.deadline import OutOfTimeError
from basinet.runtime.files import check_destination, replacing, replacing_bytes
from basinet.views.figures.catalog import check_figure, draw
from basinet.views.serializer import Serializer

_TEXTS = (".json", ".csv", ".html")
_PICTURES: dict[str, dict[str, None]] = {  # With no date, the same result gives the same file.
    ".svg": {"Date": None},
    ".pdf": {"CreationDate": None},
    ".png": {},
}


def check_output(path: Path, command: str, figure: str | None, sources: Iterable[Path]) -> None:
    """Refuse a file or figure that `save` could not write. Call it before long work."""
    check_destination(path, [*_TEXTS, *_PICTURES], sources)
    if path.suffix.lower() in _PICTURES:
        check_figure(command, figure)
    elif figure:
        raise InputError(f"a figure is written as {' or '.join(_PICTURES)}, not to {path}")


def save(
    result: Result,
    path: str | os.PathLike[str],
    figure: str | None = None,
    serializer: Serializer | None = None,
) -> None:
    """Write the kind of file that the extension names."""
    path, serializer = Path(path), serializer or Serializer()
    check_output(path, result.command, figure, result.sources)
    if (suffix := path.suffix.lower()) in _PICTURES:
        try:
            with serializer.in_time():
                drawing = draw(result, figure)
                with replacing_bytes(path, durable=False) as picture:
                    drawing.savefig(picture, format=suffix[1:], metadata=_PICTURES[suffix])
        except OutOfTimeError:
            logging.getLogger("basinet").warning(f"Warning: no time was left to draw {path}.")
        return
    with replacing(path) as file:
        if suffix == ".html":
            from basinet.views.html.document import page_text

            file.write(page_text(result, serializer))
        else:
            file.writelines((serializer.json if suffix == ".json" else serializer.csv)(result))
