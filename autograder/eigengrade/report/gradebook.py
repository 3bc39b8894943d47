"""Filling one column of a Canvas gradebook or a Moodle worksheet, and leaving the rest as it was."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from eigengrade.errors import UserError
from eigengrade.report.sheets import cell_text, parse_number, read_sheet
from eigengrade.report.standing import Standing
from eigengrade.results import GRADED

CANVAS_ASSIGNMENT = re.compile(r"(.*?)\s*\(\d+\)")
MOODLE_IDENTIFIER = re.compile(r"\D+?(\d+)")
NAME_COLUMNS = ("student", "lastname", "firstname", "full name")
ALIAS_COLUMNS = ("sis user id", "sis login id", "integration id", "email address", "id number", "username")
KEPT = ("EX", "N/A")  # Canvas's marks for excused and not assigned


@dataclass
class Filled:
    column: str
    count: int = 0
    kept: list[str] = field(default_factory=list)  # who keeps what they had, and why
    unmatched: list[str] = field(default_factory=list)  # submissions without a row
    absent: list[str] = field(default_factory=list)  # rows without a submission


class Gradebook:
    def __init__(self, path: Path, title: str | None, assignment: str) -> None:
        expected = "a Canvas gradebook export or a Moodle grading worksheet: its header row was not found"
        self._path, self._sheet = path, read_sheet(path, lambda rows: _is_canvas(rows) or _is_moodle(rows), expected)
        self._titles = [title.casefold() for title in self._sheet.titles]
        self._platform = "canvas" if _is_canvas([self._sheet.titles]) else "moodle"
        self._id = next(iter(self._columns(("id" if self._platform == "canvas" else "identifier",))), 0)
        self._rows = [row for _, row in self._sheet.body() if self._own_id(row)]
        self._column, maximum = (self._canvas_column if self._platform == "canvas" else self._moodle_column)(
            title, assignment
        )
        if not (points := parse_number(maximum)):
            raise UserError(
                f"{path}: the column {self._sheet.titles[self._column]} has no points possible to scale to."
            )
        self._points, self._decimal_comma = points, bool(re.search(r",\d{1,2}$", maximum.strip()))

    @property
    def roster(self) -> set[str]:
        return {self._own_id(row) for row in self._rows}

    def fill(self, standings: list[Standing], out: Path) -> Filled:
        filled = Filled(self._sheet.titles[self._column])
        matches = self._match(standings)
        for index, row in enumerate(self._rows):
            if index not in matches:
                filled.absent.append(self._label(row))
            elif reason := _reason_to_keep(matches[index], row[self._column].strip()):
                filled.kept.append(f"{self._label(row)}: {reason}")
            else:
                [standing] = matches[index]
                text = f"{(standing.total or 0) / (standing.possible or 1) * self._points:.2f}"
                row[self._column] = text.replace(".", ",") if self._decimal_comma else text
                filled.count += 1
            for column in self._columns(NAME_COLUMNS):  # students choose their names; imports go by id
                row[column] = cell_text(row[column])
        matched = {standing.student.id for found in matches.values() for standing in found}
        filled.unmatched = [
            f"{s.student.id} {s.student.name}".strip() for s in standings if s.student.id not in matched
        ]
        self._sheet.write(out)
        return filled

    def _match(self, standings: list[Standing]) -> dict[int, list[Standing]]:
        by_id, by_alias = defaultdict[str, set[int]](set), defaultdict[str, set[int]](set)
        by_group = defaultdict[str, dict[str, set[int]]](lambda: defaultdict(set))
        for index, row in enumerate(self._rows):
            by_id[self._own_id(row)].add(index)
            for column in self._columns(ALIAS_COLUMNS):
                by_alias[_plain(row[column])].add(index)
            for column in self._group_columns():
                by_group[_as_folder(row[column])][row[column].strip()].add(index)
        matches = defaultdict(list)
        for standing in standings:
            student = standing.student
            if student.platform == self._platform == "moodle":
                # A group's id may equal some participant's, so an id counts only with its own name.
                rows = {index for index in by_id[student.id] if self._is_named(self._rows[index], student.name)}
                if not rows and len(groups := by_group.get(_as_folder(student.name) or "\0", {})) == 1:
                    [rows] = groups.values()
            elif student.platform == self._platform:
                rows = by_id[student.id]
            else:
                keys = student.aliases if student.platform else [student.id]
                rows = {index for key in keys if key for index in by_alias[_plain(key)]}
                rows |= set() if student.platform else by_id[student.id]
                rows = rows if len(rows) == 1 else set()
            for index in rows:
                matches[index].append(standing)
        return matches

    def _is_named(self, row: list[str], folder: str) -> bool:
        """An anonymous download is named by the identifier's own word. Older ones put the group before the name."""
        name = row[next(iter(self._columns(("full name",))), 1)]
        spelling = re.sub("[\udc80-\udcff]+", ".+", re.escape(_as_folder(name)))  # a sheet that is not UTF-8
        anonymous = _as_folder(row[self._id].strip().rstrip("0123456789")) == _as_folder(folder)
        return anonymous or bool(re.fullmatch(f"(.+-)?{spelling}", _as_folder(folder)))

    def _canvas_column(self, title: str | None, assignment: str) -> tuple[int, str]:
        points = next((row for _, row in self._sheet.body() if "points possible" in map(_plain, row)), None)
        if not points:
            raise UserError(f"{self._path} has no Points Possible row. Export the gradebook from Canvas again.")
        names = {
            column: _plain(match[1])
            for column, full in enumerate(self._sheet.titles)
            if (match := CANVAS_ASSIGNMENT.fullmatch(full)) and "read only" not in points[column]
        }
        if title:
            found = [c for c, name in names.items() if _plain(title) in (name, _plain(self._titles[c]))]
        else:
            word = re.escape(_plain(assignment).replace("-", " "))
            found = [c for c, name in names.items() if re.search(rf"\b{word}\b", name.replace("-", " "))]
            found = found or (list(names) if len(names) == 1 else [])
        if len(found) != 1:
            problem = "several columns fit" if found else f"no column is called {title or assignment}"
            candidates = "\n  ".join(self._sheet.titles[column] for column in found or names)
            raise UserError(f"{self._path}: {problem}. Choose one with --column:\n  {candidates}")
        return found[0], points[found[0]]

    def _moodle_column(self, title: str | None, assignment: str) -> tuple[int, str]:
        """Headers follow the user's language, but the maximum is the same in every row, right after the grade."""
        if {"grade", "maximum grade"} <= set(self._titles) and _plain(title or "grade") == "grade" and self._rows:
            return self._titles.index("grade"), self._rows[0][self._titles.index("maximum grade")]
        found = [
            column
            for column in range(1, len(self._titles) - 1)
            if len(maximums := {row[column + 1].strip() for row in self._rows}) == 1
            and re.fullmatch(r"\d+[.,]\d+", min(maximums))
            and all(not row[column].strip() or parse_number(row[column]) is not None for row in self._rows)
        ]
        chosen = [column for column in found if not title or _plain(title) == _plain(self._titles[column])]
        if len(chosen) != 1:
            candidates = ", ".join(self._sheet.titles[column] for column in found) or "none; is it graded by a scale?"
            raise UserError(f"{self._path}: cannot tell the grade column. Choose one with --column: {candidates}")
        return chosen[0], self._rows[0][chosen[0] + 1]

    def _group_columns(self) -> list[int]:
        """Any column but the name may hold the group's, whatever the language calls it."""
        return [] if self._platform == "canvas" else self._columns(("group",)) or list(range(2, self._column))

    def _own_id(self, row: list[str]) -> str:
        text = row[self._id].strip()  # a spreadsheet may have written 4821 as 4821.0
        match = MOODLE_IDENTIFIER.fullmatch(text)
        return text.removesuffix(".0") if self._platform == "canvas" else match[1] if match else ""

    def _columns(self, titles: tuple[str, ...]) -> list[int]:
        return [column for column, title in enumerate(self._titles) if title in titles]

    def _label(self, row: list[str]) -> str:
        name = " ".join(row[column].strip() for column in self._columns(NAME_COLUMNS))
        return f"{self._own_id(row)} {name}".strip().encode(errors="replace").decode()


