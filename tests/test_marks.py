"""marks.csv as staff really leave it. The people and ids are invented."""

import pytest
from eigengrade.decisions.marks_sheet import MARKS, MarksSheet
from eigengrade.decisions.rubric import points_of, rubric_of
from eigengrade.decisions.store import Decisions, Item, Key, Mark
from eigengrade.errors import UserError
from eigengrade.results import Outline, Student, Written

OUTLINE = Outline("hw", {"code": 4.0}, "visible", written=[Written("why", 2.0, ""), Written("how", 3.0, "")])
NAMES = {"00731": "Ann", "00732": "Sample Bo", "123456789012": "Cy", "zoë": "Zoë"}
STUDENTS = {id: Student(id, name) for id, name in NAMES.items()}


class Folder:
    def __init__(self, path):
        self.path, self.decisions = path / MARKS, Decisions(path / "decisions.sqlite")
        self.exchange()

    def exchange(self, meanwhile=lambda: None):
        sheet = MarksSheet(self.path.parent, OUTLINE, STUDENTS, self.decisions)
        self.decisions.decide(MARKS, sheet.changes({}))
        meanwhile()
        self.is_saved = sheet.save(STUDENTS, {}, [Key("mark", "why", id) for id in NAMES])
        self.warnings = sheet.warnings
        return self

    def edit(self, change):
        """Change the rows, as lists of cells."""
        header, *rows = (line.split(",") for line in self.path.read_text("utf-8-sig").splitlines())
        change(rows)
        self.path.write_text("".join(",".join(row) + "\n" for row in [header, *rows]))
        return self

    def mark(self, id, question="why"):
        return self.decisions.get(Key("mark", question, id)) or Mark()


@pytest.fixture
def folder(tmp_path):
    yield (folder := Folder(tmp_path))
    folder.decisions.close()


def cells(**changes):
    """Such as mark_2="1", for the mark in the sheet's row 2."""
    columns = ["question", "id", "name", "mark", "limit", "comment", "key", "version", "revision"]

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
def test_a_damaged_sheet_is_refused_with_its_row_and_changes_nothing(folder, change, says):
    before = folder.edit(cells(mark_5="1")).edit(change).path.read_bytes()
    with pytest.raises(UserError, match=says):
        folder.exchange()
    assert not folder.decisions.log and folder.path.read_bytes() == before


def test_what_spreadsheets_do_to_ids_and_comments_is_harmless(folder):
    folder.edit(cells(id_2="731", mark_2="1", id_4="1.23457E+11", mark_4="2", comment_4='"Yes, ""but""\nno"'))
    found = [folder.exchange().mark(id) for id in NAMES]
    assert [mark.points for mark in found] == [1, None, 2, None]
    assert found[2].comment == 'Yes, "but"\nno' and not folder.warnings and len(folder.decisions.log) == 2


def test_a_row_for_nobody_is_named(folder):
    folder.edit(lambda rows: rows.append(["why", "stranger", "", "1"])).exchange()
    assert "row 6 was not used: there is no why by stranger" in folder.warnings[0]


def test_four_columns_are_enough_for_any_adjustment(folder):
    folder.path.write_text("id,question,mark,comment\n731,how,3,Fine\nzoë,code,1,Late\nzoë,extra credit,-2,\n")
    folder.exchange().exchange()
    marks = folder.mark("00731", "how"), folder.mark("zoë", "code"), folder.mark("zoë", "extra credit")
    assert marks == (Mark(3, comment="Fine"), Mark(1, comment="Late"), Mark(-2))


def test_an_old_copy_undoes_nothing(folder):
    blank, first = folder.path.read_bytes(), folder.edit(cells(mark_2="1")).path.read_bytes()
    folder.exchange().decisions.decide("someone", [(Key("mark", "why", "00731"), Mark(2))])
    for copy in (blank, first):
        folder.path.write_bytes(copy)
        assert folder.exchange().mark("00731").points == 2


def test_the_sheet_overrules_a_marker_only_when_told_to(folder):
    folder.edit(cells(mark_2="1")).decisions.decide("someone", [(Key("mark", "why", "00731"), Mark(2))])
    with pytest.raises(UserError, match="row 2: someone has changed this mark since the row was written, to 2"):
        folder.exchange()
    assert folder.edit(cells(revision_2="")).exchange().mark("00731").points == 1


def test_a_sheet_that_is_saved_while_reports_are_written_is_kept(folder):
    assert not folder.exchange(meanwhile=lambda: folder.edit(cells(mark_3="2"))).is_saved
    assert folder.exchange().mark("00732").points == 2


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ("Some 3 words.\n\n**Rubric.** 1: less noise. 1: lost detail.", [1, 1]),
        ("Rubric:\n- +1.5 names it\n- 0.5 points: gives 2 examples", [1.5, 0.5]),
        ("Rubric\n\n(−1 pt) no units\n\n(−0.5 pt) no labels", [-1, -0.5]),
        ("There is only a model answer, of 2.5 lines.", [2]),
    ],
)
def test_a_rubric_starts_from_the_master(folder, text, points):
    assert [item.points for item in rubric_of(Written("why", 2, "", text), folder.decisions).values()] == points


def test_a_rubric_of_deductions_starts_from_full_marks():
    rubric = {"fine": Item("", 0), "slip": Item("", -0.5), "wrong": Item("", -5)}
    assert [points_of(Mark(items=(name,)), rubric, 2) for name in (*rubric, "deleted")] == [2, 1.5, 0, None]
