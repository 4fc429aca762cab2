"""`cormod samples`: would more samples help?"""

import argparse

from cormod.cli.arguments import add_options, add_output, add_table, keywords
from cormod.jobs.options import StudyOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s TABLE -o DIR [options]"
    add_table(parser)
    add_output(parser)
    parser.add_argument(
        "--select", metavar="NAME", default="cv", help="cv (default), auto, gap or savings"
    )
    parser.add_argument(
        "--sizes", metavar="N1,N2,...", help="numbers of samples (default: from a quarter to all)"
    )
    add_options(parser, StudyOptions)


def run(args: argparse.Namespace) -> None:
    from cormod.jobs.samples import score_by_samples
    from cormod.results.folder import check_folder

    check_folder(args.output, inputs=(args.table, args.samples, args.annotations))
    curve = score_by_samples(args.table, args.sizes, select=args.select, **keywords(args))
    curve.save(args.output)
    if not args.quiet:
        print(f"{curve}\nThe curve is in {args.output}.")
