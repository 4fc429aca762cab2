"""Build src/cormod/data/genes.npz: the Gene Ontology, and the sets and ids of three organisms.

python scripts/gene_sets.py R_LIBRARY [R_LIBRARY ...]

The libraries must hold org.Hs.eg.db and GO.db 3.16 (Debian's r-bioc-org.hs.eg.db and r-bioc-go.db),
and msigdbr 7.5.1 and babelgene 22.9 (conda-forge's r-msigdbr and r-babelgene). Later versions of
msigdbr hold no data. Rscript must be on the path. The versions are credited in data/GENES.md.
"""

import io
import re
import sqlite3
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from cormod.tables.ontology import LARGEST, SMALLEST, propagated

TARGET = Path(__file__).resolve().parents[1] / "src" / "cormod" / "data" / "genes.npz"
TAXA = {"mouse": 10090, "rat": 10116}
BRANCHES = ("bp", "mf", "cc")
ACRONYMS = r"\b(e2f|g2m|myc|kras|p53|pi3k|akt|mtorc?1?|tnfa|nfkb|il\d+|jak|stat\d|tgf|uv|dna|wnt"
ACRONYMS += r"|v\d|[bt]|nk|nkt|cd\d+|hsc|opc|dc)\b"
# Hallmarks whose names alone do not say what their genes do.
GLOSSES = {
    "E2F targets": "cell cycle, E2F targets",
    "G2M checkpoint": "cell cycle, G2M checkpoint",
    "heme metabolism": "erythroid, heme metabolism",
    "allograft rejection": "lymphocytes, allograft rejection",
}


def find(name):
    return next(path for library in sys.argv[1:] for path in Path(library).glob(name))


def query(package, sql):
    return pd.read_sql(sql, sqlite3.connect(find(f"{package}/extdata/*.sqlite")))


def r_table(package, name):
    data = str(find(f"{package}/R/sysdata.rdb").with_suffix(""))
    code = f"invisible(lazyLoad(commandArgs(TRUE))); write.csv({name}, row.names = FALSE)"
    text = subprocess.run(["Rscript", "-e", code, data], capture_output=True, check=True).stdout
    return pd.read_csv(io.BytesIO(text), dtype=str)


def lines(texts):
    return np.frombuffer("\n".join(texts).encode(), np.uint8)


def ontology():
    terms = query("GO.db", "select _id, go_id, term from go_term where go_id != 'all'")
    place = pd.Index(terms["_id"]).get_indexer
    links = pd.concat(query("GO.db", f"select * from go_{each}_parents") for each in BRANCHES)
    links = links[links["relationship_type"].isin(["isa", "part of"])]
    links = np.array([place(links["_id"]), place(links["_parent_id"])], np.int32)
    old = query("GO.db", "select _id, secondary from go_synonym where secondary is not null")
    ids = [*terms["go_id"], *old["secondary"]]
    return {
        "go_names": lines(terms["term"]),
        "go_ids": lines(ids),
        "go_terms": np.r_[np.arange(len(terms)), place(old["_id"])].astype(np.int32),
        "go_parents": links[:, (links >= 0).all(axis=0)],
    }, terms


def readable(row):
    """MSigDB's name of a set as words, and the collection. Signatures keep their author's name."""
    if row.gs_subcat == "CP:REACTOME":
        return f"{row.gs_description} (Reactome)"
    source, words = row.gs_name.lower().split("_", 1)
    words = re.sub(ACRONYMS, lambda found: found[0].upper(), words.replace("_", " "))
    if row.gs_cat == "H":
        return f"{GLOSSES.get(words, words)} (Hallmark)"
    return f"{words} markers (cell type, {source.title()})"


def matrix(rows, columns, shape):
    known = (rows >= 0) & (columns >= 0)
    return sparse.csr_array((np.ones(known.sum(), bool), (rows[known], columns[known])), shape)


