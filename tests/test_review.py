"""`eigengrade review` in a real browser. The people are invented."""

import base64
import http.client
import shutil
import zipfile

import pytest
from browser import browser, needs_browser, reviewing
from playwright.sync_api import expect
from support import PLACEHOLDER, Notebook, answered, grades, read_csv, run, write, zipped

pytestmark = [needs_browser, pytest.mark.xdist_group("review")]

EVIL = "<img src=x onerror=alert(1)><script>alert(2)</script>[link](javascript:alert(3)) <form id=mark>"
DOT = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
RICH = r"""**Less** noise, as $\sigma/\sqrt{w}$.

| w | noise |
| - | - |
| 1 | 2 |

![pasted](attachment:a.png) then ![linked](figures/b.png) and ![gone](c.png)"""
SUMS = "def moving_average(v, w):\n    return np.cumsum([0, *v])[w:] - np.cumsum([0, *v])[:-w]"
LOOP = "def moving_average(v, w):\n    return np.array([sum(v[i : i + w]) for i in range(len(v) - w + 1)])"
MISSING = "def largest_rise(values, width):\n    import not_installed_here"


@pytest.fixture(scope="module")
def graded(small, small_zip, tmp_path_factory):
    rich = answered(small, RICH)
    rich.cells[rich.index("Less")]["attachments"] = {"a.png": {"image/png": DOT}}
    uploads = {
        "ann.zip": zipped({"small.ipynb": rich, "figures/b.png": base64.b64decode(DOT)}),
        "bo.ipynb": answered(small, EVIL).answer(moving_average=SUMS),
        "cy.ipynb": answered(small).answer(moving_average=LOOP),
        "di.ipynb": answered(small).answer(moving_average="def moving_average(v, w):\n    return v"),
        "ed.ipynb": answered(small).answer(largest_rise=MISSING),
    }
    folder = tmp_path_factory.mktemp("review")
    run("grade", small_zip, write(folder / "in", uploads), "--out", folder / "out")
    return folder


@pytest.fixture(scope="module")
def new_page():
    with browser() as new_page:
        yield new_page


@pytest.fixture
def out(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "class") / "out"


@pytest.fixture
def server(out):
    with reviewing(out) as server:
        yield server


@pytest.fixture
def page(new_page, server):
    (page := new_page()).goto(server.address)
    yield page
    page.close()


def visit(page, student, mark=False):
    page.get_by_role("navigation", name="Screens").get_by_text("small").click()
    page.locator("#students").get_by_role("link", name=student, exact=True).click()
    expect(page.get_by_text("Their history")).to_be_visible()
    if mark:
        page.get_by_text("Mark this answer").click()
        expect(page.locator("#answer h2")).to_have_text(student)


def shows(page, score):
    expect(page.locator(".score")).to_have_text(score)


def totals(page, out):
    with page.expect_download():
        page.evaluate("location = '/download/grades.csv'")
    return {id: row["total"] for id, row in grades(out).items()}


def test_answers_look_as_they_did_in_jupyter_and_run_nothing(page):
    visit(page, "ann", mark=True)
    answer = page.locator("#answer .rendered")
    assert [answer.locator(tag).count() for tag in ("strong", "math msqrt", "td")] == [1, 1, 2]
    assert answer.locator("img[src]").evaluate_all("all => all.map(image => image.naturalWidth)") == [1, 1]
    expect(answer).to_contain_text("c.png is not shown")
    page.keyboard.press("w")
    expect(page.locator("main")).to_contain_text("def largest_rise")
    visit(page, "bo", mark=True)
    assert answer.locator("script, form, [onerror], [href]").count() == 0


def test_a_question_is_marked_by_keyboard(page, out):
    page.get_by_role("link", name="choosing_width").click()
    expect(page.locator("#left")).to_have_text("5 unmarked")
    page.keyboard.press("h")
    expect(page.locator("#answer h2")).to_contain_text("Student ")
    page.keyboard.type("12n1n0n2")  # faster than the server answers
    page.keyboard.type("cSay <b>why</b>, in 1 or 2 lines.")
    page.keyboard.press("Escape")
    page.keyboard.type("np1,5\n")
    expect(page.locator("#left")).to_contain_text("All marked")
    totals(page, out)
    marks = [row for row in read_csv(out / "marks.csv") if row["question"] == "choosing_width"]
    assert sorted(row["mark"] for row in marks) == ["0", "1", "1", "1.5", "2"]
    [commented] = [row["id"] for row in marks if row["comment"]]
    feedback = zipfile.ZipFile(out / "feedback.zip").read(f"{commented} feedback.html").decode()
    assert "Say &lt;b&gt;why&lt;/b&gt;, in 1 or 2 lines." in feedback and "lost detail" in feedback

    page.keyboard.press("u")
    shows(page, "– / 2")
    page.keyboard.type("p7\n")
    expect(page.get_by_role("status")).to_contain_text("from 0 to 2")
    page.keyboard.type("p1\n")
    shows(page, "1 / 2")


