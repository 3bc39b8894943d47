"""The downloads of Blackboard and Brightspace, which hold every attempt. The last one with a notebook counts."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

from eigengrade.intake.archives import File, Upload
from eigengrade.results import Student

BLACKBOARD = re.compile(r"(?P<start>[^/]+)_attempt_(?P<time>\d{4}(-\d\d){5})(_(?P<file>.+)|\.txt)")
BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>[^/]+?) ?- (?P<time>\w{3,9}\.? \d\d?, \d{4} \d\d?[:_]?\d\d [AP]M)( - |/)(?P<file>.+)"
)
RECEIPT = re.compile(r"Name: *(?P<name>.*?) *\((?P<id>[^()]+)\)\s*$", re.MULTILINE)


def blackboard(files: list[File]) -> list[Upload]:
    matches = [(match, file) for file in files if (match := BLACKBOARD.fullmatch(file.name))]
    # Both the assignment's name and a username may hold underscores. The receipts, or what all names share, tell.
    receipts = {
        match["start"]: found
        for match, file in matches
        if not match["file"] and file.size < 2**20 and (found := RECEIPT.search(file.read().decode(errors="replace")))
    }
    words = [match["start"].split("_") for match, _ in matches]
    shared = next((i for i, column in enumerate(zip(*words, strict=False)) if len(set(column)) > 1), None)

    def student(match: re.Match[str]) -> Student:
        receipt, own = receipts.get(match["start"]), match["start"].split("_")
        id = receipt["id"] if receipt else "_".join(own[min(shared or len(own), len(own) - 1) :])
        at = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S").isoformat()
        return Student(id, receipt["name"] if receipt else "", "blackboard", [id], at, attempt=at)

    return _latest(matches, student)


def brightspace(files: list[File]) -> list[Upload]:
    def student(match: re.Match[str]) -> Student:
        month, day, year, clock, half = re.sub(r"[.,:_]", "", match["time"]).split()
        at = datetime.strptime(f"{month[:3]} {day} {year} {clock:0>4} {half}", "%b %d %Y %I%M %p").isoformat()
        return Student(match["id"], unicodedata.normalize("NFC", match["name"]), "brightspace", [], at, attempt=at)

    return _latest([(match, file) for file in files if (match := BRIGHTSPACE.fullmatch(file.name))], student)


def _latest(matches: list[tuple[re.Match[str], File]], student_of: Callable[[re.Match[str]], Student]) -> list[Upload]:
    attempts: dict[str, dict[str, Upload]] = defaultdict(dict)
    for match, file in matches:
        student = student_of(match)
        upload = attempts[student.id].setdefault(student.attempt, Upload(student, []))
        upload.files.extend([replace(file, name=match["file"])] if match["file"] else [])
    uploads = []
    for by_time in attempts.values():
        ordered = [by_time[time] for time in sorted(by_time)]
        last = next((upload for upload in reversed(ordered) if any(map(_is_work, upload.files))), ordered[-1])
        # A helper or a picture may have come in an attempt of its own.
        others = {file.name: file for upload in ordered for file in upload.files if not _is_work(file)}
        uploads.append(Upload(last.student, [*filter(_is_work, last.files), *others.values()]))
    return uploads


def _is_work(file: File) -> bool:
    return bool(re.search(r"\.(ipynb|zip)\b", file.name, re.IGNORECASE))
