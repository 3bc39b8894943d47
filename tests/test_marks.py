"""marks.csv as staff really leave it. The people and ids are invented."""

import pytest
from eigengrade.errors import UserError
from eigengrade.report.marks import Marks
from eigengrade.results import Student

POINTS = {"why": 2.0, "how": 3.0}
NAMES = {"00731": "Ann", "00732": "Sample, Bo", "123456789012": "Cy", "zoë": "Zoë"}


@pytest.fixture
def sheet(tmp_path):
    """Returns a function that edits the rows of a new sheet, as lists of cells, and reads it again."""
    marks = Marks(tmp_path, POINTS, NAMES)
    for id, name in NAMES.items():
        marks.get(Student(id, name.replace(",", "")), "why", "text")
    marks.save()
    path = tmp_path / "marks.csv"
    header, *rows = (line.split(",") for line in path.read_text("utf-8-sig").splitlines())

    def edited(change):
        change(rows)
        path.write_text("".join(",".join(row) + "\n" for row in [header, *rows]))
        return Marks(tmp_path, POINTS, NAMES)

    return edited


def cells(**changes):
    """Such as mark_2="1", for the mark in the sheet's row 2."""
    columns = ["question", "id", "name", "mark", "limit", "comment", "key"]

    def change(rows):
        for place, text in changes.items():
            column, row = place.split("_")
            rows[int(row) - 2][columns.index(column)] = text

    return change


def sort_without_keys(rows):
    for row, other in zip(rows, [row[:6] for row in reversed(rows)], strict=True):
        row[:6] = other


@pytest.mark.parametrize(
    ("change", "says"),
    [
        (sort_without_keys, "row 2: it says why by zoë, but its key is that of why by 00731"),
        (cells(id_2="732", id_3="731"), "row 2: it says why by 732"),
        (cells(question_3="how"), "row 3: it says how by 00732"),
        (cells(comment_3='"Good, but'), "row 3: a cell starts with a quotation mark"),
        (cells(comment_2='"Good, but', name_3='"Sample, Bo"'), "row 2: a cell starts with a quotation mark"),
        (cells(comment_2='"Good, but', comment_4='fine"'), "row 2: a cell starts with a quotation mark"),
        (cells(comment_3="Good, but"), "row 3: it has more cells"),
        (cells(key_3="but"), "row 3: 'but' is not a key"),
        (cells(question_2="Why", mark_2="20"), "row 2: .* Did you mean why?"),
        (cells(question_2="Why", mark_2="20", key_2=""), "row 2: there is no question 'Why'. Did you mean why?"),
        (lambda rows: rows.append(["why", "731", "", "20"]), "row 6: the mark '20' should be a number from 0 to 2"),
    ],
)
def test_a_damaged_sheet_is_refused_with_its_row(sheet, change, says):
    with pytest.raises(UserError, match=says):
        sheet(change)


def test_what_spreadsheets_do_to_ids_and_comments_is_harmless(sheet):
    marks = sheet(cells(id_2="731", mark_2="1", id_4="1.23457E+11", mark_4="2", comment_4='"Yes, ""but""\nno"'))
    found = [marks.get(Student(id), "why", "text") for id in NAMES]
    assert [mark.points for mark in found] == [1, None, 2, None]
    assert found[2].comment == 'Yes, "but"\nno' and not marks.unused


def test_a_row_for_nobody_is_named(sheet):
    marks = sheet(lambda rows: rows.append(["why", "stranger", "", "1"]))
    assert "row 6 was not used: there is no why by stranger" in marks.unused[0]


def test_four_columns_are_enough(tmp_path):
    (tmp_path / "marks.csv").write_text("id,question,mark,comment\n731,how,3,Fine\n")
    marks = Marks(tmp_path, POINTS, NAMES)
    marks.get(Student("zoë"), "how", "")
    marks.save()
    assert Marks(tmp_path, POINTS, NAMES).get(Student("00731"), "how", "").points == 3
