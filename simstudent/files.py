"""Reading and writing users' files, in one place for every reader and writer."""

import codecs
import csv
import io
import os
import re
import tomllib
import zipfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from importlib.resources import files
from pathlib import Path
from typing import Any

from simstudent.errors import InputError

PathLike = str | os.PathLike[str]
UNFINISHED = "unfinished.simstudent"  # in the folder of a run, until it ends
WORKBOOKS = (".xlsx", ".xlsm", ".ods")
_LOCK = ".lock"
MAX_KEY_PARTS = 100
"""tomllib's memory grows as the square of a key's parts."""
_LONG_KEY = re.compile(rf"""(?:\.[ \t]*(?:[\w-]+|"[^"\n]*"|'[^'\n]*')[ \t]*){{{MAX_KEY_PARTS}}}""")


def decode(raw: bytes, name: object) -> str:
    """Text as editors, Windows and spreadsheets save it."""
    if raw == codecs.BOM_UTF16_LE:
        return ""
    try:
        text = raw.decode("utf-8-sig")
    except UnicodeDecodeError:
        from bs4.dammit import UnicodeDammit

        text = UnicodeDammit(raw, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        raise InputError(f"{name}: this is not a text file. Save it as UTF-8 text or as CSV.")
    return text


def read_text(path: PathLike, *, megabytes: int) -> str:
    """A file's text, refused at once if it is larger than the limit."""
    return decode(_read(path, megabytes), path)


def shipped(ending: str = ".toml") -> dict[str, Path]:
    """The shipped studies by name, or the shipped files with another ending."""
    paths = sorted(Path(str(files("simstudent.experiments"))).iterdir())
    return {p.name.removesuffix(ending): p for p in paths if "".join(p.suffixes) == ending}


def read_toml(path: PathLike, kind: str) -> dict[str, Any]:
    text = read_text(path, megabytes=20)
    if _LONG_KEY.search(text):
        raise InputError(f"{path}: a key has more than {MAX_KEY_PARTS} parts joined by dots.")
    try:
        # Text pasted from a page has no-break spaces, which TOML refuses and nobody can see.
        return tomllib.loads(re.sub("\r\n?", "\n", text).replace("\N{NO-BREAK SPACE}", " "))
    except (ValueError, RecursionError) as error:
        mend = f'A {kind} file has lines of key = value, with text in "straight quotes".'
        raise InputError(f"{path}: this is not valid TOML: {error}. {mend}") from None


def read_table_text(path: PathLike, *, megabytes: int) -> str:
    """As `read_text`, for a list or a table: a workbook's sheet comes as tab-separated text."""
    raw = _read(path, megabytes)
    if Path(path).suffix.casefold() in WORKBOOKS:
        return _sheet_text(raw, path, megabytes=megabytes)
    return decode(raw, path)


def _sheet_text(raw: bytes, name: object, *, megabytes: int) -> str:
    """The one filled sheet of a workbook, tab-separated, with a line for each of its rows."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        unpacked = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(raw)).infolist())
        if unpacked > 10 * megabytes * 2**20:  # its XML is some ten times the size of its text
            raise InputError(f"{name}: it holds more than the limit of {megabytes} MB.")
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        every = [book.get_sheet_by_name(n, load_merged_cells=False) for n in book.sheet_names]
        sheets = [sheet for sheet in every if sheet.height]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{name}: cannot read it as a workbook: {error}.") from None
    if len(sheets) > 1:
        names = ", ".join(repr(sheet.name) for sheet in sheets)
        raise InputError(f"{name}: it has the sheets {names}. Save the one you mean by itself.")
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
        [_as_shown(cell) if isinstance(cell, float) else cell for cell in row]
        for sheet in sheets
        for row in sheet.to_python(skip_empty_area=False)
    )
    return text.getvalue()


def _as_shown(number: float) -> float:
    """A spreadsheet shows 15 digits, so its 1.1 * 7 is 7.7 and not 7.700000000000001."""
    return int(number) if number.is_integer() else float(f"{number:.15g}")


def _read(path: PathLike, megabytes: int) -> bytes:
    try:
        with Path(path).open("rb") as file:
            raw = file.read(megabytes * 2**20 + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}. Check the path.") from None
    if len(raw) > megabytes * 2**20:
        raise InputError(f"{path}: it is larger than the limit of {megabytes} MB.")
    return raw


def write_text(path: PathLike, text: str) -> None:
    """Write whole or not at all: an interruption leaves the old file as it was."""
    target = Path(path)
    draft = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        draft.write_text(text, encoding="utf-8", newline="")
        draft.replace(target)
    except OSError as error:
        raise InputError(f"{path}: cannot write it: {error.strerror}.") from None
    finally:
        draft.unlink(missing_ok=True)


def write_all(folder: Path, texts: Iterable[tuple[str, str]]) -> None:
    """Write each named text, or none: after a full disk, the folder is ready for another try."""
    written: list[Path] = []
    try:
        for name, text in texts:
            write_text(folder / name, text)
            written.append(folder / name)
    except BaseException:
        for path in written:
            path.unlink()
        raise


def new_folder(path: PathLike, ignoring: Collection[str] = ()) -> Path:
    """Make a folder for results, and refuse one that already holds something."""
    folder = _folder(path)
    if any(entry.name not in ignoring for entry in folder.iterdir()):
        raise InputError(f"{path}: this folder is not empty. Name another, or remove it first.")
    return folder


def _folder(path: PathLike) -> Path:
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot make this folder: {error.strerror}.") from None
    return Path(path)


@contextmanager
def own_folder(path: PathLike, ignoring: Collection[str] = ()) -> Iterator[Path]:
    """A new folder for work that takes a while. Any other writer is refused until it ends."""
    with _held(_folder(path) / _LOCK, path):
        yield new_folder(path, ignoring=[_LOCK, *ignoring])


def own_file(path: PathLike) -> AbstractContextManager[None]:
    """Be the only writer of a file, which need not exist yet."""
    target = Path(path).resolve()
    return _held(target.with_name(f".{target.name}{_LOCK}"), path)


@contextmanager
def _held(lock: Path, name: object) -> Iterator[None]:
    from filelock import FileLock, Timeout

    try:
        held = FileLock(lock).acquire(blocking=False)
    except Timeout:
        raise InputError(f"{name}: another command is writing here. Name another.") from None
    except OSError as error:
        raise InputError(f"{name}: cannot write here: {error.strerror}.") from None
    with held:
        try:
            yield
        finally:
            with suppress(OSError):  # Windows removes it on release instead.
                lock.unlink()


def as_spreadsheet_text(text: str) -> str:
    """Guard text that a spreadsheet would otherwise run as a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text
