"""What `build` put beside this package: the guide to the questions, and their public cases."""

import hashlib
import json
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from .diagnosis import GUIDE

HANDOUT = "handout.json"
HOME = Path(__file__).absolute().parents[1]  # the handout's folder


def guide() -> dict[str, Any]:
    return json.loads(Path(__file__).with_name(GUIDE).read_bytes())


def handout() -> dict[str, Any]:
    """Its files, its cells and the names that they make, its written questions and its limits."""
    return json.loads(Path(__file__).with_name(HANDOUT).read_bytes())


def public_cases(question: str) -> list[Any] | None:
    """Shaped like Otter's, which takes seconds to import and is not in a browser. None for doctests."""
    path, cases = HOME / "tests" / f"{question}.py", list[Any]()
    source = path.read_text(encoding="utf-8") if path.exists() else "OK_FORMAT = False"

    def test_case(name: str | None = None, failure_message: str | None = None, **options: Any) -> Any:
        def add(function: Any) -> None:
            body, default = SimpleNamespace(test_func=function), f"{question} - {len(cases) + 1}"
            cases.append(SimpleNamespace(name=name or default, body=body, failure_message=failure_message))

        return add

    names: dict[str, Any] = {"test_case": test_case}
    exec(source.replace("from otter.test_files import test_case", ""), names)
    return None if names["OK_FORMAT"] else cases


def digest(content: bytes) -> str:
    """By which a cell or a file of the handout is recognised."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n").strip()).hexdigest()[:12]
