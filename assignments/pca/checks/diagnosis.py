"""Naming the cause of a failure: a mistake that the author listed, or else what a general rule observes."""

import hashlib
import numbers
from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from .choices import options
from .errors import in_plain_words
from .failures import Failure, Symptom
from .inputs import Call, ignored_argument, what_separates
from .relations import relations

# What `build` writes beside this package: each question's known mistakes, forbidden calls and time limit.
GUIDE = "guide.json"

Symptoms = list[Symptom | None]  # one for each case; None where it passed
Mistake = dict[str, Any]  # name, hint and symptoms


class Outcome(NamedTuple):
    title: str
    failure: Failure | None
    calls: list[Call]  # a failure follows from the last
    compares: bool = True  # values, and not only shapes or behaviour


def listed_mistake(symptoms: Symptoms, mistakes: list[Mistake]) -> Mistake | None:
    """The one that behaves like this, or else a near relative. When in doubt none: a wrong hint is worse than none."""
    for fits in (_is_same_mistake, _is_relative):
        if matches := [mistake for mistake in mistakes if fits(symptoms, mistake)]:
            return matches[0] if len({match["hint"] for match in matches}) == 1 else None
    return None


def how_to_recognise(symptoms: Symptoms, others: list[Symptoms]) -> dict[str, Any]:
    """Empty if these symptoms say too little, such as only that an assertion failed.

    Wrong numbers that no other mistake gives are evidence enough, whatever else goes wrong in later cases. A wrong
    shape or an exception is not, so then every case has to agree.
    """
    if all(
        not s or "answer" not in s and s["kind"].strip() in ("assert", "printed True", "printed False")
        for s in symptoms
    ):
        return {}
    ends = (
        end
        for end, symptom in enumerate(symptoms, 1)
        if any(_values(symptom)) and not any(_starts_with(other, symptoms[:end]) for other in others)
    )
    end = next(ends, len(symptoms))
    return {"symptoms": symptoms[:end], "later": [s if any(_values(s)) else None for s in symptoms[end:]]}


def general_hint(outcomes: list[Outcome]) -> str:
    try:
        return _general_hint(outcomes)
    except Exception:  # an answer can be any value at all, and a hint is never worth a grade
        return ""


def _general_hint(outcomes: list[Outcome]) -> str:
    failed = [outcome for outcome in outcomes if outcome.failure]
    passing = [call for outcome in outcomes if not outcome.failure and outcome.compares for call in outcome.calls]
    is_about_inputs = all(outcome.calls and not getattr(outcome.failure, "is_about_behaviour", 0) for outcome in failed)
    sentence = _best_observation(failed) or ignored_argument([call for outcome in failed for call in outcome.calls])
    # Numbers that are wrong in a known way are right on some small inputs only by chance.
    by_chance = bool(sentence) and all("values" in outcome.failure.symptom for outcome in failed if outcome.failure)
    pattern = what_separates(passing, [o.calls[-1] for o in failed], by_chance) if is_about_inputs else ""
    return f"{sentence} {pattern}".strip() or _direction(failed)


def fingerprint(value: Any) -> str:
    """Equal for two values of a variable that are the same answer."""
    if isinstance(value, numbers.Real):
        text = f"{value:.6g}"
    elif isinstance(value, str | set) or isinstance(value, list | tuple) and all(isinstance(v, str) for v in value):
        text = repr(options(value))
    elif hasattr(value, "to_csv"):
        text = f"{value.shape}{value.iloc[:500].to_csv(float_format='%.6g', lineterminator=' ')}"
    else:
        with np.printoptions(precision=5, threshold=1000, linewidth=75, suppress=False):
            text = f"{getattr(value, 'shape', '')}{value!r}"
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def _best_observation(failed: list[Outcome]) -> str:
    """Small cases fit many rules by chance, so a rule has to fit most cases, or else a large first one."""
    observed = [_observations(outcome) for outcome in failed]
    counts = Counter(words for found in observed for words in set(found))
    for index, (outcome, found) in enumerate(zip(failed, observed, strict=True)):
        compared = getattr(outcome.failure, "compared", None)
        is_sure = not compared or compared.got.shape != compared.shape or index == 0 and compared.got.size >= 6
        if usable := [words for words in found if is_sure or counts[words] > len(failed) / 2]:
            words = max(usable, key=lambda words: counts[words])
            return words if counts[words] == len(failed) else f"In “{outcome.title}”: {words}"
    return ""


