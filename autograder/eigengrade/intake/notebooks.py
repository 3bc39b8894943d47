"""Reading a notebook leniently: only cell types and sources have to make sense."""

import json
import re
from importlib.util import decode_source
from typing import Any

from eigengrade.errors import NotGradable
from eigengrade.program.cells import Cell

MAX_NOTEBOOK = 60 * 2**20
MAX_JSON_ITEMS = 8_000_000
MAX_CELLS = 5_000
MAX_CODE = 1_000_000  # characters

_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)


def read_notebook(name: str, data: bytes) -> tuple[list[Cell], str | None]:
    """The cells, and the assignment that Otter's metadata says the notebook is for."""
    if not data.strip():
        raise NotGradable("unreadable", f"{name} is empty.")
    if len(data) > MAX_NOTEBOOK or _has_too_many_items(data):
        raise NotGradable("too large", f"{name} is too large to read. Clear its outputs and hand it in again.")
    try:
        notebook = json.loads(data, strict=False)
    except (ValueError, RecursionError) as error:
        raise NotGradable(
            "unreadable", f"{name} is not a whole notebook: it is cut off or damaged ({error})."
        ) from None
    if not isinstance(found := at(notebook, "cells"), list):
        raise NotGradable("unreadable", f"{name} is JSON, but it holds no notebook cells.")
    if len(found) > MAX_CELLS:
        raise NotGradable("too large", f"{name} has more than {MAX_CELLS:,} cells.")
    cells = [_cell(number, cell) for number, cell in enumerate(found, 1) if not _ignored(cell)]
    return _bounded(name, cells), at(notebook, "metadata", "otter", "assignment_name")


def read_script(name: str, data: bytes) -> list[Cell]:
    try:
        return _bounded(name, [Cell("cell 1", decode_source(data))])
    except (SyntaxError, UnicodeError) as error:
        raise NotGradable("unreadable", f"{name} is not saved as UTF-8 text ({error}).") from None


def _has_too_many_items(data: bytes) -> bool:
    """Each becomes an object in memory. Punctuation in printed text does not, but takes longer to tell apart."""

    def too_many(text: bytes) -> bool:
        return text.count(b",") + 3 * (text.count(b"[") + text.count(b"{")) > MAX_JSON_ITEMS

    return too_many(data) and (data.count(b'"') > 2 * MAX_JSON_ITEMS or too_many(_STRING.sub(b"", data)))


def _cell(number: int, cell: Any) -> Cell:
    source = "".join(texts(at(cell, "source"))).encode(errors="replace").decode()
    checks = texts(at(cell, "metadata", "otter", "tests"))
    return Cell(f"cell {number}", source, at(cell, "cell_type") == "code", checks, cell)


def _ignored(cell: Any) -> bool:
    return "otter_ignore" in texts(at(cell, "metadata", "tags")) or bool(at(cell, "metadata", "otter", "ignore"))


def _bounded(name: str, cells: list[Cell]) -> list[Cell]:
    if sum(len(cell.source) for cell in cells if cell.is_code) > MAX_CODE:
        raise NotGradable("too large", f"{name} holds more than {MAX_CODE:,} characters of code.")
    return cells


def at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def texts(value: Any) -> list[str]:
    return [text for text in (value if isinstance(value, list) else [value]) if isinstance(text, str)]
