"""The reports in a real browser, with hostile text wherever a student can put it."""

import pytest
from browser import browser, needs_browser
from eigengrade.classroom.folder import LatestRun, open_for_grading
from eigengrade.classroom.publishing import publish
from eigengrade.results import GRADED, Case, Outline, Question, Record, Result, Student
from playwright.sync_api import expect
from support import PLACEHOLDER, Notebook, run, write

EVIL = "<img src=x onerror=alert(1)>\"'><script>alert(2)</script>"
EVIL_ID = "<b onclick=alert(3)>#?%41&" + "w" * 60

pytestmark = [needs_browser, pytest.mark.xdist_group("browser")]


@pytest.fixture(scope="module")
def report(small, small_zip, tmp_path_factory):
    solved = Notebook.solved(small)
    hostile = Notebook.blank(small).replace(PLACEHOLDER, f"{EVIL} `{EVIL}`")
    sums = "def moving_average(v, w):\n    return [sum(v[i : i + w]) for i in range(len(v) - w + 1)]"
    uploads = {
        f"{EVIL_ID}.ipynb": hostile.answer(moving_average=f"def moving_average(v, w):\n    raise ValueError({EVIL!r})"),
        "right.ipynb": solved,
        "sums.ipynb": solved.answer(moving_average=sums),
        "broken.ipynb": "{",
    }
    folder = write(tmp_path_factory.mktemp("pages") / "in", uploads)
    run("grade", small_zip, folder, "--out", folder.with_name("out"))
    return folder.with_name("out")


@pytest.fixture
def page():
    with browser() as new_page:
        yield new_page(offline=True)


@pytest.mark.parametrize("width", [360, 1280])
def test_text_stays_text_and_fits(report, page, width):
    page.set_viewport_size({"width": width, "height": 800})
    pages = list(report.rglob("*.html"))
    assert len(pages) == 10
    for path in pages:
        page.goto(path.as_uri())
        assert page.locator("img[src], [onerror], [onclick], main script:not(:last-child)").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
    page.goto((report / "written.html").as_uri())
    expect(page.get_by_text(EVIL)).to_be_visible()


def test_staff_reach_the_code_and_the_hidden_case_by_keyboard(report, page):
    page.goto((report / "index.html").as_uri())
    expect(page.locator("main > section").first).to_contain_text("Not graded: 1")
    expect(page.locator("#mistakes")).to_contain_text("moving_average: sums")
    page.get_by_role("searchbox").press_sequentially("onclick")
    while page.evaluate("document.activeElement.tagName") != "A":
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#code")).to_contain_text("raise ValueError")
    page.get_by_text("Random values").first.press("Enter")
    expect(page.get_by_text("reference.moving_average")).to_be_visible()


def test_feedback_is_safe_to_send(report):
    feedback = (report / "students/sums/feedback.html").read_text()
    assert "Divide by the width" in feedback and "sum(v[i : i + w])" in feedback
    for secret in ("reference.moving_average", "for start in starts", "onclick", "broken", "href"):
        assert secret not in feedback
    assert "Rubric" not in (report / "students" / EVIL_ID / "feedback.html").read_text()


def test_sorting_and_searching_3000_students(page, tmp_path):
    def record(number):
        question = Question("q", number % 11, 10, [Case("case", True, 10, False)])
        return Record(Student(f"s{number}", "José" * (number == 7)), Result(GRADED, "", question.score, [question]), "")

    with open_for_grading(tmp_path, "big") as folder:
        folder.write("run.json", LatestRun(Outline("big", {"q": 10}, "visible"), ids=[f"s{n}" for n in range(3000)]))
        for number in range(3000):
            folder.save(record(number))
        publish(folder)
    page.goto((tmp_path / "index.html").as_uri())
    rows = page.locator("#students tbody tr")
    expect(rows).to_have_count(200)
    for total in ("0", "10"):
        page.get_by_role("button", name="Total").press("Enter")
        expect(rows.first.locator("b")).to_have_text(total)
    page.get_by_role("searchbox").fill("jose")
    expect(rows).to_have_count(1)
