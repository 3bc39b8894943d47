"""Finding written answers by the prompts around them, since cell ids and tags do not survive editing."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache

from eigengrade.program.cells import Cell
from eigengrade.results import Written, WrittenAnswer

MAX_ANSWER = 20_000
MAX_FIGURES = 4
PLACEHOLDER = re.compile(r"(?:(?<![_*])[_*]+)?Type your answer here, replacing this text\.?[_*]*")
MARKER = re.compile(r"<!-- (BEGIN|END) QUESTION -->")


def find_answers(cells: list[Cell], questions: list[Written], handout: list[Cell]) -> list[WrittenAnswer]:
    """An answer is what was added to its prompt, and the cells from there to the handout's next cell."""
    if not questions:
        return []
    given = [text for cell in handout if (text := _text(cell))]
    answers, texts = [], list(map(_text, cells))
    for question in questions:
        prompt = MARKER.sub("", question.prompt).strip()
        found = [
            part
            for index, text in enumerate(texts)
            if prompt and (prompt in text or _alike(text, prompt))
            for part in _after(cells[index:], prompt, given)
        ]
        answers.append(_answer(question.name, found))
    return answers


def marked_answers(cells: list[Cell]) -> list[WrittenAnswer]:
    """A plain Otter zip does not list its written questions, so show what lies between Otter's markers."""
    regions: list[list[Cell]] = []
    inside = False
    for cell in cells:
        if markers := MARKER.findall(cell.source):
            inside = markers[-1] == "BEGIN"
            regions += [[]] * inside
        if inside:
            regions[-1].append(cell)
    return [_answer(f"question {number}", region) for number, region in enumerate(regions[:100], 1)]


def _answer(name: str, cells: list[Cell]) -> WrittenAnswer:
    texts = dict.fromkeys(filter(None, map(_text, cells)))
    figures = [figure for cell in cells for figure in cell.figures]
    return WrittenAnswer(name, "\n\n".join(texts)[:MAX_ANSWER], figures[:MAX_FIGURES])


def _after(cells: list[Cell], prompt: str, given: list[str]) -> Iterator[Cell]:
    prompt_lines = {line.strip() for line in prompt.splitlines()}
    added = _text(cells[0]).replace(prompt, "").splitlines()
    yield Cell("", "\n".join(line for line in added if line.strip() not in prompt_lines))
    for cell in cells[1:]:
        before, marker, _ = cell.source.partition("<!-- END QUESTION -->")
        text = _text(cell)
        is_template = cell.is_code and not marker  # once completed, it is still alike
        if text not in given and (is_template or not any(_alike(text, other) for other in given)):
            yield cell
        else:
            yield Cell("", before if marker else "")  # typed at the top of the next cell
            return


def _text(cell: Cell) -> str:
    text = MARKER.sub("", cell.source.replace("\r\n", "\n"))
    return (PLACEHOLDER.sub("", text) if "Type your" in text else text).strip()


def _alike(text: str, other: str) -> bool:
    return len(other) / 3 < len(text) < len(other) * 3 and _share_words(text, other)


@lru_cache(maxsize=1024)  # most of a class's cells are the handout's
def _share_words(text: str, other: str) -> bool:
    matcher = SequenceMatcher(None, text.split(), other.split(), autojunk=False)
    return matcher.quick_ratio() > 0.8 and matcher.ratio() > 0.8
