"""`cormod run`: the main job."""

import argparse
from pathlib import Path
from typing import Any

from cormod.cli.arguments import add_options, add_output, add_table, keywords
from cormod.jobs.options import FILE_OPTIONS, RunByOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s TABLE... -o DIR [options]"
    add_table(parser)
    add_output(parser)
    add_options(parser, RunByOptions)


def run(args: argparse.Namespace) -> None:
    find_and_save(args.table, args.output, keywords(args))


def find_and_save(data: Any, output: str, options: dict[str, Any]) -> None:
    from cormod.jobs.run import find_modules
    from cormod.results.folder import check_folder

    check_folder(output, inputs=(data, *input_files(options)))
    save(find_modules(data, **options), output, options)


def input_files(options: dict[str, Any]) -> list[Any]:
    return [options.get(name) for name in FILE_OPTIONS]


def save(result: Any, output: str, options: dict[str, Any]) -> None:
    """Save a result, and say what was found and where it is."""
    result.save(output)
    if not options.get("quiet"):
        print(*result.findings(), sep="\n")
        first = "modules.tsv" if options.get("no_report") else "report.html"
        first = "levels.tsv" if options.get("by") else first
        print(f"The result is in {output}; start with {Path(output, first)}.")
