"""What every text format shares: decoding, and errors that name their place."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bs4 import UnicodeDammit

from basinet.errors import InputError

MOST_BYTES = 50_000_000


def read_text(path: Path, name: str) -> str:
    """A file's text; `name` stands for it in messages."""
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except FileNotFoundError:
        raise InputError(f"{name}: there is no such file") from None
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}") from None
    if len(data) > MOST_BYTES:
        raise InputError(f"{name} is larger than the limit of {MOST_BYTES // 10**6} MB")
    text = _decode(data) if data else ""
    if "\0" in text:
        raise InputError(f"{name} is not a text file. Unpack it, or export it as UTF-8 text")
    return text


def _decode(data: bytes) -> str:
    """Text by its byte-order mark, else as UTF-8, else as Windows-1252."""
    text = UnicodeDammit(data, user_encodings=["utf-8", "cp1252", "latin-1"]).unicode_markup
    return unicodedata.normalize("NFC", text or "")


def split_lines(text: str) -> list[str]:
    """Lines as an editor numbers them; `str.splitlines` also breaks at form feeds."""
    return re.split(r"\r\n|\r|\n", text)


@contextmanager
def located(source: str, line: int) -> Iterator[None]:
    """Put the file and line in front of any refusal."""
    try:
        yield
    except InputError as error:
        raise InputError(
            f"{source}, line {line}: {error}" if line else f"{source}: {error}"
        ) from None
