"""Finding written answers by the prompts around them, since cell ids and tags do not survive editing."""

import re
from difflib import SequenceMatcher

from eigengrade.program.cells import Cell
from eigengrade.results import Answer, Written

MAX_ANSWER = 20_000
PLACEHOLDER = re.compile(r"[_*]*Type your answer here, replacing this text\.?[_*]*")
MARKER = re.compile(r"<!-- (BEGIN|END) QUESTION -->")


def find_answers(cells: list[Cell], questions: list[Written], handout: list[Cell]) -> list[Answer]:
    """An answer is what was added to its prompt, and the cells from there to the handout's next cell."""
    if not questions:
        return []
    given = [text for cell in handout if (text := _text(cell))]
    answers = []
    for question in questions:
        prompt = MARKER.sub("", question.prompt).strip()
        found = [
            _after(cells[index:], prompt, given)
            for index, cell in enumerate(cells)
            if prompt and (prompt in _text(cell) or _alike(_text(cell), prompt))
        ]
        answers.append(Answer(question.name, "\n\n".join(dict.fromkeys(filter(None, found)))[:MAX_ANSWER]))
    return answers


def marked_answers(cells: list[Cell]) -> list[Answer]:
    """A plain Otter zip does not list its written questions, so show what lies between Otter's markers."""
    text = "\n\n".join(cell.source for cell in cells)
    regions = re.findall(r"<!-- BEGIN QUESTION -->(.*?)(?=<!-- (?:BEGIN|END) QUESTION -->|\Z)", text, re.DOTALL)
    return [Answer(f"question {n}", region.strip()[:MAX_ANSWER]) for n, region in enumerate(regions[:100], 1)]


def _after(cells: list[Cell], prompt: str, given: list[str]) -> str:
    prompt_lines = {line.strip() for line in prompt.splitlines()}
    first = _text(cells[0]).replace(prompt, "")
    parts = ["\n".join(line for line in first.splitlines() if line.strip() not in prompt_lines)]
    for cell in cells[1:]:
        text = _text(cell)
        if text in given or any(_alike(text, other) for other in given):
            before, marker, _ = cell.source.partition("<!-- END QUESTION -->")
            parts.append(PLACEHOLDER.sub("", before) if marker else "")  # typed at the top of the next cell
            break
        parts.append(text)
    return "\n\n".join(part.strip() for part in parts if part.strip())


def _text(cell: Cell) -> str:
    return PLACEHOLDER.sub("", MARKER.sub("", cell.source.replace("\r\n", "\n"))).strip()


def _alike(text: str, other: str) -> bool:
    if not len(other) / 3 < len(text) < len(other) * 3:
        return False
    matcher = SequenceMatcher(None, text.split(), other.split(), autojunk=False)
    return matcher.quick_ratio() > 0.8 and matcher.ratio() > 0.8
