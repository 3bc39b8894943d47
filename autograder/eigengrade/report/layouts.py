"""Where each LMS keeps things in its gradebook, and which of it an import needs."""

import re
import unicodedata
from dataclasses import dataclass

from eigengrade.errors import UserError
from eigengrade.sheets import Sheet, parse_number

# An assignment's column: its name and, except on Canvas, its points.
TITLES = {
    "canvas": re.compile(r"(?P<name>.*?)\s*\(\d+\)"),
    "blackboard": re.compile(r"(?P<name>.*?)\s*\[Total Pts: (?:up to )?(?P<points>[\d.,]+)[^\]]*\] ?\|\d+"),
    "brightspace": re.compile(r"(?P<name>.*?) Points Grade <Numeric MaxPoints:(?P<points>[\d.,]+).*>"),
}
ID_COLUMNS = {
    "canvas": ["id"],
    "moodle": ["identifier"],
    "blackboard": ["username"],
    "brightspace": ["orgdefinedid", "username"],
}
IDENTITY = (
    *(
        "student",
        "lastname",
        "firstname",
        "id",
        "sis user id",
        "sis login id",
        "integration id",
        "root account",
        "section",
    ),
    *("last name", "first name", "username", "student id", "orgdefinedid", "email", "end-of-line indicator"),
)


@dataclass(frozen=True)
class Layout:
    platform: str
    id: int  # these are columns
    grade: int
    comments: int | None
    kept: list[int]  # all that goes back, so that an import can undo nothing else
    maximum: str


def platform_of(rows: list[list[str]]) -> str:
    """Empty unless the first of these rows is a gradebook's header."""
    titles = {title.casefold() for title in rows[0]}
    if "id" in titles and titles & {"student", "lastname"}:
        return "canvas"
    if "end-of-line indicator" in titles and titles & {"orgdefinedid", "username"}:
        return "brightspace"
    if "username" in titles and any(map(TITLES["blackboard"].fullmatch, rows[0])):
        return "blackboard"
    words = {re.sub(r"\d+$", "#", row[0]) for row in rows[1:] if row[0]}
    uniform = len(words) == 1 and bool(re.fullmatch(r"\D+#", min(words)))
    translated = uniform and len(rows[0]) >= 5 and all(rows[0]) and not rows[0][0][-1].isdigit()
    return "moodle" if "identifier" in titles or translated else ""


def layout_of(sheet: Sheet, title: str | None, assignment: str) -> Layout:
    """`title` is the column that was asked for, if any."""
    platform, titles = platform_of([sheet.titles]) or "moodle", [t.casefold() for t in sheet.titles]
    id = next((titles.index(name) for name in ID_COLUMNS[platform] if name in titles), 0)
    if platform == "moodle":
        grade, maximum = _moodle_column(sheet, title)
        # In any language, the comments come last, after the two dates that follow the grade's three columns.
        comments = titles.index("feedback comments") if "feedback comments" in titles else None
        is_translated = "identifier" not in titles and len(titles) - grade >= 6
        return Layout(
            platform, id, grade, len(titles) - 1 if is_translated else comments, [*range(len(titles))], maximum
        )
    points = points_row(sheet) if platform == "canvas" else []
    if platform == "canvas" and not points:
        raise UserError("it has no Points Possible row. Export the gradebook from Canvas again.")
    matches = {c: m for c, text in enumerate(sheet.titles) if (m := TITLES[platform].fullmatch(text))}
    names = {c: plain(match["name"]) for c, match in matches.items() if not points or "read only" not in points[c]}
    grade = _named_column(sheet, names, title, assignment)
    kept = [column for column, name in enumerate(titles) if name in IDENTITY or column == grade]
    return Layout(platform, id, grade, None, kept, points[grade] if points else matches[grade]["points"])


def points_row(sheet: Sheet) -> list[str]:
    return next((row for _, row in sheet.body() if "points possible" in map(plain, row)), [])


def plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().replace("_", " ").split())


def _named_column(sheet: Sheet, names: dict[int, str], title: str | None, assignment: str) -> int:
    if title:
        found = [c for c, name in names.items() if plain(title) in (name, plain(sheet.titles[c]))]
    else:
        word = re.escape(plain(assignment).replace("-", " "))
        found = [c for c, name in names.items() if re.search(rf"\b{word}\b", name.replace("-", " "))]
        found = found or (list(names) if len(names) == 1 else [])
    if len(found) != 1:
        problem = "several columns fit" if found else f"no column is called {title or assignment}"
        candidates = "\n  ".join(sheet.titles[column] for column in found or names)
        raise UserError(f"{problem}. Choose one with --column:\n  {candidates}")
    return found[0]


def _moodle_column(sheet: Sheet, title: str | None) -> tuple[int, str]:
    """Headers follow the user's language, but the maximum is the same in every row, right after the grade."""
    titles, rows = [text.casefold() for text in sheet.titles], [row for _, row in sheet.body()]
    if {"grade", "maximum grade"} <= set(titles) and plain(title or "grade") == "grade" and rows:
        return titles.index("grade"), rows[0][titles.index("maximum grade")]
    found = [
        column
        for column in range(1, len(titles) - 1)
        if len(maximums := {row[column + 1].strip() for row in rows}) == 1
        and re.fullmatch(r"\d+([.,]\d+)?", min(maximums))
        and all(not row[column].strip() or parse_number(row[column]) is not None for row in rows)
    ]
    chosen = [column for column in found if not title or plain(title) == plain(titles[column])]
    if len(chosen) != 1:
        candidates = ", ".join(sheet.titles[column] for column in found) or "none; is it graded by a scale?"
        raise UserError(f"cannot tell the grade column. Choose one with --column: {candidates}")
    return chosen[0], rows[0][chosen[0] + 1]
