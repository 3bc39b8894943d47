"""Numerical checks for Otter tests.

This package is copied into handouts and autograder zips as `checks`, so it imports nothing from eigengrade.
"""

from .arrays import array, close, parts, same_up_to_sign
from .calls import call, only_given_generator, seeded, unchanged, warn_if_slow, within_memory
from .choices import same_choice
from .distributions import drawn_from, drawn_from_gaussian
from .failures import rounding_decides
from .observing import observe
from .plots import same_plot
from .subspaces import orthonormal, same_subspaces
from .tables import same_table

__all__ = [
    "array",
    "call",
    "close",
    "drawn_from",
    "drawn_from_gaussian",
    "observe",
    "only_given_generator",
    "orthonormal",
    "parts",
    "rounding_decides",
    "same_choice",
    "same_plot",
    "same_subspaces",
    "same_table",
    "same_up_to_sign",
    "seeded",
    "unchanged",
    "warn_if_slow",
    "within_memory",
]


def __getattr__(name: str) -> object:
    """`from checks import grader` starts each check cell, so that one works right after a restart."""
    if name != "grader":
        raise AttributeError(name)
    from .notebook import Grader

    return globals().setdefault(name, Grader())
