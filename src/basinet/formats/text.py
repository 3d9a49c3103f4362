"""What every text format shares: decoding, and errors that name their place."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager

from bs4 import UnicodeDammit

from basinet.errors import InputError


def decode(data: bytes) -> str:
    """Text by its byte-order mark, else as UTF-8, else as Windows-1252."""
    text = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup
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
        raise InputError(f"{source}, line {line}: {error}") from None
