"""The default method: modules of damped correlations, and the main patterns above them."""

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from cormod.core.arrays import Floats, Ints
from cormod.core.errors import InputError
from cormod.core.executor import stream, together
from cormod.methods.contract import (
    Method,
    Modules,
    check_thresholds,
    number_modules,
    shared_members,
)
from cormod.methods.default import levels, record
from cormod.methods.default.evidence import null_table
from cormod.methods.default.groups import Groups
from cormod.methods.default.search import Search
from cormod.methods.default.spectrum import Spectrum, gram, unit
from cormod.methods.default.tuning import Tuning
from cormod.methods.effort import announce
from cormod.methods.significance import Tested, keep
from cormod.networks.measures import MEASURES
from cormod.networks.network import Network
from cormod.prepare.design import Design
from cormod.prepare.scores import evenly

LONGEST_SIDE = 12_000
_PILOT_FEATURES = 1000
_HUBS = 100


@dataclass(frozen=True, kw_only=True)
class Default(Method):
    """Each feature is dominant factors, plus at most one module's factor, plus noise.

    The dominant factors are damped, and the map equation proposes modules in a network of the
    strongest correlations that are left. Features then go to the module whose factor they most
    likely follow, or to none. A module is kept if it is more concentrated than the chance modules
    of a table with the same dominant factors. Supermodules are found on the plain correlations.
    """

    sign: str = "positive"
    measure: str = "auto"
    damping: str = "auto"
    replicates: int | None = None
    tuning: Tuning = field(default_factory=Tuning)

    def __post_init__(self) -> None:
        super().__post_init__()
        check_thresholds(self.grid)

    def find(self, values: Floats, design: Design) -> Modules:
        _check_effort(*values.shape)
        measure, tuning, size = self._measure(values), self.tuning, values.shape[1]
        search = self._search(self._profiles(values, measure))
        nulls = self.replicates or np.clip(tuning.null_features // size, 1, tuning.most_nulls)
        # Side by side, because the search of a null table takes as long as the rest.
        draws = [partial(self._chance, search.spectrum, draw) for draw in range(nulls)]
        found, *chance = together([search.run, *draws], "Searches")
        candidates, scores = found.candidates, found.evidence
        tested = Tested.of(candidates, scores, chance, tuning.fdr, tuning.first)
        labels, origin = self._settle(search, tested.labels)
        seeds = candidates if candidates.any() else found.proposed[found.best]
        above, below, second, network = together(
            [
                partial(levels.supermodules, search, seeds, design),
                partial(levels.submodules, search, labels),
                partial(levels.second_modules, search, labels),
                partial(_anchored, found.networks[found.best], search.groups(labels)),
            ]
        )
        return Modules(
            labels=labels,
            reasons=record.reasons(candidates, tested.labels, above),
            network=network,
            measure=measure,
            verdict=record.verdict(self, labels, above, len(scores), tuning.fdr, len(values)),
            steps=record.steps(self, measure, self.damping == "auto", tuning),
            candidates=record.table(self, measure, self.damping == "auto", found),
            warnings=record.warnings(*values.shape),
            score=np.sqrt(np.bincount(candidates)[1:]) @ (scores * tested.kept) / size,
            least_evidence=tested.least,
            p=tested.p[origin],
            fdr=tested.fdr[origin],
            submodule=below,
            supermodule=above,
            second_module=second,
        )

    def again(self, values: Floats, found: Modules) -> Ints:
        """With no null table: for a test, the evidence that the modules of `found` needed."""
        search = self._search(self._profiles(values, found.measure))
        new = search.run()
        return self._settle(search, keep(new.candidates, new.evidence >= found.least_evidence))[0]

    def _measure(self, values: Floats) -> str:
        """Ranks, if outliers or skew hide correlations that they show."""
        if self.measure != "auto":
            return self.measure
        some = values[:, evenly(values.shape[1], _PILOT_FEATURES)]
        size, grams = (
            some.shape[1],
            (gram(MEASURES[m].embed(some)) for m in ("pearson", "spearman")),
        )
        plain, ranked = ((np.square(each).sum() - size) / (size * (size - 1)) for each in grams)
        chance = 1 / (len(values) - 1)
        # A gain within the scatter of chance correlations is none.
        gain = ranked - chance - 4 * chance / size
        return "spearman" if gain > self.tuning.rank_gain * max(plain - chance, 0) else "pearson"

    def _profiles(self, values: Floats, measure: str) -> Floats:
        """Unit rows, in which no sample holds too much of the table's variance."""
        rows = MEASURES[measure].embed(values)
        shares = np.einsum("ij,ij->j", rows, rows)
        usual = np.median(shares)
        if (far := shares > self.tuning.heaviest_sample * usual).any() and usual > 0:
            rows[:, far] *= np.sqrt(usual / shares[far])
            unit(np.subtract(rows, rows.mean(axis=1, keepdims=True), out=rows))
        return rows

    def _search(self, rows: Floats) -> Search:
        return Search.of(rows, self.damping == "auto", self, self.tuning)

    def _chance(self, spectrum: Spectrum, draw: int) -> Floats:
        """The evidence of the chance modules in one null table."""
        rows = null_table(spectrum, self.tuning, stream(self.seed, "chance", draw))
        return self._search(rows).run().evidence

    def _settle(self, search: Search, tested: Ints) -> tuple[Ints, Ints]:
        """The members once the chance modules are gone, and whose test each module has."""
        passed = np.bincount(search.blocks, tested > 0) > np.bincount(search.blocks) / 2
        search = replace(search, blocks=keep(search.blocks, passed[1:]))
        labels = search.described(search.mended(search.reassign(tested)))
        labels = number_modules(search.described(search.distinct(labels)), self.min_size)
        return labels, shared_members(labels, tested).argmax(axis=1)


def _check_effort(samples: int, features: int) -> None:
    """Damping takes several eigendecompositions, as large as the table's shorter side."""
    if (side := min(samples, features)) > LONGEST_SIDE:
        raise InputError(
            f"The default method takes at most {LONGEST_SIDE:,} on a table's shorter side, and "
            f"this one has {features:,} features and {samples:,} samples. Keep fewer with --top."
        )
    announce(2e-9 * side**3 + 5e-11 * features**2 * samples)


def _anchored(network: Network, groups: Groups) -> Network:
    """Link each member that has no edge into its module to the closest of its hubs."""
    labels, strength = groups.labels, groups.own()
    if not labels.any():
        return Network.empty(network.size)
    inside = labels[network.source] == labels[network.target]
    lonely = labels > 0
    lonely[network.source[inside]] = lonely[network.target[inside]] = False
    edges = [(network.source, network.target, network.weight)]
    for module in np.unique(labels[lonely]):
        members = np.flatnonzero(labels == module)
        loose, hubs = members[lonely[members]], members[np.argsort(-strength[members])[:_HUBS]]
        ties = np.abs(groups.rows[loose] @ groups.rows[hubs].T) * (loose[:, None] != hubs)
        pairs = np.sort(np.c_[loose, hubs[ties.argmax(axis=1)]], axis=1)
        first = np.unique(pairs[:, 0] * len(labels) + pairs[:, 1], return_index=True)[1]
        edges.append((pairs[first, 0], pairs[first, 1], ties.max(axis=1)[first].clip(max=1)))
    return Network.from_edges(network.size, *map(np.concatenate, zip(*edges, strict=True)))
