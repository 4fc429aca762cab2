"""Candidate modules: the map equation proposes them, and the factor model corrects them."""

from dataclasses import dataclass, replace

import numpy as np

from cormod.communities.infomap import infomap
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

    def _edges(self, size: int, degree: float) -> int:
        return max(int(size * min(degree, self.tuning.densest * size) / 2), 1)

    def strongest(self, rows: Floats, degree: float) -> Network:
        pairs = Similarity(rows, positive=self.method.positive)
        return pairs.strongest(self._edges(len(rows), degree))

    def networks(self, count: int) -> list[Network]:
        """Up to so many networks of the damped profiles, sparsest first."""
        rows, method, tuning = self.damped, self.method, self.tuning
        if method.grid:
            densest = Similarity(rows, positive=method.positive).above(min(method.grid))
            return [densest.above(value) for value in sorted(set(method.grid), reverse=True)]
        if tuning.drop_noise and self.spectrum.axes is None and rows is not self.spectrum.scores:
            # Damping raises the noise, which in a long table is nearly all of the components.
            rows = rows[:, : max(self.spectrum.above_noise(), tuning.band_width)].copy()
        degree = method.max_density * (len(rows) - 1) if method.max_density else 2 * tuning.degree
        shares = np.geomspace(0.5, 1, count) if count > 1 else np.array([0.5**0.5])
        densest = self.strongest(rows, degree * shares[-1])
        return [densest.strongest(int(np.ceil(len(densest) * s / shares[-1]))) for s in shares]

    def propose(self, network: Network) -> Ints:
        """The modules of a network whose edges count by their margin over half the threshold."""
        if len(network):
            # Unlike r, this is as steep with few samples, where all strong correlations are high.
            z = np.sqrt(-np.log1p(-(network.weight.clip(max=self.tuning.tightest_edge) ** 2)))
            margin = z - z[-1] / 2
            network = replace(network, weight=(margin / margin[0]) ** np.float32(self.tuning.power))
        return self._partition(network)

    def _partition(self, network: Network) -> Ints:
        if self.method.detector == "infomap":  # In order of strength, so that no seed plays a part.
            partition = infomap(network.graph(), None)
        else:
            partition = self.method.partition(network, True, "propose")
        return self.method.modules(network, partition, SMALLEST)

    def consensus(self, networks: list[Network], each: list[Ints]) -> Ints:
        """The modules of the edges that most networks, by their own modules, put inside one."""
        if len(each) == 1:
            return each[0]
        middle = networks[len(networks) // 2]
        ends = middle.source, middle.target
        share = np.mean([(own[ends[0]] == own[ends[1]]) & (own[ends[0]] > 0) for own in each], 0)
        kept = share >= self.tuning.agreement
        agreed = Network(middle.size, ends[0][kept], ends[1][kept], share[kept] ** 2)
        return self._partition(agreed)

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
        sure = np.tanh(self.tuning.same_factor_z / np.sqrt(self.dimensions))

        def merge(labels: Ints) -> Ints:
            limit = np.clip(sure, *self.tuning.same_factor)
            return self.distinct(self.groups(labels).merged(limit, True))

        return self.mended(merge(self.reassign(merge(labels))))

    def _find_blocks(self) -> Ints:
        """The large groups of the plain network that a gap sets apart. Some features show them."""
        tuning, rows = self.tuning, self.spectrum.rows
        some = evenly(len(rows), tuning.block_features)
        labels: Ints = np.zeros(len(rows), np.int64)
        labels[some] = self.propose(self.strongest(rows[some], 2 * tuning.degree))
        pilot = Groups.of(rows[some], labels[some], self.method.positive)
        labels[some] = pilot.merged(tuning.same_factor[1], True)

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

    def candidates(self, proposed: Ints, known: Network) -> Ints:
        """Refine the modules that a network gave, and add small ones among the other features."""
        labels = self.refine(proposed)
        labels = keep(labels, self.evidence(labels) > self.tuning.hopeless)
        rest = np.flatnonzero(labels == 0)
        if len(rest) < self.method.min_size or not self.tuning.fine_degree:
            return labels
        network, edges = known.among(labels == 0), self._edges(len(rest), self.tuning.fine_degree)
        if len(network) < edges:
            network = self.strongest(self.damped[rest], self.tuning.fine_degree)
        more = self.propose(network.strongest(edges))
        labels[rest] = np.where(more > 0, more + labels.max(), 0)
        return self.refine(number_modules(labels, SMALLEST))

    def quickly(self) -> tuple[Ints, Floats]:
        """The candidates of a single network, and their evidence."""
        networks = self.networks(1)
        labels = self.candidates(self.propose(networks[len(networks) // 2]), networks[-1])
        return labels, self.evidence(labels)

    def described(self, labels: Ints) -> Ints:
        """Without the members that their module's eigengene does not describe."""
        while labels.any():
            plain = self.groups(labels, plain=True)
            membership = plain.strength(loadings(plain.rows, labels, plain.signs, steps=10))
            if not (weak := (membership < self.tuning.least_membership) & (labels > 0)).any():
                break
            labels = np.where(weak, 0, labels)
        return labels
