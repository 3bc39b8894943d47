"""A course folder: `solutions/`, `data/` and `otter_config.json`."""

import importlib.metadata
from dataclasses import dataclass
from pathlib import Path

from eigengrade.errors import UserError

SHARED = "shared"  # solutions/shared holds files that several assignments use


@dataclass(frozen=True)
class Course:
    root: Path

    @classmethod
    def around(cls, folder: Path) -> Course:
        for root in (folder.resolve(), *folder.resolve().parents):
            if (root / "solutions").is_dir():
                return cls(root)
        raise UserError(
            "This is not a course folder: there is no solutions/ here. Make one with `eigengrade init DIR`."
        )

    def names(self) -> list[str]:
        return sorted({path.parent.name for path in self.root.glob("solutions/*/*.ipynb")} - {SHARED})

    def master(self, name: str) -> Path:
        folder = self.root / "solutions" / name
        notebooks = sorted(folder.glob("*.ipynb"))
        if len(notebooks) == 1 or folder / f"{name}.ipynb" in notebooks:
            return notebooks[0] if len(notebooks) == 1 else folder / f"{name}.ipynb"
        if notebooks:
            raise UserError(f"solutions/{name} holds several notebooks. Name the master one {name}.ipynb.")
        if any(folder.glob("*.[Rq]md")):
            raise UserError(f"solutions/{name} is an R assignment, and eigengrade does not support R.")
        raise UserError(f"There is no assignment named {name}. This course has: {', '.join(self.names()) or 'none'}.")


def installed_course() -> Path:
    """The PCA course that comes with eigengrade: in the checkout, or where the wheel put its data."""
    checkout = Path(__file__).resolve().parents[2]
    if (checkout / "template").is_dir():
        return checkout
    for distribution in importlib.metadata.distributions(name="eigengrade"):
        for file in distribution.files or ():
            if file.name == "otter_config.json":
                return Path(str(file.locate())).resolve().parent
    return checkout  # on Gradescope, where there is no course
