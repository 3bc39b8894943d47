"""A grading folder of format 1 did not keep its assignment's outline, but its reports show nearly all of it."""

import csv
import html
import json
import re
from pathlib import Path

from eigengrade.results import Outline, Record, Written


def outline_from_reports(folder: Path, name: str, records: list[Record]) -> Outline:
    graded = [record for record in records if record.result.questions]
    questions = {q.name: q.possible for record in graded[-1:] for q in record.result.questions}
    page = path.read_text(encoding="utf-8") if (path := folder / "written.html").exists() else ""
    sections = re.findall(
        r'<h2>(.*?) <span class="soft">out of (.*?)</span></h2>\s*<p class="prose">(.*?)</p>.*?prose">(.*?)</p>',
        page,
        re.DOTALL,
    )
    written = [
        Written(html.unescape(q), float(most), html.unescape(prompt), html.unescape(rubric))
        for q, most, prompt, rubric in sections
    ]
    outline = Outline(name, questions, "hidden", written=written)
    for path in (folder / "students" / record.student.id / "results.json" for record in graded[:1]):
        rows = json.loads(path.read_bytes())["tests"] if path.exists() else []
        outline.hidden_visibility = next((row["visibility"] for row in rows if "score" in row), "hidden")
    if (path := folder / "grades.csv").exists():
        row = next(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()), {})
        autograded = float(row.get("possible") or 0) - sum(question.points for question in written)
        outline.points_possible = autograded if row and abs(autograded - outline.possible) > 1e-4 else None
    return outline
