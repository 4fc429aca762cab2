"""From a table as it was read to one that is ready for network estimation."""

from cormod.prepare.design import Design
from cormod.prepare.prepared import Prepared
from cormod.prepare.recipe import Recipe
from cormod.prepare.scores import normal_scores, ranks, standardize
from cormod.prepare.steps import prepare, redesign

__all__ = [
    "Design",
    "Prepared",
    "Recipe",
    "normal_scores",
    "prepare",
    "ranks",
    "redesign",
    "standardize",
]
