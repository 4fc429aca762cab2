"""`cormod preserve`: do these modules hold in a second cohort?"""

import argparse
from pathlib import Path

from cormod.cli.arguments import add_options, add_output, add_table, keywords
from cormod.jobs.options import PreserveOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s RESULT TABLE -o DIR [options]"
    parser.add_argument("result", metavar="RESULT", help="the folder that `cormod run` wrote")
    add_table(parser)
    add_output(parser)
    add_options(parser, PreserveOptions)


def run(args: argparse.Namespace) -> None:
    from cormod.jobs.preserve import preserve
    from cormod.results.folder import check_folder

    check_folder(args.output, inputs=(args.result, args.table, args.samples, args.annotations))
    preservation = preserve(args.result, args.table, **keywords(args))
    preservation.save(args.output)
    if not args.quiet:
        print(preservation)
        print(f"Each module's scores are in {Path(args.output, 'preservation.tsv')}.")
