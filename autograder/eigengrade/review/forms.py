"""From what a marker submits to decisions."""

import math
import secrets
from collections.abc import Iterator
from typing import Any

from eigengrade.decisions.rubric import rubric_of
from eigengrade.decisions.store import EXTRA_CREDIT, Item, Key, Mark, Ruling
from eigengrade.errors import UserError
from eigengrade.review.desk import Desk
from eigengrade.sheets import parse_number

Changes = Iterator[tuple[Key, Any]]


class Form:
    def __init__(self, fields: dict[str, list[str]]) -> None:
        self._fields = fields

    def __getitem__(self, name: str) -> str:
        return "\n".join((self.all(name) or [""])[-1].strip().splitlines())

    def all(self, name: str) -> list[str]:
        return self._fields.get(name, [])

    def number(self, name: str, least: float = -math.inf, most: float = math.inf) -> float | None:
        number = parse_number(self[name].replace("−", "-"))
        if self[name] and (number is None or not least <= number <= round(most, 5)):
            bounds = f" from {least:g} to {most:g}" if math.isfinite(most) else ""
            raise UserError(f"The points should be a number{bounds}, and not '{self[name]}'.")
        return number


def submit(desk: Desk, who: str, form: Form) -> int:
    """Returns the batch, by which it can be undone."""
    for written in desk.run.outline.written:
        if written.name == form["question"] and (form["do"] == "item" or form.all("item")):
            desk.decisions.adopt_rubric(written.name, rubric_of(written, desk.decisions))
    with desk.decisions.transaction():
        if form["do"] == "undo":
            return desk.decisions.undo(who, int(form["batch"]))
        changes = {"mark": _marks, "item": _item, "question": _ruling, "submission": _removal}[form["do"]](desk, form)
        return desk.decisions.decide(who, changes, int(form["seen"]))


def _marks(desk: Desk, form: Form) -> Changes:
    question, outline = form["question"], desk.run.outline
    bounds = () if question == EXTRA_CREDIT else (0, outline.markable[question])
    points, items, comment = form.number("points", *bounds), tuple(form.all("item")), form["comment"]
    if points is not None and not comment and all(written.name != question for written in outline.written):
        raise UserError("Give a reason, which the student will read.")
    if not form.all("member"):
        raise UserError("Tick the students that this is for.")
    for handle, _, version in (member.partition(" ") for member in form.all("member")):
        mark = Mark(points, items, comment, version) if points is not None or items or comment else None
        yield Key("mark", question, desk.standings[handle].student.id), mark


def _item(desk: Desk, form: Form) -> Changes:
    if all(written.name != form["question"] for written in desk.run.outline.written):
        raise KeyError(form["question"])
    points, item = form.number("points"), None
    if not form["delete"]:
        if points is None or not form["text"]:
            raise UserError("A rubric item needs points and a text.")
        item = Item(form["text"], points)
    yield Key("item", form["question"], form["name"] or secrets.token_hex(4)), item


def _ruling(desk: Desk, form: Form) -> Changes:
    verdict = {"dropped": "dropped", "given": "given", "counts": ""}[form["verdict"]]
    if form["question"] not in desk.run.outline.markable:
        raise KeyError(form["question"])
    yield Key("question", form["question"]), Ruling(verdict, form["reason"]) if verdict else None


def _removal(desk: Desk, form: Form) -> Changes:
    key = Key("submission", "", desk.standings[form["member"]].student.id)
    yield key, None if form["restore"] else Ruling("removed", form["reason"])
