"""A made-up class, for the demo and the benchmarks. None of it is real students' work."""

import copy
import json
import random
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from eigengrade.release.release import Release
from eigengrade.release.variants import Variant, substitute

MISTAKE_RATE = 0.4
SCRATCH = (
    "import numpy as np\ntrial = np.arange({n} * 3.0).reshape({n}, 3)\nprint(trial.mean(axis=0))",
    "# checking the shapes\nimport numpy as np\nprint((np.ones(({n}, 4)) @ np.ones((4, 2))).shape)",
    "total = 0\nfor i in range({n}):\n    total += i * i\nprint(total)",
    "print(some_old_variable_{n})",
    "import numpy as np\nnp.linalg.eigh(np.diag([{n}.0, 2.0, 1.0]))",
)


@dataclass
class Generated:
    id: str
    notebook: dict[str, Any]
    wrong: list[str]  # the answers that should lose marks

    def to_bytes(self) -> bytes:
        return json.dumps(self.notebook, indent=1).encode()


def generate_class(release: Release, size: int, seed: int = 0, variety: int = 1) -> Iterator[Generated]:
    """Every notebook differs. About four in ten have a mistake, and about three in ten have scratch cells.

    Each takes from none to `variety` of its answers from the other right ways, and the rest from the reference.
    """
    rng = random.Random(seed)
    answers = sorted({variant.answer for variant in (*release.alternatives, *release.mistakes)})
    # Answers written to be slow test the time limit. They are rare in a class, where they would swamp the timing.
    alternatives = [variant for variant in release.alternatives if "slow" not in variant.label.split()]
    for number in range(1, size + 1):
        chosen = {v.answer: v for v in rng.sample(alternatives, min(rng.randint(0, variety), len(alternatives)))}
        mistakes = rng.sample(release.mistakes, 1) if release.mistakes and rng.random() < MISTAKE_RATE else []
        notebook = solved(release, [*(chosen | {mistake.answer: mistake for mistake in mistakes}).values()])
        cells = notebook["cells"]
        for cell in cells:
            if cell["cell_type"] == "code" and any(f"def {answer}(" in cell["source"] for answer in answers):
                cell["source"] = f"# draft {rng.randrange(10**6)}\n{cell['source']}"
        for index in range(rng.randint(1, 3) if rng.random() < 0.3 else 0):
            source = rng.choice(SCRATCH).format(n=rng.randint(3, 999))
            cells.insert(rng.randrange(2, len(cells) - 2), code_cell(source, f"scratch-{index}"))
        yield Generated(f"generated-{number:04}", notebook, [mistake.answer for mistake in mistakes])


def solved(release: Release, variants: list[Variant]) -> dict[str, Any]:
    """The solution notebook, with these answers in place of the reference's."""
    notebook = copy.deepcopy(dict(release.source.views.solution))
    for cell in notebook["cells"]:
        for variant in variants if cell["cell_type"] == "code" else ():
            cell["source"] = substitute(cell["source"], variant.answer, variant.source)
    return notebook


def code_cell(source: str, cell_id: str = "added") -> dict[str, Any]:
    return {
        "cell_type": "code",
        "id": cell_id,
        "metadata": {},
        "source": source,
        "outputs": [],
        "execution_count": None,
    }
