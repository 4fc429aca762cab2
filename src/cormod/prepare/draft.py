"""The table while it is being prepared, with the record of what was done to it."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike, NDArray

from cormod.core.arrays import Bools, Floats, Ints
from cormod.core.errors import InputError
from cormod.core.record import Step
from cormod.prepare.fitted import Keep, Transform
from cormod.prepare.scores import chunks
from cormod.tables.dataset import Dataset
from cormod.tables.ids import listed
from cormod.tables.limits import MIN_FEATURES, MIN_SAMPLES

_LARGE = 20_000_000


@dataclass(eq=False)
class Draft:
    """A sorted copy of a dataset's values, which each step changes in place."""

    dataset: Dataset
    values: Floats
    sample_rows: Ints
    feature_rows: Ints
    reasons: NDArray[np.object_]
    transforms: list[Transform]
    steps: list[Step] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    depth: pd.Series | None = None
    """For counts: each sample's size factor, by id."""

    @classmethod
    def sorted_from(cls, dataset: Dataset, keep_sample_order: bool) -> "Draft":
        features = dataset.features.argsort()
        samples = (
            np.arange(len(dataset.samples)) if keep_sample_order else dataset.samples.argsort()
        )
        source = dataset.values
        values = np.empty(source.shape, _precision(source))
        # Walk along the source's memory, without a second copy of the whole.
        if source.flags.f_contiguous:
            _gather(source.T, features, samples, values.T)
        else:
            _gather(source, samples, features, values)
        draft = cls(
            dataset, values, samples, features, np.full(len(features), "", object), [Keep(features)]
        )
        draft._require_samples()
        return draft

    @property
    def samples(self) -> pd.Index:
        return self.dataset.samples[self.sample_rows]

    @property
    def kept(self) -> Bools:
        """The columns that no step has excluded."""
        return self.reasons[self.feature_rows] == ""

    def apply(self, transform: Transform) -> None:
        """Take a fitted step, and keep it for new samples."""
        sheet = self.dataset.sheet
        sheet = None if sheet is None else sheet.iloc[self.sample_rows]
        self.values = transform.apply(self.values, sheet)
        self.transforms.append(transform)

    def note(self, text: str, advice: str = "") -> None:
        self.steps.append(Step(text, advice=advice))

    def exclude(self, columns: Bools, reason: str) -> int:
        """Mark features as left out, unless they already are, and return how many that was."""
        columns = columns & self.kept
        self.reasons[self.feature_rows[columns]] = reason
        return int(columns.sum())

    def require_features(self) -> None:
        if (usable := self.kept.sum()) < MIN_FEATURES:
            counts = pd.Series(self.reasons[self.reasons != ""]).value_counts().sort_index()
            causes = "".join(f"; {count} left out: {reason}" for reason, count in counts.items())
            raise InputError(
                f"A network needs at least {MIN_FEATURES} usable features, and this table has "
                f"{usable}{causes}. Check the values, --features and --normalize."
            )

    def remove_excluded(self) -> None:
        if not (kept := self.kept).all():
            self.require_features()
            self.apply(Keep(np.flatnonzero(kept)))
            self.feature_rows = self.feature_rows[kept]

    def remove_samples(self, rows: Bools, cause: str) -> None:
        if rows.any():
            self.warnings.append(f"Samples left out for {cause}: {listed(self.samples[rows])}.")
            self.values, self.sample_rows = self.values[~rows], self.sample_rows[~rows]
            self._require_samples(f" after leaving out {rows.sum()} for {cause}")

    def _require_samples(self, when: str = "") -> None:
        if len(self.values) < MIN_SAMPLES:
            raise InputError(
                f"Correlations need at least {MIN_SAMPLES} samples, and this table has "
                f"{len(self.values)}{when}. Add samples, or check --features."
            )


def _gather(source: Floats, rows: Ints, columns: Ints, out: Floats) -> None:
    for chunk in chunks(source.T):
        out[chunk] = source[rows[chunk]].take(columns, axis=1)


def _precision(values: Floats) -> DTypeLike:
    """float32 for a large table, unless an offset or an extreme scale needs more digits."""
    if values.size < _LARGE or values.dtype == np.float32:
        return np.result_type(values, np.float32)
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    size, span = np.maximum(-low, high)[high > low], (high - low)[high > low]
    return (
        np.float32 if ((size < 1e3 * span) & (size < 1e15) & (span > 1e-15)).all() else np.float64
    )
