"""Candidate modules: the map equation proposes them, and the factor model corrects them."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from cormod.communities.infomap import infomap
from cormod.communities.map_equation import savings
from cormod.core.arrays import Floats, Ints
from cormod.methods.contract import Method, number_modules
from cormod.methods.default import evidence
from cormod.methods.default.groups import SMALLEST, Groups, loadings
from cormod.methods.default.spectrum import Spectrum, dimensions
from cormod.methods.default.tuning import Tuning
from cormod.methods.significance import keep
from cormod.networks.network import Network
from cormod.networks.pairs import Similarity
from cormod.prepare.scores import evenly


class Found(NamedTuple):
    networks: list[Network]
    proposed: list[Ints]
    best: int
    """Which of the networks gave the candidates."""
    candidates: Ints
    evidence: Floats


def savings_of(networks: list[Network], proposed: list[Ints]) -> list[float]:
    return [savings(net.graph(), own) for net, own in zip(networks, proposed, strict=True)]


@dataclass(frozen=True, eq=False)
class Search:
    """One table's profiles, plain and damped."""

    spectrum: Spectrum
    damped: Floats
    dimensions: float
    """The number of independent samples that the damped profiles are worth."""
    directions: list[Floats]
    blocks: Ints
    method: Method
    tuning: Tuning

    @classmethod
    def of(cls, rows: Floats, damping: bool, method: Method, tuning: Tuning) -> "Search":
        spectrum = Spectrum.of(rows)
        damped = spectrum.damped(tuning) if damping else spectrum.scores
        worth = min(dimensions(damped), rows.shape[1] - 1)
        directions, none = evidence.directions(spectrum, tuning), np.zeros(len(rows), np.int64)
        search = cls(spectrum, damped, worth, directions, none, method, tuning)
        return replace(search, blocks=search._find_blocks())

    def groups(self, labels: Ints, plain: bool = False) -> Groups:
        return Groups.of(self.spectrum.rows if plain else self.damped, labels, self.method.positive)

    def strongest(self, rows: Floats, degree: float) -> Network:
        edges = int(len(rows) * min(degree, self.tuning.densest * len(rows)) / 2)
        return Similarity(rows, positive=self.method.positive).strongest(max(edges, 1))

    def networks(self) -> list[Network]:
        """The network of the damped profiles; for a grid, one at each threshold, sparsest first."""
        rows, method, tuning = self.damped, self.method, self.tuning
        if method.grid:
            densest = Similarity(rows, positive=method.positive).above(min(method.grid))
            return [densest.above(value) for value in sorted(set(method.grid), reverse=True)]
        if tuning.drop_noise and self.spectrum.axes is None and rows is not self.spectrum.scores:
            # Damping raises the noise, which in a long table is nearly all of the components.
            rows = rows[:, : max(self.spectrum.above_noise(), tuning.band_width)].copy()
        degree = method.max_density * (len(rows) - 1) if method.max_density else tuning.degree
        return [self.strongest(rows, degree)]

    def propose(self, network: Network) -> Ints:
        """The modules of a network whose edges count by their margin over half the threshold."""
        if len(network):
            # Unlike r, this is as steep with few samples, where all strong correlations are high.
            z = np.sqrt(-np.log1p(-(network.weight.clip(max=self.tuning.tightest_edge) ** 2)))
            margin = z - z[-1] / 2
            network = replace(network, weight=(margin / margin[0]) ** np.float32(self.tuning.power))
        if self.method.detector == "infomap":  # In order of strength, so that no seed plays a part.
            partition = infomap(network.graph(), None)
        else:
            partition = self.method.partition(network, True, "propose")
        return self.method.modules(network, partition, SMALLEST)

    def reassign(self, labels: Ints) -> Ints:
        if not self.tuning.reassign:
            return labels
        groups, tuning = self.groups(labels), self.tuning
        background = tuning.caution * (groups.sizes[0] + tuning.background * len(labels))
        return groups.likeliest(self.dimensions, background, tuning.tolerance)

    def distinct(self, labels: Ints) -> Ints:
        """With the modules joined whose eigengenes the samples cannot tell apart."""
        return self.groups(labels, plain=True).merged(self.tuning.same_eigengene, True)

    def refine(self, labels: Ints) -> Ints:
        return self.mended(self.distinct(self.reassign(self.distinct(labels))))

    def _find_blocks(self) -> Ints:
        """The large groups of the plain network that a gap sets apart. Some features show them."""
        tuning, rows = self.tuning, self.spectrum.rows
        some = evenly(len(rows), tuning.block_features)
        labels: Ints = np.zeros(len(rows), np.int64)
        labels[some] = self.propose(self.strongest(rows[some], tuning.degree))
        pilot = Groups.of(rows[some], labels[some], self.method.positive)
        labels[some] = pilot.merged(tuning.same_block, True)

        def assigned(labels: Ints) -> Ints:
            background = tuning.caution * (np.sum(labels == 0) + 1)
            return self.groups(labels, plain=True).likeliest(rows.shape[1] - 1, background, 1)

        labels = assigned(assigned(labels * (labels <= tuning.gap_groups)))
        labels = keep(labels, evidence.gaps(self.groups(labels, plain=True), tuning) > 0)
        if not labels.any():
            return labels
        labels = assigned(labels)
        own = self.groups(labels, plain=True).own()
        mean = np.bincount(labels, own) / np.bincount(labels).clip(1)
        return labels * (own > mean[labels] / 2)  # The rest lie beyond the gap.

    def mended(self, labels: Ints) -> Ints:
        """With each block whole, although damping its own factor has broken it up."""
        if self.blocks.any():
            plain, blocks = (self.groups(each, plain=True) for each in (labels, self.blocks))
            alike = plain.strength(plain.directions @ blocks.directions.T).max(axis=1)
            # A module stays if it differs from every block, and has evidence of its own.
            piece = (alike > self.tuning.same_eigengene)[labels]
            weak = np.r_[True, self._concentration(labels) < self.tuning.clear][labels]
            joins = (piece | weak) & (self.blocks > 0)
            labels = np.where(joins, self.blocks + labels.max(), labels * ~piece)
        return number_modules(labels, self.method.min_size)

    def _concentration(self, labels: Ints) -> Floats:
        pools = np.full(len(labels), len(labels))
        return evidence.concentration(self.directions, self.groups(labels), pools, self.tuning)

    def evidence(self, labels: Ints) -> Floats:
        plain = self.groups(labels, plain=True)
        scores = np.maximum(self._concentration(labels), evidence.gaps(plain, self.tuning))
        samples, peak = plain.rows.shape[1], np.square(plain.directions[1:]).max(axis=1)
        lone = peak * samples / (samples - 1) > self.tuning.one_sample
        return np.where(lone, np.minimum(scores, self.tuning.hopeless), scores)

    def candidates(self, proposed: Ints, network: Network) -> Ints:
        """Refine a network's modules, and search again among features that it did not resolve.

        Tight modules can take all the edges, and a network of noise can come out as one module.
        """
        labels = self.refine(proposed)
        hopeless = np.r_[False, self.evidence(labels) <= self.tuning.hopeless][labels]
        rest = np.flatnonzero(hopeless | ((labels == 0) & (network.degree == 0)))
        if len(rest) < max(self.method.min_size, self.tuning.left_over * len(labels)):
            return labels
        more = self.propose(self.strongest(self.damped[rest], self.tuning.fine_degree))
        labels[rest] = np.where(more > 0, more + labels.max(), 0)
        return self.refine(number_modules(labels, SMALLEST))

    def run(self) -> Found:
        """The candidates and their evidence. Of a grid, the network that saves most is taken."""
        networks = self.networks()
        each = [self.propose(network) for network in networks]
        best = int(np.argmax(savings_of(networks, each))) if len(networks) > 1 else 0
        labels = self.candidates(each[best], networks[best])
        return Found(networks, each, best, labels, self.evidence(labels))

    def described(self, labels: Ints) -> Ints:
        """Without the members that their module's eigengene does not describe."""
        while labels.any():
            plain = self.groups(labels, plain=True)
            membership = plain.strength(loadings(plain.rows, labels, plain.signs, steps=10))
            if not (weak := (membership < self.tuning.least_membership) & (labels > 0)).any():
                break
            labels = np.where(weak, 0, labels)
        return labels
