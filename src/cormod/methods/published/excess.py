"""The network whose regularized savings most exceed those of shuffled data, with each module
tested. `--select auto` uses it where nothing can be damped: graphical models, other measures."""

from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import pandas as pd

from cormod.core.arrays import Floats, Ints
from cormod.core.executor import parallel_map, stream
from cormod.methods.contract import Method, Modules, candidate_table
from cormod.methods.published.savings import regularized_savings
from cormod.methods.published.selector import Selector
from cormod.methods.significance import Tested
from cormod.methods.wording import citing
from cormod.networks.network import Network, pair_count
from cormod.prepare.design import Design

_CANDIDATES = 12
_FDR = 0.04
_TESTED = citing(
    "Each module's p-value came from the chance modules of null tables, and was adjusted for {}.",
    "the FDR",
    "Benjamini and Hochberg 1995",
)


@dataclass(frozen=True, kw_only=True)
class ExcessSavings(Selector):
    replicates: int = 5

    criterion = (
        "the codelength savings of the regularized map equation, in excess of those of null tables",
        "Neuman et al. 2025",
        "Kuismin et al. 2022",
    )
    uses_weights = True

    def select(self, values: Floats, design: Design) -> Modules:
        size = values.shape[1]
        if self.usual_thresholds:
            grid = self.estimator.grid(values, _CANDIDATES, min(0.25, 48 / size))
        else:
            grid = self.candidates(values, _CANDIDATES)
        draws = range(1, 1 + self.replicates)
        path = self._path(values, design, grid, 0)
        nulls = parallel_map(self._path, draws, values, design, grid, label="Null tables")
        views = [self.measure] * len(grid)
        table = score_networks(self, views, [*chain(path, *nulls)]).assign(value=grid)
        row = int(table["score"].argmax())
        if table["score"][row] <= 0:
            # The prior swamps a sparse path. Take the most edges that chance does not account for.
            chance = np.mean([list(map(len, null)) for null in nulls], axis=0)
            row = int(np.argmax(np.array(list(map(len, path))) - 2 * chance))

        networks = [path[row], *(null[row] for null in nulls)]
        chance_density = (sum(map(len, networks[1:])) + 1) / (len(nulls) * pair_count(size))
        (labels, scores), *null_modules = parallel_map(self._candidates, networks, chance_density)
        tested = Tested.of(labels, scores, [scores for _, scores in null_modules], _FDR)
        if not tested.labels.any():
            verdict = (
                f"No group of {self.min_size} or more features (--min-size) stands apart from the "
                "rest more clearly than chance groups do."
            )
            return self.refuse(size, table, verdict)
        verdict = (
            f"{tested.labels.max()} of {len(scores)} candidate modules beat the chance modules of "
            f"null tables, at a false discovery rate of {_FDR:.0%}."
        )
        found = self.choose(table, row, path[row], labels, verdict)
        reasons = np.where(labels > 0, "its module is no better than chance", found.reasons)
        return replace(
            found,
            labels=tested.labels,
            reasons=reasons.tolist(),
            p=tested.p,
            fdr=tested.fdr,
            steps=(*found.steps, _TESTED),
        )

    def _path(self, values: Floats, design: Design, grid: Floats, draw: int) -> list[Network]:
        """The path of the data for draw 0, and of shuffled data for any other."""
        if draw:
            values = design.shuffle(values, stream(self.seed, "path", draw))
        return self.estimator.path(values, grid)

    def _candidates(self, chance_density: float, network: Network) -> tuple[Ints, Floats]:
        """Modules, and how surprising each one's number of edges is."""
        labels = self.modules(network, self.final_partition(network))
        sizes, ends = np.bincount(labels), labels[network.source]
        edges = np.bincount(ends[ends == labels[network.target]], minlength=len(sizes))[1:]
        expected = chance_density * sizes[1:] * (sizes[1:] - 1) / 2
        edges = np.maximum(edges, expected)
        surprise = edges * np.log(edges / expected) - edges + expected
        return labels, (surprise - log_choose(len(labels), sizes[1:])) / np.sqrt(sizes[1:])


def log_choose(total: Ints | int, chosen: Ints) -> Floats:
    log_factorial = np.r_[0, np.cumsum(np.log(np.arange(1, np.max(total) + 1)))]
    return log_factorial[total] - log_factorial[chosen] - log_factorial[total - chosen]


def score_networks(method: Method, views: list[str], every: list[Network]) -> pd.DataFrame:
    """Rows of the selection table, from the data's networks followed by each null table's."""
    data = every[: len(views)]
    order = np.argsort([-len(network) for network in every], kind="stable")  # Longest task first.
    found = parallel_map(regularized_savings, [every[i] for i in order], method, label="Networks")
    saved, partitions = zip(*(found[i] for i in np.argsort(order)), strict=True)
    own, *null = np.reshape(saved, (-1, len(data)))
    error = np.std(null, axis=0, ddof=1) * np.sqrt(1 + 1 / len(null)) if len(null) > 1 else np.nan
    return candidate_table(
        views,
        [float(network.weight[-1]) if len(network) else np.nan for network in data],
        [network.density for network in data],
        [method.modules(*pair).max() for pair in zip(data, partitions, strict=False)],
        own - np.mean(null, axis=0),
        error,
        savings=own,
        null_savings=np.mean(null, axis=0),
    )
