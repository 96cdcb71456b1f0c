"""Reads a table of text as people and spreadsheets save it: CSV in any common dialect."""

import codecs
import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from townsfolk.formats.values import FormatError

DELIMITERS = ",;\t|"
TITLE_ROWS = 30  # that may stand above the header

_MARKS = (  # UTF-32 first, since its mark begins with that of UTF-16
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
)
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx and .ods; .xls
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
_SIGNS = str.maketrans("\u2212\uff0d\uff0e\uff0c", "--.,")  # typeset, or East Asian


class Row(NamedTuple):
    line: int  # where it begins, from 1
    cells: dict[str, str]  # by column; trimmed, and without those that are empty


class Table(NamedTuple):
    rows: list[Row]
    ignored: list[str]  # the headings that name no known column


def read_table(data: bytes, name: str, columns: Mapping[str, str]) -> Table:
    """The rows of a file called `name`. `columns` gives the column that each heading stands for.

    The header is the early row with the most known headings, which also settles the delimiter.
    Raises FormatError.
    """
    text = decode_text(data, name)
    known = {heading(word): column for word, column in columns.items()}
    delimiter, header_line = _find_header(text, name, known)
    records = (each for each in _records(text, name, delimiter) if each[0] >= header_line)
    header = next(records)[1]
    meanings = [known.get(heading(cell)) for cell in header]
    if twice := [column for column in meanings if column and meanings.count(column) > 1]:
        raise FormatError(f"{name}, line {header_line}: two columns give the {twice[0]}. Keep one.")
    rows = []
    for line, cells in records:
        if any(cells[len(header) :]):
            raise FormatError(
                f"{name}, line {line}: there are more cells than headings. "
                f"Put quotes round a cell that holds {delimiter!r}."
            )
        filled = {key: cell for key, cell in zip(meanings, cells, strict=False) if key and cell}
        if filled and cells != header:
            rows.append(Row(line, filled))
    ignored = [cell for cell, column in zip(header, meanings, strict=True) if cell and not column]
    return Table(rows, ignored)


def heading(text: str) -> str:
    """A heading without its case, spacing, punctuation, and a unit in brackets."""
    return re.sub(r"\(.*\)|\[.*\]|[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


def parse_number(text: str) -> float:
    """A number with a decimal point or comma. Neither ever groups thousands. Raises FormatError."""
    plain = text.strip().translate(_SIGNS)
    if _NUMBER.fullmatch(plain) and math.isfinite(number := float(plain.replace(",", "."))):
        return number
    raise FormatError(f'"{text}" is not a number. Write it as 12.5 or 12,5.')


def decode_text(data: bytes, name: str) -> str:
    """Text in UTF-8, UTF-16 or UTF-32, or else in the Western code page of Windows."""
    if data.startswith(_WORKBOOKS):
        raise FormatError(f"{name} is a workbook or an archive. Save the sheet as CSV.")
    for encoding in _encodings(data):
        with suppress(UnicodeDecodeError):
            if "\0" not in (text := data.decode(encoding)):
                return text.lstrip("\ufeff").rstrip("\x1a")
    raise FormatError(f"{name} is not text in a known encoding. Save it as CSV in UTF-8.")


def _encodings(data: bytes) -> tuple[str, ...]:
    for marks, encoding in _MARKS:
        if data.startswith(marks):
            return (encoding,)
    if data.startswith(codecs.BOM_UTF8):
        return ("utf-8",)
    if b"\0" in data[:200]:
        return ("utf-16-le" if data[1::2].count(0) > data[::2].count(0) else "utf-16-be",)
    return "utf-8", "cp1252"


def _find_header(text: str, name: str, known: Mapping[str, str]) -> tuple[str, int]:
    most, found = 0, None
    for delimiter in DELIMITERS:
        with suppress(FormatError):  # quotes make no sense with the wrong delimiter
            for line, cells in islice(_records(text, name, delimiter), TITLE_ROWS + 1):
                count = len({known[word] for cell in cells if (word := heading(cell)) in known})
                if count > most:
                    most, found = count, (delimiter, line)
    if found is None:
        raise FormatError(
            f"{name} has no header. Its first row must name columns, such as "
            f"{', '.join(islice(dict.fromkeys(known.values()), 6))}."
        )
    return found


def _records(text: str, name: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each record that is not blank, with its first line."""
    # Strict, or a quote that is never closed would swallow the rest of the file in silence.
    padding = re.compile(rf'(?<=[^"]") +(?=[{delimiter}\n]|\Z)')
    lines = io.StringIO(padding.sub("", io.StringIO(text, newline=None).read()))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise FormatError(
            f"{name}, line {line}: {error}. Check that each quote is closed, and that "
            "a quote inside a cell is doubled."
        ) from None
