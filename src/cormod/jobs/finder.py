"""The scikit-learn interface: features in, eigengenes out."""

from typing import Any, Self, Unpack

import numpy as np
import pandas as pd
from scipy.sparse import csc_array
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import _check_feature_names_in, check_is_fitted, validate_data

from cormod.core.arrays import Floats
from cormod.jobs.keywords import checked, documented, in_python, signature
from cormod.jobs.options import FinderOptions, RunOptions
from cormod.jobs.run import run
from cormod.results.projection import scores_in, weights_of
from cormod.tables import Dataset
from cormod.tables.cells import spell
from cormod.tables.ids import distinct
from cormod.tables.limits import MIN_FEATURES, MIN_SAMPLES
from cormod.tables.sparse import Matrix, Sparse


class ModuleFinder(TransformerMixin, BaseEstimator):
    """Find modules among the features, and give each sample's eigengenes.

    `transform` prepares each sample on its own, by the steps that `fit` learned, so it is safe in
    cross-validation.

    Parameters
    ----------
    **options
        The options of `find_modules` that need no sample sheet.

    Attributes
    ----------
    labels_ : ndarray of shape (n_features,)
        Each feature's module; 1 is the largest, 0 is none.
    components_ : sparse array of shape (n_features, n_modules)
        The weights of the prepared and standardised values.
    result_ : Result
        The whole result.

    Examples
    --------
    >>> finder = cormod.ModuleFinder(min_size=10).fit(table[:80])
    >>> finder.transform(table[80:]).shape
    (20, 4)
    """

    def __init__(self, **options: Unpack[FinderOptions]) -> None:
        with in_python():  # Only the names: scikit-learn leaves the values to `fit`.
            defaults = checked(FinderOptions, dict.fromkeys(options), "ModuleFinder")
        for name, value in (defaults | options).items():
            setattr(self, name, value)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the preparation and find the modules.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            Counts or other values; NaN where one is missing.
        y : None
            Not used.

        Returns
        -------
        ModuleFinder
            Itself.

        Examples
        --------
        >>> int(cormod.ModuleFinder().fit(table).labels_.max())
        4
        """
        values = self._validated(
            X, ensure_min_samples=MIN_SAMPLES, ensure_min_features=MIN_FEATURES
        )
        with in_python():
            options = checked(RunOptions, {"no_report": True, **self.get_params()})
            self.result_ = run(_dataset(X, values), options)
        self.labels_ = self.result_.modules["module"].to_numpy()
        self._weights = csc_array(weights_of(self.result_))
        analysed = self.result_.labels.index.get_indexer(self.result_.profiles.index)
        weights, rows = self._weights, analysed[self._weights.indices]
        shape = len(self.labels_), weights.shape[1]
        self.components_ = csc_array((weights.data, rows, weights.indptr), shape)
        return self

    def transform(self, X: Any) -> Floats:
        """The eigengenes of any samples, from one up.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            On the scale that `fit` saw.

        Returns
        -------
        ndarray of shape (n_samples, n_modules)
            Without modules there are no columns.

        Examples
        --------
        >>> cormod.ModuleFinder().fit(table).transform(table[:1]).shape
        (1, 4)
        """
        check_is_fitted(self)
        dataset, places = _dataset(X, self._validated(X, reset=False)), np.arange(len(self.labels_))
        with in_python():
            return scores_in(self.result_, dataset, places, self._weights.toarray())

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        """The names of the columns that `transform` gives: M1, M2 and so on."""
        check_is_fitted(self)
        _check_feature_names_in(self, input_features)
        return self.result_.eigengenes.columns[1:].to_numpy(object)

    def _validated(self, X: Any, **demands: Any) -> Any:
        return validate_data(
            self, X, accept_sparse="csr", dtype=float, ensure_all_finite="allow-nan", **demands
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags


def _dataset(X: Any, values: Any) -> Dataset:
    """Every column is a feature, whatever it is called."""
    axes = X.axes if isinstance(X, pd.DataFrame) else map(range, values.shape)
    samples, features = (distinct(list(map(spell, axis)), "", []) for axis in axes)
    sparse = None if isinstance(values, np.ndarray) else Sparse.of(Matrix.of(values))
    values = np.empty((0, len(features))) if sparse else values
    return Dataset(values, samples, features, pd.DataFrame(index=features), sparse=sparse)


# scikit-learn finds an estimator's parameters in the signature of its constructor.
vars(ModuleFinder.__init__)["__signature__"] = signature(ModuleFinder.__init__)
ModuleFinder.__doc__ = documented(ModuleFinder.__doc__, FinderOptions)