def test_changing_the_rubric_rescores_everyone(page, out):
    for student in ("ann", "cy"):
        visit(page, student, mark=True)
        page.keyboard.type("12")
        shows(page, "2 / 2")
    page.keyboard.type("a-0.25")
    page.keyboard.press("Tab")
    page.keyboard.type("No units\n")
    expect(page.locator(".item")).to_have_count(3)
    page.keyboard.press("3")
    shows(page, "1.75 / 2")
    before = totals(page, out)
    page.get_by_text("Change the rubric").click()
    page.get_by_label("Points of item 1").fill("0.5")
    page.keyboard.press("Enter")
    shows(page, "1.25 / 2")
    after = totals(page, out)
    assert {id: float(after[id]) - float(before[id]) for id in ("ann", "bo", "cy")} == {
        "ann": -0.5,
        "bo": 0,
        "cy": -0.5,
    }
    page.keyboard.press("u")
    shows(page, "1.75 / 2")


def test_the_first_change_to_the_masters_rubric_can_be_undone(page):
    visit(page, "ann", mark=True)
    page.get_by_text("Change the rubric").click()
    page.get_by_label("Points of item 1").fill("0.5")
    page.keyboard.press("Enter")
    expect(page.locator(".item").first).to_contain_text("0.5")
    page.keyboard.type("u")
    expect(page.locator(".item").first).not_to_contain_text("0.5")
    page.keyboard.type("12")
    shows(page, "2 / 2")


def test_one_mark_serves_everyone_who_fails_alike(page, out):
    page.get_by_role("link", name="moving_average").click()
    expect(page.locator("#answer h2")).to_have_text("2 students: sums")
    assert all(code in page.locator("#answer").text_content() for code in ("np.cumsum", "sum(v[i : i + w])"))
    page.keyboard.type("p2.5\n")
    expect(page.get_by_role("status")).to_contain_text("Give a reason")
    page.keyboard.type("cOnly the division is missing.")
    page.keyboard.press("Escape")
    page.keyboard.type("sn")
    expect(page.locator("#answer h2")).to_contain_text("1 student")
    totals(page, out)
    assert [grades(out)[id]["moving_average"] for id in ("bo", "cy", "di")] == ["2.5", "2.5", "0"]
    assert "Only the division is missing." in (out / "students/cy/feedback.html").read_text()


def test_staff_have_the_last_word_and_it_survives_a_regrade(page, out, small, small_zip):
    def set_score(question, points, reason):
        form = page.locator("details", has=page.get_by_label(f"Points for {question}"))
        form.evaluate("details => details.open = true")
        form.get_by_label("Points").fill(points)
        form.get_by_label("Reason").fill(reason)
        form.get_by_role("button").click()

    assert grades(out)["ed"]["status"] == "held"
    visit(page, "ed")
    set_score("largest_rise", "1", "The package was never offered.")
    shows(page, "4 / 7")
    set_score("extra credit", "3", "Found a typo.")
    shows(page, "7 / 7")
    visit(page, "di")
    page.get_by_text("Remove this submission").click()
    shows(page, "Removed")
    page.get_by_role("navigation", name="Screens").get_by_text("small").click()
    for question, verdict in (("choosing_width", "dropped"), ("moving_average", "given")):
        row = page.locator(".question", has_text=question)
        row.get_by_text("Drop or give").click()
        row.get_by_role("combobox").select_option(verdict)
        row.get_by_label("Reason").fill(f"It was unclear, so it is {verdict}.")
        row.get_by_role("button").click()
        expect(row.locator("summary")).to_have_class("warn")

    write(out.parent, {"in/ed.ipynb": Notebook.blank(small).replace(PLACEHOLDER, "New.")})
    output = run("grade", small_zip, out.parent / "in", "--out", out)  # while the server runs
    assert "Answer changed since it was marked (1)" in output and "di" not in grades(out)
    assert [grades(out)["ed"][column] for column in ("status", "total", "possible")] == ["graded", "7", "5"]
    feedback = (out / "students/ed/feedback.html").read_text()
    assert all(text in feedback for text in ("never offered", "Found a typo", "so it is dropped", "so it is given"))
    visit(page, "ed")
    expect(page.locator(".notice")).to_contain_text("has changed since it was marked")
    page.get_by_role("link", name="History", exact=True).click()
    page.locator("li", has_text="removed").get_by_role("button").click()
    expect(page.locator("li").first).to_contain_text("restored")
    assert "di" in totals(page, out)


