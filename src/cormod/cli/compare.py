"""`cormod compare`: several selectors side by side."""

import argparse

from cormod.cli.arguments import add_options, add_output, add_table, keywords
from cormod.jobs.options import StudyOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s TABLE -o DIR --select cv,gap,... [options]"
    add_table(parser)
    add_output(parser)
    parser.add_argument(
        "--select", metavar="NAMES", default="auto,cv,gap", help="selectors (default: %(default)s)"
    )
    parser.add_argument(
        "--labels", metavar="FILE", help="existing modules, such as WGCNA's colours, by feature id"
    )
    add_options(parser, StudyOptions)


def run(args: argparse.Namespace) -> None:
    from cormod.jobs.compare import compare
    from cormod.results.folder import check_folder

    check_folder(args.output, inputs=(args.table, args.samples, args.annotations, args.labels))
    comparison = compare(args.table, args.select, args.labels, **keywords(args))
    comparison.save(args.output)
    if not args.quiet:
        print(f"{comparison}\n\nThe comparison is in {args.output}.")
