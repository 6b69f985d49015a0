"""Quern's folds as a scikit-learn splitter."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils import check_consistent_length, check_random_state
from sklearn.utils.multiclass import type_of_target

from quern import _jobs
from quern._errors import InputError, UsageError

__all__ = ["BalancedKFold"]

Indices = NDArray[np.intp]


class BalancedKFold(BaseCrossValidator):  # type: ignore[misc]
    """K folds that keep each group whole and share every label as evenly as they can.

    `y` is one class a row, or an indicator matrix with a column for each label, dense or sparse.
    `groups` is optional. The folds are those of `quern.split`.

    Args:
        n_splits: The number of folds.
        n_repeats: How many times to split, each time with the next seed.
        random_state: The first seed. None or a RandomState draws one at each call of `split`.
        effort: Scales the steps of the search.
    """

    # Under metadata routing, groups reach the splitter unasked, as they do GroupKFold.
    __metadata_request__split: ClassVar = {"groups": True}

    def __init__(
        self,
        n_splits: int = 5,
        n_repeats: int = 1,
        random_state: int | np.random.RandomState | None = 0,
        *,
        effort: float = 1.0,
    ) -> None:
        for name, value, least in ("n_splits", n_splits, 2), ("n_repeats", n_repeats, 1):
            if not isinstance(value, Integral) or int(value) < least:
                raise UsageError(f"{name} must be a whole number of at least {least}, and is {value!r}.")
        self.n_splits = n_splits
        self.n_repeats = n_repeats
        self.random_state = random_state
        self.effort = effort

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits * self.n_repeats

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Indices, Indices]]:
        """The positions of the training rows and of the test rows, for each fold of each repeat."""
        check_consistent_length(X, y, groups)
        table = pd.DataFrame({"row": np.arange(X.shape[0] if hasattr(X, "shape") else len(X))})
        if y is not None:
            table["y"] = _labels(y)
        if groups is not None:
            table["groups"] = _groups(groups)
        state = self.random_state
        first = int(state if isinstance(state, Integral) else check_random_state(state).randint(2**31))
        for seed in range(first, first + self.n_repeats):
            with _jobs.split(
                table,
                group=None if groups is None else "groups",
                labels=None if y is None else "y",
                folds=self.n_splits,
                seed=seed,
                effort=self.effort,
            ) as result:
                folds = result.rows["fold"].astype(int).to_numpy()
            for fold in range(self.n_splits):
                yield np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)


def _labels(y: Any) -> list[list[str]]:
    """A list for each row, so that no class is cut at a comma or taken for a missing value."""
    names = getattr(y, "columns", None)
    if not sparse.issparse(y):
        y = np.asarray(y)
        if pd.isna(y).any():
            raise InputError("y has missing values. Give every row a class, or leave those rows out.")
        if y.ndim == 1 or y.shape[1:] == (1,):
            return _classes(y.ravel())
    matrix = sparse.csr_matrix(y.astype(float) if y.dtype == object else y, copy=True)
    matrix.eliminate_zeros()
    if (matrix.data != 1).any():
        raise InputError("A y of several columns must be an indicator matrix, which holds only 0 and 1.")
    labels = _distinct_names(range(matrix.shape[1]) if names is None else names)
    return [row.tolist() for row in np.split(labels[matrix.indices], matrix.indptr[1:-1])]


def _classes(y: NDArray[Any]) -> list[list[str]]:
    if y.dtype.kind == "f" and type_of_target(y) == "continuous":
        raise InputError(
            "y is continuous. Bin it first, as with pandas.qcut, or use quern.split with balance=."
        )
    if y.dtype == object and any(isinstance(cell, list | tuple | set | dict | np.ndarray) for cell in y):
        raise InputError("y holds collections. Make it an indicator matrix, as with MultiLabelBinarizer.")
    codes, classes = pd.factorize(y)
    return [[name] for name in _distinct_names(classes)[codes]]


def _distinct_names(values: Any) -> NDArray[Any]:
    """Their own text, for the job's warnings, unless the job would take two for one."""
    names = [str(value).strip() for value in values]
    if "" in names or len(set(names)) < len(names):
        names = [str(number) for number in range(len(names))]
    return np.array(names, dtype=object)


def _groups(groups: Any) -> Any:
    values = np.asarray(groups)
    if values.shape[1:] not in ((), (1,)):
        raise InputError(f"groups must have one value a row, and has the shape {values.shape}.")
    if pd.isna(values).any():
        raise InputError("groups has missing values. Give every row a group.")
    return values.ravel()
