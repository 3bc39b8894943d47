"""marks.csv, the way in and out for spreadsheets and scripts.

Each row says at which revision it was written, and is read as a change against that. So an old copy undoes nothing.
"""

import math
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from eigengrade.decisions.rubric import points_of, rubric_of
from eigengrade.decisions.store import EXTRA_CREDIT, Decisions, Key, Mark
from eigengrade.errors import UserError, did_you_mean
from eigengrade.results import Outline, Student, digest
from eigengrade.sheets import FORMULA, OPEN_QUOTE, Sheet, cell_text, parse_number, read_sheet

MARKS = "marks.csv"
COLUMNS = ["question", "id", "name", "mark", "out of", "comment", "key", "answer version", "revision"]
NEEDED = ["question", "id", "mark", "comment"]
KEY = re.compile(r"k[0-9a-f]{12}")
REVISION = re.compile(r"r(\d+)=(.*)")  # and the mark that was written, since a rubric may have changed it since


class Said(NamedTuple):
    """What a row shows of a decision."""

    points: float | None = None
    comment: str = ""


@dataclass
class Row:
    where: str
    fields: dict[str, str]
    cells: list[str]

    @property
    def typed(self) -> Said:
        return Said(parse_number(self.fields["mark"]), _lines(_as_typed(self.fields["comment"])))


