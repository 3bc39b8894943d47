"""Each screen's address and what it shows. A form is posted to the screen that it is on, which comes back renewed."""

import functools
import getpass
import time
from itertools import groupby, islice
from typing import Any
from urllib.parse import unquote, urlencode

import jinja2

from eigengrade.decisions.rubric import rubric_of
from eigengrade.decisions.store import FROM_THE_MASTER, Conflict, Key
from eigengrade.errors import UserError
from eigengrade.report import pages
from eigengrade.report.attention import MISSING_MARKS, needs_attention
from eigengrade.report.troubles import held_for
from eigengrade.results import Student, digest
from eigengrade.review.access import Guarded
from eigengrade.review.desk import Desk, Pile, what_was_said
from eigengrade.review.forms import Form, submit

DOWNLOADS = ("grades.csv", "gradebook.csv", "feedback.zip", "marks.csv")
PRESENT_SECONDS = 120
HISTORY_PAGE = 100
GONE = "That is not in this grading folder any more. Go back to the overview."


class Screen(Guarded):
    template = ""

    @property
    def desk(self) -> Desk:
        return self.settings["desk"]

    @property
    def who(self) -> str:
        return unquote(self.get_cookie("eigengrade-marker") or "").strip() or getpass.getuser()

    @functools.cached_property
    def hides_names(self) -> bool:
        return bool(self.get_cookie("eigengrade-anonymous"))

    def label(self, student: Student) -> str:
        return f"Student {digest(student.id)[1:6]}" if self.hides_names else student.name or student.id

    def values(self) -> dict[str, Any]:
        return {}

    def get(self) -> None:
        self.desk.refresh()
        try:
            self.write(self._page(self.template, **self.values()))
        except KeyError, ValueError:
            self.refuse(404, GONE)

    def post(self) -> None:
        self.desk.refresh()
        form = Form({name: self.get_body_arguments(name, strip=False) for name in self.request.body_arguments})
        try:
            self.set_header("Batch", submit(self.desk, self.who, form))
        except Conflict as conflict:
            self.set_status(409)
            self.set_header("Seen", self.desk.decisions.latest)
            self.write(self._page("conflict.html", change=conflict.change))
        except UserError as error:
            self.refuse(400, str(error))
        except KeyError, ValueError:
            self.refuse(400, GONE)
        else:
            self.get()

    def _page(self, template: str, **values: Any) -> str:
        common = {"screen": self, "desk": self.desk, "outline": self.desk.run.outline, "Key": Key}
        return _environment().get_template(template).render(common | values, publisher=self.settings["publisher"])


class Overview(Screen):
    template = "overview.html"

    def values(self) -> dict[str, Any]:
        desk = self.desk
        standings = list(desk.standings.values())
        return {
            "piles": {name: desk.piles(name) for name in desk.run.outline.markable},
            "standings": standings if self.hides_names else sorted(standings, key=lambda s: self.label(s.student)),
            "attention": [g for g in needs_attention(standings, set(desk.run.ids), []) if g.title != MISSING_MARKS],
            "downloads": [name for name in DOWNLOADS if (desk.folder.path / name).exists()],
        }


class Marking(Screen):
    template = "marking.html"

    def values(self) -> dict[str, Any]:
        name, outline = self.get_query_argument("question", strip=False), self.desk.run.outline
        piles, others = self.desk.piles(name), self._others(name)
        values = {"name": name, "piles": piles, "left": sum(pile.needs_marking for pile in piles)}
        if not piles:
            return values
        index = self._position(piles, others)
        pile, line = piles[index], piles[index].members[piles[index].first]
        self.settings["markers"][self.browser] = self.who, name, pile.first, time.monotonic()
        samples = {handle: self.desk.record(handle).result for handle in islice(pile.members, 3)}
        written = next((question for question in outline.written if question.name == name), None)
        return values | {
            "index": index,
            "pile": pile,
            "line": line,
            "also_here": others.get(pile.first),
            "samples": samples,
            "written": written,
            "rubric": written and rubric_of(written, self.desk.decisions),
        }

    def _position(self, piles: list[Pile], others: dict[str, str]) -> int:
        at = self.get_query_argument("at", "")
        index = next((index for index, pile in enumerate(piles) if at in pile.members), -1)
        if index >= 0 and not self.get_query_argument("unmarked", ""):
            return index
        ahead = (position % len(piles) for position in range(index + 1, index + 1 + len(piles)))
        return next((i for i in ahead if piles[i].needs_marking and piles[i].first not in others), max(index, 0))

    def _others(self, name: str) -> dict[str, str]:
        """Which answers other markers have open."""
        return {
            handle: who
            for browser, (who, question, handle, when) in self.settings["markers"].items()
            if browser != self.browser and question == name and time.monotonic() - when < PRESENT_SECONDS
        }


class Person(Screen):
    template = "person.html"

    def values(self) -> dict[str, Any]:
        handle = self.get_query_argument("at")
        result = held_for(self.desk.troubles, self.desk.record(handle)).result
        return pages.student_values(self.desk.standings[handle], result, self.desk.run.outline, True) | {
            "handle": handle,
            "editable": True,
        }


class Notebook(Screen):
    template = "notebook.html"

    def values(self) -> dict[str, Any]:
        student = self.desk.standings[self.get_query_argument("at")].student
        return {"title": f"{self.label(student)}: notebook", "cells": self.desk.folder.notebook(student.id) or []}


class History(Screen):
    template = "history.html"

    def values(self) -> dict[str, Any]:
        at, before = self.get_query_argument("at", ""), float(self.get_query_argument("before", "inf"))
        changes = (
            change
            for change in reversed(self.desk.decisions.log)
            if (not at or digest(change.key.subject) == at) and FROM_THE_MASTER < change.batch < before
        )
        batches = [list(batch) for _, batch in islice(groupby(changes, lambda change: change.batch), HISTORY_PAGE)]
        return {"batches": batches, "at": at, "has_more": len(batches) == HISTORY_PAGE}


class Download(Guarded):
    async def get(self, name: str) -> None:
        publisher, path = self.settings["publisher"], self.settings["desk"].folder.path / name
        await publisher.publish()
        if publisher.problem or not path.exists():
            self.refuse(409, f"{name} could not be brought up to date. {publisher.problem}")
        self.set_header("Content-Type", "application/octet-stream")
        self.set_header("Content-Disposition", f'attachment; filename="{name}"')
        self.write(path.read_bytes())


ROUTES: list[Any] = [
    ("/", Overview),
    ("/mark", Marking),
    ("/student", Person),
    ("/notebook", Notebook),
    ("/history", History),
    (f"/download/({'|'.join(DOWNLOADS)})", Download),
]


@functools.cache
def _environment() -> jinja2.Environment:
    """The reports' own, in which our base.html comes first."""
    reports = pages.environment()
    loaders = [jinja2.PackageLoader(__package__), jinja2.PackageLoader(pages.__package__)]
    environment = reports.overlay(loader=jinja2.ChoiceLoader(loaders))
    environment.filters = reports.filters | {"handle": digest, "said": what_was_said}
    environment.globals = reports.globals | {"link": lambda path, **query: f"{path}?{urlencode(query)}"}
    return environment
