"""The features' profiles on one scale, and null tables that resemble them."""

from dataclasses import dataclass

import numpy as np

from cormod.core.arrays import Floats
from cormod.networks.measures import MEASURES
from cormod.networks.spectrum import Spectrum, compress, unit
from cormod.prepare.design import Design
from cormod.prepare.scores import chunks


@dataclass(frozen=True, eq=False)
class Profiles:
    measure: str
    rows: Floats
    """One unit row per feature; their inner products are the correlations."""
    spectrum: Spectrum
    plain: Floats
    """Features × samples with the factors removed, so that it can be shuffled."""
    design: Design
    normal: bool
    """Whether the tails are no heavier than those of a normal distribution."""

    @classmethod
    def of(cls, values: Floats, measure: str, design: Design, damped: bool) -> "Profiles":
        full = MEASURES[measure].embed(values)
        some = full[:: 1 + full.size // 1_000_000]
        kurtosis = float(np.mean(np.square(np.square(some)))) * len(values) ** 2
        _tame(full)
        if damped:
            _balance(full)
        rows = compress(full)
        spectrum = Spectrum.of(rows, len(values))
        # With more samples than features, the factors hardly shape a feature's own values.
        plain = spectrum.flatten(rows, spectrum.floor) if rows is full else full
        return cls(measure, rows, spectrum, plain, design, kurtosis < 3.5)

    def has_factors(self, rng: np.random.Generator) -> bool:
        """Whether anything dominates these profiles that the study design does not explain."""
        if self.spectrum.factors == 0:
            return False
        full = self.rows if self.rows.shape == self.plain.shape else self.plain
        shuffled = Spectrum.of(self._shuffle(full, rng), self.spectrum.samples)
        return bool(self.spectrum.values[0] > 1.1 * shuffled.values[0])

    def _shuffle(self, rows: Floats, rng: np.random.Generator) -> Floats:
        shuffled = np.empty_like(rows)
        for chunk in chunks(rows.T):
            shuffled[chunk] = self.design.shuffle(rows[chunk].T, rng).T
        return compress(shuffled)

    def null(self, like: Spectrum, rng: np.random.Generator) -> Floats:
        """Rows with no modules, but with these tails, this design and the factors of `like`."""
        noise = self._shuffle(self.plain, rng)
        if self.design.grouped or self.design.time_series:
            # Such a shuffle has factors of its own, which `like` already counts.
            noise = Spectrum.of(noise, like.samples).whiten(noise)
        return like.imitate(noise, rng)


def _balance(rows: Floats) -> None:
    """Weigh the samples alike, in place, or the noisiest would decide every correlation."""
    variance = np.einsum("ij,ij->j", rows, rows)
    rows /= np.sqrt(np.maximum(variance / variance.mean(), 0.25))
    rows -= rows.mean(axis=1, keepdims=True)
    unit(rows)


def _tame(rows: Floats) -> None:
    """Pull a lone outlier back to the next value, in place: no module may rest on one sample."""
    samples = rows.shape[1]
    reach = 1 + 4 / 3 * np.sqrt(2 * np.log(samples))  # Standard deviations that noise stays within.
    for chunk in chunks(rows.T):
        part = rows[chunk]
        each = np.arange(len(part))
        top = np.abs(part).argmax(axis=1)
        extreme = part[each, top]
        mean = -extreme / (samples - 1)
        spread = np.sqrt(np.maximum((1 - extreme**2) / (samples - 1) - mean**2, 0))
        side = np.sign(extreme)
        part[each, top] = mean
        runner_up = (part * side[:, None]).max(axis=1)
        # A feature that varies in one sample only has nothing else to fall back on.
        outlying = (np.abs(extreme - mean) > reach * spread) & (spread > 1e-3)
        part[each, top] = np.where(outlying, side * runner_up, extreme)
        part -= part.mean(axis=1, keepdims=True)
        unit(part)
