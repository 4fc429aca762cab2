"""Single cells against Hotspot and scanpy, and a million cells from a file.

python benchmarks/cells.py --work DIR [--peers PYTHON] [hotspot] [scanpy] [million] [dask]

PYTHON has scanpy, pynndescent 0.5 and hotspotsc. DIR keeps the simulated files, of up to 14 GB.
"""

import argparse
import filecmp
import subprocess
import sys
from pathlib import Path

from timing import CORMOD, report, run_command

TYPES, PROGRAMMES, MEMBERS, DONORS, BATCH = 12, 8, 80, 20, 10_000

HOTSPOT = """
import sys, hotspot, scanpy as sc
data = sc.read_h5ad(sys.argv[1])
data.obs["total"] = data.X.sum(axis=1).A1
sc.pp.filter_genes(data, min_cells=10)
data.layers["counts"] = data.X.tocsc()
sc.pp.normalize_total(data); sc.pp.log1p(data); sc.pp.scale(data); sc.tl.pca(data, n_comps=10)
found = hotspot.Hotspot(
    data, layer_key="counts", model="danb", latent_obsm_key="X_pca", umi_counts_obs_key="total"
)
found.create_knn_graph(weighted_graph=False, n_neighbors=30)
tests = found.compute_autocorrelations(jobs=2)
genes = tests.loc[tests.FDR < 0.05].sort_values("Z", ascending=False).head(500).index
found.compute_local_correlations(genes, jobs=2)
found.create_modules(min_gene_threshold=15, core_only=True, fdr_threshold=0.05)
found.calculate_module_scores()
"""
SCANPY = """
import sys, scanpy as sc
sc.settings.n_jobs = 2
data = sc.read_h5ad(sys.argv[1])
sc.pp.normalize_total(data); sc.pp.log1p(data)
sc.pp.highly_variable_genes(data, n_top_genes=2000)
sc.pp.pca(data, n_comps=50); sc.pp.neighbors(data)
"""


def simulate(path, cells, genes):
    """Cell types and graded programmes of 80 genes each; about 1,500 genes are seen in a cell."""
    import anndata
    import h5py
    import numpy as np
    import pandas as pd
    from scipy import sparse

    rng, count = np.random.default_rng(0), TYPES + PROGRAMMES
    means = np.exp(rng.normal(0, 1.9, genes))
    truth = np.zeros(genes, int)
    planted = rng.choice(np.argsort(-means)[100 : genes // 2], count * MEMBERS, replace=False)
    truth[planted] = np.arange(count * MEMBERS) // MEMBERS + 1
    shares = 0.7 ** np.arange(TYPES)
    types, donors = (
        rng.choice(TYPES, cells, p=shares / shares.sum()),
        rng.integers(DONORS, size=cells),
    )
    labels = {"cell_type": ("type", types), "donor": ("d", donors), "group": ("g", donors % 2)}
    obs = pd.DataFrame(
        {
            n: pd.Categorical(codes).rename_categories((s + "{}").format)
            for n, (s, codes) in labels.items()
        },
        [f"cell{number}" for number in range(cells)],
    ).assign(mito=rng.beta(2, 40, cells))
    var = pd.DataFrame({"truth": truth}, [f"gene{number}" for number in range(genes)])
    anndata.AnnData(obs=obs, var=var).write_h5ad(path)
    groups = [np.flatnonzero(truth == group) for group in range(count + 1)]
    pools = [rng.choice(g, 2_000_000, p=means[g] / means[g].sum()).astype("i4") for g in groups]
    with h5py.File(path, "a") as file:
        for start in range(0, cells, BATCH):
            own = types[start : start + BATCH]
            levels = np.c_[
                np.ones(len(own)),
                np.where(own[:, None] == np.arange(TYPES), 6, 0.5),
                np.exp(rng.normal(0, 0.6, (len(own), PROGRAMMES))),
            ] * np.bincount(truth, means)
            depth = 2800 * np.exp(rng.normal(0, 0.45, (len(own), 1)))
            reads = rng.poisson(depth * levels / levels.sum(axis=1, keepdims=True))
            rows = np.concatenate([np.arange(len(own), dtype="i4").repeat(n) for n in reads.T])
            columns = np.concatenate(
                [rng.choice(p, n.sum()) for p, n in zip(pools, reads.T, strict=True)]
            )
            part = sparse.csr_matrix((np.ones(len(rows), "f4"), (rows, columns)), (len(own), genes))
            if start:
                anndata.io.sparse_dataset(file["X"]).append(part)
            else:
                layout = {"indptr_dtype": "i8", "chunks": (2**16,)}
                anndata.io.write_elem(file, "X", part, dataset_kwargs=layout)


def table(work, cells, genes):
    """Made in a process of its own, since a child's peak memory starts at its parent's."""
    if not (path := work / f"cells_{cells}x{genes}.h5ad").exists():
        code = f"from cells import simulate; simulate({str(path)!r}, {cells}, {genes})"
        subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parent, check=True)
    return path


def run(path, out, *options):
    import pandas as pd

    seconds, memory = run_command(CORMOD, "run", path, "-o", out, "--quiet", *options)
    genes = pd.read_csv(out / "modules.tsv", sep="\t")
    shared = pd.crosstab(genes["truth"], genes["module"])
    union = shared.sum(axis=1).to_numpy()[:, None] + shared.sum().to_numpy() - shared
    jaccard = (shared / union).iloc[1:, 1:].max(axis=1).mean()
    print(
        f"{path.name}: {seconds:.3g} s, {memory:.2f} GB, {genes['module'].max()} modules for "
        f"{TYPES + PROGRAMMES} planted, at a Jaccard index of {jaccard:.2f}",
        flush=True,
    )
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", default=["hotspot", "scanpy", "million", "dask"])
    parser.add_argument("--work", type=lambda path: Path(path).resolve(), required=True)
    parser.add_argument("--peers", default=sys.executable)
    args = parser.parse_args()
    args.work.mkdir(exist_ok=True)
    for name, code, shape, target in (
        ("hotspot", HOTSPOT, (20_000, 15_000), 10),
        ("scanpy", SCANPY, (100_000, 20_000), 1),
    ):
        if name in args.jobs:
            path = table(args.work, *shape)
            ours = [run(path, args.work / name, "--no-report") for _ in range(3)]
            theirs = [run_command(args.peers, "-W", "ignore", "-c", code, path) for _ in range(3)]
            seconds, memory = sorted(theirs)[1]
            report(path.name, f"{name} ({memory:.1f} GB)", seconds, sorted(ours)[1], target)
    if "million" in args.jobs:
        run(table(args.work, 1_000_000, 20_000), args.work / "million")
    if "dask" in args.jobs:
        from distributed import LocalCluster

        with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster:
            path, address = table(args.work, 1_000_000, 20_000), cluster.scheduler_address
            run(path, args.work / "dask", "--no-report", "--scheduler", address)
        for name in ("modules.tsv", "eigengenes.tsv"):
            files = (args.work / job / name for job in ("million", "dask"))
            print(name, "is the same" if filecmp.cmp(*files, shallow=False) else "differs")


if __name__ == "__main__":
    main()
