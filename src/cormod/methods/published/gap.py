"""Gap-com (Kuismin, Dodangeh and Sillanpää 2022): the network that has the fewest communities,
compared with what chance gives at the same threshold or penalty."""

from dataclasses import dataclass

import numpy as np

from cormod.communities.walks import cost
from cormod.core.arrays import Floats, Ints
from cormod.core.executor import stream
from cormod.methods.contract import Modules, candidate_table
from cormod.methods.effort import EDGE_BYTES, EDGE_SECONDS, announce, bounded_map
from cormod.methods.published.selector import Selector
from cormod.networks.network import Network, pair_count
from cormod.prepare.design import Design

DRAWS = 50
_LOOKS = (2, 4, 8, 16, 32)  # After so many draws, the candidates that cannot win are dropped.
_MARGIN = 4.0  # In standard errors, for each of the two candidates that are compared.


@dataclass(frozen=True, kw_only=True)
class Gap(Selector):
    detector: str = "walktrap"
    null: str = "permute"
    weighted: bool = False
    replicates: int | None = None
    """Draws for every candidate. Without it, hopeless ones are dropped on the way to `DRAWS`."""

    criterion = ("the Gap-com statistic", "Kuismin et al. 2022")

    def select(self, values: Floats, design: Design) -> Modules:
        grid = self.candidates(values)
        path = self.estimator.path(values, grid)
        seconds, memory = self._costs(path).T
        first_null, path_seconds = self.timed_path(self._shuffled(values, design, 0), grid)
        null_seconds, null_memory = self._costs(first_null).T
        draws = self.replicates or DRAWS
        announce(seconds.sum() + draws * (path_seconds + null_seconds.sum()))

        tasks = range(len(path))
        partitions = bounded_map(
            self._observe, tasks, path, label="Candidates", memory=memory.max()
        )
        observed = np.array([len(np.unique(partition)) for partition in partitions])
        null = self._draw_nulls(values, design, grid, first_null, observed, null_memory)
        drawn, expected = np.isfinite(null).sum(axis=0), np.nanmean(null, axis=0)
        gap, error = expected - observed, np.nanstd(null, axis=0, ddof=1) * np.sqrt(1 + 1 / drawn)
        table = candidate_table(
            self.measure,
            grid,
            [network.density for network in path],
            [self.modules(*pair).max() for pair in zip(path, partitions, strict=True)],
            gap,
            error,
            communities=observed,
            null_communities=expected,
            draws=drawn,
        )
        # Whole numbers, so that equal gaps tie exactly; the first is the sparsest.
        best = int(np.nanargmax(null.sum(axis=0) - draws * observed))
        verdict = (
            f"This network has the largest gap: {observed[best]:,} communities, isolated features "
            f"included, where chance gives {expected[best]:,.1f} (standard error "
            f"{error[best]:.1f})."
        )
        doubt = (
            "The largest gap is within three standard errors of zero: the modules may be chance."
        )
        warnings = [doubt] if gap[best] <= 3 * error[best] else []
        return self.choose(table, best, path[best], partitions[best], verdict, *warnings)

    def _costs(self, path: list[Network]) -> Floats:
        """The detector's rough seconds and bytes on each network."""
        costs = np.outer(list(map(len, path)), [EDGE_SECONDS, EDGE_BYTES])
        if self.detector == "walktrap":
            costs += [cost(network) for network in path]
        return costs

    def _observe(self, path: list[Network], row: int) -> Ints:
        return self.partition(path[row], self.weighted, "gap", row)

    def _shuffled(self, values: Floats, design: Design, draw: int) -> Floats:
        return design.shuffle(values, stream(self.seed, "gap null", draw))

    def _draw_nulls(
        self,
        values: Floats,
        design: Design,
        grid: Floats,
        first: list[Network],
        observed: Ints,
        memory: Floats,
    ) -> Floats:
        """Draws × candidates: the null's numbers of communities, or NaN where none was drawn."""
        replicates, size = self.replicates, values.shape[1]
        null = np.full((replicates or DRAWS, len(grid)), np.nan)
        rows, done = np.arange(len(grid)), 0
        for look in [replicates] if replicates else [*_LOOKS, DRAWS]:
            most = memory[rows].max() + 4 * values.nbytes
            null[done:look, rows] = bounded_map(
                self._null_counts,
                range(done, look),
                values,
                design,
                grid,
                first,
                rows,
                label="Nulls",
                memory=most,
            )
            rows, done = rows[_contenders(null[:look, rows], observed[rows], size)], look
        return null

    def _null_counts(
        self,
        values: Floats,
        design: Design,
        grid: Floats,
        first: list[Network],
        rows: Ints,
        draw: int,
    ) -> list[int]:
        if self.null == "random-graph":
            networks = (
                _random_like(first[row], stream(self.seed, "graph", draw, row)) for row in rows
            )
        elif draw == 0:
            networks = (first[row] for row in rows)
        else:
            networks = (
                each
                for each in self.estimator.path(self._shuffled(values, design, draw), grid[rows])
            )
        return [
            len(np.unique(self.partition(network, self.weighted, "gap null", draw, row)))
            for row, network in zip(rows, networks, strict=True)
        ]


def _contenders(null: Floats, observed: Ints, size: int) -> Ints:
    """The candidates whose gap could still be the largest once all the draws are in."""
    mean = null.mean(axis=0)
    # A few draws may agree by luck. Communities, and the features that they absorb, are counts,
    # so take the spread as at least a Poisson count's.
    variance = np.maximum(null.var(axis=0, ddof=1), np.minimum(mean, size - mean) + 1)
    margin = _MARGIN * np.sqrt(variance * max(1 / len(null) - 1 / DRAWS, 0))
    gap = mean - observed
    return np.flatnonzero(gap + margin >= (gap - margin).max())


def _random_like(network: Network, rng: np.random.Generator) -> Network:
    """An Erdős–Rényi graph with this one's density as its edge probability, and its weights."""
    pairs = pair_count(network.size)
    pair = rng.choice(pairs, rng.binomial(pairs, network.density), replace=False, shuffle=False)
    target = ((1 + np.sqrt(1 + 8 * pair)) // 2).astype(np.int64)
    source = pair - target * (target - 1) // 2
    return Network.from_edges(network.size, source, target, rng.choice(network.weight, len(pair)))
