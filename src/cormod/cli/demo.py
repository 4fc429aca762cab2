"""`cormod demo`: the whole job on the bundled S. aureus compendium."""

import argparse
from dataclasses import replace
from pathlib import Path

from cormod.cli.arguments import add_options, add_output, keywords
from cormod.cli.run import find_and_save
from cormod.jobs.options import RunOptions

DATA = Path(__file__).parents[1] / "data"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_output(parser, "cormod-demo")
    add_options(parser, RunOptions, only=("output", "seed", "threads"))


def run(args: argparse.Namespace) -> None:
    import pandas as pd

    from cormod.jobs.read import read_table

    if not args.quiet:
        print("Gene expression and regulons of S. aureus (Poudel et al. 2020).", flush=True)
    dataset = read_table(DATA / "saureus.tsv.gz", samples=DATA / "saureus_samples.tsv")
    genes = pd.read_csv(DATA / "saureus_genes.tsv.gz", sep="\t", index_col="gene")
    dataset = replace(dataset, annotations=genes.reindex(dataset.features))
    find_and_save(dataset, args.output, {"gene_sets": DATA / "saureus.gmt", **keywords(args)})
