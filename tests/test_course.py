"""The shipped course and its data."""

import hashlib
import http.server
import re
import threading
import zipfile
from functools import partial

import nbformat
import numpy as np
import pytest
from eigengrade.files import read_tree
from eigengrade.release.scaffold import init_course
from eigengrade.release.zips import make_zip
from support import REPO, VOTES_2019, needs_2019, run, write

VOTES = {
    1984: ["435 × 16", "0.44525678 0.08981582", "0.873563 of the 435"],
    2019: [
        "17,828 rows: 10,373 Yes, 6,845 No, 567 Not Voting, 41 Speaker, 2 Present",
        "441 × 41. Rank once centered: 41",
        "0.80299948 0.05260076",
        r"A000055: \[ ?-?3.061356 +-?0.364191\]",
        "0.979499 of the 439",
    ],
}
TUMORS = [
    "Raw: first share 0.982",
    "Standardized: first share 0.443; components for 90% and 95%: 7, 10",
    "2 components: 0.951",
    "all 30: +0.981",
]
IMAGES = [
    "0.8627 at k = 50, 0.9537 at k = 200",
    "first 10 of these: True",
    "10 +608,624 +77.3 +39.8",
    "50 +3,039,984 +15.5 +27.9",
    "100 +6,079,184 +7.7 +22.3",
    "float64 scores +0.97",
    "to 1e-9: True",
]


def printed(course, name, year):
    """What the executed solution prints. The handout must not depend on the votes."""
    init_course(course)
    if year == 2019:
        run("data", "fetch", "--from", VOTES_2019, cwd=course)
    assert ("Fashion-MNIST" if name == "images" else str(year)) in run("build", name, cwd=course)
    assert read_tree(course / "assignments" / name) == read_tree(REPO / "assignments" / name)
    handout = zipfile.ZipFile(course / f"dist/{name}-handout.zip")
    assert read_tree(course / "dist/handouts" / name) == {file: handout.read(file) for file in handout.namelist()}
    outputs = [
        o for cell in nbformat.read(course / f"dist/{name}-solution.ipynb", 4).cells for o in cell.get("outputs", [])
    ]
    assert not [output for output in outputs if output.get("name") == "stderr"]
    return "".join(output.get("text", "") for output in outputs)


def missing(patterns, text):
    return [pattern for pattern in patterns if not re.search(pattern, text)]


@pytest.mark.parametrize("year", [1984, pytest.param(2019, marks=needs_2019)])
def test_variance_prints_the_known_figures(tmp_path, year):
    assert not missing(VOTES[year] + TUMORS, printed(tmp_path, "variance", year))


def test_images_prints_the_known_figures(tmp_path):
    text = printed(tmp_path, "images", 1984)
    assert not missing(IMAGES, text)
    real, by_class, single = (int(n.replace(",", "")) for n in re.findall(r"median distance ([\d,]+)", text))
    assert abs(real - 600) < 40 and abs(single - 1300) < 60 and real < by_class < single


@needs_2019
def test_the_pca_reference_reproduces_the_2019_figures(tmp_path, pca):
    text = printed(tmp_path, "pca", 2019)
    assert not missing(["441 members, 41 roll calls", *VOTES[2019][2:4], "up to sign: True"], text)

    import pandas as pd
    import yaml

    exec(pca.for_tests["reference.py"], reference := {})
    table = pd.read_csv(tmp_path / "data/votes-2019/votes.csv")
    votes = table.pivot(index="member", columns="roll call", values="vote") == "Yes"
    Xc, _ = reference["center"](votes.to_numpy())
    eigenvalues, V = reference["eigendecompose"](reference["covariance"](Xc))
    assert (eigenvalues > 1e-9).sum() == 41
    roster = yaml.load((tmp_path / "data/votes-2019/legislators-2019.yaml").read_bytes(), yaml.CSafeLoader)
    party = {member["id"]["bioguide"]: member["terms"][-1]["party"] for member in roster}
    scores = dict(zip(votes.index, reference["project"](Xc, V, 1)[:, 0], strict=True))
    share = np.mean([(scores[m] > 0) == (party[m] == "Republican") for m in scores if m in party])
    assert round(max(share, 1 - share), 6) == 0.979499


def test_the_data_matches_its_checksums():
    listed = re.findall(r"^([0-9a-f]{64})  (\S+)$", (REPO / "data/README.md").read_text(), re.MULTILINE)
    assert len(listed) == 6
    for digest, name in listed:
        assert hashlib.sha256((REPO / "data" / name).read_bytes()).hexdigest() == digest


@pytest.mark.parametrize(
    ("served", "says"), [({"b.txt": "b"}, "Fetched"), ({"b.txt": "tampered"}, "SHA-256 differs"), ({}, "404")]
)
def test_fetch_brings_all_or_nothing(tmp_path, served, says):
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=write(tmp_path / "www", {"a.txt": "a", **served}))
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        hashes = "".join(f'"{name}.txt" = "{hashlib.sha256(name.encode()).hexdigest()}"\n' for name in "ab")
        sets = (
            '[x]\ntitle = "old"\nfolder = "old"\n[x.download]\ntitle = "new"\nfolder = "new"\n'
            f'url = "http://127.0.0.1:{server.server_port}/"\n[x.download.sha256]\n{hashes}'
        )
        course = write(tmp_path / "course", {"data/sets.toml": sets, "solutions/.keep": ""})
        output = run("data", "fetch", cwd=course, status=int(says != "Fetched"))
        server.shutdown()
    assert says in output
    left = {str(path.relative_to(course / "data")) for path in (course / "data").rglob("*")}
    assert left == {"sets.toml", *(["new", "new/a.txt", "new/b.txt"] if says == "Fetched" else [])}


def test_the_pca_handout_is_light(pca):
    assert len(make_zip(pca.handout_files() | pca.source.data)) < 8_000_000