def _reason_to_keep(found: list[Standing], current: str) -> str:
    if current.upper() in KEPT:
        return f"marked {current}"
    if len(found) > 1:
        return f"several submissions fit ({', '.join(standing.student.id for standing in found)})"
    if found[0].held:
        return f"held until {', '.join(found[0].held)} is settled"
    if found[0].status != GRADED:
        return f"not graded ({found[0].status})"
    return "" if found[0].is_final else f"no mark yet for {', '.join(found[0].missing_marks)}"


def _is_canvas(rows: list[list[str]]) -> bool:
    titles = {title.casefold() for title in rows[0]}
    return "id" in titles and bool(titles & {"student", "lastname"})


def _is_moodle(rows: list[list[str]]) -> bool:
    if "identifier" in map(str.casefold, rows[0]):
        return True
    words = {re.sub(r"\d+$", "#", row[0]) for row in rows[1:] if row[0]}
    uniform = len(words) == 1 and bool(re.fullmatch(r"\D+#", min(words)))
    return uniform and len(rows[0]) >= 5 and all(rows[0]) and not rows[0][0][-1].isdigit()


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().replace("_", " ").split())


def _as_folder(name: str) -> str:
    """Moodle leaves these characters out of a download's folder names."""
    return _plain(re.sub(r"""[&<>"`|':\\/]""", "", name))
