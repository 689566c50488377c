"""A fitted one-against-one model, in the layout of scikit-learn's SVC.

Pairs of classes (i, j) with i < j come in lexical order. A pair's value is positive for class i, except that with
two classes it is positive for the second. Support vectors are grouped by class, and each has one coefficient for each
other class: that of class i against j is in row j - 1, and that of j against i in row i.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from svmbench.estimators.sample import Sample
from svmbench.kernels import Kernel
from svmbench.kernels.evaluate import expand, signs
from svmbench.problem import Matrix

FEW_CLASSES = 10  # beyond this, a column for every pair costs more than the rough pass of `signs` saves


def pairs(n_classes: int) -> list[tuple[int, int]]:
    return list(combinations(range(n_classes), 2))


@dataclass(frozen=True, eq=False)
class Hyperplanes:
    w: np.ndarray  # a row for each pair
    b: np.ndarray

    def values(self, X: Matrix) -> np.ndarray:
        return X @ self.w.T + self.b

    signs = values


@dataclass(frozen=True, eq=False)
class Expansions:
    """With a precomputed kernel, X must hold the columns of the support vectors alone."""

    kernel: Kernel
    centres: Matrix
    counts: np.ndarray  # the support vectors of each class
    dual_coef: np.ndarray
    b: np.ndarray

    def values(self, X: Matrix) -> np.ndarray:
        """A column for each pair."""
        if len(self.counts) == 2 and self.counts.any():
            return expand(self.kernel, X, self.centres, self.dual_coef.T) + self.b
        values = np.zeros((X.shape[0], len(self.b))) + self.b
        for own, its_pairs in self._classes():
            columns = X[:, own] if self.kernel.name == "precomputed" else X
            values[:, its_pairs] += expand(self.kernel, columns, self.centres[own], self.dual_coef[:, own].T)
        return values

    def signs(self, X: Matrix) -> np.ndarray:
        """Numbers with the signs of `values`, found faster."""
        if len(self.counts) > FEW_CLASSES or not self.counts.any():
            return self.values(X)
        return signs(self.kernel, X, self.centres, self.coef_by_pair(), self.b)

    def coef_by_pair(self) -> np.ndarray:
        coef = np.zeros((self.dual_coef.shape[1], len(self.b)))
        for own, its_pairs in self._classes():
            coef[own, its_pairs] = self.dual_coef[:, own].T
        return coef

    def _classes(self) -> list[tuple[slice, np.ndarray]]:
        """For each class that has support vectors, those and the pairs that it is in."""
        members, ends = np.array(pairs(len(self.counts))), np.cumsum(self.counts)
        return [
            (slice(end - count, end), np.flatnonzero((members == c).any(axis=1)))
            for c, (count, end) in enumerate(zip(self.counts, ends, strict=True))
            if count
        ]


def votes(values: np.ndarray, n_classes: int) -> np.ndarray:
    """How many of its pairs each class wins, for three classes or more."""
    return _sum_by_class(values > 0, values <= 0, n_classes)


def scores(values: np.ndarray, n_classes: int) -> np.ndarray:
    """SVC's one-against-the-rest scores: the votes, and less than a third of a vote for the size of the values."""
    confidence = _sum_by_class(values, -values, n_classes)
    return votes(values, n_classes) + confidence / (3 * (np.abs(confidence) + 1))


def _sum_by_class(for_first: np.ndarray, for_second: np.ndarray, n_classes: int) -> np.ndarray:
    totals = np.zeros((n_classes, len(for_first)))
    for column, (i, j) in enumerate(pairs(n_classes)):
        totals[i] += for_first[:, column]
        totals[j] += for_second[:, column]
    return totals.T


def assemble(sample: Sample, n_classes: int, coefs: Sequence[np.ndarray]) -> np.ndarray:
    """SVC's dual_coef_ over all of the user's rows, from each pair's coefficients over the rows of its two classes."""
    dual_coef = np.zeros((n_classes - 1, len(sample.labels)))
    for (i, j), coef in zip(pairs(n_classes), coefs, strict=True):
        rows = sample.rows_of(i, j)
        dual_coef[np.where(sample.labels[rows] == i, j - 1, i), rows] = coef
    return sample.spread(dual_coef)
