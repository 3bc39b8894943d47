"""Recognising a known mistake by how an answer fails the public cases."""

from typing import Any

import numpy as np

from .failures import Symptom

# What `build` writes beside this package: each question's known mistakes, forbidden calls and time limit.
GUIDE = "guide.json"

Symptoms = list[Symptom | None]  # one for each public case; None where it passed
Mistake = dict[str, Any]  # name, hint and symptoms


def diagnose(symptoms: Symptoms, mistakes: list[Mistake]) -> Mistake | None:
    """The one known mistake that behaves like this. When in doubt none: a wrong hint is worse than no hint."""
    matches = [mistake for mistake in mistakes if _starts_with(symptoms, mistake["symptoms"])]
    return matches[0] if len({match["hint"] for match in matches}) == 1 else None


def distinctive_part(symptoms: Symptoms, others: list[Symptoms]) -> Symptoms:
    """As much of a mistake's symptoms as it takes to recognise it.

    Wrong numbers that no other mistake gives are evidence enough, whatever goes wrong in later cases. A wrong
    shape or an exception is not, so then every case has to agree.
    """
    for end, symptom in enumerate(symptoms, 1):
        if any(_values(symptom)) and not any(_starts_with(other, symptoms[:end]) for other in others):
            return symptoms[:end]
    return symptoms


def _starts_with(seen: Symptoms, known: Symptoms) -> bool:
    # If nothing but exceptions was seen, their texts have to agree as well as their types.
    strict = all(symptom and "text" in symptom for symptom in known)
    return len(seen) >= len(known) and all(_same(a, b, strict) for a, b in zip(seen, known, strict=False))


def _same(seen: Symptom | None, known: Symptom | None, strict: bool) -> bool:
    if seen is None or known is None:
        return seen is known
    if seen["kind"] != known["kind"] or strict and seen.get("text") != known.get("text"):
        return False
    a, b = _values(seen), _values(known)
    return len(a) == len(b) and np.allclose(a, b, rtol=0, atol=known.get("slack", 0))


def _values(symptom: Symptom | None) -> list[float]:
    return (symptom or {}).get("values", [])
