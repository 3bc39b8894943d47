"""Canvas gradebooks and Moodle worksheets. The people and ids are invented."""

import pytest
from eigengrade.errors import UserError
from eigengrade.report.gradebook import Gradebook
from eigengrade.report.marks import Mark
from eigengrade.report.standing import MarkedAnswer, Standing
from eigengrade.results import Student, Written

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz (11),HW 2: PCA (5512),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,5.00,20.00,(read only)
"Example, Zoë",1,00731,zoe,A,4.00,{},80.00
"Excused, Bo",2,00732,bo,A,,EX,
"Absent, Cy",3,,cy,A,1.00,7.00,
"Unreadable, Di",4,,di,A,,3.00,
"Unmarked, Ed",5,,ed,A,,,
"""
MOODLE = """Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,Last modified (grade),Feedback comments
Participant 7,Zoë Example,z@example.edu,Submitted,,{},10.00,-,"- keep
this"
Participant 8,Bo Sample,b@example.edu,Submitted,Team A,{},10.00,-,
Participant 9,Cy Test,c@example.edu,Submitted,Team A,{},10.00,-,
"""
GERMAN = """ID,"Vollständiger Name",Status,Bewertung,Bestwertung,"Zuletzt geändert (Bewertung)"
Teilnehmer/in7,Zoë,x,{},"10,00",-
"""


def standing(student, total=90.0, status="graded", written=()):
    return Standing(student, status, "", {}, total, 100, [], list(written), {}, {}, False, False)


def fill(tmp_path, data, standings, column=None):
    (tmp_path / "in.csv").write_bytes(data)
    filled = Gradebook(tmp_path / "in.csv", column, "pca").fill(standings, tmp_path / "out.csv")
    return (tmp_path / "out.csv").read_bytes(), filled


def european(text):
    return text.replace(", ", "\0").replace(",", ";").replace("\0", ", ").replace(".", ",").replace('"', "").encode()


@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("cp1252"),
        lambda text: f"Exported grades\n\n{text}\n".encode(),
        lambda text: text.replace(",1,", ",1.0,").encode(),
        european,
    ],
)
def test_canvas_changes_one_cell(tmp_path, save):
    unmarked = [MarkedAnswer(Written("why", 5, ""), "", Mark())]
    standings = [
        standing(Student("1", platform="canvas")),
        standing(Student("2", platform="canvas")),
        standing(Student("4", platform="canvas"), None, "unreadable"),
        standing(Student("5", platform="canvas"), written=unmarked),
        standing(Student("731", "stranger", "canvas")),
    ]
    data, filled = fill(tmp_path, save(CANVAS.format("")), standings)
    assert data == save(CANVAS.format("18.00"))
    assert (filled.count, len(filled.kept), filled.unmatched, filled.absent) == (
        1,
        3,
        ["731 stranger"],
        ["3 Absent, Cy"],
    )


@pytest.mark.parametrize(
    "student",
    [Student("00731"), Student("ZOE"), Student("x", platform="gradescope", aliases=["00731", "z@example.edu"])],
)
def test_other_ids_find_their_row(tmp_path, student):
    assert fill(tmp_path, CANVAS.format("").encode(), [standing(student)])[0] == CANVAS.format("18.00").encode()


def test_two_submissions_for_one_row_fill_nothing(tmp_path):
    data, filled = fill(tmp_path, CANVAS.format("").encode(), [standing(Student("zoe")), standing(Student("00731"))])
    assert data == CANVAS.format("").encode() and "several submissions" in filled.kept[0]


def test_an_ambiguous_column_names_the_candidates(tmp_path):
    data = CANVAS.format("").replace("Quiz", "PCA quiz").encode()
    with pytest.raises(UserError, match=r"PCA quiz \(11\)\s+HW 2: PCA \(5512\)"):
        fill(tmp_path, data, [])
    assert b",4.50,," in fill(tmp_path, data, [standing(Student("zoe"))], "pca quiz")[0]


def test_moodle_people_and_groups(tmp_path):
    blank = MOODLE.format("", "", "").encode()
    person, group = Student("7", "Zoë Example", "moodle"), Student("7", "Team A", "moodle")
    assert fill(tmp_path, blank, [standing(person)])[0] == MOODLE.format("9.00", "", "").encode()
    assert fill(tmp_path, blank, [standing(group)])[0] == MOODLE.format("", "9.00", "9.00").encode()


@pytest.mark.parametrize(("group", "folder"), [("Ada's team", "Adas team"), ("R&D: A/B", "RD AB"), ("a_b", "a b")])
def test_a_moodle_group_is_found_by_its_cleaned_name(tmp_path, group, folder):
    sheet = MOODLE.replace("Team A", group)
    data, _ = fill(tmp_path, sheet.format("", "", "").encode(), [standing(Student("7", folder, "moodle"))])
    assert data == sheet.format("", "9.00", "9.00").encode()


@pytest.mark.parametrize("sheet", [MOODLE, MOODLE.replace("Team A", "A's", 1).replace("Team A", "As")])
def test_a_groups_id_never_grades_a_stranger(tmp_path, sheet):
    data, filled = fill(tmp_path, blank := sheet.format("", "", "").encode(), [standing(Student("7", "As", "moodle"))])
    assert data == blank and filled.unmatched == ["7 As"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("folder", ["Participant", "Team B-Zoë Example", "Zoë Example"])
def test_a_participant_is_found_under_each_form_of_name(tmp_path, folder, encoding):
    data, _ = fill(tmp_path, MOODLE.format("", "", "").encode(encoding), [standing(Student("7", folder, "moodle"))])
    assert data == MOODLE.format("9.00", "", "").encode(encoding)


def test_moodle_in_another_language(tmp_path):
    data, _ = fill(tmp_path, GERMAN.format("").encode(), [standing(Student("7", "Zoë", "moodle"))])
    assert b'x,"9,00","10,00",-' in data


def test_a_name_cannot_become_a_formula(tmp_path):
    assert b'"\'=1+1, Bo"' in fill(tmp_path, CANVAS.format("").replace("Excused", "=1+1").encode(), [])[0]


@pytest.mark.parametrize(
    ("data", "says"), [(b"a,b\n1,2\n", "header row"), (CANVAS.encode("utf-16"), "CSV UTF-8"), (b"", "header")]
)
def test_other_files_are_refused(tmp_path, data, says):
    with pytest.raises(UserError, match=says):
        fill(tmp_path, data, [])