def _observations(outcome: Outcome) -> list[str]:
    failure: Any = outcome.failure
    call, found = outcome.calls[-1] if outcome.calls else Call({}), []
    if "text" in failure.symptom:
        found = [in_plain_words(failure.symptom["kind"].removeprefix("raised "), failure.symptom["text"], call)]
    elif compared := getattr(failure, "compared", None):  # the checks in a zip of format 1 do not say
        subject = "Your result" if compared.name == "the result" else f"Your result for {compared.name}"
        found = [f"{subject} {words}" + "." * (words[-1] != "?") for words in relations(compared, call)]
    return list(filter(None, [*found, getattr(failure, "hint", "")]))


def _direction(failed: list[Outcome]) -> str:
    compared = [getattr(outcome.failure, "compared", None) for outcome in failed]
    if not compared or not all(
        c and c.wanted is not None and c.got.shape == c.shape and not c.up_to_sign for c in compared
    ):
        return ""
    errors = np.concatenate([np.ravel((c.got - c.wanted) / (np.abs(c.wanted).max() or 1)) for c in compared if c])
    signs = np.sign(errors[np.abs(errors) > 1e-7])
    if len(signs) > 1 and len(set(signs)) == 1:
        return f"Wherever your result is wrong in these cases, it is too {'large' if signs[0] > 0 else 'small'}."
    return ""


def _is_same_mistake(seen: Symptoms, mistake: Mistake) -> bool:
    """A second slip may fail later cases in another way. Other numbers there mean that the first ones were chance."""
    later = zip(seen[len(mistake["symptoms"]) :], mistake.get("later", []), strict=False)
    differs = any(a and b and a["kind"] == b["kind"] and not _same(a, b, False) for a, b in later)
    return _starts_with(seen, mistake["symptoms"]) and not differs


def _is_relative(seen: Symptoms, mistake: Mistake) -> bool:
    """It has the mistake's wrong shape, and a multiple of its numbers."""
    for symptom, known in zip(seen, mistake["symptoms"], strict=False):
        if symptom or known:
            a, b = _values(symptom), _values(known)
            if not (symptom and known and symptom["kind"] == known["kind"] and " has shape " in known["kind"]):
                return False
            return (
                len(a) == len(b)
                and len(set(a)) > 3
                and np.allclose(np.multiply(a, np.dot(a, b) / np.dot(a, a)), b, 0, known["slack"])
            )
    return False


def _starts_with(seen: Symptoms, known: Symptoms) -> bool:
    # If nothing but exceptions was seen, their texts have to agree as well as their types.
    strict = all(symptom and "text" in symptom for symptom in known)
    return len(seen) >= len(known) and all(_same(a, b, strict) for a, b in zip(seen, known, strict=False))


def _same(seen: Symptom | None, known: Symptom | None, strict: bool) -> bool:
    if seen is None or known is None:
        return seen is known
    if "answer" in known and not _values(known):
        return seen.get("answer") == known["answer"]
    if seen["kind"] != known["kind"] or strict and seen.get("text") != known.get("text"):
        return False
    a, b = _values(seen), _values(known)
    return len(a) == len(b) and np.allclose(a, b, rtol=0, atol=known.get("slack", 0))


def _values(symptom: Symptom | None) -> list[float]:
    return (symptom or {}).get("values", [])
