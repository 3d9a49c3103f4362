"""What every format shares: reading within limits, decoding, and errors that name their place."""

import codecs
import gzip
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

import webencodings

from basinet.errors import InputError

MOST_BYTES = 50_000_000
_GZIP, ZIP = b"\x1f\x8b", b"PK\x03\x04"
_DAMAGED = (OSError, EOFError, zlib.error, zipfile.BadZipFile, RuntimeError, ValueError)
# As browsers read it: the five bytes that it leaves undefined are control characters.
_WINDOWS_1252 = "".join(
    bytes([code]).decode("cp1252", "ignore") or chr(code) for code in range(256)
)


def read_bytes(path: Path, name: str) -> bytes:
    """A file's content, unpacked if it is gzipped. `name` stands for it in messages."""
    try:
        with path.open("rb") as file:
            data = _within_limit(file.read(MOST_BYTES + 1), name)
    except FileNotFoundError:
        raise InputError(f"{name}: there is no such file") from None
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}") from None
    if not data.startswith(_GZIP):
        return data
    with unpacking(name):
        return _within_limit(gzip.GzipFile(fileobj=BytesIO(data)).read(MOST_BYTES + 1), name)


def _within_limit(data: bytes, name: str) -> bytes:
    if len(data) > MOST_BYTES:
        raise InputError(f"{name} is larger than the limit of {MOST_BYTES // 10**6} MB")
    return data


def unzipped(data: bytes, name: str, most_bytes: int = MOST_BYTES) -> dict[str, bytes]:
    """The members of a zip archive. None is read past the size that it declares."""
    with unpacking(name), zipfile.ZipFile(BytesIO(data)) as archive:
        members = archive.infolist()
        if sum(member.file_size for member in members) > most_bytes:
            raise InputError(f"{name} unpacks to more than the limit of {most_bytes // 10**6} MB")
        if any(member.compress_type > zipfile.ZIP_DEFLATED for member in members):
            raise InputError(f"{name} is packed by a method other than zip's usual one")
        return {m.filename: archive.open(m).read(m.file_size + 1) for m in members}


@contextmanager
def unpacking(name: str) -> Iterator[None]:
    """Turn the errors of a damaged archive into a refusal."""
    try:
        yield
    except InputError:
        raise
    except _DAMAGED:
        raise InputError(f"{name} cannot be unpacked: it is damaged, cut short or locked") from None


def _rest_as_windows_1252(error: Any) -> tuple[str, int]:
    rest = error.object[error.start :]
    return codecs.charmap_decode(rest, "strict", _WINDOWS_1252)[0], len(error.object)


codecs.register_error("basinet-windows-1252", _rest_as_windows_1252)


def decode(data: bytes, name: str) -> str:
    """Text by its byte-order mark, or else as UTF-8. From any invalid byte on, as Windows-1252."""
    text, _ = webencodings.decode(data, "utf-8", errors="basinet-windows-1252")
    if "\0" in text:
        raise InputError(f"{name} is not a text file. Unpack it, or export it as UTF-8 text")
    return unicodedata.normalize("NFC", text)


def split_lines(text: str) -> list[str]:
    """Lines as an editor numbers them; `str.splitlines` also breaks at form feeds."""
    return re.split(r"\r\n|\r|\n", text)


def content_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that hold more than a `#` comment, with their numbers."""
    for number, line in enumerate(split_lines(text), start=1):
        if content := line.partition("#")[0].strip():
            yield number, content


@contextmanager
def located(source: str, line: int) -> Iterator[None]:
    """Put the file and line in front of any refusal."""
    try:
        yield
    except InputError as error:
        raise InputError(
            f"{source}, line {line}: {error}" if line else f"{source}: {error}"
        ) from None
