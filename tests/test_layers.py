"""Imports run one way, in the order that the architecture page lists."""

import re

from support import REPO

PACKAGE = REPO / "autograder/eigengrade"
LAYERS = re.findall(r"^\| `(\w+)/` \|", (REPO / "docs/architecture.md").read_text(), re.MULTILINE)


def imported(layer):
    sources = "".join(path.read_text() for path in (PACKAGE / layer).rglob("*.py"))
    return set(re.findall(r"^\s*(?:from|import) eigengrade(?:\.| import )(\w+)", sources, re.MULTILINE)) - {layer}


def test_each_layer_imports_only_those_below_it():
    assert set(LAYERS) == {path.parent.name for path in PACKAGE.glob("*/__init__.py")}
    for index, layer in enumerate(LAYERS):
        assert not imported(layer) & set(LAYERS[:index]), layer


def test_the_trust_boundary():
    assert [layer for layer in LAYERS if "sandbox" in imported(layer)] == []
    assert imported("checks") == set()
