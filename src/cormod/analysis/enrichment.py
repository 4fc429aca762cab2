"""Over-representation of gene sets in modules, against the analysed features."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from cormod.analysis.naming import lineages, spellings
from cormod.core.arrays import Ints
from cormod.core.fdr import false_discovery_rate
from cormod.tables.features import loosely
from cormod.tables.ids import listed
from cormod.tables.ontology import ORGANISMS, GeneSets, bundled, indicator, known_ids

SIGNS = ("both", "positive", "negative")
_LISTED_FDR = 0.1
_PROBES, _RECOGNISED, _FEWEST = 500, 0.4, 20


@dataclass(frozen=True, eq=False)
class Matched:
    """A collection of sets, on the genes that the analysed features stand for."""

    sets: GeneSets
    column: str
    features: Ints
    """Each feature's gene, or −1."""
    genes: pd.Index
    """The background, as the table spells it."""
    places: Ints
    """Each of those genes in the collection, or −1."""

    @classmethod
    def of(cls, sets: GeneSets, candidates: dict[str, pd.Index]) -> "Matched":
        """Name the features by the column, and the spelling, that the sets know best."""
        options: list[tuple[int, str, Any, Ints]] = []
        for spell in (pd.Index, loosely):
            if sets.whole and options and max(o[0] for o in options) > len(candidates["id"]) / 2:
                break
            known = pd.Series(sets.genes, spell(sets.ids))
            known = known[~known.index.duplicated()]
            for column, names in candidates.items():
                places = np.r_[known.to_numpy(), -1][known.index.get_indexer(spell(names))]
                options.append((len(np.unique(places[places >= 0])), column, spell, places))
        # Ignoring case can join two genes, so it has to earn its place by the genes that it finds.
        _, column, spell, places = max(options, key=lambda option: option[0])
        names = candidates[column]
        others = spell(names).where(names != "").factorize()[0]
        keys = np.where(places >= 0, places, np.where(sets.whole | (others < 0), -1, -2 - others))
        features = pd.factorize(np.where(keys == -1, np.nan, keys))[0]
        first = np.flatnonzero(features >= 0)[np.unique(features[features >= 0], True)[1]]
        return cls(sets, column, features, names[first], places[first])

    @cached_property
    def members(self) -> Any:
        """Genes × sets."""
        found = np.flatnonzero(self.places >= 0)
        own = indicator(found, self.places[found], (len(self.genes), self.sets.members.shape[1]))
        return (own @ self.sets.members.T).astype(np.int32).tocsr()

    def remark(self, features: pd.Index) -> tuple[list[str], list[str]]:
        """A note on the match; as a warning if it is poor."""
        matched, total = int(np.sum(self.places >= 0)), max(self.sets.members.shape[1], 1)
        note = (
            f"Gene sets were matched by {self.column}: {matched:,} of the {total:,} ids "
            f"({matched / total:.0%}) in {self.sets.source} are among the {len(self.genes):,} "
            "analysed genes, which are the background."
        )
        if self.sets.whole:
            note = (
                f"{matched:,} genes were found in {self.sets.source}, by {self.column}, and are "
                "the background."
            )
        if matched >= max(
            0.05 * min(total, len(features) if self.sets.whole else len(self.genes)), 1
        ):
            return [note], []
        return [], [
            f"{note} The sets hold ids such as {', '.join(self.sets.ids[:2])}, and the table such "
            f"as {listed(features[:2])}; use sets with the table's ids, or add --annotations."
        ]


def match_sets(
    features: pd.Index, annotations: pd.DataFrame, given: Sequence[GeneSets], organism: str
) -> list[Matched]:
    """The user's collections; without any, those that the ids call for."""
    candidates, collections = spellings(features, annotations), list(given)
    if organism == "auto":
        organism = "none" if given else _organism(candidates)
    if organism != "none":
        collections.append(bundled(organism))
    elif not given and (taxa := lineages(features, annotations)):
        return [Matched.of(GeneSets.of("the taxonomy", taxa), {"id": features})]
    return [Matched.of(sets, candidates) for sets in collections]


