"""Over-representation of gene sets in modules, against the analysed features."""

from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd

from cormod.analysis.naming import as_text, id_parts, name_columns
from cormod.core.arrays import Ints
from cormod.core.fdr import false_discovery_rate
from cormod.tables.features import loosely

SIGNS = ("both", "positive", "negative")
_LISTED_FDR = 0.1


class Matching(NamedTuple):
    """Features and the members of gene sets, both as codes of genes; -1 for none."""

    column: str
    features: Ints
    members: Ints
    genes: pd.Index


def _match(members: pd.Index, candidates: dict[str, pd.Index]) -> Matching:
    """Name the features by the column, and the spelling, that the gene sets know best."""
    codes, distinct = members.factorize()
    matchings = []
    for spell in (pd.Index, loosely):
        wanted = spell(distinct)
        for column, names in candidates.items():
            features, genes = spell(names).where(names != "").factorize()
            spelled = names[features >= 0][np.unique(features[features >= 0], return_index=True)[1]]
            matchings.append(Matching(column, features, genes.get_indexer(wanted), spelled))
    # Ignoring case can join two genes, so it has to earn its place by the genes that it finds.
    best = max(matchings, key=lambda found: len(np.unique(found.members[found.members >= 0])))
    return best._replace(members=best.members[codes])


def _queries(labels: Ints, signs: Ints, genes: Ints) -> pd.DataFrame:
    """The distinct genes of each module, and of each sign of a module that has both."""
    whole = pd.DataFrame({"module": labels, "sign": 0, "gene": genes})
    mixed = np.isin(labels, np.intersect1d(labels[signs > 0], labels[signs < 0]))
    halves = whole.assign(sign=np.where(signs > 0, 1, 2))[mixed]
    both = pd.concat([whole, halves]).drop_duplicates()
    return both[(both["module"] > 0) & (both["gene"] >= 0)]


def _test(queries: pd.DataFrame, sets: pd.DataFrame, genes: pd.Index) -> pd.DataFrame:
    """The hypergeometric test of each query and set that share a gene."""
    from scipy.stats import hypergeom

    keys = ["module", "sign", "set"]
    shared = queries.merge(sets, on="gene")
    query_sizes = queries.groupby(keys[:2]).size().rename("module_size")
    set_sizes = sets.groupby("set").size().rename("set_size")
    pairs = shared.groupby(keys)
    table = pairs.size().rename("overlap").reset_index()
    table = table.join(query_sizes, on=keys[:2]).join(set_sizes, on="set")
    # Many small modules and sets make the same three counts again and again.
    counts = table.groupby(["overlap", "set_size", "module_size"])
    overlap, *sizes = counts.size().index.to_frame().to_numpy(int).T
    p = hypergeom.sf(overlap - 1, len(genes), *sizes)[counts.ngroup().to_numpy(int)]
    fdr = false_discovery_rate(p, len(query_sizes) * len(set_sizes))
    rows = pairs.ngroup().to_numpy(int)
    listed = fdr[rows] <= _LISTED_FDR
    names = pd.Series(genes[shared["gene"][listed]]).groupby(rows[listed]).agg(", ".join)
    fold = table["overlap"] * len(genes) / (table["module_size"] * table["set_size"])
    return table.assign(p=p, fdr=fdr, fold=fold, features=names.reindex(table.index, fill_value=""))


def enrichment_table(
    features: pd.Index,
    annotations: pd.DataFrame,
    labels: Ints,
    signs: Ints,
    gene_sets: dict[str, list[str]],
) -> tuple[pd.DataFrame, list[str], list[str]]:
    """Test the modules of the analysed features. Returns the table, notes and warnings."""
    members = pd.Index(list(chain.from_iterable(gene_sets.values())), dtype=object)
    names = {name: pd.Index(as_text(annotations[name])) for name in name_columns(annotations)}
    matching = _match(members, {"id": features, **names, **id_parts(features)})
    owners = np.arange(len(gene_sets)).repeat([len(genes) for genes in gene_sets.values()])
    sets = pd.DataFrame({"set": owners, "gene": matching.members})
    sets = sets[matching.members >= 0].drop_duplicates()
    table = _test(_queries(labels, signs, matching.features), sets, matching.genes)
    table = table.sort_values(["module", "p", "sign", "set"], ignore_index=True)
    table["set"] = pd.Index(list(gene_sets), dtype=str)[table["set"]]
    table["sign"] = pd.Index(SIGNS)[table["sign"]]
    first = ["module", "set", "overlap", "p", "fdr"]
    table = table[[*first, "sign", "module_size", "set_size", "fold", "features"]]
    matched, listed = members[matching.members >= 0].nunique(), max(members.nunique(), 1)
    note = (
        f"Gene sets were matched by {matching.column}: {matched:,} of their {listed:,} ids "
        f"({matched / listed:.0%}) are among the {len(matching.genes):,} analysed genes, "
        "which are the background."
    )
    if matched >= 0.05 * min(listed, len(matching.genes)):
        return table.astype({"features": str}), [note], []
    advice = (
        f" The sets hold ids such as {', '.join(members[:2])}, and the table such as "
        f"{', '.join(features[:2])}; use sets with the table's ids, or add a symbol column."
    )
    return table.astype({"features": str}), [], [note + advice]
