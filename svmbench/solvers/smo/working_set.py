"""The variables of one round, and their Gram matrix, which is carried over for those that stay."""

from functools import cached_property
from typing import Any

import numpy as np
from numba import njit

from svmbench.kernels.encoding import Encoding
from svmbench.kernels.sweep import Keep
from svmbench.solvers.smo.residuals import Residuals, Standing

GRAM_BYTES = 150e6
MOSTLY_BOUND = 0.3  # the share of free support vectors below which newcomers are drawn at random


@njit(cache=True, nogil=True)
def _mirror(gram: Any, new: Any, old: Any) -> None:
    """Copy the new members' rows into the old members' columns, a cache line of each row at a time."""
    for first in range(0, len(old), 16):
        some = old[first : first + 16]
        for j in new:
            for i in some:
                gram[np.uintp(i), np.uintp(j)] = gram[np.uintp(j), np.uintp(i)]


class WorkingSet:
    def __init__(self, encoding: Encoding, seed: int) -> None:
        self.encoding, self._seed, rows = encoding, seed, len(encoding.sizes)
        self.most = min(rows, int((GRAM_BYTES / np.dtype(encoding.dtype).itemsize) ** 0.5))
        self.members = np.empty(0, np.intp)
        self.gram = np.zeros((0, 0), encoding.dtype)
        self._place = np.full(rows, -1)

    @cached_property
    def _random(self) -> np.random.Generator:
        return np.random.default_rng(self._seed)

    def choose(self, residuals: Residuals, standing: Standing, batch: int) -> np.ndarray:
        """Take the free variables and about `batch` others, and return the members in the Gram matrix's order."""
        active, free = residuals.active, standing.free
        if len(active) <= batch:
            self._replace(active)
            return self.members
        free_count, slack = np.count_nonzero(free), standing.slack
        chosen = free.copy()
        if len(active) > self.most:
            batch = min(batch, self.most // 3)
        if free_count + batch + 2 > self.most < len(active):
            surplus = free_count + batch + 2 - self.most  # the free variables nearest their optimum sit this one out
            chosen[np.argpartition(np.where(free, -slack, np.inf), surplus)[:surplus]] = False

        violators = np.flatnonzero((slack < -standing.violation / 100) & ~free)
        if len(violators) > batch and free_count <= MOSTLY_BOUND * np.count_nonzero(residuals.variables.coef):
            # Where classes overlap, the worst violators are alike: a few steps cure them all and upset others.
            chosen[self._random.choice(violators, batch, replace=False)] = True
        else:
            for gain in (standing.rise, standing.fall):
                chosen[np.argpartition(np.where(free, np.inf, -gain), batch // 2)[: batch // 2]] = True
        chosen[[standing.rise.argmax(), standing.fall.argmax()]] = True
        self._replace(active[chosen])
        return self.members

    def _replace(self, chosen: np.ndarray) -> None:
        """Make `chosen` the members. Newcomers take the places of those that leave."""
        size, places = len(chosen), self._place[chosen]
        stays = (places >= 0) & (places < size)
        members = np.full(size, -1)
        members[places[stays]] = chosen[stays]
        old, new = np.flatnonzero(members >= 0), np.flatnonzero(members < 0)
        members[new] = chosen[~stays]
        self._make_room(size)
        self._place[self.members] = -1
        self._place[members] = np.arange(size)
        self.members = members
        if len(new):
            team = self.encoding.team
            self.encoding.among_centres(members, members[new], keep=Keep(self.gram, new))
            team.map(lambda span: _mirror(self.gram, new, old[span]), team.spans(len(old), 2.0 * len(new), 16))

    def _make_room(self, size: int) -> None:
        if size > len(self.gram):
            rows, kept = min(size * 3 // 2 + 512, self.most), len(self.members)
            # Whole vectors, and a stride that does not map a column onto one set of the CPU's cache.
            gram = np.zeros((rows, (-(-rows // 32) | 1) * 32), self.gram.dtype)
            gram[:kept, :kept] = self.gram[:kept, :kept]
            self.gram = gram
