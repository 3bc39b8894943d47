"""NumPy generators cross with their state and seed sequence, so that drawing and spawning both work."""

import msgspec
import numpy as np

BIT_GENERATORS = ("PCG64", "PCG64DXSM", "MT19937", "Philox", "SFC64")
MAX_CHILDREN = 100_000
MAX_TEXT = 100_000

_ENCODER = msgspec.json.Encoder(enc_hook=lambda numbers: numbers.tolist())


def take_apart(rng: np.random.Generator) -> tuple[str]:
    """As one JSON text, which holds its 128-bit numbers far more cheaply than nodes would."""
    parts = rng.bit_generator.state, getattr(rng.bit_generator.seed_seq, "state", None)
    return (_ENCODER.encode(parts).decode(),)


def build(text: str) -> np.random.Generator:
    state, seed = msgspec.json.decode(text[:MAX_TEXT])
    # NumPy indexes C arrays with these two positions and does not check them.
    safe = 0 <= state["state"].get("pos", 0) <= 624 and 0 <= state.get("buffer_pos", 0) <= 4
    if not safe or state["bit_generator"] not in BIT_GENERATORS or seed and not seed["pool_size"] <= 64:
        raise ValueError("bad generator state")
    bits = getattr(np.random, state["bit_generator"])(np.random.SeedSequence(**seed) if seed else 0)
    bits.state = state
    return np.random.Generator(bits)


def catch_up(rng: np.random.Generator, later: np.random.Generator) -> None:
    rng.bit_generator.state = later.bit_generator.state
    before, after = (getattr(g.bit_generator.seed_seq, "n_children_spawned", 0) for g in (rng, later))
    if after > before:
        rng.bit_generator.seed_seq.spawn(min(after - before, MAX_CHILDREN))  # type: ignore[attr-defined]
