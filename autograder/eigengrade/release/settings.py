"""assignment.toml: what eigengrade needs to know that Otter's format has no place for."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, Any

import msgspec

from eigengrade.errors import UserError, did_you_mean
from eigengrade.supervisor.limits import Limits

SETTINGS = "assignment.toml"
FORMAT = 2


class Settings(msgspec.Struct, forbid_unknown_fields=True):
    format: Annotated[int, msgspec.Meta(ge=1, le=FORMAT)] = 1
    data: list[str] = []  # sets from data/sets.toml, as NAME or NAME/PATTERN
    shared: list[str] = []  # files from solutions/shared, given to students
    handout_url: str = ""  # from which Colab takes the handout zip
    inside: list[str] = []  # questions whose tests import `checks`, and still have to run in the sandbox
    carry_forward: bool = True  # a mistake costs once
    limits: Limits = msgspec.field(default_factory=Limits)
    forbid: dict[str, list[str]] = {}  # dotted names, by question
    equivalent: dict[str, str] = {}  # mutants that no test can tell from the reference, with the reason


def read_settings(path: Path) -> Settings:
    return _read(path)[0]


def read_limits(path: Path) -> dict[str, Any]:
    """Only those that the file sets."""
    return _read(path)[1].get("limits", {})


def _read(path: Path) -> tuple[Settings, dict[str, Any]]:
    try:
        stored = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        if stored.get("format", 1) == 1 and isinstance(stored.get("limits"), dict):
            stored["limits"].pop("scratch_seconds", None)  # a limit of format 1 only
        return msgspec.convert(stored, Settings), stored
    except UnicodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        unknown = re.search("unknown field `(.*?)`", str(error))
        known = (*Settings.__struct_fields__, *Limits.__struct_fields__)
        raise UserError(f"{path}: {error}.{did_you_mean(unknown[1], known) if unknown else ''}") from None