def test_two_markers_share_the_work_and_overwrite_nothing_unseen(page, new_page, server):
    (other := new_page()).goto(server.address)
    other.get_by_label("Marking as").fill("Marker Two")
    for each in (page, other):
        each.get_by_role("link", name="choosing_width").click()
        expect(each.locator("#answer")).to_be_visible()
    assert page.url != other.url
    other.goto(page.url)
    expect(other.locator(".desk")).to_contain_text("has this open too")
    other.keyboard.type("12")
    shows(other, "2 / 2")

    page.keyboard.press("0")
    expect(page.get_by_role("dialog")).to_contain_text("Marker Two has changed this")
    page.get_by_text("Keep theirs").click()
    shows(page, "2 / 2")
    other.keyboard.press("2")
    shows(other, "1 / 2")
    page.keyboard.press("0")
    page.get_by_text("Use mine").click()
    shows(page, "0 / 2")
    other.keyboard.press("u")
    expect(other.get_by_role("dialog")).to_contain_text("0 pt")
    other.close()


def test_killing_the_server_loses_nothing(page, server, out):
    visit(page, "ann", mark=True)
    page.keyboard.press("1")
    shows(page, "1 / 2")
    server.kill()
    server.wait()
    page.keyboard.press("2")
    expect(page.get_by_role("status")).to_contain_text("Not saved")
    with reviewing(out, server.port):
        page.keyboard.type("jk")  # which saves it first
        shows(page, "2 / 2")
    assert grades(out)["ann"]["total"] == "7"


def test_every_screen_fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    visit(page, "ann", mark=True)
    home, at = page.url.split("/mark")[0], page.url.split("at=")[1]
    for address in ("", "history", "mark?question=moving_average", "mark?question=choosing_width&", "student?"):
        page.goto(f"{home}/{address}{f'at={at}' if address[-1:] in ('&', '?') else ''}")
        assert page.locator("h1").count() and page.evaluate("document.documentElement.scrollWidth") <= 360, address


def test_strangers_are_refused(server):
    def ask(method="GET", path="/", **headers):
        connection = http.client.HTTPConnection("127.0.0.1", server.port)
        body = "do=question&question=largest_rise&verdict=given&seen=0" if method == "POST" else None
        connection.request(method, path, body, {"Content-Type": "application/x-www-form-urlencoded", **headers})
        return connection.getresponse()

    own = f"http://127.0.0.1:{server.port}"
    cookie = ask(path=server.address.removeprefix(own)).getheader("Set-Cookie").split(";")[0]
    assert [ask(Cookie=cookie).status, ask("POST", Cookie=cookie, Origin=own).status] == [200, 200]
    refused = [
        *(ask(path=path) for path in ("/", "/?token=wrong", "/download/grades.csv", "/static/review.js")),
        ask(Cookie=cookie, Host="elsewhere.example"),
        ask(Cookie=cookie, Origin="http://elsewhere.example"),
        ask("POST", Cookie=cookie, Origin="http://127.0.0.1:1"),
        ask("POST", Cookie=cookie),
        ask("POST", Origin=own),
    ]
    assert {response.status for response in refused} == {403}


def test_only_a_written_question_takes_a_rubric_item(small, server, page):
    def add_item(question):
        form = {"do": "item", "question": question, "text": "Clear", "points": "1", "seen": "0"}
        return page.request.post(home := f"http://127.0.0.1:{server.port}", form=form, headers={"Origin": home}).status

    assert [add_item(name) for name in ("largest_rise", "gone", small.manifest.written[0].name)] == [400, 400, 200]
