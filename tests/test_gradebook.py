"""The gradebooks of each LMS. The people and ids are invented."""

import pytest
from eigengrade.decisions.store import Item, Mark
from eigengrade.errors import UserError
from eigengrade.report.gradebook import Gradebook
from eigengrade.report.standing import Line, Standing
from eigengrade.results import Student

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz (11),HW 2: PCA (5512),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,5.00,20.00,(read only)
"Example, Zoë",1,00731,zoe,A,4.00,{},80.00
"Excused, Bo",2,00732,bo,A,,EX,
"Absent, Cy",3,,cy,A,1.00,7.00,
"Unreadable, Di",4,,di,A,,3.00,
"Unmarked, Ed",5,,ed,A,,,
"""
CANVAS_IMPORT = """Student,ID,SIS User ID,SIS Login ID,Section,HW 2: PCA (5512)
    Points Possible,,,,,20.00
"Example, Zoë",1,00731,zoe,A,18.00
"""
BLACKBOARD = """"Last Name","First Name","Username","Student ID","Last Access","Quiz [Total Pts: 5 Score] |7",\
"PCA [Total Pts: 50 Score] |81"
"Example","Zoë","z_e","00731","2026-10-01 10:00:00","4.00","Needs Grading"
"Absent","Cy","cy","","","",""
"""
BRIGHTSPACE = """OrgDefinedId,Username,Last Name,First Name,Quiz Points Grade <Numeric MaxPoints:5>,\
PCA Points Grade <Numeric MaxPoints:50 Weight:10>,End-of-Line Indicator
#00731,#zoe,Example,Zoë,4,,#
#00732,#cy,Absent,Cy,,,#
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
    return Standing(student, status, "", list(written), total, 100, [])


