"""marks.csv, where staff enter marks and comments. We only ever add to it."""

import hashlib
import math
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from eigengrade.errors import UserError, did_you_mean
from eigengrade.report.sheets import FORMULA, OPEN_QUOTE, Sheet, cell_text, parse_number, read_sheet
from eigengrade.results import Student

MARKS = "marks.csv"
COLUMNS = ["question", "id", "name", "mark", "out of", "comment", "key", "answer version"]
NEEDED = ["question", "id", "mark", "comment"]
KEY = re.compile(r"k[0-9a-f]{12}")

Row = dict[str, str]


@dataclass(frozen=True)
class Mark:
    points: float | None = None
    comment: str = ""
    outdated: bool = False  # the answer has changed since its row was made


class Marks:
    """A sheet that is damaged, or could mean two things, is refused whole."""

    def __init__(self, folder: Path, points: dict[str, float], ids: Collection[str]) -> None:
        """`points` holds what can be marked, and `ids` everyone in the grading folder."""
        self._path, self._points, self._ids = folder / MARKS, points, ids
        self._sheet = self._read()
        self._titles = [title.lower() for title in self._sheet.titles]
        self._rows: dict[str, tuple[Row, list[str]]] = {}
        self._added: list[dict[str, object]] = []
        self._changed = False
        self.unused: list[str] = []  # about rows that hold a mark or a comment for nobody
        body = [(number, self._fields(cells), cells) for number, cells in self._sheet.body()]
        questions = {*points, *(row["question"] for _, row, _ in body if row["key"])}
        self._owners = {_digest(id, question): (id, question) for id in ids for question in questions}
        for number, row, cells in body:
            self._take(f"{self._path}, row {number}", row, cells)

    def get(self, student: Student, question: str, answer: str, wanted: bool = True) -> Mark:
        """If a mark is `wanted` and has no row yet, one is added."""
        key, version = _digest(student.id, question), _digest(answer)
        if key not in self._rows:
            most = self._points[question] if math.isfinite(self._points[question]) else None
            values = [question, student.id, student.name, None, most, None, key, version]
            self._added += [dict(zip(COLUMNS, values, strict=True))] if wanted else []
            return Mark()
        row, cells = self._rows[key]
        if not row["mark"] and row["answer version"] != version:
            cells[self._titles.index("answer version")], self._changed = version, True
        outdated = bool(row["mark"]) and row["answer version"] not in ("", version)
        return Mark(parse_number(row["mark"]), _as_typed(row["comment"]), outdated)

    def save(self) -> None:
        if self._added or self._changed:
            self._added.sort(key=lambda row: str(row["question"]))
            self._sheet.rows += [[cell_text(row.get(title)) for title in self._titles] for row in self._added]
            self._sheet.write(self._path)

    def _read(self) -> Sheet:
        if not self._path.exists():
            return Sheet([COLUMNS])
        expected = f"a marks file: it needs the columns {', '.join(NEEDED)}"
        sheet = read_sheet(self._path, lambda rows: set(NEEDED) <= {title.lower() for title in rows[0]}, expected)
        width, titles = len(sheet.titles), [title.lower() for title in sheet.titles]
        missing = [column for column in COLUMNS if column not in titles]
        for number, cells in sheet.body():
            if any(cells[width:]):
                problem = "it has more cells than the header. Put a comment with a comma in quotation marks."
                raise UserError(f"{self._path}, row {number}: {problem}")
            cells += [""] * len(missing)
        sheet.rows[sheet.header] += missing
        return sheet

    def _fields(self, cells: list[str]) -> Row:
        return {title: cell.strip() for title, cell in zip(self._titles, cells, strict=False)}

    def _take(self, where: str, row: Row, cells: list[str]) -> None:
        self._check_text(where, row)
        owner = self._owner(where, row)
        if not owner or owner[1] not in self._points:
            if row["mark"] or row["comment"]:
                self.unused.append(f"{where} was not used: there is no {row['question']} by {row['id']}.")
            return
        key, mark, limit = _digest(*owner), parse_number(row["mark"]), self._points[owner[1]]
        if row["mark"] and (mark is None or not 0 <= mark <= round(limit, 5)):
            raise UserError(f"{where}: the mark '{row['mark']}' should be a number from 0 to {limit:g}.")
        earlier = self._rows[key][0]["mark"] if key in self._rows else ""
        if row["mark"] and earlier and parse_number(earlier) != mark:
            raise UserError(f"{where}: an earlier row gives {owner[0]} another mark for {owner[1]}. Delete one.")
        if row["mark"] or key not in self._rows:
            self._rows[key] = row, cells

    def _check_text(self, where: str, row: Row) -> None:
        if re.search("[\udc80-\udcff]", row["comment"]):
            raise UserError(f"{where}: the comment is not UTF-8 text, so it would be garbled. Save as 'CSV UTF-8'.")
        # Two stray quotes make a valid file, with the rows between them inside one cell.
        starts = tuple(question + self._sheet.delimiter for question in self._points)
        for lines in (text.splitlines() for text in row.values()):
            if lines[1:] and (any(map(KEY.search, lines)) or any(line.startswith(starts) for line in lines[1:])):
                raise UserError(f"{where}: {OPEN_QUOTE}")

    def _owner(self, where: str, row: Row) -> tuple[str, str] | None:
        """The student and the question. The key says who, because spreadsheets rewrite ids such as 00731."""
        question, typed = row["question"], _as_typed(row["id"])
        if not row["key"]:
            if question not in self._points and (row["mark"] or row["comment"]):
                raise UserError(f"{where}: there is no question '{question}'.{did_you_mean(question, self._points)}")
            fitting = [typed] if typed in self._ids else [id for id in self._ids if _may_mean(typed, id)]
            return (fitting[0], question) if len(fitting) == 1 else None
        if not KEY.fullmatch(row["key"]):
            raise UserError(f"{where}: '{row['key']}' is not a key. Have the row's cells shifted?")
        if not (owner := self._owners.get(row["key"])):
            return None
        is_another = not _may_mean(typed, owner[0]) and any(_may_mean(typed, id) for id in self._ids)
        if is_another or question != owner[1]:
            raise UserError(
                f"{where}: it says {question} by {row['id']}, but its key is that of {owner[1]} by {owner[0]}. "
                "Was the sheet sorted without all its columns? Correct the row, or clear its key to go by its id."
                + did_you_mean(question, self._points)
                * (question not in self._points)
            )
        return owner


def _may_mean(typed: str, id: str) -> bool:
    """Whether a spreadsheet could have made this of an id: 00731 becomes 731, and a long number 1.23457E+11."""
    if (number := parse_number(typed)) is None or (real := parse_number(id)) is None:
        return typed.casefold() == id.strip().casefold()
    return math.isclose(number, real, rel_tol=5e-3 if "e" in typed.lower() else 0)


def _as_typed(text: str) -> str:
    return text[1:] if text[:1] == "'" and FORMULA.match(text, 1) else text


def _digest(*texts: str) -> str:
    return "k" + hashlib.sha256("\0".join(texts).encode(errors="replace")).hexdigest()[:12]  # never read as a number
