"""marks.csv, where staff enter marks and comments for written answers. We only ever add rows to it."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from eigengrade.errors import UserError
from eigengrade.report.sheets import FORMULA, Sheet, cell_text, parse_number, read_sheet
from eigengrade.results import Student, Written

MARKS = "marks.csv"
COLUMNS = ["question", "id", "name", "mark", "out of", "comment", "key", "answer version"]


@dataclass(frozen=True)
class Mark:
    points: float | None = None
    comment: str = ""
    outdated: bool = False  # the answer has changed since its row was made


class Marks:
    def __init__(self, folder: Path, questions: list[Written]) -> None:
        self._path, self._added = folder / MARKS, list[dict[str, object]]()
        self._sheet = Sheet([COLUMNS])
        if questions and self._path.exists():
            expected = f"a marks file: it needs the columns {', '.join(COLUMNS)}"
            self._sheet = read_sheet(self._path, lambda rows: set(COLUMNS) <= {t.lower() for t in rows[0]}, expected)
        self._titles = [title.lower() for title in self._sheet.titles]
        self._rows: dict[str, tuple[dict[str, str], list[str]]] = {}
        self._changed = False
        limits = {question.name: question.points for question in questions}
        for number, cells in self._sheet.body():
            row = {title: cell.strip() for title, cell in zip(self._titles, cells, strict=False)}
            key = row["key"] = row["key"] or _digest(row["id"], row["question"])
            self._check(row, number, limits.get(row["question"]))
            if row["mark"] or key not in self._rows:
                self._rows[key] = row, cells

    def get(self, student: Student, question: Written, answer: str) -> Mark:
        """Rows are found by key, because spreadsheets rewrite ids such as 00731."""
        key, version = _digest(student.id, question.name), _digest(answer)
        if key not in self._rows:
            values = [question.name, student.id, student.name, None, question.points, None, key, version]
            self._added.append(dict(zip(COLUMNS, values, strict=True)))
            return Mark()
        row, cells = self._rows[key]
        if not row["mark"] and row["answer version"] != version:
            cells[self._titles.index("answer version")], self._changed = version, True
        comment = (
            row["comment"][1:] if row["comment"][:1] == "'" and FORMULA.match(row["comment"], 1) else row["comment"]
        )
        return Mark(
            parse_number(row["mark"]), comment, bool(row["mark"]) and row["answer version"] not in ("", version)
        )

    def save(self) -> None:
        if self._added or self._changed:
            self._added.sort(key=lambda row: str(row["question"]))
            self._sheet.rows += [[cell_text(row.get(title)) for title in self._titles] for row in self._added]
            self._sheet.write(self._path)

    def _check(self, row: dict[str, str], number: int, limit: float | None) -> None:
        where, mark = f"{self._path}, row {number}", parse_number(row["mark"])
        if row["mark"] and limit is not None and (mark is None or not 0 <= mark <= limit):
            raise UserError(f"{where}: the mark '{row['mark']}' should be a number from 0 to {limit:g}.")
        if re.search("[\udc80-\udcff]", row["comment"]):
            raise UserError(f"{where}: the comment is not UTF-8 text, so it would be garbled. Save as 'CSV UTF-8'.")
        earlier = self._rows.get(row["key"], ({},))[0].get("mark")
        if row["mark"] and earlier and parse_number(earlier) != mark:
            raise UserError(
                f"{where}: an earlier row gives {row['id']} another mark for {row['question']}. Delete one."
            )


def _digest(*texts: str) -> str:
    return "k" + hashlib.sha256("\0".join(texts).encode(errors="replace")).hexdigest()[:12]  # never read as a number
