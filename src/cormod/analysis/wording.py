"""The record of what was done with the modules."""

import pandas as pd

from cormod.analysis.stability import halves
from cormod.core.record import Step, counted
from cormod.tables.ids import listed


def steps(
    modules: pd.DataFrame,
    traits: pd.DataFrame | None,
    enriched: bool,
    features: int,
    bundled: bool = False,
    cells: bool = False,
) -> list[Step]:
    """From the table with a row per module, and the tests that were made."""
    if modules.empty:
        return [Step("No modules were found.")]
    done = [
        Step(
            f"This gave {counted(len(modules), 'module')}. Each was summarised by its eigengene, "
            "the first principal component of its standardised features, and membership is a "
            "feature's correlation with that eigengene (Langfelder and Horvath 2008).",
            ("Langfelder and Horvath 2008",),
        )
    ]
    if "stability" in modules:
        count = 2 if cells else halves(features)
        done.append(
            Step(
                f"The search was run again on {count} half-samples, and a module's "
                "stability is its mean Jaccard index with its best match in them."
            )
        )
    tests = []
    if traits is not None and len(traits):
        tests.append(
            f"Eigengenes were tested against {counted(traits['trait'].nunique(), 'trait')} on the "
            f"samples with a known value ({'; '.join(traits['test'].unique())})."
        )
        joint = (
            traits[traits["model"] != traits["trait"]]["model"].unique()
            if "model" in traits
            else []
        )
        if len(joint):
            tests.append(f"Terms were tested together, by type II tests, in {listed(joint, 4)}.")
    if enriched:
        tests.append(
            "Gene sets were tested for enrichment with the one-sided hypergeometric test, against "
            "the analysed features."
        )
    if bundled:
        done.append(
            Step(
                "Modules were named after gene sets from the Gene Ontology (July 2022) and from "
                "MSigDB 7.5.1 (Reactome, Hallmark and cell types), at a Bonferroni level of 1%."
            )
        )
    if tests:
        text = " ".join([*tests, "These p-values were adjusted for the FDR"])
        done.append(
            Step(f"{text} (Benjamini and Hochberg 1995).", ("Benjamini and Hochberg 1995",))
        )
    return done
