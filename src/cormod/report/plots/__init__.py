"""The plots in Matplotlib. Each takes a result and an `ax`, and returns the axes."""

from cormod.report.plots.cells import embedding, group_scores
from cormod.report.plots.one_module import (
    eigengene_trait,
    enrichment,
    membership_trait,
    network,
    profile,
)
from cormod.report.plots.overview import (
    dendrogram,
    enrichment_dots,
    module_map,
    preservation,
    traits,
)
from cormod.report.plots.study import samples, selection

__all__ = [
    "dendrogram",
    "eigengene_trait",
    "embedding",
    "enrichment",
    "enrichment_dots",
    "group_scores",
    "membership_trait",
    "module_map",
    "network",
    "preservation",
    "profile",
    "samples",
    "selection",
    "traits",
]