def main():
    arrays, terms = ontology()
    genes = query(
        "org.Hs.eg.db", "select _id, gene_id, symbol from genes join gene_info using (_id)"
    )
    by_key, by_entrez = (pd.Index(genes[name]).get_indexer for name in ("_id", "gene_id"))

    notes = pd.concat(query("org.Hs.eg.db", f"select * from go_{each}") for each in BRANCHES)
    direct = pd.Index(terms["go_id"]).get_indexer(notes["go_id"]), by_key(notes["_id"])
    go = propagated(matrix(*direct, (len(terms), len(genes))), arrays["go_parents"])

    # KEGG's and BioCarta's sets have terms of their own, and stay out.
    sets = r_table("msigdbr", "msigdbr_genesets").fillna("")
    sets = sets[sets["gs_cat"].isin(["H", "C8"]) | (sets["gs_subcat"] == "CP:REACTOME")]
    members = r_table("msigdbr", "msigdbr_geneset_genes").merge(r_table("msigdbr", "msigdbr_genes"))
    where = (
        pd.Index(sets["gs_id"]).get_indexer(members["gs_id"]),
        by_entrez(members["human_entrez_gene"]),
    )
    every = sparse.vstack([go, matrix(*where, (len(sets), len(genes)))], format="csr")
    names = pd.Series(
        [*(terms["term"] + " (" + terms["go_id"] + ")"), *map(readable, sets.itertuples())]
    )
    sizes = np.diff(every.indptr)
    kept = np.flatnonzero((sizes >= SMALLEST) & (sizes <= LARGEST) & ~names.duplicated())
    annotated = np.flatnonzero(every[kept].sum(axis=0))
    every = every[kept][:, annotated]
    every.sort_indices()
    arrays |= {
        "set_names": lines(names[kept]),
        "set_ends": every.indptr.astype(np.int32),
        # Steps compress far better than positions. They wrap around at the start of a set.
        "set_steps": np.diff(every.indices, prepend=0).astype(np.uint16),
    }

    number = np.full(len(genes) + 1, -1)
    number[annotated] = np.arange(len(annotated))
    ids = {"human": [(genes[name], np.arange(len(genes))) for name in ("symbol", "gene_id")]}
    for kind in ("ensembl", "uniprot"):
        table = query("org.Hs.eg.db", f"select * from {kind}")
        ids["human"].append((table[f"{kind}_id"], by_key(table["_id"])))
    # Former symbols, where they can mean one gene only.
    alias = query("org.Hs.eg.db", "select * from alias").drop_duplicates("alias_symbol", keep=False)
    alias = alias[alias["alias_symbol"].str.fullmatch(r"[A-Z][A-Z\d]{3,}(orf\d+)?|C\w+orf\d+")]
    ids["human"].append((alias["alias_symbol"], by_key(alias["_id"])))
    pairs = r_table("babelgene", "orthologs_df").astype({"support_n": int, "taxon_id": int})
    pairs = pairs[pairs["support_n"] >= 3].sort_values("support_n", ascending=False, kind="stable")
    for organism, taxon in TAXA.items():
        own = pairs[pairs["taxon_id"] == taxon]
        human = by_entrez(own["human_entrez"])
        ids[organism] = [(own[kind], human) for kind in ("symbol", "entrez", "ensembl")]
    for organism, parts in ids.items():
        known = pd.concat(pd.Series(number[rows], texts) for texts, rows in parts)
        known = known[known.index.notna() & ~known.index.duplicated() & (known >= 0)]
        arrays[f"{organism}_ids"] = lines(known.index)
        arrays[f"{organism}_genes"] = known.to_numpy(np.uint16)
    np.savez_compressed(TARGET, **arrays)
    print(
        f"{len(kept):,} sets of {len(annotated):,} genes, in {TARGET.stat().st_size / 1e6:.1f} MB"
    )


if __name__ == "__main__":
    main()
