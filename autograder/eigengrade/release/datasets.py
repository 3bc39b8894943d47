"""The course's data sets, as data/sets.toml lists them."""

import fnmatch
import shutil
import tempfile
import tomllib
from pathlib import Path

import msgspec

from eigengrade.course import Course
from eigengrade.errors import UserError, did_you_mean
from eigengrade.files import read_tree


class Download(msgspec.Struct, forbid_unknown_fields=True):
    title: str
    folder: str
    url: str
    sha256: dict[str, str]


class DataSet(msgspec.Struct, forbid_unknown_fields=True):
    title: str
    folder: str
    download: Download | None = None


def read_data_set(course: Course, wanted: str) -> tuple[str, dict[str, bytes]]:
    """The title of NAME or NAME/PATTERN, and its files: those that were fetched, if any, or else those in git."""
    sets, (name, _, pattern) = _sets(course), wanted.partition("/")
    if name not in sets:
        raise UserError(f"data/sets.toml has no data set named {name}.{did_you_mean(name, sets)}")
    fetched = (download := sets[name].download) and (course.root / "data" / download.folder).is_dir()
    chosen = download if download and fetched else sets[name]
    if not (files := read_tree(course.root / "data" / chosen.folder)):
        raise UserError(f"data/{chosen.folder} is missing or empty. Restore it, or run `eigengrade data fetch`.")
    if not (names := fnmatch.filter(files, pattern or "*")):
        raise UserError(f"No file in data/{chosen.folder} matches {pattern}.")
    return chosen.title, {f"data/{name}/{file}": files[file] for file in names}


def fetch(course: Course, source: Path | None) -> list[str]:
    """Bring every download into place, whole or not at all. Returns their titles."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    downloads = [data_set.download for data_set in _sets(course).values() if data_set.download]
    for download in downloads:
        with tempfile.TemporaryDirectory(dir=course.root / "data", prefix=".fetching-") as scratch:
            (staged := Path(scratch, "new")).mkdir()
            for name, digest in download.sha256.items():
                origin = source / name if source else download.url + name
                try:
                    if source:
                        shutil.copyfile(origin, staged / name)
                    else:
                        pooch.retrieve(origin, None, name, staged)
                except OSError as error:
                    raise UserError(f"Cannot fetch {origin}: {error}. Nothing was changed.") from None
                if pooch.file_hash(staged / name) != digest:
                    raise UserError(f"{origin} is not the expected file: its SHA-256 differs. Nothing was changed.")
                (staged / name).chmod(0o644)
            if (target := course.root / "data" / download.folder).exists():
                target.rename(Path(scratch, "old"))
            staged.rename(target)
    return [download.title for download in downloads]


def _sets(course: Course) -> dict[str, DataSet]:
    path = course.root / "data" / "sets.toml"
    try:
        return msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), dict[str, DataSet])
    except (OSError, ValueError, msgspec.ValidationError) as error:
        raise UserError(f"Cannot read {path}: {error}") from None
