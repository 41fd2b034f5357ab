"""Reads files as people bring them: missing, huge, or saved in any editor's encoding."""

import codecs
from pathlib import Path

from tablesight.errors import BadInputError

MEGABYTE = 1_000_000

# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


def read_file(path: Path, what: str, limit: int) -> bytes:
    """`what` is the players' word for the file, and `limit` is in bytes."""
    data = _start_of(path, what, limit + 1)
    check_size(data, str(path), what, limit)
    return data


def check_readable(path: Path, what: str) -> None:
    """For a file that a library opens by its name, without saying why it can't."""
    _start_of(path, what, 0)


def _start_of(path: Path, what: str, length: int) -> bytes:
    try:
        if path.is_dir():
            raise BadInputError(f"{path} is a folder. Choose the {what} inside it.")
        with path.open("rb") as file:
            return file.read(length)
    except (FileNotFoundError, ValueError):
        raise BadInputError(f"There is no {what} at {path}. Check its name and folder.") from None
    except OSError as error:
        raise BadInputError(
            f"The {what} {path} can't be opened ({error.strerror}). Check that you may read it."
        ) from None


def check_size(data: bytes | str, name: str, what: str, limit: int) -> None:
    if len(data) > limit:
        raise BadInputError(
            f"{name} is too large: the limit for a {what} is {limit // MEGABYTE} MB. "
            "Check that it is the right file."
        )


def decode_text(data: bytes | str, name: str) -> str:
    """The text, with plain line ends and no byte-order mark."""
    try:
        text = data if isinstance(data, str) else _decoded(data)
    except UnicodeDecodeError:
        text = None
    if text is None or "\0" in text or text.startswith("{\\rtf"):
        raise BadInputError(
            f"{name} is not plain text. Check that it is the right file, and save it as plain text (UTF-8)."
        )
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _decoded(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding)
    if 0 in data[:2]:
        return data.decode("utf-16-be" if data[0] == 0 else "utf-16-le")
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return data.decode("windows-1252")
