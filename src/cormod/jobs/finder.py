"""The scikit-learn interface: features in, eigengenes out."""

from typing import Any, Self, Unpack

import numpy as np
import pandas as pd
from scipy.sparse import csc_array
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import _check_feature_names_in, check_is_fitted, validate_data

from cormod.analysis.eigengenes import eigengenes
from cormod.core.arrays import Floats
from cormod.jobs.keywords import checked, documented, in_python, signature
from cormod.jobs.options import FinderOptions, RunOptions
from cormod.jobs.run import run
from cormod.prepare import standardize
from cormod.tables import Dataset
from cormod.tables.cells import spell
from cormod.tables.ids import distinct
from cormod.tables.limits import MIN_FEATURES, MIN_SAMPLES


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
        The weights of the prepared values, less `mean_`.
    mean_ : ndarray of shape (n_features,)
        The mean of each feature's prepared values; 0 if it was left out.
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
        axes = X.axes if isinstance(X, pd.DataFrame) else map(range, values.shape)
        samples, features = (distinct(list(map(spell, axis)), "", []) for axis in axes)
        # As a dataset, since every column is a feature, whatever it is called.
        dataset = Dataset(values, samples, features, pd.DataFrame(index=features))
        with in_python():
            options = checked(RunOptions, {"no_report": True, **self.get_params()})
            self.result_, prepared = run(dataset, options)
        self.labels_ = self.result_.modules["module"].to_numpy()
        self._preparation, self._analysed = prepared.preparation, prepared.feature_rows
        values = self._preparation.transform(values[prepared.sample_rows])
        labels, mean = self.labels_[self._analysed], values.mean(axis=0)
        found, members = eigengenes(standardize(values), labels), np.flatnonzero(labels)
        columns = labels[members] - 1
        eigenvalues = found.variance_explained * np.bincount(columns)
        weights = found.membership[members] / eigenvalues[columns]
        weights /= np.linalg.norm(values[:, members] - mean[members], axis=0)
        self.mean_ = np.bincount(self._analysed, mean, len(self.labels_))
        self.components_ = csc_array(
            (weights, (self._analysed[members], columns)), (len(self.labels_), len(eigenvalues))
        )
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
        values = self._preparation.transform(self._validated(X, reset=False))
        return (values - self.mean_[self._analysed]) @ self.components_[self._analysed]

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        """The names of the columns that `transform` gives: M1, M2 and so on."""
        check_is_fitted(self)
        _check_feature_names_in(self, input_features)
        return self.result_.eigengenes.columns[1:].to_numpy(object)

    def _validated(self, X: Any, **demands: Any) -> Floats:
        values = validate_data(
            self, X, accept_sparse="csr", dtype=float, ensure_all_finite="allow-nan", **demands
        )
        return values if isinstance(values, np.ndarray) else values.toarray()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags


# scikit-learn finds an estimator's parameters in the signature of its constructor.
vars(ModuleFinder.__init__)["__signature__"] = signature(ModuleFinder.__init__)
ModuleFinder.__doc__ = documented(ModuleFinder.__doc__, FinderOptions)
