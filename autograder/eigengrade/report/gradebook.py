"""From an LMS's gradebook to a file for importing, which changes this assignment's final scores and nothing else."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from html import escape
from pathlib import Path

from eigengrade.errors import UserError
from eigengrade.report.layouts import layout_of, plain, platform_of, points_row
from eigengrade.report.standing import REMOVED, Standing
from eigengrade.results import Student
from eigengrade.sheets import cell_text, parse_number, read_sheet

MOODLE_IDENTIFIER = re.compile(r"\D+?(\d+)")
NAME_COLUMNS = ("student", "lastname", "firstname", "full name", "first name", "last name")
ALIAS_COLUMNS = (
    *("sis user id", "sis login id", "integration id", "email address", "id number", "username"),
    *("student id", "orgdefinedid", "email"),
)
EXCUSED = ("EX", "N/A", "EXEMPT")


@dataclass
class Filled:
    column: str
    count: int = 0
    kept: list[str] = field(default_factory=list)  # who keeps what they had, and why
    replaced: list[str] = field(default_factory=list)  # who had another grade in the export
    unmatched: list[str] = field(default_factory=list)  # submissions without a row
    absent: list[Student] = field(default_factory=list)  # rows without a submission
    members: dict[str, list[Student]] = field(default_factory=dict)  # the rows of each submission


class Gradebook:
    def __init__(self, path: Path, title: str | None, assignment: str) -> None:
        expected = "a gradebook from Canvas, Moodle, Blackboard or Brightspace: its header row was not found"
        self._sheet = read_sheet(path, lambda rows: bool(platform_of(rows)), expected)
        self._titles = [title.casefold() for title in self._sheet.titles]
        try:
            self._layout = layout_of(self._sheet, title, assignment)
        except UserError as error:
            raise UserError(f"{path}: {error}") from None
        self._rows = [row for _, row in self._sheet.body() if self._own_id(row)]
        if not (points := parse_number(self._layout.maximum)):
            raise UserError(
                f"{path}: the column {self._sheet.titles[self._layout.grade]} has no points possible to scale to."
            )
        self._points = points
        self._decimal_comma = (
            bool(re.search(r",\d{1,2}$", self._layout.maximum.strip()))
            or "." not in self._layout.maximum
            and self._sheet.delimiter == ";"
        )

    @property
    def roster(self) -> set[str]:
        return {self._own_id(row) for row in self._rows}

    def fill(self, standings: list[Standing], out: Path) -> Filled:
        layout, standings = self._layout, [standing for standing in standings if standing.status != REMOVED]
        filled, matches = Filled(self._sheet.titles[layout.grade]), self._match(standings)
        rows = [self._sheet.rows[self._sheet.header], *filter(None, [points_row(self._sheet)])]
        for index, row in enumerate(self._rows):
            person, current = self._person(row), row[layout.grade].strip()
            for standing in matches.get(index, ()):
                filled.members.setdefault(standing.student.id, []).append(person)
            if index not in matches:
                filled.absent.append(person)
            elif reason := _reason_to_keep(matches[index], current):
                filled.kept.append(f"{person.label}: {reason}")
            else:
                rows.append(self._with_score(row, matches[index][0]))
                if (had := parse_number(current)) is not None and had != parse_number(rows[-1][layout.grade]):
                    filled.replaced.append(f"{person.label}: {current} -> {rows[-1][layout.grade]}")
                filled.count += 1
        filled.unmatched = [s.student.label for s in standings if s.student.id not in filled.members]
        replace(self._sheet, rows=[[row[column] for column in layout.kept] for row in rows]).write(out)
        return filled

    def _with_score(self, row: list[str], standing: Standing) -> list[str]:
        layout, row = self._layout, list(row)
        score = max((standing.total or 0) / (standing.possible or 1) * self._points, 0)
        text = f"{min(score, self._points) if layout.platform == 'moodle' else score:.2f}"  # Moodle skips a higher one
        row[layout.grade] = text.replace(".", ",") if self._decimal_comma else text
        if layout.comments is not None and (comments := _comments(standing)):
            row[layout.comments] = comments
        for column in self._columns(NAME_COLUMNS):  # students choose their names; imports go by id
            row[column] = cell_text(row[column])
        return row

    def _match(self, standings: list[Standing]) -> dict[int, list[Standing]]:
        by_id, by_alias, by_name = (defaultdict[str, set[int]](set) for _ in range(3))
        by_group = defaultdict[str, dict[str, set[int]]](lambda: defaultdict(set))
        for index, row in enumerate(self._rows):
            by_id[self._own_id(row)].add(index)
            by_name[_words(self._person(row).name)].add(index)
            for column in self._columns(ALIAS_COLUMNS):
                by_alias[plain(row[column]).removeprefix("#")].add(index)
            for column in self._group_columns():
                by_group[_as_folder(row[column])][row[column].strip()].add(index)
        matches = defaultdict(list)
        for standing in standings:
            student, is_ours = standing.student, standing.student.platform == self._layout.platform
            if is_ours and student.platform == "moodle":
                # A group's id may equal some participant's, so an id counts only with its own name.
                rows = {index for index in by_id[student.id] if self._is_named(self._rows[index], student.name)}
                if not rows and len(groups := by_group.get(_as_folder(student.name) or "\0", {})) == 1:
                    [rows] = groups.values()
            elif is_ours and student.platform == "brightspace":  # whose downloads carry no id that its gradebook has
                rows = by_name[_words(student.name)] if len(by_name[_words(student.name)]) == 1 else set()
            elif is_ours:
                rows = by_id[student.id]
            else:
                keys = student.aliases if student.platform else [student.id]
                rows = {index for key in keys if key for index in by_alias[plain(key)]}
                rows |= set() if student.platform else by_id[student.id]
                rows = rows if len(rows) == 1 else set()
            for index in rows:
                matches[index].append(standing)
        return matches

    def _is_named(self, row: list[str], folder: str) -> bool:
        """An anonymous download is named by the identifier's own word. Older ones put the group before the name."""
        name = row[next(iter(self._columns(("full name",))), 1)]
        spelling = re.sub("[\udc80-\udcff]+", ".+", re.escape(_as_folder(name)))  # a sheet that is not UTF-8
        anonymous = _as_folder(row[self._layout.id].strip().rstrip("0123456789")) == _as_folder(folder)
        return anonymous or bool(re.fullmatch(f"(.+-)?{spelling}", _as_folder(folder)))

    def _group_columns(self) -> list[int]:
        """Any column but the name may hold the group's, whatever the language calls it."""
        if self._layout.platform != "moodle":
            return []
        return self._columns(("group",)) or list(range(2, self._layout.grade))

    def _own_id(self, row: list[str]) -> str:
        text = row[self._layout.id].strip()  # a spreadsheet may have written 4821 as 4821.0
        if self._layout.platform == "moodle":
            return match[1] if (match := MOODLE_IDENTIFIER.fullmatch(text)) else ""
        return text.removesuffix(".0").removeprefix("#")

    def _columns(self, titles: tuple[str, ...]) -> list[int]:
        return [column for column, title in enumerate(self._titles) if title in titles]

    def _person(self, row: list[str]) -> Student:
        columns = self._columns(NAME_COLUMNS) or [1] * (
            self._layout.platform == "moodle" and "identifier" not in self._titles
        )
        name = " ".join(row[column].strip() for column in columns).encode(errors="replace").decode()
        return Student(self._own_id(row).encode(errors="replace").decode(), name)


def _reason_to_keep(found: list[Standing], current: str) -> str:
    if current.upper() in EXCUSED:
        return f"marked {current}"
    if len(found) > 1:
        return f"several submissions fit ({', '.join(standing.student.id for standing in found)})"
    return found[0].why_not_final


def _comments(standing: Standing) -> str:
    """Moodle shows these as HTML."""
    paragraphs = []
    for line in standing.lines:
        said = [
            *(item.text for item in line.items),
            line.mark.comment if line.mark else "",
            line.ruling.reason if line.ruling else "",
        ]
        if text := "; ".join(filter(None, said)):
            paragraphs.append(f"<p>{escape(f'{line.question}: {text}', quote=False)}</p>".replace("\n", "<br>"))
    return "".join(paragraphs)


def _words(name: str) -> str:
    return " ".join(sorted(re.findall(r"\w+", plain(name))))


def _as_folder(name: str) -> str:
    """Moodle leaves these characters out of a download's folder names."""
    return plain(re.sub(r"""[&<>"`|':\\/]""", "", name))
