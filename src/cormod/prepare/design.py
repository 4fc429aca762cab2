"""How samples depend on each other, and the splits and nulls that respect it."""

from dataclasses import dataclass

import numpy as np

from cormod.core.arrays import Floats, Ints
from cormod.prepare import surrogates
from cormod.prepare.scores import chunks, standardize


@dataclass(frozen=True, eq=False)
class Design:
    """The dependence between samples. In a time series with blocks, each block is one series."""

    blocks: Ints
    """Each sample's group of replicates, from 0; every sample has its own if none has any."""
    time_series: bool = False
    origin: str = "declared"
    """Where the blocks came from: `declared` by a column, or `inferred` from the data."""

    @property
    def inferred(self) -> bool:
        return self.origin == "inferred"

    @classmethod
    def independent(cls, samples: int) -> "Design":
        return cls(np.arange(samples))

    @property
    def block_count(self) -> int:
        return int(self.blocks.max()) + 1

    @property
    def grouped(self) -> bool:
        """Whether any samples share a block."""
        return self.block_count < len(self.blocks)

    def take(self, rows: Ints) -> "Design":
        """The design of some of the samples."""
        blocks = np.unique(self.blocks[rows], return_inverse=True)[1]
        return Design(blocks, self.time_series, self.origin)

    def split(self, rng: np.random.Generator) -> tuple[Ints, Ints]:
        """Two halves that share no block; of a time series, one stretch and the rest."""
        first = self.subsample((len(self.blocks) + 1) // 2, rng)
        return first, np.delete(np.arange(len(self.blocks)), first)

    def subsample(self, size: int, rng: np.random.Generator) -> Ints:
        """About `size` samples, drawn without replacement in whole blocks or as one stretch.

        A stretch that passes the end of the series goes on at its start.
        """
        samples = len(self.blocks)
        if size >= samples or self.block_count == 1:
            return np.arange(min(size, samples))
        if self.time_series and not self.grouped:
            return np.sort((rng.integers(samples) + np.arange(size)) % samples)
        order = rng.permutation(self.block_count)
        totals = np.cumsum(np.bincount(self.blocks)[order])[:-1]
        return np.flatnonzero(np.isin(self.blocks, order[: np.abs(totals - size).argmin() + 1]))

    def shuffle(self, values: Floats, rng: np.random.Generator) -> Floats:
        """Make the features independent of each other, keeping the dependence between samples.

        Each column of the result holds the same values as before, in another order.
        """
        if not (self.grouped or self.time_series):
            return rng.permuted(values, axis=0)
        units = self._units()
        rows, *other_sizes = surrogates.members_by_size(units)
        shuffled = np.empty_like(values)
        for chunk in chunks(values):
            if self.time_series or other_sizes:
                part = surrogates.recombine(values[:, chunk], units, self.time_series, rng)
            else:
                part = surrogates.permute_blocks(values[:, chunk], rows, rng)
            shuffled[:, chunk] = part
        return shuffled

    def effective_samples(self, profiles: Floats, trait: Floats) -> Floats:
        """For each column of `profiles`, the n at which to test its correlation with `trait`.

        This is the number of independent samples with the same chance correlation: by Bartlett's
        formula for a time series, and by the design effect for blocks. Nothing may be missing.
        """
        samples = len(self.blocks)
        both = standardize(np.column_stack([profiles, trait])).T.astype(np.float64)
        inflation = np.ones(both.shape[1] - 1)
        if self.grouped:
            shared = surrogates.intraclass_correlation(both, self.blocks)
            partners = np.bincount(self.blocks)[self.blocks].mean() - 1
            inflation += partners * shared[:-1] * shared[-1]
            both -= surrogates.block_means(both, self.blocks)[self.blocks]
        if self.time_series:
            both = both[np.argsort(self._units(), kind="stable")]
            spectra = np.abs(np.fft.rfft(both, 2 * samples, axis=0)) ** 2
            lagged = np.fft.irfft(spectra, axis=0)[1:samples]
            products = lagged[:, :-1] * lagged[:, -1:]
            # Past the first lag that disagrees, the estimates are noise.
            inflation += 2 * (products * np.logical_and.accumulate(products > 0)).sum(axis=0)
        return np.maximum(samples / inflation, min(samples, 3))

    def _units(self) -> Ints:
        """The blocks, where a single time series counts as one."""
        return self.blocks if self.grouped else np.zeros_like(self.blocks)
