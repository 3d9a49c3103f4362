"""Write files whole or not at all."""

import io
import os
import secrets
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO

from basinet.errors import InputError

DRAFTS = ".basinet-*.part"


@contextmanager
def replacing_bytes(path: Path, *, durable: bool = True) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is complete."""
    with explaining(path):
        final = path.resolve()
        draft = final.with_name(DRAFTS.replace("*", secrets.token_hex(4)))
        try:
            with draft.open("xb") as file:
                yield file
                if durable:
                    file.flush()
                    os.fsync(file.fileno())
            draft.replace(final)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    with replacing_bytes(path, durable=False) as file:
        text = io.TextIOWrapper(file, encoding="utf-8", newline="")
        with text:
            yield text


@contextmanager
def explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def check_destination(path: Path, suffixes: Collection[str], sources: Iterable[Path]) -> None:
    """Refuse a path that could not be written, or must not be. Call it before long work."""
    if path.suffix.lower() not in suffixes:
        raise InputError(f"cannot write {path}: the name must end in {' or '.join(suffixes)}")
    with explaining(path):
        if path.exists() and any(s.exists() and path.samefile(s) for s in sources):
            raise InputError(f"cannot write {path}: it is a file that was read")
        if not path.parent.is_dir():
            raise InputError(f"cannot write {path}: there is no folder {path.parent}")
        if path.is_dir() or not os.access(path.parent, os.W_OK):
            raise InputError(f"cannot write {path}: it is a folder, or its folder is read-only")
