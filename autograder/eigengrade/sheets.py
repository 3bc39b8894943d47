"""CSV files that have been through a spreadsheet, and that may go into one."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from eigengrade import files
from eigengrade.errors import UserError

BOM = "\ufeff"
OPEN_QUOTE = "a cell starts with a quotation mark and does not end with it. Remove the mark, or use a spreadsheet."
FORMULA = re.compile(r"\s*[=+@-]|[\t\r]")


@dataclass
class Sheet:
    rows: list[list[str]]
    header: int = 0  # the index of the header row
    delimiter: str = ","
    newline: str = "\r\n"
    bom: str = BOM  # without it, Excel misreads names that are not ASCII

    @property
    def titles(self) -> list[str]:
        return [title.strip() for title in self.rows[self.header]]

    def body(self) -> list[tuple[int, list[str]]]:
        """The rows below the header that hold something, each with its number in a spreadsheet."""
        numbered = enumerate(self.rows[self.header + 1 :], self.header + 2)
        return [(number, row) for number, row in numbered if any(map(str.strip, row))]

    def write(self, path: Path) -> None:
        text = io.StringIO()
        csv.writer(text, delimiter=self.delimiter, lineterminator=self.newline).writerows(self.rows)
        files.write(path, (self.bom + text.getvalue()).encode(errors="surrogateescape"))


def read_sheet(path: Path, is_header: Callable[[list[list[str]]], bool], expected: str) -> Sheet:
    """`is_header` gets the rows from a candidate header on. Bytes that are not UTF-8 are written back as they came."""
    data = path.read_bytes()  # Blackboard's .xls, and Excel's "Unicode text", are tabs in UTF-16
    text = (
        data.decode("utf-16", "replace")
        if data[:2] in (b"\xff\xfe", b"\xfe\xff")
        else data.decode(errors="surrogateescape")
    )
    if "\0" in text:
        raise UserError(f"{path} is a workbook. Save it as 'CSV UTF-8'.")
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    newline = ending[0] if (ending := re.search(r"\r\n|\n|\r", text)) else "\n"
    for delimiter in ",;\t":
        rows = list(csv.reader(io.StringIO(text.removeprefix(BOM), newline=""), delimiter=delimiter))
        for index in range(min(len(rows), 10)):
            if (
                is_header([[cell.strip() for cell in row] for row in rows[index : index + 20] if row] or [[]])
                and rows[index]
            ):
                _check_quotes(path, text, delimiter)
                sheet = Sheet(rows, index, delimiter, newline, BOM * text.startswith(BOM))
                for _, row in sheet.body():
                    row += [""] * (len(rows[index]) - len(row))
                return sheet
    raise UserError(f"{path} is not {expected}.")


def _check_quotes(path: Path, text: str, delimiter: str) -> None:
    """A quote that is never closed takes the rows below it into its own cell."""
    number = 1
    try:
        for _ in csv.reader(io.StringIO(text.removeprefix(BOM), newline=""), delimiter=delimiter, strict=True):
            number += 1
    except csv.Error:
        raise UserError(f"{path}, row {number}: {OPEN_QUOTE}") from None


def write_table(path: Path, rows: Iterable[Iterable[object]]) -> None:
    cells = [[cell_text(value) for value in row] for row in rows]
    Sheet(cells, newline="\n", bom=BOM * any(not cell.isascii() for row in cells for cell in row)).write(path)


def cell_text(value: object) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe, which marks it as text."""
    if isinstance(value, float):
        return number_text(value)
    text = "" if value is None else str(value)
    return f"'{text}" if FORMULA.match(text) else text


def number_text(value: float) -> str:
    return f"{value:.5f}".rstrip("0").rstrip(".")


def parse_number(text: str) -> float | None:
    """The last point or comma is the decimal mark, as in Canvas."""
    try:
        value = float(re.sub(r"[.,\s](?=\d{3}[.,])", "", text.strip()).replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None