class MarksSheet:
    """A sheet that is damaged, or could mean two things, is refused whole."""

    def __init__(self, folder: Path, outline: Outline, ids: Collection[str], decisions: Decisions) -> None:
        """`ids` is everyone in the grading folder."""
        self._path, self._outline, self._ids, self._decisions = folder / MARKS, outline, ids, decisions
        self._most = outline.markable | {EXTRA_CREDIT: math.inf}
        self._bytes = self._path.read_bytes() if self._path.exists() else None
        self._sheet = self._read()
        self._titles = [title.lower() for title in self._sheet.titles]
        self._rows: dict[Key, list[Row]] = {}
        self.warnings: list[str] = []
        rows = [Row(f"{self._path}, row {n}", self._fields(cells), cells) for n, cells in self._sheet.body()]
        questions = {*self._most, *(row.fields["question"] for row in rows if row.fields["key"])}
        self._owners = {digest(id, question): (id, question) for id in ids for question in questions}
        for row in rows:
            self._take(row)

    def changes(self, versions: dict[Key, str]) -> list[tuple[Key, Mark | None]]:
        """`versions` are those of the work as it is now."""
        found: list[tuple[Key, Mark | None]] = []
        for key, rows in self._rows.items():
            edits = [(row, mark) for row in rows if (mark := self._edit(key, row, versions.get(key, "")))]
            if len({(mark.points, mark.comment) for _, mark in edits}) > 1:
                problem = f"an earlier row gives {key.subject} another mark for {key.question}. Delete one."
                raise UserError(f"{edits[1][0].where}: {problem}")
            found += [(key, mark if mark != Mark(version=mark.version) else None) for _, mark in edits[:1]]
        return found

    def save(self, students: dict[str, Student], versions: dict[Key, str], wanted: Iterable[Key]) -> bool:
        """Bring every row up to date, and add the `wanted` ones. False if someone has saved the file meanwhile."""
        for key in sorted(set(wanted) - self._rows.keys()):
            self._sheet.rows.append(cells := [""] * len(self._titles))
            self._rows[key] = [Row("", {}, cells)]
        for key, rows in self._rows.items():
            mark, most = self._decisions.get(key) or Mark(), self._most[key.question]
            points = self._points(key, mark)
            values = {
                "question": key.question,
                "id": key.subject,
                "name": students[key.subject].name if key.subject in students else "",
                "mark": points,
                "out of": float(most) if math.isfinite(most) else None,
                "comment": mark.comment,
                "key": digest(key.subject, key.question),
                "answer version": mark.version or versions.get(key) or "-",
                "revision": f"r{self._decisions.revision(key)}={cell_text(points)}",
            }
            for row in rows:
                for title, value in values.items():
                    row.cells[self._titles.index(title)] = cell_text(value)
        if (self._path.read_bytes() if self._path.exists() else None) != self._bytes:
            return False
        self._sheet.write(self._path)
        return True

    def _edit(self, key: Key, row: Row, version: str) -> Mark | None:
        """What the row makes of the decision, if it changes anything."""
        history, current = self._decisions.history(key), self._decisions.get(key) or Mark()
        stamp = REVISION.fullmatch(row.fields["revision"])
        known = {change.revision: change.value or Mark() for change in history} | {0: Mark()}
        typed, now = row.typed, self._said(key, current)
        if stamp and int(stamp[1]) in known:
            written = Said(parse_number(stamp[2]), _lines(known[int(stamp[1])].comment))
            later = [change for change in history if change.revision > int(stamp[1])]
        else:  # typed by hand, or from before rows had revisions: only what is filled in counts
            written, later = Said(), history if row.fields["key"] and not self._had_revisions else []
        new_points = typed.points not in (written.points, now.points)
        new_comment = typed.comment not in (written.comment, now.comment)
        if not new_points and not new_comment:
            is_confirmed = stamp and not later and not row.fields["answer version"] and current != Mark()
            return replace(current, version=version) if is_confirmed and version != current.version else None
        if typed in [self._said(key, change.value) for change in later if change.value]:
            self.warnings.append(f"{row.where} is from an older copy of the sheet, so the later mark stands.")
            return None
        clashes = (new_points and written.points != now.points) or (new_comment and written.comment != now.comment)
        if clashes and (others := [change.who for change in later if change.who != MARKS]):
            raise UserError(
                f"{row.where}: {others[-1]} has changed this mark since the row was written, "
                f"to {cell_text(now.points) or 'none'}. To overrule that, clear the row's revision. "
                "To keep it, delete the row."
            )
        comment = typed.comment if new_comment else current.comment
        if not new_points:
            return replace(current, comment=comment, version=version)
        self._check_mark(row, key.question)
        seen = "" if history else row.fields["answer version"].strip("-")
        return Mark(typed.points, (), comment, seen or version)

    def _said(self, key: Key, mark: Mark) -> Said:
        return Said(self._points(key, mark), _lines(mark.comment))

    def _points(self, key: Key, mark: Mark) -> float | None:
        written = next((question for question in self._outline.written if question.name == key.question), None)
        return points_of(mark, rubric_of(written, self._decisions), written.points) if written else mark.points

    def _read(self) -> Sheet:
        self._had_revisions = True
        if self._bytes is None:
            return Sheet([COLUMNS])
        expected = f"a marks file: it needs the columns {', '.join(NEEDED)}"
        sheet = read_sheet(self._path, lambda rows: set(NEEDED) <= {title.lower() for title in rows[0]}, expected)
        width, titles = len(sheet.titles), [title.lower() for title in sheet.titles]
        if repeated := [column for column in COLUMNS if titles.count(column) > 1]:
            raise UserError(f"{self._path}, row {sheet.header + 1}: two columns are called {repeated[0]}. Rename one.")
        missing, self._had_revisions = [column for column in COLUMNS if column not in titles], "revision" in titles
        for number, cells in sheet.body():
            if any(cells[width:]):
                problem = "it has more cells than the header. Put a comment with a comma in quotation marks."
                raise UserError(f"{self._path}, row {number}: {problem}")
            cells[width:] = [""] * len(missing)
        sheet.rows[sheet.header] += missing
        return sheet

    def _fields(self, cells: list[str]) -> dict[str, str]:
        return {title: cell.strip() for title, cell in zip(self._titles, cells, strict=False)}

    def _take(self, row: Row) -> None:
        fields = row.fields
        self._check_text(row.where, fields)
        owner = self._owner(row.where, fields)
        if owner and owner[1] in self._most:
            if fields["mark"] and row.typed.points is None:
                self._check_mark(row, owner[1])
            self._rows.setdefault(Key("mark", owner[1], owner[0]), []).append(row)
        elif fields["mark"] or fields["comment"]:
            self.warnings.append(f"{row.where} was not used: there is no {fields['question']} by {fields['id']}.")

    def _check_mark(self, row: Row, question: str) -> None:
        mark, most = row.typed.points, self._most[question]
        least = -math.inf if question == EXTRA_CREDIT else 0
        if row.fields["mark"] and (mark is None or not least <= mark <= round(most, 5)):
            bounds = f" from 0 to {most:g}" if math.isfinite(most) else ""
            raise UserError(f"{row.where}: the mark '{row.fields['mark']}' should be a number{bounds}.")

    def _check_text(self, where: str, row: dict[str, str]) -> None:
        if re.search("[\udc80-\udcff]", row["comment"]):
            raise UserError(f"{where}: the comment is not UTF-8 text, so it would be garbled. Save as 'CSV UTF-8'.")
        # Two stray quotes make a valid file, with the rows between them inside one cell.
        starts = tuple(question + self._sheet.delimiter for question in self._most)
        is_ours = (key := self._owners.get(row["key"])) and any(
            c.value and _lines(c.value.comment) == _lines(row["comment"])
            for c in self._decisions.history(Key("mark", key[1], key[0]))
        )
        for lines in (text.splitlines() for text in row.values() if not is_ours):
            if lines[1:] and (any(map(KEY.search, lines)) or any(line.startswith(starts) for line in lines[1:])):
                raise UserError(f"{where}: {OPEN_QUOTE}")

    def _owner(self, where: str, row: dict[str, str]) -> tuple[str, str] | None:
        """The student and the question. The key says who, because spreadsheets rewrite ids such as 00731."""
        question, typed = row["question"], _as_typed(row["id"])
        if not row["key"]:
            if question not in self._most and (row["mark"] or row["comment"]):
                raise UserError(f"{where}: there is no question '{question}'.{did_you_mean(question, self._most)}")
            fitting = [typed] if typed in self._ids else [id for id in self._ids if _may_mean(typed, id)]
            if len(fitting) > 1 and (row["mark"] or row["comment"]):
                raise UserError(f"{where}: the id {typed} could be {' or '.join(sorted(fitting))}. Give it in full.")
            return (fitting[0], question) if len(fitting) == 1 else None
        if not KEY.fullmatch(row["key"]):
            raise UserError(f"{where}: '{row['key']}' is not a key. Have the row's cells shifted?")
        if not (owner := self._owners.get(row["key"])):
            return None
        is_another = not _may_mean(typed, owner[0]) and any(_may_mean(typed, id) for id in self._ids)
        if is_another or question != owner[1]:
            guess = did_you_mean(question, self._most) if question not in self._most else ""
            raise UserError(
                f"{where}: it says {question} by {row['id']}, but its key is that of {owner[1]} by {owner[0]}. "
                f"Was the sheet sorted without all its columns? "
                f"Correct the row, or clear its key to go by its id.{guess}"
            )
        return owner


def _may_mean(typed: str, id: str) -> bool:
    """Whether a spreadsheet could have made this of an id: 00731 becomes 731, and a long number 1.23457E+11."""
    if (number := parse_number(typed)) is None or (real := parse_number(id)) is None:
        return typed.casefold() == id.strip().casefold()
    return math.isclose(number, real, rel_tol=5e-3 if "e" in typed.lower() else 0)


def _as_typed(text: str) -> str:
    return text[1:] if text[:1] == "'" and FORMULA.match(text, 1) else text


def _lines(text: str) -> str:
    return "\n".join(text.strip().splitlines())
