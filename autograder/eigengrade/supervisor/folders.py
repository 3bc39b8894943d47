"""Laying out a sandbox's own folder as Otter does: the assignment's files beside the notebook."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from eigengrade.intake.work import Work

# Files are copied so that code may change them. Larger ones are read-only links.
COPIED_IN_WHOLE_RUNS = 64 * 2**20
COPIED_IN_SHORT_RUNS = 2**20


def lay_out(folder: Path, work: Work, public: Path, names: list[str], secret: dict[str, Path], whole: bool) -> int:
    """`names` are the files to take from `public`, which win over the upload's. Returns the bytes written."""
    (home := folder / work.home).mkdir(parents=True, exist_ok=True)
    # Nothing of the student's may be written through a link, whatever the file system thinks of case.
    own = {part.casefold() for name in work.files for part in name.split("/")}
    tops = {name.partition("/")[0] for name in names if "/" in name}
    linked = set() if whole else {top for top in tops if top.casefold() not in own}
    for top in linked:
        (home / top).symlink_to(public / top)
    size, largest = 0, COPIED_IN_WHOLE_RUNS if whole else COPIED_IN_SHORT_RUNS
    for name, source in ({name: public / name for name in names} | secret).items():
        if name.partition("/")[0] not in linked:
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            if name not in secret and source.stat().st_size > largest:
                (home / name).symlink_to(source)
            else:
                size += os.path.getsize(shutil.copyfile(source, home / name))
    for name, data in work.files.items():
        with suppress(FileExistsError, NotADirectoryError):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with (folder / name).open("xb") as file:
                size += file.write(data)
    with suppress(FileExistsError):
        (home / "tests").mkdir()  # some notebooks make their grader only if they find this folder
    return size
