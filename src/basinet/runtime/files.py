"""Write files and folders whole or not at all, and check beforehand that this can be done."""

import io
import os
import secrets
import shutil
import stat
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TextIO

from basinet.errors import InputError

DRAFTS = ".basinet-*.part"


def real_path(path: Path) -> Path:
    """Where the path leads. Unlike `Path.resolve`, it leaves a loop of links for `stat` to find."""
    return Path(os.path.realpath(path))


def _status(path: Path) -> os.stat_result | None:
    try:
        return path.stat()
    except FileNotFoundError:
        return None


def _draft_beside(path: Path) -> Path:
    return path.with_name(DRAFTS.replace("*", secrets.token_hex(4)))


def _inherit_access(draft: Path, old: os.stat_result | None) -> None:
    """Open the draft to just those who could open what it replaces."""
    if old is None:
        return
    if hasattr(os, "chown"):
        for owner in (old.st_uid, -1):  # Only an administrator can give a file away.
            with suppress(OSError):
                os.chown(draft, owner, old.st_gid)
    same_group = draft.stat().st_gid == old.st_gid
    with suppress(PermissionError):  # Some file systems have no permissions.
        draft.chmod(stat.S_IMODE(old.st_mode if same_group else old.st_mode & ~stat.S_IRWXG))


@contextmanager
def replacing_bytes(path: Path, *, durable: bool = True) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is complete. A pipe or device is written to."""
    with explaining(path):
        if (old := _status(path)) and not stat.S_ISREG(old.st_mode):
            with path.open("wb") as file:
                yield file
            return
        draft = _draft_beside(final := real_path(path))
        try:
            draft.touch(0o600 if old else 0o666, exist_ok=False)
            with draft.open("wb") as file:
                _inherit_access(draft, old)
                yield file
                if durable:
                    file.flush()
                    os.fsync(file.fileno())
            draft.replace(final)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """A text file in UTF-8 that takes the place of `path` once it is complete."""
    with replacing_bytes(path, durable=False) as file:
        text = io.TextIOWrapper(file, encoding="utf-8", newline="")
        with text:
            yield text


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """A folder to fill, which appears as `path` once it is complete."""
    check_new_folder(path)
    with explaining(path):
        draft = _draft_beside(final := real_path(path))
        draft.mkdir(parents=True)
        try:
            _inherit_access(draft, old := _status(final))
            yield draft
            if old:
                final.rmdir()
            draft.rename(final)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def explaining(path: Path) -> Iterator[None]:
    """Turn the system's error in writing this path into a refusal."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def check_destination(path: Path, suffixes: Collection[str], sources: Iterable[Path]) -> None:
    """Refuse a file that could not be written, or must not be. Call it before long work."""
    if path.suffix.lower() not in suffixes:
        raise InputError(f"cannot write {path}: the name must end in {' or '.join(suffixes)}")
    with explaining(path):
        old, folder = _status(path), real_path(path).parent
        if old and any(source.exists() and path.samefile(source) for source in sources):
            raise InputError(f"cannot write {path}: it is a file that was read")
        if old and (path.is_dir() or not os.access(path, os.W_OK)):
            raise InputError(f"cannot write {path}: it is a folder, or is read-only")
        if not old and not folder.is_dir():
            raise InputError(f"cannot write {path}: there is no folder {folder}")
        if not old or path.is_file():
            _try_draft(folder)


def check_new_folder(path: Path) -> None:
    """Refuse a folder that `new_folder` could not fill. Call it before long work."""
    with explaining(path):
        final = real_path(path)
        if _status(path) and (not path.is_dir() or any(path.iterdir())):
            raise InputError(f"cannot write to {path}: it must be a new or empty folder")
        if final == Path.cwd() or final.is_mount():
            raise InputError(f"cannot write to {path}, which is in use: name a new folder in it")
        _try_draft(next(parent for parent in final.parents if parent.exists()))


def _try_draft(folder: Path) -> None:
    """Permissions alone do not tell of a read-only or full file system."""
    (draft := _draft_beside(folder / "trial")).touch(exist_ok=False)
    draft.unlink()
