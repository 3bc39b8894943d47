"""The House votes as a matrix."""

import csv

import numpy as np
from coursedata import votes_folder


def load_votes() -> tuple[np.ndarray, list[str], list[str]]:
    """A row of 0s and 1s for each member, with 1 for Yes; the members' ids; and the roll calls."""
    with open(votes_folder() / "votes.csv", newline="", encoding="utf-8") as file:
        ballots = {(row["member"], row["roll call"]): row["vote"] for row in csv.DictReader(file)}
    members, roll_calls = (sorted(set(labels)) for labels in zip(*ballots, strict=True))
    return np.array([[int(ballots.get((m, r)) == "Yes") for r in roll_calls] for m in members]), members, roll_calls
