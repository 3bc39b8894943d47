"""Bulk downloads. The people and ids are invented."""

import io
import zipfile

import nbformat
import pytest
from eigengrade.errors import NotGradable
from eigengrade.intake.archives import MAX_FILES, File, read_files
from eigengrade.intake.uploads import find_uploads
from eigengrade.report.feedback_zip import feedback_files, participants_without_worksheet
from eigengrade.results import Student
from support import write, zipped

GRADESCOPE = """---
submission_11:
  :submitters:
  - {":name": Zoë Example, ":sid": '00731', ":email": z@example.edu}
  - {":name": Bo Sample, ":sid": , ":email": b@example.edu}
  :created_at: 2024-01-02 03:04:05.123456000 Z
  :results: {extra_data: {grader_fault: true}}
...
submission_12:
  :submitters:
  - {":name": Cy Test, ":sid": 0042, ":email": c@example.edu}
  :results:
"""


@pytest.fixture(params=["folder", "zip", "wrapped zip", "wrapped folder"])
def found(request, tmp_path):
    def find(files, roster=()):
        contents = files if isinstance(files, dict) else dict.fromkeys(files, b"x")
        if "wrapped" in request.param:
            contents = {f"download/{name}": data for name, data in contents.items()}
        path = (
            write(tmp_path, {"d.zip": zipped(contents)}) / "d.zip"
            if "zip" in request.param
            else write(tmp_path, contents)
        )
        with find_uploads(path, roster) as uploads:
            find.students = {upload.student.id: upload.student for upload in uploads}
            return {upload.student.id: sorted(read_files(upload.files)) for upload in uploads}

    return find


def test_canvas(found):
    assert found(
        [
            "exampleana_LATE_4821_990173_hw_1-1.ipynb",
            "exampleana_LATE_4821_990174_utils-2.py",
            "müllerzoë_77_990175_20231234_1_pca.ipynb",
            "team_3_5000_990176_hw.zip",
            "team_3_5000_990177_h-0b9f6a52-1c3d-4e5f-8a7b-9c0d1e2f3a4b.py",
            "anon_Ab3dE_990178_hw.ipynb",
            "samplebo_late_88_text.html",
        ]
    ) == {
        "4821": ["hw_1-1.ipynb", "utils.py"],
        "77": ["20231234_1_pca.ipynb"],
        "5000": ["h.py", "hw.zip"],
        "Ab3dE": ["hw.ipynb"],
        "88": ["text.html"],
    }
    assert {name for name, student in found.students.items() if student.late} == {"4821", "88"}
    assert (found.students["77"].name, found.students["5000"].name) == ("müllerzoë", "team_3")


def test_the_roster_settles_an_ambiguous_canvas_name(found):
    assert list(found(["lab_101_4821_990173_hw.ipynb"], roster={"4821"})) == ["4821"]


def test_moodle(found):
    assert found(
        [
            "Zoë Example_101_assignsubmission_file/src/hw.ipynb",
            "Bo Sample_102_assignsubmission_file_/hw.ipynb",
            "Participant_103_assignsubmission_file_my_hw.ipynb",
            "Participant_103_assignsubmission_onlinetext_onlinetext.html",
            "Default group_assignsubmission_file/hw.ipynb",
        ]
    ) == {
        "101": ["src/hw.ipynb"],
        "102": ["hw.ipynb"],
        "103": ["my_hw.ipynb", "onlinetext.html"],
        "Default group": ["hw.ipynb"],
    }
    assert found.students["101"].name == "Zoë Example"


def test_gradescope(found):
    files = {"submission_metadata.yml": GRADESCOPE.encode(), "submission_11/a/hw.ipynb": b"", "submission_12/x.py": b""}
    assert found(files) == {"00731": ["a/hw.ipynb"], "b@example.edu": ["a/hw.ipynb"], "0042": ["x.py"]}
    zoe = found.students["00731"]
    assert (zoe.name, zoe.submitted, zoe.flagged) == ("Zoë Example", "2024-01-02T03:04:05+00:00", True)
    assert not found.students["0042"].flagged


@pytest.mark.parametrize(
    "ids",
    [
        ["ann_2026_10_12", "bo_2026_10_12"],
        ["pca_2026_10_14T21_07_45_120394", "pca_2026_11_14T21_07_45_120395"],
        ["pca_2026_10_ann", "pca_2026_10_bo"],
        ["pca_2026_10_ann", "pca_2026_11_bo"],
        ["j.smith", "hw_1_2_final", "x"],
    ],
)
def test_plain_names_that_look_like_a_download(tmp_path, ids):
    with find_uploads(write(tmp_path, {f"{name}.ipynb": "" for name in ids})) as uploads:
        assert sorted(upload.student.id for upload in uploads) == sorted(ids)


