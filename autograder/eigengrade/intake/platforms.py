"""The bulk downloads of Canvas, Moodle, Gradescope, Blackboard and Brightspace, recognised by their file names."""

import math
import re
import statistics
import unicodedata
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import yaml

from eigengrade.errors import UserError
from eigengrade.intake.archives import File, Upload
from eigengrade.intake.attempts import blackboard, brightspace
from eigengrade.results import Student

GRADESCOPE_METADATA = "submission_metadata.yml"
MOODLE = re.compile(r"(?P<name>[^/]*?)(_(?P<id>\d+))?_+assignsubmission_(file|onlinetext)(_?/|_)(?P<file>.+)")
CANVAS_ANONYMOUS = re.compile(r"(?P<late>LATE_)?anon_(?P<id>\w+?)_(?P<number>\d+)_(?P<file>.+)", re.IGNORECASE)
CANVAS_AFTER_NAME = re.compile(
    r"_(?P<late>LATE_)?(?P<id>[1-9]\d*)_((?P<number>[1-9]\d*)_(?P<file>.+)|(?P<entry>(text|link)\.html))", re.IGNORECASE
)
CANVAS_QUIZ = re.compile(r"(?P<name>[^\s.()]*?)(?P<id>\d+)_question_\d+_(?P<number>\d+)_(?P<file>.+)")
CANVAS_SUFFIX = re.compile(r"-(\d{1,2}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=(\.tar)?\.\w+$)")
OTTER_TIMESTAMP = re.compile(r"_\d{4}_\d\d_\d\dT\d\d_")


def recognise(files: list[File], roster: Collection[str]) -> list[Upload]:
    """Empty when the files are not a platform's download."""
    return _gradescope(files) or _moodle(files) or blackboard(files) or brightspace(files) or _canvas(files, roster)


def plain(files: list[File]) -> list[Upload]:
    """Each file or subfolder is a submission. Those that differ only in their extension belong together."""
    groups = defaultdict(list)
    for file in files:
        top, in_folder, rest = file.name.partition("/")
        if in_folder and top not in ("", ".."):
            groups[top].append(replace(file, name=rest))
        else:
            groups[re.sub(r"(?<=.)(\.ipynb)?\.\w+$", "", file.name)].append(file)
    return [Upload(Student(name), group) for name, group in groups.items()]


def _gradescope(files: list[File]) -> list[Upload]:
    if not (metadata := next((file for file in files if file.name == GRADESCOPE_METADATA), None)):
        return []
    try:
        # All values as text, so that student numbers keep their leading zeros.
        text = re.sub(rb"(?m)^(\.\.\.|---)\s*$", b"", metadata.read())
        records = dict(yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)))
    except (yaml.YAMLError, TypeError, ValueError) as error:
        raise UserError(f"{GRADESCOPE_METADATA} is damaged, so export the submissions again: {error}") from None
    folders = {upload.student.id: upload.files for upload in plain([f for f in files if f is not metadata])}
    uploads = []
    for folder in {**records, **folders}:
        record = records.get(folder) or {}
        for person in record.get(":submitters") or [{}]:  # each member of a group gets a row
            aliases = [
                value for key in (":sid", ":email") if (value := person.get(key, "").strip()) not in ("", "~", "null")
            ]
            student = Student(next(iter(aliases), folder), person.get(":name", ""), "gradescope", aliases)
            student.submitted, student.flagged = _iso_time(record.get(":created_at", "")), _was_flagged(record)
            # The latest of all, since a student may go back to an earlier submission.
            attempts = [record, *(entry for entry in record.get(":history") or [] if isinstance(entry, dict))]
            student.attempt = max(_iso_time(entry.get(":created_at", "")) for entry in attempts)
            uploads.append(Upload(student, folders.get(folder, [])))
    return uploads


def _iso_time(text: str) -> str:
    return re.sub(r"^(\S+) ([\d:]+)(\.\d+)? ?", r"\1T\2", text).replace("Z", "+00:00")


def _was_flagged(record: Any) -> bool:
    for key in (":results", "extra_data", "grader_fault"):
        record = record.get(key) if isinstance(record, dict) else None
    return record == "true"


