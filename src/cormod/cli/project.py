"""`cormod project`: a saved result's eigengenes in new samples."""

import argparse
from pathlib import Path

from cormod.cli.arguments import add_options, add_output, add_table, keywords
from cormod.jobs.options import ProjectOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s RESULT TABLE -o DIR [options]"
    parser.add_argument("result", metavar="RESULT", help="the folder that `cormod run` wrote")
    add_table(parser)
    add_output(parser)
    add_options(parser, ProjectOptions)


def run(args: argparse.Namespace) -> None:
    from cormod.jobs.project import project
    from cormod.results.folder import check_folder

    check_folder(args.output, inputs=(args.result, args.table, args.samples, args.annotations))
    projection = project(args.result, args.table, **keywords(args))
    projection.save(args.output)
    if not args.quiet:
        print(projection)
        print(f"The scores are in {Path(args.output, 'eigengenes.tsv')}.")