def test_a_plain_class(tmp_path):
    files = {"a.ipynb": b"", "a.pdf": b"", "b/x/hw.ipynb": b"", "c.zip": b"", "A.py": b"", ".DS_Store": b""}
    write(tmp_path / "in", files)
    (tmp_path / "in/empty").mkdir()
    (tmp_path / "in/b/link.ipynb").symlink_to(tmp_path / "in/a.ipynb")
    with find_uploads(tmp_path / "in") as uploads:
        listed = {upload.student.id: [file.name for file in upload.files] for upload in uploads}
    assert listed == {"A": ["A.py"], "a (2)": ["a.ipynb", "a.pdf"], "b": ["x/hw.ipynb"], "c": ["c.zip"], "empty": []}


def test_a_zip_is_one_submission_or_a_class(tmp_path):
    one, many = zipped({"hw/pca.ipynb": b"", "hw/Untitled.ipynb": b""}), zipped({"a.ipynb": b"", "../b.ipynb": b""})
    write(tmp_path, {"one.zip": one, "many.zip": many})
    with find_uploads(tmp_path / "one.zip") as single, find_uploads(tmp_path / "many.zip") as several:
        assert [upload.student.id for upload in single + several] == ["one", "a", "_._b"]


def test_too_many_files_are_refused_unread():
    with pytest.raises(NotGradable, match="5,000 files"):
        read_files(File(str(number), 0, pytest.fail) for number in range(MAX_FILES + 1))


def test_canvas_quiz_uploads(found):
    names = ["exampleana4821_question_55_990173_hw.ipynb", "team24822_question_55_990174_hw.ipynb"]
    assert found(names, {"4821", "4822"}) == {"4821": ["hw.ipynb"], "4822": ["hw.ipynb"]}


def test_blackboard_counts_the_last_attempt(found):
    files = {
        "HW_1_z_e_attempt_2026-10-01-09-00-00_first.ipynb": b"x",
        "HW_1_z_e_attempt_2026-10-02-09-00-00_second.ipynb": b"x",
        "HW_1_z_e_attempt_2026-10-02-09-00-00.txt": "Name: Zoë Example (z_e)\nAssignment: HW_1\n".encode(),
        "HW_1_bo_attempt_2026-10-01-09-00-00_hw.ipynb": b"x",
    }
    assert found(files) == {"z_e": ["second.ipynb"], "bo": ["hw.ipynb"]}
    assert found.students["z_e"].name == "Zoë Example"


def test_brightspace_counts_the_last_attempt(found):
    assert found(
        [
            "index.html",
            "12-900 - Zoë Example - Mar 29, 2026 1205 PM - second.ipynb",
            "12-900 - Zoë Example - Mar 29, 2026 905 AM - first.ipynb",
            "13-900 - Bo Sample - Mar 28, 2026 1159 PM/hw.ipynb",
        ]
    ) == {"12": ["second.ipynb"], "13": ["hw.ipynb"]}


def test_feedback_is_named_as_each_platform_takes_it_back(found):
    def returned(id, members=()):
        return dict(feedback_files(found.students[id], "<main><p>Well done</p></main>", list(members)))

    found(names := ["ana_LATE_4821_990173_hw-1.ipynb", "ana_LATE_4821_990174_utils.py", "bo_4822_990175_hw.zip"])
    assert "Well done" in str(nbformat.reads(returned("4821")[names[0]].decode(), 4).cells[0].outputs)
    assert b"Well done" in zipfile.ZipFile(io.BytesIO(returned("4822")[names[2]])).read("feedback.html")
    found.students["57"] = Student("57", "Team A", "moodle")
    assert list(returned("57", [Student("7", "Zoë de_Example"), Student("8", "Bo")])) == [
        "Zoë de Example_7_assignsubmission_file/feedback.html",
        "Bo_8_assignsubmission_file/feedback.html",
    ]
    assert list(returned("57")) == ["Team A 57 feedback.html"]


@pytest.mark.parametrize("group", [("57", "Adas team"), ("57", "Gruppe B"), ("57", "P2"), ("Default", "Default")])
def test_without_a_worksheet_a_moodle_group_is_not_taken_for_a_participant(group):
    person = Student("7", "Zoë Example", "moodle")
    assert participants_without_worksheet([person]) == {"7": [person]}
    assert participants_without_worksheet([person, Student(*group, "moodle")]) == {}