def _moodle(files: list[File]) -> list[Upload]:
    uploads: dict[tuple[str, str], Upload] = {}
    others = []
    for file in files:
        if match := MOODLE.fullmatch(file.name):
            name = unicodedata.normalize("NFC", match["name"])
            student = Student(match["id"] or name, name, "moodle")
            uploads.setdefault((student.id, name), Upload(student, [])).files.append(replace(file, name=match["file"]))
        else:
            others.append(file)
    return [*uploads.values(), *plain(others)] if uploads else []


@dataclass
class _CanvasName:
    name: str
    id: str
    late: bool
    attachment: int  # 0 for a text entry or a link
    file: str


def _canvas(files: list[File], roster: Collection[str]) -> list[Upload]:
    readings = {top: _canvas_readings(top) for top in (file.name.partition("/")[0] for file in files)}
    certain = [found[0].attachment for found in readings.values() if len(found) == 1 and found[0].attachment]

    def likelihood(reading: _CanvasName) -> tuple[Any, ...]:
        """Attachment ids are close to each other in one assignment, and user ids are rarely tiny."""
        distance = abs(math.log((reading.attachment or 1) / statistics.median(certain))) if certain else 0
        return reading.id in roster, reading.late, -distance, len(reading.id) > 2

    chosen = {top: max(found, key=likelihood) for top, found in readings.items() if found}
    owners = {(reading.id, reading.name) for reading in chosen.values()}
    attachments = [reading.attachment for reading in chosen.values() if reading.attachment]
    # Names like ann_2026_10_hw.ipynb fit the pattern too, but then ids or attachment numbers repeat.
    repeats = len(owners) > len(dict(owners)) or len(attachments) > len(set(attachments))
    if repeats or 2 * len(chosen) < len(readings) or (len(owners) == 1 < len(attachments) and max(attachments) <= 31):
        return []
    uploads: dict[str, Upload] = {}
    others = []
    for file in files:
        top, slash, rest = file.name.partition("/")
        if not (reading := chosen.get(top)):
            others.append(file)
            continue
        upload = uploads.setdefault(reading.id, Upload(Student(reading.id, reading.name, "canvas"), []))
        upload.student.late |= reading.late
        upload.student.attempt = max(upload.student.attempt, f"{reading.attachment:020}" if reading.attachment else "")
        upload.student.downloaded += [top] * (top not in upload.student.downloaded and not slash)
        upload.files.append(replace(file, name=reading.file + slash + rest))
    return [*map(_without_suffixes, uploads.values()), *plain(others)] if uploads else []


def _canvas_readings(text: str) -> list[_CanvasName]:
    """All the ways to split a name such as team_3_4821_990173_hw.ipynb."""
    if match := CANVAS_ANONYMOUS.fullmatch(text):
        return [_CanvasName("", match["id"], bool(match["late"]), int(match["number"]), match["file"])]
    readings = []
    if quiz := CANVAS_QUIZ.fullmatch(unicodedata.normalize("NFC", text)):  # whose name may itself end in digits
        digits = quiz["id"]
        cuts = (cut for cut in range(len(digits)) if digits[cut] != "0")
        return [
            _CanvasName(quiz["name"] + digits[:cut], digits[cut:], False, int(quiz["number"]), quiz["file"])
            for cut in cuts
        ]
    for at in (index for index, character in enumerate(text) if character == "_"):
        name = unicodedata.normalize("NFC", text[:at])
        match = None if OTTER_TIMESTAMP.match(text, at) else CANVAS_AFTER_NAME.fullmatch(text, at)
        if match and re.fullmatch(r"[^\s.()-]*", name) and name == name.lower():
            file = match["file"] or match["entry"]
            readings.append(_CanvasName(name, match["id"], bool(match["late"]), int(match["number"] or 0), file))
    return readings


def _without_suffixes(upload: Upload) -> Upload:
    """Canvas renames a resubmitted helpers.py to helpers-1.py, which the notebook could no longer import."""
    files = {file.name: file for file in upload.files}
    for file in upload.files:
        original = CANVAS_SUFFIX.sub("", file.name)
        if original not in files and not original.endswith((".ipynb", ".zip")):
            files[original] = replace(file, name=original)
            if original.endswith(".py"):  # a data file may really be called data-1.csv, so that keeps both names
                del files[file.name]
    return Upload(upload.student, list(files.values()))
