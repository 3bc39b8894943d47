"""What a cell showed in Jupyter, as parts that a page can render. Whatever is left out is said to be."""

import base64
import mimetypes
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from eigengrade.intake.notebooks import at, texts
from eigengrade.program.cells import Cell
from eigengrade.results import Part

MAX_TEXT = 200_000  # characters
MAX_IMAGE = 15 * 2**20
IMAGES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
_ANSI = re.compile(r"\x1b\[[\d;]*[A-Za-z]")


def parts_of(cell: Cell, files: dict[str, bytes], source: str | None = None) -> list[Part]:
    """`files` are the upload's. `source` replaces the cell's own text."""
    source = cell.source if source is None else source
    if cell.is_code:
        outputs = found if isinstance(found := at(cell.node, "outputs"), list) else []
        return [*_text("code", source), *(part for output in outputs for part in _output(output))]
    if at(cell.node, "cell_type") == "raw":
        return list(_text("text", source))
    return [Part("markdown", source, dict(_images(cell, source, files)))] if source.strip() else []


def _images(cell: Cell, source: str, files: dict[str, bytes]) -> Iterator[tuple[str, str]]:
    """By file name, since a path on the student's machine rarely survives the upload."""
    attachments = found if isinstance(found := at(cell.node, "attachments"), dict) else {}
    for name, bundle in attachments.items():
        if address := _address(bundle):
            yield f"attachment:{name}", address
    for path, data in files.items() if "![" in source or "<img" in source else ():
        name, kind = path.rpartition("/")[2], mimetypes.guess_type(path)[0]
        if kind in IMAGES and len(data) <= MAX_IMAGE and (name in source or quote(name) in source):
            yield path, f"data:{kind};base64,{base64.b64encode(data).decode()}"


def _output(output: Any) -> Iterator[Part]:
    data = found if isinstance(found := at(output, "data"), dict) else {}
    plain = "".join(texts(at(output, "text")) or texts(data.get("text/plain")))
    needs_scripts = any("vnd." in kind or "javascript" in kind for kind in data) or "<script" in "".join(
        texts(data.get("text/html"))
    )
    if error := "".join(texts(at(output, "ename"))):
        yield from _text("error", f"{error}: {''.join(texts(at(output, 'evalue')))}")
    elif address := _address(data):
        yield Part("image", address)
    elif any(kind in data for kind in IMAGES):
        yield Part("notice", f"A picture of more than {MAX_IMAGE >> 20} MB is not shown.")
    elif (html := "".join(texts(data.get("text/html")))) and ("<table" in html or not needs_scripts):
        yield from _text("html", html)
    elif markdown := "".join(texts(data.get("text/markdown") or data.get("text/latex"))):
        yield from _text("markdown", markdown)
    elif needs_scripts:
        yield Part(
            "notice", "An interactive output, such as a widget or a Plotly figure, is not shown: it needs scripts."
        )
    else:
        yield from _text("text", _ANSI.sub("", plain))


def _address(bundle: Any) -> str:
    for kind in IMAGES:
        if (text := "".join(texts(at(bundle, kind)))) and len(text) < MAX_IMAGE * 4 / 3:
            encoded = base64.b64encode(text.encode(errors="replace")).decode() if "<svg" in text else text
            return f"data:{kind};base64,{re.sub('[^A-Za-z0-9+/=]', '', encoded)}"
    return ""


def _text(kind: str, text: str) -> Iterator[Part]:
    if text.strip():
        yield Part(kind, text[:MAX_TEXT].encode(errors="replace").decode())
    if len(text) > MAX_TEXT:
        yield Part("notice", f"{len(text) - MAX_TEXT:,} more characters are not shown.")
