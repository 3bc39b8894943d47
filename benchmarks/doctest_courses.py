"""Generated courses of the usual kind: doctests on variables, some hidden, in zips made by `otter assign`."""

import random
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import nbformat
import numpy as np
import pandas as pd
from eigengrade.audit.generated_class import MISTAKE_RATE, SCRATCH, Generated
from measuring import BIN, run
from nbclient import NotebookClient

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support import Notebook, master, question, write


class Question(NamedTuple):
    answer: str
    slip: tuple[str, str]  # text to replace, which makes it wrong
    public: str
    hidden: str
    plots: int = 0  # that follow it


OPENING = "import matplotlib.pyplot as plt\nimport numpy as np\nimport pandas as pd\ntrips = pd.read_csv('trips.csv')"
MODELS = """from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import cross_val_score
from sklearn.tree import DecisionTreeRegressor
features = trips[["km", "hour", "riders"]]"""
PLOTS = [
    "trips['km'].hist(bins=40)",
    "plt.scatter(trips['km'][:5000], trips['fare'][:5000], s=4)\nplt.xlabel('km')",
    "trips.groupby('hour')['fare'].mean().plot()",
    "trips['city'].value_counts().plot.bar()",
]
TABLES = [
    Question("n_trips = len(trips)", ("len(trips)", "trips.size"), "n_trips == len(trips)", "n_trips % 7"),
    Question("mean_km = trips['km'].mean()", ("mean()", "median()"), "bool(0 < mean_km < 99)", "f'{mean_km:.4f}'"),
    Question("far = trips[trips['km'] > mean_km]", (">", "<"), "far.shape[1]", "len(far)"),
    Question("by_city = far.groupby('city')['fare'].mean()", ("mean", "sum"), "len(by_city)", "f'{by_city.max():.3f}'"),
    Question("busiest = int(trips['hour'].mode()[0])", ("mode()[0]", "max()"), "0 <= busiest < 24", "busiest"),
    Question("def per_km(t):\n    return t['fare'] / t['km']", ("/", "*"), "float(per_km({'fare': 6, 'km': 3}))", "f'{per_km(trips).median():.3f}'"),
    Question("spread = np.std(trips['fare'])", ("std", "var"), "bool(spread > 0)", "f'{spread:.3f}'"),
    Question("shares = trips['riders'].value_counts(normalize=True)", ("True", "False"), "f'{shares.sum():.2f}'", "f'{shares[1]:.4f}'"),
]  # fmt: skip
FITS = [
    Question("ridge = cross_val_score(Ridge(), features, trips['fare'], cv=5)", ("cv=5", "cv=3"), "len(ridge)", "f'{ridge.mean():.4f}'"),
    Question("tree = cross_val_score(DecisionTreeRegressor(max_depth=6, random_state=0), features, trips['fare'])", ("=6", "=2"), "len(tree)", "f'{tree.mean():.3f}'"),
    Question("tips = cross_val_score(LogisticRegression(), features, trips['fare'] > 20)", ("> 20", "> 9"), "len(tips)", "f'{tips.mean():.3f}'"),
]  # fmt: skip
LOOPS = [
    Question("kms = [float(row['km']) for row in trips]", ("'km'", "'fare'"), "len(kms)", "round(sum(kms))"),
    Question("longest = max(kms)", ("max", "min"), "longest > 0", "round(longest, 2)"),
    Question("cities = sorted({row['city'] for row in trips})", ("sorted(", "2 * sorted("), "cities[0]", "cities"),
    Question("def fare(km):\n    return 3 + 2 * km", ("3 +", "4 +"), "fare(1)", "fare(10)"),
    Question("def hour_of(row):\n    return int(row['hour']) % 12", ("12", "24"), "hour_of({'hour': '3'})", "hour_of({'hour': '15'})"),
    Question("shared = sum(row['riders'] != '1' for row in trips)", ("!=", "=="), "0 < shared < len(trips)", "shared"),
]  # fmt: skip
COURSES = {  # the table's rows, the opening cell and the questions
    "plain": (500, "import csv\ntrips = list(csv.DictReader(open('trips.csv')))", LOOPS),
    "light": (500, OPENING, [*TABLES[:-1], TABLES[-1]._replace(plots=1)]),
    "heavy": (100_000, OPENING, [*(q._replace(plots=2) for q in (*TABLES, *FITS[:2])), FITS[2]]),
}


def assign(name: str, folder: Path) -> tuple[Path, Notebook]:
    """Returns the autograder zip and the solved notebook."""
    (rows, opening, questions), rng = COURSES[name], np.random.default_rng(0)
    km, hour = rng.gamma(2, 4, rows).round(2) + 0.1, rng.binomial(23, 0.6, rows)
    columns = {"km": km, "hour": hour, "riders": rng.integers(1, 5, rows), "city": rng.choice([*"ABCDE"], rows)}
    trips = pd.DataFrame(columns | {"fare": (3 + 2 * km + rng.normal(0, 2, rows)).round(2)})
    text = (
        f"--- ASSIGNMENT CONFIG\nfiles: [trips.csv]\ngenerate: true\nexport_cell: {{pdf: false}}\n--- code\n{opening}\n"
    )
    for number, item in enumerate(questions):
        text += f"--- code\n{MODELS}\n" * (number == len(TABLES))
        text += question(f"q{number}", f"{item.answer} # SOLUTION", item.public, f"# HIDDEN\n{item.hidden}")
        text += "".join(f"--- code\n{PLOTS[(2 * number + i) % 4]}\nplt.show()\n" for i in range(item.plots))
    write(folder, {"trips.csv": trips.to_csv(index=False)})
    NotebookClient(notebook := nbformat.reads(master(text), 4)).execute(cwd=folder)
    nbformat.write(notebook, folder / f"{name}.ipynb")
    run(BIN / "otter", "assign", "--no-run-tests", "--no-pdfs", f"{name}.ipynb", "dist", cwd=folder)
    return next(folder.glob("dist/autograder/*.zip")), Notebook(
        nbformat.read(folder / f"dist/autograder/{name}.ipynb", 4)
    )


def generate_class(name: str, solved: Notebook, size: int, seed: int) -> Iterator[Generated]:
    """As for the lessons: four in ten have a mistake, and three in ten have scratch cells."""
    rng, questions = random.Random(seed), COURSES[name][2]
    for number in range(size):
        notebook, wrong = solved.insert(f"draft = {number}", "trips.csv"), []
        if rng.random() < MISTAKE_RATE:
            wrong = [(item := rng.choice(questions)).answer]
            notebook = notebook.replace(item.answer, item.answer.replace(*item.slip))
        for _ in range(rng.randint(1, 3) if rng.random() < 0.3 else 0):
            notebook = notebook.insert(
                rng.choice(SCRATCH).format(n=rng.randint(3, 999)), f'check("q{rng.randrange(len(questions))}")'
            )
        notebook.cells[:] = [cell | {"id": f"c{index}"} for index, cell in enumerate(notebook.cells)]
        yield Generated(f"generated-{number:04}", notebook.node, wrong)
