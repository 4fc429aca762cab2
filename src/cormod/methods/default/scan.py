"""Choose views and thresholds by how far their codelength savings exceed those of null tables."""

from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd

from cormod.core.arrays import Floats
from cormod.core.executor import parallel_map, stream
from cormod.methods.default.parameters import Parameters
from cormod.methods.default.profiles import Profiles
from cormod.methods.default.search import DENSEST, Space, neighbours
from cormod.methods.published.excess import score_networks
from cormod.networks.network import Network
from cormod.networks.pairs import Similarity
from cormod.networks.spectrum import Spectrum
from cormod.prepare.design import Design

_COMPONENTS = (8, 32, 128)
_VIEW_DEGREE = 24
_SAMPLE = 4000  # So many features are enough to compare views, and for the null's savings.
_DEGREES = np.array([4, 8, 16, 32])


@dataclass(frozen=True)
class View:
    """A measure, on so many leading components at about equal weight; 0 is the plain measure."""

    measure: str
    components: int = 0

    def __str__(self) -> str:
        return f"{self.measure}, {self.components} components" if self.components else self.measure

    def of(self, rows: Floats, spectrum: Spectrum) -> Floats:
        return spectrum.leading(rows, self.components) if self.components else rows


def _draws(method: Parameters) -> range:
    """Draw 0 stands for the data, and the others for null tables."""
    return range(1 + (method.replicates or 1))


def _views(method: Parameters, profiles: Profiles) -> list[View]:
    rank, factors = len(profiles.spectrum.values), profiles.spectrum.factors
    # Cutting components only helps where the last ones are noise.
    if method.damping == "none" or factors > 0.7 * rank:
        return [View(profiles.measure)]
    counts = [count for count in _COMPONENTS if count < 0.7 * rank] + [rank]
    # Weak factors go uncounted, and too few components would fuse their modules.
    if factors > _COMPONENTS[0] and all(abs(np.log(factors / count)) > 0.3 for count in counts):
        counts.append(factors)
    return [View(profiles.measure, count) for count in [0, *sorted(counts)]]


def _view_networks(
    method: Parameters, scales: list[Profiles], task: tuple[int, int]
) -> list[Network]:
    draw, profiles = task[0], scales[task[1]]
    rows, spectrum = profiles.rows, profiles.spectrum
    if draw:
        rows = profiles.null(spectrum, stream(method.seed, "view", draw))
        spectrum = Spectrum.of(rows, spectrum.samples)
    return [
        neighbours(method, view.of(rows, spectrum), _VIEW_DEGREE)
        for view in _views(method, profiles)
    ]


def choose_view(
    method: Parameters, whole: Floats, design: Design
) -> tuple[Profiles, View, pd.DataFrame]:
    """The view in which modules show best, and all features' profiles on its scale."""
    values = whole
    if values.shape[1] > _SAMPLE:
        some = stream(method.seed, "view").permutation(values.shape[1])[:_SAMPLE]
        values = values[:, np.sort(some)]
    profiles = partial(Profiles.of, design=design, damped=method.damping == "auto")
    scales = [profiles(values, "pearson" if method.measure == "auto" else method.measure)]
    # Ranks only help with heavy tails or skew. Elsewhere they bend a strong factor into false ones.
    if method.measure == "auto" and not scales[0].normal:
        scales.insert(0, profiles(values, "spearman"))
    views = [view for scale in scales for view in _views(method, scale)]
    tasks = [(draw, scale) for draw in _draws(method) for scale in range(len(scales))]
    found = parallel_map(_view_networks, tasks, method, scales, label="Views")
    table = score_networks(method, list(map(str, views)), [*chain(*found)])
    view = views[int(table["score"].argmax())]
    if values is whole:
        return next(each for each in scales if each.measure == view.measure), view, table
    return profiles(whole, view.measure), view, table


def _path(method: Parameters, rows: Floats, size: int) -> list[Network]:
    """The candidate networks of one view, sparsest first."""
    if method.grid:
        densest = Similarity(rows, positive=method.positive).above(min(method.grid))
        return [densest.above(value) for value in sorted(set(method.grid), reverse=True)]
    degrees, partners = _DEGREES, size - 1
    if method.max_density:
        degrees = degrees * method.max_density * partners / degrees[-1]
    degrees = np.unique(degrees.clip(max=DENSEST * partners))
    densest = neighbours(method, rows, degrees[-1])
    return [densest.strongest(int(np.ceil(len(densest) * d / degrees[-1]))) for d in degrees]


def _threshold_networks(
    method: Parameters, profiles: Profiles, space: Space, draw: int, components: int
) -> list[Network]:
    rows, factors = space.mixture.rows, space.noise
    if method.damping == "none":
        rows, factors = profiles.rows, profiles.spectrum
    if draw:
        rows = profiles.null(factors, stream(method.seed, "threshold", draw))
        # Fewer features save no less by chance, at the same mean degree.
        rows = rows if method.grid else rows[:_SAMPLE]
    if components:
        rows = Spectrum.of(rows, profiles.spectrum.samples).leading(rows, components, damped=False)
    return _path(method, rows, len(profiles.rows))


def choose_threshold(
    method: Parameters, profiles: Profiles, space: Space, components: int
) -> tuple[Network, pd.DataFrame]:
    """The network in which to look for modules, and the table of all candidates."""
    name = profiles.measure + (", damped" if method.damping == "auto" else "")
    names = {0: name}
    # Damping is rough where there are few features to learn it from; cutting components helps.
    few = len(profiles.rows) < 3 * profiles.spectrum.samples
    if few and 0 < components < 0.7 * len(profiles.spectrum.values) and not method.grid:
        names[components] = f"{name}, {components} components"
    tasks = [(draw, count) for draw in _draws(method) for count in names]
    # One after the other, because the data's tiles outweigh the rest and need all the threads.
    found = [_threshold_networks(method, profiles, space, *task) for task in tasks]
    networks = [*chain(*found)]
    table = score_networks(method, [name for name in names.values() for _ in found[0]], networks)
    if method.grid:
        table["value"] = sorted(set(method.grid), reverse=True)
    gaps = table["score"].to_numpy().reshape(len(names), -1).clip(min=0)
    # Cutting components loses small modules, so it has to gain clearly. And the peak is flat:
    # weaker edges blur more than they add, since the mixture goes on to find the weak members.
    view = int(np.argmax(gaps.max(axis=1) >= 0.8 * gaps.max()))
    row = view * gaps.shape[1] + int(np.argmax(gaps[view] >= 0.8 * gaps[view].max()))
    return networks[row], table.assign(chosen=table.index == row)
