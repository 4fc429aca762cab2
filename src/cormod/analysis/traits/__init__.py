"""Associations with sample traits, tested on the units that are independent."""

from cormod.analysis.traits.plan import Plan
from cormod.analysis.traits.tables import associations, effect_symbol, factor_notes, trait_tables

__all__ = ["Plan", "associations", "effect_symbol", "factor_notes", "trait_tables"]
