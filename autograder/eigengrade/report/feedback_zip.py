"""feedback.zip: each student's feedback, named as their LMS takes it back."""

import io
import json
import re
import zipfile
from collections.abc import Callable, Iterator
from html.parser import HTMLParser

from eigengrade.results import Student

_GROUP_LIKE = re.compile(r"\d|\b(gr(ou|u|oe)p|team|[ée]quip|pair|lab\b)", re.IGNORECASE)


def participants_without_worksheet(students: list[Student]) -> dict[str, list[Student]]:
    """A Moodle download names a group as it names a person, and a group's id may be some participant's too."""
    students = [student for student in students if student.platform == "moodle"]
    may_be_groups = any(_GROUP_LIKE.search(student.name) or not student.id.isdigit() for student in students)
    return {} if may_be_groups else {student.id: [student] for student in students}


def feedback_files(student: Student, page: str, members: list[Student]) -> Iterator[tuple[str, bytes]]:
    """`members` are the Moodle participants that this submission counts for."""
    if student.platform == "moodle" and members:
        for member in members:
            name = _safe(member.name).replace("_", " ")
            yield f"{name}_{member.id}_assignsubmission_file/feedback.html", page.encode()
    elif student.platform == "canvas" and (found := _in_canvas_form(student.downloaded, page)):
        yield found
    else:
        yield f"{_safe(f'{student.name} {student.id}'.strip())} feedback.html", page.encode()


def _in_canvas_form(names: list[str], page: str) -> tuple[str, bytes] | None:
    """Canvas matches a file by its downloaded name, and shows it under the upload's. So it has to be of that type."""
    for suffix, convert in _FORMS.items():
        for name in names:
            if name.lower().endswith(suffix):
                return name, convert(page)
    return None


def _as_notebook(page: str) -> bytes:
    """The page as a saved output, which Jupyter shows and never runs."""
    body = re.search(r"(?s)<main>(.*)</main>", page)
    html = (body[1] if body else page).replace("<details>", "<details open>")
    output = {"output_type": "display_data", "metadata": {}, "data": {"text/html": html, "text/plain": _as_text(page)}}
    cell = {"cell_type": "code", "source": "# Feedback", "execution_count": None, "outputs": [output]}
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [cell | {"metadata": {}}]}).encode()


def _as_zip(page: str) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo("feedback.html"), page, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _as_text(page: str) -> str:
    pieces: list[str] = []
    parser = HTMLParser()
    vars(parser)["handle_data"] = pieces.append
    parser.feed(page.partition("<main>")[2])
    return "\n".join(line for line in "".join(pieces).splitlines() if line.strip())


def _as_script(page: str) -> bytes:
    return "".join(f"# {line}\n" for line in _as_text(page).splitlines()).encode()


def _safe(name: str) -> str:
    return re.sub(r'[\x00-\x1f/\\:*?"<>|]|^\.', " ", name).strip()[:150]


_FORMS: dict[str, Callable[[str], bytes]] = {
    ".zip": _as_zip,
    ".ipynb": _as_notebook,
    ".json": _as_notebook,
    ".py": _as_script,
    ".html": str.encode,
    ".txt": lambda page: _as_text(page).encode(),
}
