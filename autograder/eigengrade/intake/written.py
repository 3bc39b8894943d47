"""Finding written answers by the prompts around them, since cell ids and tags do not survive editing."""

import re
from collections import Counter
from difflib import SequenceMatcher
from functools import lru_cache

from eigengrade.intake.parts import parts_of
from eigengrade.program.cells import Cell
from eigengrade.results import Written, WrittenAnswer, digest

MAX_ANSWER = 20_000  # characters, in its plain text
PLACEHOLDER = re.compile(r"(?:(?<![_*])[_*]+)?Type your answer here, replacing this text\.?[_*]*")
MARKER = re.compile(r"<!-- (BEGIN|END) QUESTION -->")
BEGIN, END = "<!-- BEGIN QUESTION -->", "<!-- END QUESTION -->"

Piece = tuple[Cell, str]  # a cell, and the part of its text that the student wrote


def find_answers(
    cells: list[Cell], files: dict[str, bytes], questions: list[Written], handout: list[Cell]
) -> list[WrittenAnswer]:
    """An answer is what was added to its prompt, and the cells from there to where the handout goes on."""
    texts, given = list(map(_text, cells)) if questions else [], {_text(cell) for cell in handout}
    prompts = [MARKER.sub("", question.prompt).strip() for question in questions]
    begins, handout_begins = ([i for i, cell in enumerate(some) if BEGIN in cell.source] for some in (cells, handout))
    answers, seen = [], Counter[str]()
    for number, (question, prompt) in enumerate(zip(questions, prompts, strict=True)):
        starts = [index for index, text in enumerate(texts) if prompt and prompt in text]
        starts = starts or [
            index for index, text in enumerate(texts) if prompt and _alike(text, prompt) and text not in given
        ]
        if prompts.count(prompt) > 1 or not starts:  # then only its place in the notebook tells
            by_marker = begins[number : number + 1] if len(begins) == len(questions) else []
            starts = (
                [i for i in starts if by_marker and i >= by_marker[0]][:1] or by_marker or starts[seen[prompt] :][:1]
            )
        seen[prompt] += 1
        opening = handout_begins[number] if len(handout_begins) == len(questions) else 0
        following = next((handout[i:] for i in range(opening + 1, len(handout)) if END in handout[i].source), [])
        pieces = [piece for start in starts for piece in _after(cells[start:], prompt, given, following)]
        answers.append(_answer(question.name, pieces, files))
    return answers


def marked_answers(cells: list[Cell], files: dict[str, bytes]) -> list[WrittenAnswer]:
    """A plain Otter zip does not list its written questions, so show what lies between Otter's markers."""
    regions: list[list[Piece]] = []
    inside = False
    for cell in cells:
        if markers := MARKER.findall(cell.source):
            inside = markers[-1] == "BEGIN"
            regions += [[]] * inside
        if inside:
            regions[-1].append((cell, _text(cell)))
    return [_answer(f"question {number}", region, files) for number, region in enumerate(regions[:100], 1)]


def _answer(name: str, pieces: list[Piece], files: dict[str, bytes]) -> WrittenAnswer:
    once = list({(text, cell.place if cell.is_code else ""): (cell, text) for cell, text in pieces}.values())
    parts = [part for cell, text in once for part in parts_of(cell, files, text)]
    text = re.sub(r"data:image/[\w+]+;base64,[\w+/=]+", "(a picture)", "\n\n".join(text for _, text in once if text))
    media = [
        part.content
        for part in parts
        if part.kind not in ("markdown", "code")
        or len(part.content) != len(text) > MAX_ANSWER
        or "data:" in part.content
    ]
    media += [image for part in parts for image in part.images.values()]
    cut = f"\n\n({len(text) - MAX_ANSWER:,} more characters are in the notebook.)" * (len(text) > MAX_ANSWER)
    return WrittenAnswer(name, text[:MAX_ANSWER] + cut, parts, digest(*media))


def _after(cells: list[Cell], prompt: str, given: set[str], following: list[Cell]) -> list[Piece]:
    prompt_lines = {line.strip() for line in prompt.splitlines() if line.strip()}
    added = "" if _text(cells[0]) in given else _text(cells[0]).replace(prompt, "")
    pieces = [(cells[0], "\n".join(line for line in added.splitlines() if line.strip() not in prompt_lines).strip())]
    # Otter's marker ends it. If that was deleted, the first cell of the rest of the handout does.
    marked = next((cell for cell in cells[1:] if MARKER.search(cell.source)), None)
    ends = marked if marked and END in marked.source else None
    later = [text for cell in following if (text := _text(cell))]
    for cell in cells[1:]:
        text = _text(cell)
        if cell is ends:
            before, _, after = cell.source.partition(END)
            pieces.append((cell, PLACEHOLDER.sub("", before).strip()))
            if after.strip():
                break
            ends = None  # a cell with the marker alone shows nothing, so students also write below it
            continue
        if not ends and (text in later or not cell.is_code and any(_alike(text, other) for other in later)):
            break
        pieces.append((cell, "" if text in given and (not cell.is_code or "..." in text) else text))
    return pieces


def _text(cell: Cell) -> str:
    text = MARKER.sub("", cell.source.replace("\r\n", "\n"))
    return (PLACEHOLDER.sub("", text) if "Type your" in text else text).strip()


def _alike(text: str, other: str) -> bool:
    return len(other) / 3 < len(text) < len(other) * 3 and _share_words(text, other)


@lru_cache(maxsize=1024)  # most of a class's cells are the handout's
def _share_words(text: str, other: str) -> bool:
    matcher = SequenceMatcher(None, text.split(), other.split(), autojunk=False)
    return matcher.quick_ratio() > 0.8 and matcher.ratio() > 0.8
