"""No selection: the network at the value that the user gave."""

from dataclasses import dataclass

from cormod.communities.map_equation import savings
from cormod.core.arrays import Floats
from cormod.methods.contract import Modules, candidate_table
from cormod.methods.published.selector import Selector
from cormod.prepare.design import Design


@dataclass(frozen=True, kw_only=True)
class Fixed(Selector):
    """Its `grid` holds the one value."""

    weighted: bool = True

    criterion = ()

    def select(self, values: Floats, design: Design) -> Modules:
        (network,) = self.estimator.path(values, self.candidates(values))
        partition = self.final_partition(network)
        count = self.modules(network, partition).max()
        score = savings(network.graph(self.weighted), partition)
        table = candidate_table(self.measure, self.grid, network.density, count, score)
        verdict = f"The network was fixed with --at {self.grid[0]:g}; nothing was tested against "
        return self.choose(table, 0, network, partition, verdict + "chance.")