def _organism(candidates: dict[str, pd.Index]) -> str:
    """The one whose ids are best known, in their own letter case. Mouse goes before rat."""
    probes = []
    for names in candidates.values():
        names = names[names != ""]
        some = [
            re.sub(r"^(ENS\w+)\.\d+$", r"\1", name) for name in names[:: len(names) // _PROBES + 1]
        ]
        # Row numbers are Entrez ids by chance.
        numbered = all(map(str.isdecimal, some)) and max(map(int, some), default=0) < 3 * len(names)
        if len(some) >= _FEWEST and not numbered:
            probes.append(set(some))
    shares = {"none": _RECOGNISED}
    for organism in ORGANISMS if probes else ():
        ids = set().union(*probes).intersection(known_ids(organism))
        share = max(len(ids & some) / len(some) for some in probes)
        shares[organism] = share - 0.02 * (organism == "rat")
    return max(shares, key=shares.__getitem__)


def enrichment_table(collections: list[Matched], labels: Ints, signs: Ints) -> pd.DataFrame:
    """Test the modules of the analysed features. Each collection has its own FDR."""
    table = pd.concat([_test(each, labels, signs) for each in collections])
    return table.sort_values(["module", "p"], kind="stable", ignore_index=True)


def _queries(matched: Matched, labels: Ints, signs: Ints) -> Any:
    """Row 3m is module m's genes, and the next two those of each sign if it has both."""
    own = np.flatnonzero((labels > 0) & (matched.features >= 0))
    mixed = own[np.isin(labels[own], np.intersect1d(labels[signs > 0], labels[signs < 0]))]
    rows = np.r_[3 * labels[own], 3 * labels[mixed] + np.where(signs[mixed] > 0, 1, 2)]
    shape = 3 * labels.max() + 3, len(matched.genes)
    return indicator(rows, matched.features[np.r_[own, mixed]], shape).astype(np.int32)


def _test(matched: Matched, labels: Ints, signs: Ints) -> pd.DataFrame:
    """The hypergeometric test of each query and set that share a gene."""
    from scipy.stats import hypergeom

    queries, members, total = _queries(matched, labels, signs), matched.members, len(matched.genes)
    query_sizes, set_sizes = queries.sum(axis=1), members.sum(axis=0)
    shared = queries @ members
    shared.sort_indices()
    (query, sets), overlap = shared.tocoo().coords, shared.data
    counts = np.array([overlap, set_sizes[sets], query_sizes[query]], np.int64)
    if matched.sets.whole:  # Of a million pairs, only those that can be listed are tested.
        hopeful = (overlap > 1) & (_log_chance(counts, total) < np.log(_LISTED_FDR / 20))
        hopeful &= counts[0] * total > counts[1] * counts[2]
        query, sets, counts = query[hopeful], sets[hopeful], counts[:, hopeful]
    # Many small modules and sets make the same three counts again and again.
    keys = (counts[0] * (total + 1) + counts[1]) * (total + 1) + counts[2]
    _, first, again = np.unique(keys, return_index=True, return_inverse=True)
    p = hypergeom.sf(counts[0, first] - 1, total, *counts[1:, first])[again]
    fdr = false_discovery_rate(
        p, float(np.count_nonzero(query_sizes) * np.count_nonzero(set_sizes))
    )
    shown = np.flatnonzero(fdr <= _LISTED_FDR)
    genes, names = (
        queries[query[shown]] * members.T.tocsr()[sets[shown]],
        np.full(len(p), "", object),
    )
    genes.sort_indices()
    spelled, ends = matched.genes.to_numpy()[genes.indices].tolist(), genes.indptr
    names[shown] = [", ".join(spelled[start:end]) for start, end in pairwise(ends)]
    table = {
        "module": query.astype(int) // 3,
        "set": pd.Index(matched.sets.names, str)[sets],
        "overlap": counts[0],
        "p": p,
        "fdr": fdr,
        "sign": pd.Index(SIGNS)[query % 3],
        "module_size": counts[2],
        "set_size": counts[1],
        "fold": counts[0] * total / (counts[1] * counts[2]),
        "features": pd.Index(names, str),
        "sets_tested": np.count_nonzero(set_sizes),
    }
    return pd.DataFrame(table).iloc[shown if matched.sets.whole else slice(None)]


def _log_chance(counts: Ints, total: int) -> Any:
    """Of exactly this overlap, which is less than its p-value."""
    overlap, first, second = counts
    factorials = np.r_[0, np.log(np.arange(1, total + 1)).cumsum()]

    def ways(size: Any, chosen: Any) -> Any:
        return factorials[size] - factorials[chosen] - factorials[size - chosen]

    return ways(first, overlap) + ways(total - first, second - overlap) - ways(total, second)