def moodle(*grades, sheet=MOODLE):
    """With only the rows that have one of these grades."""
    header, *rows = sheet.format(*grades).split("Participant")
    return "Participant".join([header, *(row for row, grade in zip(rows, grades, strict=True) if grade)])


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
        lambda text: text.replace(",1,", ",1.0,").encode(),
        european,
    ],
)
def test_canvas_gets_only_this_column_and_final_scores(tmp_path, save):
    unmarked = [Line("why", "why", True, 5, None, None, [], None, "")]
    standings = [
        standing(Student("1", platform="canvas")),
        standing(Student("2", platform="canvas")),
        standing(Student("4", platform="canvas"), None, "unreadable"),
        standing(Student("5", platform="canvas"), written=unmarked),
        standing(Student("731", "stranger", "canvas")),
    ]
    data, filled = fill(tmp_path, save(CANVAS.format("")), standings)
    assert data == save(CANVAS_IMPORT)
    assert (filled.count, len(filled.kept), filled.unmatched, [s.label for s in filled.absent]) == (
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
    assert fill(tmp_path, CANVAS.format("").encode(), [standing(student)])[0] == CANVAS_IMPORT.encode()


def test_two_submissions_for_one_row_fill_nothing(tmp_path):
    data, filled = fill(tmp_path, CANVAS.format("").encode(), [standing(Student("zoe")), standing(Student("00731"))])
    assert b"zoe" not in data and "several submissions" in filled.kept[0]


def test_an_ambiguous_column_names_the_candidates(tmp_path):
    data = CANVAS.format("").replace("Quiz", "PCA quiz").encode()
    with pytest.raises(UserError, match=r"PCA quiz \(11\)\s+HW 2: PCA \(5512\)"):
        fill(tmp_path, data, [])
    assert b",A,4.50\n" in fill(tmp_path, data, [standing(Student("zoe"))], "pca quiz")[0]


def test_moodle_people_and_groups(tmp_path):
    blank = MOODLE.format("", "", "").encode()
    person, group = Student("7", "Zoë Example", "moodle"), Student("7", "Team A", "moodle")
    assert fill(tmp_path, blank, [standing(person)])[0] == moodle("9.00", "", "").encode()
    assert fill(tmp_path, blank, [standing(group)])[0] == moodle("", "9.00", "9.00").encode()


@pytest.mark.parametrize(("group", "folder"), [("Ada's team", "Adas team"), ("R&D: A/B", "RD AB"), ("a_b", "a b")])
def test_a_moodle_group_is_found_by_its_cleaned_name(tmp_path, group, folder):
    sheet = MOODLE.replace("Team A", group)
    data, _ = fill(tmp_path, sheet.format("", "", "").encode(), [standing(Student("7", folder, "moodle"))])
    assert data == moodle("", "9.00", "9.00", sheet=sheet).encode()


@pytest.mark.parametrize("sheet", [MOODLE, MOODLE.replace("Team A", "A's", 1).replace("Team A", "As")])
def test_a_groups_id_never_grades_a_stranger(tmp_path, sheet):
    data, filled = fill(tmp_path, sheet.format("", "", "").encode(), [standing(Student("7", "As", "moodle"))])
    assert b"Participant" not in data and filled.unmatched == ["7 As"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("folder", ["Participant", "Team B-Zoë Example", "Zoë Example"])
def test_a_participant_is_found_under_each_form_of_name(tmp_path, folder, encoding):
    data, _ = fill(tmp_path, MOODLE.format("", "", "").encode(encoding), [standing(Student("7", folder, "moodle"))])
    assert data == moodle("9.00", "", "").encode(encoding)


def test_moodle_in_another_language(tmp_path):
    data, _ = fill(tmp_path, GERMAN.format("").encode(), [standing(Student("7", "Zoë", "moodle"))])
    assert b'x,"9,00","10,00",-' in data


def test_a_name_cannot_become_a_formula(tmp_path):
    assert (
        b'"\'=1+1, Ed"'
        in fill(tmp_path, CANVAS.format("").replace("Unmarked", "=1+1").encode(), [standing(Student("5"))])[0]
    )


@pytest.mark.parametrize(("data", "says"), [(b"a,b\n1,2\n", "header row"), (b"PK\3\4\0", "CSV UTF-8"), (b"", "header")])
def test_other_files_are_refused(tmp_path, data, says):
    with pytest.raises(UserError, match=says):
        fill(tmp_path, data, [])


def test_a_title_above_the_header_is_left_out(tmp_path):
    data = f"Exported grades\n\n{CANVAS.format('')}\n".encode()
    assert fill(tmp_path, data, [standing(Student("zoe"))])[0] == CANVAS_IMPORT.encode()


def test_a_grade_that_the_import_would_change_is_listed(tmp_path):
    _, filled = fill(tmp_path, CANVAS.format("18").encode(), [standing(Student("zoe")), standing(Student("cy"))])
    assert filled.replaced == ["3 Absent, Cy: 7.00 -> 18.00"]


def test_moodles_worksheet_carries_the_comments(tmp_path):
    line = Line("why", "why", True, 5, 4, Mark(4, comment="a < b"), [Item("Names it", 4)], None, "")
    data, _ = fill(tmp_path, MOODLE.format("", "", "").encode(), [standing(Student("8"), written=[line])])
    assert data.endswith(b"9.00,10.00,-,<p>why: Names it; a &lt; b</p>\n")


@pytest.mark.parametrize("save", [str.encode, lambda text: text.replace('","', '"\t"').encode("utf-16")])
def test_blackboard(tmp_path, save):
    data, _ = fill(tmp_path, save(BLACKBOARD), [standing(Student("z_e", platform="blackboard"))])
    header, row = data.decode("utf-8-sig").replace("\t", ",").splitlines()
    assert header.endswith("Student ID,PCA [Total Pts: 50 Score] |81") and row == "Example,Zoë,z_e,00731,45.00"


def test_brightspace(tmp_path):
    data, _ = fill(tmp_path, BRIGHTSPACE.encode(), [standing(Student("5", "Zoë Example", "brightspace"))])
    assert data.decode().splitlines()[1:] == ["#00731,#zoe,Example,Zoë,45.00,#"] and b"Quiz" not in data


def test_spaces_around_the_titles_change_nothing(tmp_path):
    header, rows = CANVAS.format("").split("\n", 1)
    written, _ = fill(tmp_path, f"{header.replace(',', ' , ')}\n{rows}".encode(), [standing(Student("1"))])
    assert written.decode().splitlines()[1:] == CANVAS_IMPORT.splitlines()[1:]
