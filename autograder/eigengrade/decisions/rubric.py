"""A written question's rubric: it starts from the master's model answer, and then belongs to the staff."""

import functools
import re

from eigengrade.decisions.store import Decisions, Item, Mark
from eigengrade.results import Written

_NUMBER = r"[+−-]?\d+(?:\.\d+)?"
# "2: text", "+2 text", "2 points: text" or "(2 pts) text", at the start of a line or of a sentence.
_ITEM = re.compile(
    rf"(?:^\s*(?:[-*] +)?|(?<=[.;] )|(?<=\* ))[(\[]?"
    rf"(?P<points>{_NUMBER}(?=:| ?(?:points?|pts?|marks?)\b)|[+−]\d+(?:\.\d+)?)"
    r"(?: ?(?:points?|pts?|marks?)\b)?[)\]]?\s*[:–—-]?\s+",
    re.MULTILINE,
)


def rubric_of(question: Written, decisions: Decisions) -> dict[str, Item]:
    items = decisions.items(question.name)
    return _from_master(question.rubric, question.points) if items is None else items


def points_of(mark: Mark | None, rubric: dict[str, Item], most: float) -> float | None:
    """Items that only deduct start from full marks."""
    if not mark or mark.points is not None:
        return mark.points if mark else None
    if not (chosen := [rubric[name].points for name in mark.items if name in rubric]):
        return None
    start = most if max(item.points for item in rubric.values()) <= 0 else 0
    return round(max(0.0, min(start + sum(chosen), most or float("inf"))), 5)


@functools.cache
def _from_master(text: str, points: float) -> dict[str, Item]:
    text = re.split(r"(?i)\brubric\b[.:]?", text, maxsplit=1)[-1].lstrip("*_ ")
    starts = list(_ITEM.finditer(text))
    ends = [match.start() for match in starts[1:]] + [len(text)]
    items = [
        Item(
            " ".join(text[match.end() : end].split("\n\n")[0].split()).rstrip(".;"),
            float(match["points"].replace("−", "-")),
        )
        for match, end in zip(starts, ends, strict=False)
    ]
    return {f"master {number}": item for number, item in enumerate(items or [Item("Right", points)], 1)}
