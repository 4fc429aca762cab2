"""The bundled Gene Ontology, and the bundled gene sets of human, mouse and rat."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd

from cormod.core.arrays import Ints

ORGANISMS = ("human", "mouse", "rat")
SMALLEST, LARGEST = 5, 1500  # Larger terms say little, and smaller ones cannot be told from chance.


@dataclass(frozen=True, eq=False)
class GeneSets:
    """One collection. A gene may have several ids."""

    source: str
    names: Sequence[str]
    members: Any
    """A sparse matrix of sets × genes."""
    ids: pd.Index
    genes: Ints
    """The gene of each id."""
    whole: bool = False
    """Whether it describes a whole genome, so that the genes which it lacks are no background."""

    @classmethod
    def of(cls, source: str, sets: dict[str, list[str]]) -> "GeneSets":
        genes, ids = pd.Index([id_ for each in sets.values() for id_ in each], object).factorize()
        owners = np.arange(len(sets)).repeat([len(each) for each in sets.values()])
        members = indicator(owners, genes, (len(sets), len(ids)))
        return cls(source, list(sets), members, ids, np.arange(len(ids)))


def indicator(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Any:
    """A sparse matrix that is true at these places."""
    from scipy.sparse import csr_array

    return csr_array((np.ones(len(rows), bool), (rows, columns)), shape)


def _read(*names: str) -> list[Any]:
    with (files("cormod") / "data" / "genes.npz").open("rb") as file, np.load(file) as bundle:
        arrays = [bundle[name] for name in names]
    return [a.tobytes().decode().split("\n") if a.dtype == np.uint8 else a for a in arrays]


def known_ids(organism: str) -> list[str]:
    """Its symbols and its Entrez and Ensembl ids; for human, also UniProt's and former symbols."""
    return _read(f"{organism}_ids")[0]


def bundled(organism: str) -> GeneSets:
    """GO, Reactome, Hallmark and cell types. Mouse and rat genes stand for their orthologues."""
    from scipy.sparse import csr_array

    parts = "set_names", "set_ends", "set_steps", f"{organism}_ids", f"{organism}_genes"
    names, ends, steps, ids, genes = _read(*parts)
    places = steps.cumsum(dtype=np.uint16).astype(np.int32)
    members = csr_array((np.ones(len(places), bool), places, ends))
    source = f"the bundled {organism} sets"
    return GeneSets(source, names, members, pd.Index(ids, object), genes.astype(int), whole=True)


def propagated(members: Any, parents: Ints) -> Any:
    """Terms × genes, in which each term also has the genes of all the terms below it."""
    step = indicator(parents[1], parents[0], (members.shape[0],) * 2)
    new = members
    while (new := (step @ new) > members).nnz:
        members = members + new
    return members


def through_ontology(source: str, genes: Iterable[tuple[list[str], list[str]]]) -> GeneSets:
    """From each gene's ids, the first of which identifies it, and its GO ids."""
    names, go_ids, terms, parents = _read("go_names", "go_ids", "go_terms", "go_parents")
    term_of, gene_of = dict(zip(go_ids, terms.tolist(), strict=True)), dict[str, int]()
    ids: dict[str, int] = {}
    pairs = set[tuple[int, int]]()
    for own, annotations in genes:
        gene = gene_of.setdefault(own[0], len(gene_of))
        ids |= {id_: gene for id_ in own if id_ not in ids}
        pairs.update((term_of[id_], gene) for id_ in annotations if id_ in term_of)
    rows, columns = np.array(sorted(pairs), int).reshape(-1, 2).T
    members = propagated(indicator(rows, columns, (len(names), len(gene_of))), parents)
    sizes = np.diff(members.indptr)
    kept = np.flatnonzero((sizes >= SMALLEST) & (sizes <= LARGEST))
    titles = [f"{names[term]} ({go_ids[term]})" for term in kept]
    codes = np.array(list(ids.values()), int)
    return GeneSets(source, titles, members[kept], pd.Index(list(ids), object), codes, whole=True)
