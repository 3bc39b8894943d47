"""Splitting what an instructor points at into one upload for each student."""

import re
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from eigengrade.errors import UserError
from eigengrade.intake import platforms
from eigengrade.intake.archives import File, Upload, is_clutter, list_folder, list_zip
from eigengrade.results import Student

MAX_ID = 100  # bytes, which leaves room in a file name


@contextmanager
def find_uploads(path: Path, roster: Collection[str] = (), ignore: Collection[Path] = ()) -> Iterator[list[Upload]]:
    """`roster` holds Canvas ids, which settle names that can be split in two ways."""
    if path.is_dir():
        entries = [e for e in sorted(path.iterdir()) if not is_clutter(e.name) and e.resolve() not in ignore]
        files = [file for entry in entries for file in _listed(entry)]
        uploads = platforms.recognise(files, roster) or platforms.recognise(_unwrapped(files), roster)
        if not uploads and len(entries) == 1 and zipfile.is_zipfile(entries[0]):
            with _archive(entries[0]) as members:
                if uploads := platforms.recognise(_unwrapped(members), roster):
                    yield _distinct(uploads)
                    return
        empty = [Upload(Student(e.name), []) for e in entries if e.is_dir() and not _listed(e)]
        yield _distinct(uploads or [*platforms.plain(files), *empty])
    elif zipfile.is_zipfile(path):
        with _archive(path) as members:
            files = _unwrapped(members)
            uploads = platforms.recognise(members, roster) or platforms.recognise(files, roster)
            yield _distinct(uploads or platforms.plain(_listed(path) if _is_one_upload(files) else files))
    else:
        yield _distinct(platforms.plain(_listed(path)))


@contextmanager
def _archive(path: Path) -> Iterator[list[File]]:
    try:
        archive = zipfile.ZipFile(path, metadata_encoding="utf-8")
    except (zipfile.BadZipFile, UnicodeError) as error:
        raise UserError(f"Cannot open {path} ({error}). Download it again, or unpack it and give the folder.") from None
    with archive:
        yield list_zip(archive)


def _listed(entry: Path) -> list[File]:
    if entry.is_dir():
        return [replace(file, name=f"{entry.name}/{file.name}") for file in list_folder(entry)]
    return [File(entry.name, entry.stat().st_size, entry.read_bytes)] if entry.is_file() else []


def _unwrapped(files: list[File]) -> list[File]:
    """Without the one folder that zipping or unzipping puts around everything."""
    if len({file.name.partition("/")[0] for file in files}) == 1 and all("/" in file.name for file in files):
        return [replace(file, name=file.name.partition("/")[2]) for file in files]
    return files


def _is_one_upload(files: list[File]) -> bool:
    """Otter's export, a solved handout, or any zip with a single piece of work in it."""
    names = [file.name for file in files]
    if "__zip_filename__" in names or any(name.startswith("tests/") for name in names):
        return True
    works = [name for name in names if re.search(r"(?<!Untitled)\.(ipynb|zip)$", name)]
    return len(works or [name for name in names if name.endswith(".py")]) <= 1


def _distinct(uploads: list[Upload]) -> list[Upload]:
    """Ids become folder names, also on file systems that ignore case."""
    taken: set[str] = set()
    for upload in uploads:
        wanted = re.sub(r"[/\\\x00-\x1f]|^\.", "_", upload.student.id).encode(errors="replace")[:MAX_ID]
        upload.student.id = base = wanted.decode(errors="ignore") or "_"
        copies = 1
        while upload.student.id.casefold() in taken:
            copies += 1
            upload.student.id = f"{base} ({copies})"
        taken.add(upload.student.id.casefold())
    return uploads
