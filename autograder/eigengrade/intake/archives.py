"""Listing and reading the files of folders and zips, within limits."""

import io
import os
import stat
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from eigengrade.errors import NotGradable
from eigengrade.results import Student

MAX_BYTES = 150 * 2**20
MAX_FILES = 5_000
MAX_ZIP_ENTRIES = 100_000  # clutter included, since a zipped virtual environment is an honest slip
MAX_NESTING = 3
MAX_PATH = 700  # characters

CLUTTER = {"__MACOSX", "__pycache__", "site-packages", "node_modules", "Thumbs.db", "desktop.ini"}


@dataclass
class File:
    """A file that has not been read yet."""

    name: str  # relative, with forward slashes
    size: int
    read: Callable[[], bytes]

    def __post_init__(self) -> None:
        self.name = self.name.encode(errors="replace").decode()  # a name on disk need not be UTF-8


@dataclass(frozen=True)
class Upload:
    """All that one student or group handed in, under the names that they gave it."""

    student: Student
    files: list[File]


def is_clutter(name: str) -> bool:
    """Hidden files count as clutter, which covers checkpoints and `.OTTER_LOG`, a file of pickles."""
    return any(part in CLUTTER or part.startswith(".") and part != ".." for part in PurePosixPath(name).parts)


def list_folder(folder: Path) -> list[File]:
    """Regular files only: a link could point at the solutions."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not is_clutter(name))
        for path in (Path(parent, name) for name in sorted(names) if not is_clutter(name)):
            if stat.S_ISREG((status := path.lstat()).st_mode):
                found.append(File(path.relative_to(folder).as_posix(), status.st_size, path.read_bytes))
    return found


def list_zip(archive: zipfile.ZipFile) -> list[File]:
    def read(member: zipfile.ZipInfo) -> bytes:
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # Python unpacks the other methods without a bound on the output.
            raise ValueError("it uses an unusual compression method; zip it again with default settings")
        with archive.open(member) as stream:
            return stream.read(member.file_size)

    named = ((member.filename.replace("\\", "/"), member) for member in archive.infolist())
    return [
        File(name, member.file_size, partial(read, member))
        for name, member in named
        if not name.endswith("/") and not is_clutter(name)
    ]


def read_files(files: Iterable[File], already: dict[str, bytes] | None = None) -> dict[str, bytes]:
    """Read one upload's files, refusing before the first read what is past the limits."""
    files, contents = list(files), dict(already or {})
    if len(files) + len(contents) > MAX_FILES:
        raise NotGradable("too large", f"The upload holds more than {MAX_FILES:,} files.")
    if sum(file.size for file in files) + sum(map(len, contents.values())) > MAX_BYTES:
        largest = max(files, key=lambda file: file.size)
        raise NotGradable(
            "too large",
            f"The upload unpacks to more than {MAX_BYTES >> 20} MB; {largest.name} alone is {largest.size >> 20:,} MB.",
        )
    for file in files:
        path = PurePosixPath(file.name)
        if path.is_absolute() or ".." in path.parts:
            raise NotGradable("unsafe archive", f"{file.name} lies outside the upload's own folder.")
        if len(file.name) > MAX_PATH or any(len(part.encode()) > 255 for part in path.parts) or "\0" in file.name:
            raise NotGradable("unsafe archive", f"{file.name[:80]}… has a name that no folder can hold.")
        try:
            contents[path.as_posix()] = file.read()
        except Exception as error:  # damaged and encrypted zips fail in many ways
            raise NotGradable("unreadable", f"{file.name} cannot be read: {error}") from error
    return contents


def expand_zips(contents: dict[str, bytes]) -> tuple[dict[str, bytes], list[str]]:
    """Replace each zip by a folder of the same name that holds its members. Also returns the damaged zips' names."""
    damaged = []
    for depth in range(MAX_NESTING + 1):
        zips = [name for name in contents if name.lower().endswith(".zip")]
        if zips and depth == MAX_NESTING:
            raise NotGradable("too large", f"{zips[0]} is nested more than {MAX_NESTING} zips deep.")
        for name in zips:
            rest = {other: data for other, data in contents.items() if other != name}
            try:
                contents = read_files(_members(name, contents[name]), rest)
            except zipfile.BadZipFile:
                contents = rest  # the work may lie beside it
                damaged.append(name)
    return contents, damaged


def _members(name: str, data: bytes) -> list[File]:
    if data.count(b"PK\x01\x02") > MAX_ZIP_ENTRIES:  # opening the zip would build an object for each
        raise NotGradable("too large", f"{name} holds more than {MAX_ZIP_ENTRIES:,} entries.")
    try:
        members = list_zip(zipfile.ZipFile(io.BytesIO(data)))
    except Exception as error:
        raise zipfile.BadZipFile from error
    if outside := [file.name for file in members if file.name.startswith("/")]:
        raise NotGradable("unsafe archive", f"{outside[0]} in {name} lies outside the upload's own folder.")
    return [File(f"{name}/{file.name}", file.size, file.read) for file in members]
