"""What the methods' records call the parts that they share."""

from cormod.core.record import Step
from cormod.networks.measures import SIGNED

MEASURES = {
    "pearson": "Pearson correlation",
    "spearman": "Spearman correlation",
    "kendall": "Kendall's tau",
    "bicor": "biweight midcorrelation",
    "dcor": "distance correlation",
    "mi": "mutual information",
    "mic": "the maximal information coefficient",
}
# How each is estimated, and what its value is called.
NETWORKS = {
    "threshold": ("thresholding", "threshold"),
    "soft": ("soft thresholding of", "power"),
    "glasso": ("the graphical lasso on", "penalty"),
    "neighborhood": ("neighbourhood selection on", "penalty"),
    "clime": ("CLIME on", "penalty"),
}
DETECTORS = {
    "infomap": ("minimising the two-level map equation", "Rosvall and Bergstrom 2008"),
    "walktrap": ("Walktrap", "Pons and Latapy 2005"),
    "fast-greedy": ("greedy optimisation of modularity",),
    "label-propagation": ("label propagation",),
    "leiden": ("the Leiden algorithm",),
}


def citing(sentence: str, name: str, *works: str) -> Step:
    """The sentence with a name and its sources in place of `{}`."""
    return Step(sentence.format(name + f" ({'; '.join(works)})" * bool(works)), works)


def estimated(network: str, measure: str, positive: bool) -> Step:
    sign = (" (positive only)" if positive else " (either sign)") * (measure in SIGNED)
    return Step(f"Networks were estimated by {NETWORKS[network][0]} {MEASURES[measure]}{sign}.")
