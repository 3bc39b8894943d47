"""Finding out which notebook this kernel belongs to. A wrong guess would hand in the wrong work, so none is made."""

import json
import os
import re
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

PRESS_SAVE = """
const mac = navigator.platform.startsWith("Mac");
const keys = {key: "s", code: "KeyS", keyCode: 83, ctrlKey: !mac, metaKey: mac, bubbles: true};
document.body.dispatchEvent(new KeyboardEvent("keydown", keys));
"""


def find_open_notebook(names: dict[str, Any], folder: Path) -> Path | None:
    if (path := _ask_the_server()) and path.is_file():
        _save(path)
        return path
    if (name := names.get("__vsc_ipynb_file__")) and Path(name).is_file():
        return Path(name)
    if len(notebooks := sorted(folder.glob("*.ipynb"))) == 1 and sys.platform == "emscripten":
        _save(notebooks[0])
    # Otherwise it is the one that holds all that any of them holds of what this kernel has run.
    run = {source.strip() for source in names.get("In", [])}
    cells = {path: [source.strip() for _, source in cells_of(path)] for path in notebooks}
    held = {path: run.intersection(sources) for path, sources in cells.items()}
    best = [path for path in notebooks if all(other <= held[path] for other in held.values())]
    started_as = [path for path in best if path.name == Path(os.environ.get("JPY_SESSION_NAME", "")).name]
    return best[0] if best and all(cells[path] == cells[best[0]] for path in best) else next(iter(started_as), None)


def cells_of(path: Path) -> list[tuple[str, str]]:
    """The type and the source of each, or none if the file is not a notebook."""
    try:
        return [(cell["cell_type"], "".join(cell["source"])) for cell in json.loads(path.read_bytes())["cells"]]
    except (OSError, ValueError, KeyError, TypeError):
        return []


def _ask_the_server() -> Path | None:
    """The Jupyter server that started this kernel knows its notebook, even after that is renamed."""
    with suppress(Exception):
        from urllib.request import ProxyHandler, Request, build_opener

        from ipykernel.connect import get_connection_file

        connection = Path(get_connection_file())
        kernel = re.sub(r"^kernel-", "", connection.stem)
        for server in (json.loads(path.read_bytes()) for path in connection.parent.glob("*server-*.json")):
            if str(server["pid"]) == os.environ.get("JPY_PARENT_PID") or os.name == "nt":
                token = server["token"] or os.environ.get("JUPYTERHUB_API_TOKEN", "")
                request = Request(f"{server['url']}api/sessions", headers={"Authorization": f"token {token}"})
                with suppress(OSError), build_opener(ProxyHandler({})).open(request, timeout=3) as reply:
                    for session in json.load(reply):
                        if session["kernel"]["id"] == kernel and session["type"] == "notebook":
                            return Path(server["root_dir"], session["path"])
    return None


def _save(path: Path) -> None:
    """Presses Ctrl-S for the student. If that does nothing, what is saved is still checked."""
    with suppress(ImportError):
        from IPython.display import Javascript, Pretty, display

        before, deadline = path.stat().st_mtime_ns, time.monotonic() + 3
        shown = display(Javascript(PRESS_SAVE), display_id=True)
        while time.monotonic() < deadline and not (path.stat().st_mtime_ns != before and cells_of(path)):
            time.sleep(0.1)
        if shown:
            shown.update(Pretty(""))
