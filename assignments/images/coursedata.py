"""Loading the course's data. Sources and licences are in the data folder."""

import gzip
import sys
from pathlib import Path

import numpy as np

GARMENTS = ["T-shirt", "Trouser", "Pullover", "Dress", "Coat", "Sandal", "Shirt", "Sneaker", "Bag", "Ankle boot"]
IN_A_BROWSER = {"train": 12_000, "test": 1_000}  # images, since NumPy is a hundred times slower there


def data_folder(*names: str) -> Path:
    """The first of these that is in the nearest data/: a handout has its own, and a course has one for all."""
    for parent in Path(__file__).absolute().parents:
        for name in names:
            if (parent / "data" / name).is_dir():
                return parent / "data" / name
    raise FileNotFoundError(f"data/{names[0]} is missing. Unzip the whole handout, and work in its folder.")


def votes_folder() -> Path:
    return data_folder("votes", "votes-2019", "votes-1984")


def load_parties() -> dict[str, str]:
    """Each member's party, by id. A few members who voted may be missing."""
    import yaml

    [roster] = votes_folder().glob("legislators-*.yaml")
    members = yaml.load(roster.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    return {member["id"]["bioguide"]: member["terms"][-1]["party"] for member in members}


def load_images(part: str = "train", count: int = -1) -> tuple[np.ndarray, np.ndarray]:
    """Fashion-MNIST's "train" or "test" images, as uint8 rows of 784 pixels, and their labels from 0 to 9."""
    if count < 0 and sys.platform == "emscripten":
        count = IN_A_BROWSER[part]
    prefix = data_folder("fashion-mnist") / {"train": "train", "test": "t10k"}[part]
    with gzip.open(f"{prefix}-images-idx3-ubyte.gz") as images, gzip.open(f"{prefix}-labels-idx1-ubyte.gz") as labels:
        images.seek(16)  # past the headers
        labels.seek(8)
        pixels = np.frombuffer(bytearray(images.read(max(count * 784, -1))), np.uint8)
        return pixels.reshape(-1, 784), np.frombuffer(labels.read(count), np.uint8).astype(int)
