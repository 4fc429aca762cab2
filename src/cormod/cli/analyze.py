"""`cormod analyze`: new traits, tests or gene sets for a saved result."""

import argparse

from cormod.cli.arguments import add_options, add_output, keywords
from cormod.cli.run import input_files, save
from cormod.jobs.options import AnalyzeOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s RESULT -o DIR [options]"
    parser.add_argument("result", metavar="RESULT", help="the folder that `cormod run` wrote")
    add_output(parser)
    add_options(parser, AnalyzeOptions)


def run(args: argparse.Namespace) -> None:
    from cormod.jobs.analyze import analyze
    from cormod.results.folder import check_folder

    options = keywords(args)
    check_folder(args.output, inputs=(args.result, *input_files(options)))
    save(analyze(args.result, **options), args.output, options)
