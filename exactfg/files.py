"""Reading users' files within the size limit, and writing them whole or not at all."""

import gzip
import os
import shutil
import uuid
import zlib
from collections.abc import Collection
from pathlib import Path

from exactfg import limits
from exactfg.errors import ExactFGError, ParseError, TooLarge

PathLike = str | os.PathLike[str]


def format_of(path: PathLike, formats: Collection[str]) -> str:
    """The extension of a file name in lower case, which must be one of `formats`."""
    extension = Path(path).suffix.lower()
    if extension not in formats:
        raise ExactFGError(
            f"The extension picks the format, so the name must end in one of {', '.join(formats)}."
        ).at(path)
    return extension


def read_bytes(path: PathLike) -> bytes:
    """The contents of a file, unpacked if its name ends in `.gz`."""
    limit = limits.current().file_size
    opener = gzip.open if Path(path).suffix.lower() == ".gz" else open
    try:
        with opener(path, "rb") as file:
            data: bytes = file.read(limit + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ParseError(f"The file is not a whole gzip archive: {error}.").at(path) from None
    except OSError as error:
        raise ExactFGError(f"Cannot read the file: {error.strerror}. Check the path.").at(path) from None
    if len(data) > limit:
        raise TooLarge(
            f"The file holds more than the limit of {limits.size_text(limit)}. "
            "Raise it with budget(file_size=...) or --limit file_size=1GB.",
            len(data),
            limit,
        ).at(path)
    return data


def read_text(path: PathLike) -> str:
    """The text of a UTF-8 file, with or without a byte order mark."""
    try:
        return read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ParseError("The file is not UTF-8 text. Save it again as UTF-8.").at(path, line) from None


def write(path: PathLike, content: str | bytes) -> None:
    """Replace a file in one step, so that a failure leaves the old one whole. `.gz` is packed."""
    data = content.encode() if isinstance(content, str) else content
    if Path(path).suffix.lower() == ".gz":
        data = gzip.compress(data, mtime=0)
    target = Path(path).resolve()
    draft = target.parent / f".{uuid.uuid4().hex}.tmp"
    try:
        if target.exists() and not target.is_file():
            raise ExactFGError("Cannot write here: it is not a regular file. Give a file name.").at(path)
        try:
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise ExactFGError(f"Cannot write the file: {error.strerror}. Check the folder.").at(path) from None
