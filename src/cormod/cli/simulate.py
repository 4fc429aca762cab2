"""`cormod simulate`: a table with a known truth."""

import argparse
from pathlib import Path

from cormod import __version__
from cormod.cli.arguments import add_options, add_output, keywords
from cormod.core.caller import flag
from cormod.jobs.keywords import checked
from cormod.jobs.options import RunOptions

_PARAMETERS = {
    "samples": (int, "the number of samples"),
    "features": (int, "the number of features"),
    "modules": (int, "blocks, cluster, hub: the number of modules"),
    "correlation": (float, "blocks: the correlation within a module"),
    "probability": (float, "cluster, random: the chance of an edge"),
    "drop_edges": (float, "all but blocks: the share of edges to remove, which leaves orphans"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s MODEL -o DIR [options]"
    parser.add_argument("model", metavar="MODEL", help="blocks, cluster, hub, scale-free or random")
    add_output(parser)
    group = parser.add_argument_group("parameters (default: as in the model's paper)")
    for name, (kind, text) in _PARAMETERS.items():
        group.add_argument(flag(name), type=kind, metavar="N" if kind is int else "X", help=text)
    add_options(parser, RunOptions, only=("seed", "quiet"))


def run(args: argparse.Namespace) -> None:
    from cormod.results.folder import check_folder, result_folder
    from cormod.results.text import write_json
    from cormod.results.tsv import write_table
    from cormod.simulate import MODELS, generate

    check_folder(args.output)
    given = {name: value for name in _PARAMETERS if (value := getattr(args, name)) is not None}
    seed = checked(RunOptions, keywords(args))["seed"]
    made = generate(args.model, seed=seed, **given)
    with result_folder(args.output) as new:
        write_table(made.table.reset_index(), new / "table.tsv")
        write_table(made.modules.reset_index(), new / "true_modules.tsv")
        write_table(made.edges, new / "true_edges.tsv")
        about = {"version": __version__, "model": args.model, "seed": seed}
        write_json(about | MODELS[args.model] | given, new / "summary.json")
    if not args.quiet:
        samples, features = made.table.shape
        table = Path(args.output, "table.tsv")
        print(f"{table} has {samples:,} samples and {features:,} features; the truth is beside it.")
