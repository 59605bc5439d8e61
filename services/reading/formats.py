"""Tells a file's format from its first bytes, unpacks it within the limit, and decodes text."""

import bz2
import gzip
import lzma
import shutil
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO, Any, Literal, TypeAlias

import numpy as np
import pyarrow as pa

from ..base.errors import InputError
from ..base.faults import is_disk_full
from .account import Note
from .options import ReadLimits, ReadOptions

FileType: TypeAlias = Literal["text", "Parquet", "Feather", "xlsx", "xls", "ods"]

_PIECE = 1 << 20
_FORMATS: dict[bytes, FileType] = {
    b"PAR1\x15": "Parquet",
    b"ARROW1\0": "Feather",
    b"FEA1\0": "Feather",
    b"\xff\xff\xff\xff": "Feather",
    b"\xd0\xcf\x11\xe0": "xls",
}
_PACKED: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": partial(pa.input_stream, compression="zstd"),
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
}
_TABLE_FORMATS = {"_delta_log": "a Delta Lake", ".hoodie": "a Hudi"}
_NOT_TABLES = {
    b"%PDF-": "a PDF document",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"SQLite format 3": "an SQLite database",
    b"PARE\x15": "an encrypted Parquet file",
    b"7z\xbc\xaf": "a 7-Zip archive",
    b"Rar!\x1a": "a RAR archive",
    b"\x89HDF": "an HDF5 file",
    b"$FL2@": "an SPSS file",
    b"<stata_dta>": "a Stata file",
}
# Among the Latin code pages a few accents decide nothing, and cp1250 would turn every £ into Ł.
_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 cp1251 cp1253 cp932 cp949 gb18030 big5"
_LATIN = {"cp1252": "Western", "cp1250": "Central"}
_CENTRAL_EUROPE = "Polish, Czech or Hungarian text has an encoding of its own."
SAVE_AS = "Save the table as CSV, xlsx or Parquet."


def unpack(path: Path, scratch: Path, limits: ReadLimits) -> tuple[Path, FileType]:
    """The file itself, or what it holds if it is compressed, and the format of that."""
    for depth in range(3):
        with path.open("rb") as file:
            start = file.read(32)
        target = scratch / f"unpacked-{depth}"
        try:
            if opener := _lookup(_PACKED, start):
                with opener(path) as source:
                    path = _copy(source, target, limits)
            elif start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
                if workbook := _unzip(path, target, limits):
                    return path, workbook
                path = target
            elif what := _lookup(_NOT_TABLES, start):
                raise InputError(f"it is {what}. {SAVE_AS}")
            else:
                return path, _lookup(_FORMATS, start) or "text"
        except (EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, NotImplementedError) as error:
            if is_disk_full(error):
                raise
            raise damaged("compressed file or workbook") from error
    raise InputError("it is an archive inside other archives. Unpack it first.")


def refuse_table_formats(path: Path) -> None:
    """Their Parquet files still hold the rows that were deleted or replaced, which only their log tells apart."""
    for folder in (path.absolute(), *path.absolute().parents) if path.is_dir() else ():
        for log, what in _TABLE_FORMATS.items():
            if (folder / log).is_dir():
                raise InputError(f"it belongs to {what} table, whose files hold deleted rows. Export it as Parquet.")


def damaged(what: str) -> InputError:
    return InputError(f"it is a damaged or incomplete {what}. Save or download it again.")


def check_size(size: int, limits: ReadLimits) -> None:
    if size > limits.unpacked_mb << 20:
        raise InputError(f"it unpacks to more than the limit of {limits.unpacked_mb:,} MB. Use fewer rows or columns.")


def decode(path: Path, scratch: Path, options: ReadOptions) -> tuple[Path, str]:
    """The text as a UTF-8 file, and the encoding that it had."""
    encoding = options.encoding or _encoding(path)
    if encoding == "ascii" and not options.encoding:
        return path, "utf-8"
    if not options.encoding and _is_guess(encoding) and _is_guess(options.earlier.encoding or "utf"):
        encoding = options.earlier.encoding or encoding
    target = scratch / "decoded"
    try:
        with path.open(encoding=encoding, newline="") as source, target.open("w", encoding="utf-8", newline="") as out:
            out.write(source.read(1).lstrip("\ufeff"))
            shutil.copyfileobj(source, out, _PIECE)
    except UnicodeError as error:
        raise InputError(f"it is not valid {encoding} throughout. Choose its encoding, or save it as UTF-8.") from error
    return target, encoding


def encoding_notes(encoding: str) -> list[Note]:
    if not _is_guess(encoding):
        return []
    texts = (f"Read the text as {encoding}; if letters look wrong, choose another encoding.", _CENTRAL_EUROPE)
    others = [(other, label) for other, label in _LATIN.items() if other != encoding]
    return [
        Note(text=text, switch=ReadOptions(encoding=other), switch_label=f"Read as {label} European")
        for text, (other, label) in zip(texts, others, strict=False)
    ]


def _is_guess(encoding: str) -> bool:
    """Text outside Unicode does not say what it is."""
    return not encoding.lower().startswith("utf")


def _encoding(path: Path) -> str:
    import chardet

    with path.open("rb") as file:
        file.seek(_first_accent(file))
        piece = file.read(_PIECE) + file.readline(4096)
        if piece and b"\0" not in piece:  # among rows of digits, a few accents would pass for Chinese
            piece = b"".join(line for line in piece.splitlines(keepends=True) if not line.isascii())
        file.seek(0)
        piece = piece or file.read(4096)
    guesses = chardet.detect_all(
        piece, ignore_threshold=True, max_bytes=_PIECE, include_encodings=_ENCODINGS.split(), compat_names=False
    )
    # A header of a few words leaves every guess weak, and Western text is the commonest.
    encoding = max(guesses, key=lambda guess: guess["confidence"] * (1 + (guess["encoding"] == "cp1252")))["encoding"]
    if encoding is None:
        raise InputError(f"it holds neither text nor a known table format. {SAVE_AS}")
    return encoding


def _first_accent(file: IO[bytes]) -> int:
    """The start of the first piece that is not plain ASCII, which says nothing and may last a million rows."""
    piece = np.zeros(_PIECE // 4, np.uint8)
    while (size := file.readinto(piece)) and piece[:size].max() < 128:  # type: ignore[attr-defined]
        pass
    return file.tell() - size


def _lookup(known: dict[bytes, Any], start: bytes) -> Any:
    return next((value for magic, value in known.items() if start.startswith(magic)), None)


def _copy(source: IO[bytes], target: Path, limits: ReadLimits) -> Path:
    with target.open("wb") as out:
        while piece := source.read(_PIECE):
            check_size(out.tell() + len(piece), limits)
            out.write(piece)
    return target


def _unzip(path: Path, target: Path, limits: ReadLimits) -> FileType | None:
    """Names the workbook format, or else unpacks the archive's only file."""
    with zipfile.ZipFile(path) as archive:
        members = [one for one in archive.infolist() if not one.is_dir() and not one.filename.startswith("__MACOSX")]
        names = [member.filename for member in members]
        check_size(sum(member.file_size for member in members), limits)
        if any(member.flag_bits & 1 for member in members):
            raise InputError("it is protected by a password. Save a copy without one.")
        if any(name.lower().startswith(("xl/", "xl\\")) for name in names):
            return "xlsx"
        if "mimetype" in names:
            return "ods"
        if len(members) != 1:
            raise InputError(f"it is an archive or document with {len(members)} files in it, not one table. {SAVE_AS}")
        with archive.open(members[0]) as source:
            _copy(source, target, limits)
    return None
