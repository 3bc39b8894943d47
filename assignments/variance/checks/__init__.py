"""Numerical checks for Otter tests.

This package is copied into handouts and autograder zips as `checks`, so it imports nothing from eigengrade.
"""

from .arrays import array, close, parts, same_table, same_up_to_sign
from .calls import call, only_given_generator, seeded, unchanged, warn_if_slow, within_memory
from .distributions import drawn_from, drawn_from_gaussian
from .subspaces import orthonormal, same_subspaces

__all__ = [
    "array",
    "call",
    "close",
    "drawn_from",
    "drawn_from_gaussian",
    "only_given_generator",
    "orthonormal",
    "parts",
    "same_subspaces",
    "same_table",
    "same_up_to_sign",
    "seeded",
    "unchanged",
    "warn_if_slow",
    "within_memory",
]
