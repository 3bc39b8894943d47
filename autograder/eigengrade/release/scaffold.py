"""Making a course folder, and a new assignment in one. Neither overwrites anything."""

import re
from pathlib import Path

from eigengrade import files
from eigengrade.course import SHARED, Course, installed_course
from eigengrade.errors import UserError

TEMPLATE_NAME = "newassignment"
GITIGNORE = "dist/\ndata/votes-2019/\n__pycache__/\n.ipynb_checkpoints/\n.OTTER_LOG\n"


def init_course(folder: Path) -> None:
    source = installed_course()
    course = {"otter_config.json": (source / "otter_config.json").read_bytes()}
    for part in ("solutions", "data"):
        course |= {f"{part}/{name}": content for name, content in files.read_tree(source / part).items()}
    _write_new(folder, {name: content for name, content in course.items() if "/votes-2019/" not in name})
    if not (folder / ".gitignore").exists():
        files.write(folder / ".gitignore", GITIGNORE)


def new_assignment(course: Course, name: str) -> Path:
    if not re.fullmatch(r"[A-Za-z0-9][\w-]*", name) or name == SHARED:
        raise UserError(f"'{name}' cannot name an assignment. Use letters, digits, - and _, such as least-squares.")
    if (folder := course.root / "solutions" / name).exists():
        raise UserError(f"{folder} already exists. Choose another name.")
    template = files.read_tree(installed_course() / "template")
    _write_new(
        folder,
        {
            file.replace(TEMPLATE_NAME, name): content.replace(
                f"name: {TEMPLATE_NAME}".encode(), f"name: '{name}'".encode()
            )
            for file, content in template.items()
        },
    )
    return course.master(name)


def _write_new(folder: Path, contents: dict[str, bytes]) -> None:
    if existing := [name for name in contents if (folder / name).exists()]:
        raise UserError(f"{folder / existing[0]} already exists, so nothing was written. Choose another folder.")
    files.write_tree(folder, contents)
