"""Filling a sandbox's own folder."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from eigengrade.intake.work import Work

COPIED_UP_TO = 2**20  # small files are copied so that code may change them; large ones are linked


def furnish(folder: Path, work: Work, public: Path, names: list[str], secret: dict[str, Path], link: bool) -> int:
    """The assignment's files beside the notebook, then those of the upload that do not clash.

    With `link`, whole public folders are linked. Returns how many bytes were written.
    """
    (home := folder / work.home).mkdir(parents=True, exist_ok=True)
    # Nothing of the student's may be written through a link, whatever the file system thinks of case.
    own = {part.casefold() for name in work.files for part in name.split("/")}
    linked = {top for name in names if link and "/" in name and (top := name.partition("/")[0]).casefold() not in own}
    for top in linked:
        (home / top).symlink_to(public / top)
    size = 0
    for name, source in ({name: public / name for name in names} | secret).items():
        if name.partition("/")[0] not in linked:
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            if name not in secret and source.stat().st_size > COPIED_UP_TO:
                (home / name).symlink_to(source)
            else:
                size += os.path.getsize(shutil.copyfile(source, home / name))
    for name, data in work.files.items():
        with suppress(FileExistsError, NotADirectoryError):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with (folder / name).open("xb") as file:
                size += file.write(data)
    return size
