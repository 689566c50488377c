"""The base of the estimators that minimise the SVM objective: C, and weights on classes and rows."""

from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils import compute_class_weight
from sklearn.utils._param_validation import StrOptions
from sklearn.utils.validation import _check_sample_weight

from svmbench.errors import InputError
from svmbench.estimators.base import POSITIVE, KernelClassifier
from svmbench.estimators.sample import Sample


class SVMClassifier(KernelClassifier):
    _parameter_constraints: ClassVar[dict[str, list]] = {
        **KernelClassifier._parameter_constraints,
        "C": [POSITIVE],
        "tol": [POSITIVE],
        "class_weight": [StrOptions({"balanced"}), dict, None],
    }
    C: float
    tol: float
    class_weight: dict | str | None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit to rows X with labels y. `sample_weight` multiplies each row's C."""
        given = self._read(X, y)
        self.class_weight_ = np.ones(len(self.classes_))
        if self.class_weight is not None:
            labels = self.classes_[given.labels]
            self.class_weight_ = compute_class_weight(self.class_weight, classes=self.classes_, y=labels)
        if sample_weight is not None:
            weights = _check_sample_weight(sample_weight, given.X, dtype=np.float64, ensure_non_negative=True)
            given = replace(given, weights=weights)

        sample = given
        if sample_weight is not None or self.class_weight is not None:
            given, sample = self._drop_weightless(given)
        if not self._is_gram:
            sample = sample.merged()

        # A whole-number weight counts repeats of its row, also in gamma="scale". SVC ignores weights there.
        are_counts = given.weights is None or (given.weights == given.weights.round()).all()
        kernel = self._make_kernel(sample.X, sample.weights) if are_counts else self._make_kernel(given.X, None)
        if self.class_weight is not None:
            factors = self.class_weight_[sample.labels]
            sample = replace(sample, weights=factors if sample.weights is None else factors * sample.weights)
        self._fit(X, given, sample, kernel, float(self.C), float(self.tol))
        return self

    def _drop_weightless(self, given: Sample) -> tuple[Sample, Sample]:
        """The given rows and those with any weight. A class with none is as if it were not in the data."""
        if not (np.isfinite(self.class_weight_) & (self.class_weight_ >= 0)).all():
            raise InputError(f"Each class_weight must be finite and not negative, not {self.class_weight}.")
        weights = self.class_weight_[given.labels] * (1.0 if given.weights is None else given.weights)
        if not len(rows := np.flatnonzero(weights)):
            raise InputError("Every weight is zero. Give two classes a weight above zero.")
        present = np.unique(given.labels[rows])
        self.classes_, self.class_weight_ = self.classes_[present], self.class_weight_[present]
        given = replace(given, labels=np.searchsorted(present, given.labels))
        return given, given.select(rows, gram=self._is_gram)
