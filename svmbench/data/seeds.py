"""One seed gives independent random streams, so that a solver's draws never change the data or the split."""

from typing import Literal

import numpy as np

_STREAMS = ("data", "split", "solver", "inner")  # stored trials replay only while this order holds


def stream(seed: int, purpose: Literal["data", "split", "solver", "inner"]) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(_STREAMS.index(purpose),)))
