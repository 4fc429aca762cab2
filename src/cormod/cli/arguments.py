"""Flags that several commands share, made from the one declaration of the options."""

import argparse
from collections.abc import Collection
from typing import Any

from cormod.core.caller import flag
from cormod.jobs.keywords import declared


def add_table(parser: argparse.ArgumentParser) -> None:
    """Add the positional TABLE..., as the list `args.table`."""
    parser.add_argument(
        "table",
        metavar="TABLE",
        nargs="+",
        help="a table of samples and features, or a file for each sample",
    )


def add_output(parser: argparse.ArgumentParser, default: str | None = None) -> None:
    """Add -o DIR, as `args.output`."""
    text = "the result folder" + (f" (default: {default})" if default else "")
    parser.add_argument(
        "-o", "--output", metavar="DIR", default=default, required=not default, help=text
    )


def add_options(parser: argparse.ArgumentParser, kind: type, only: Collection[str] = ()) -> None:
    """Add a flag for each option of a kind, or for some of them, named by keyword or by section."""
    groups: dict[str, Any] = {}
    added = []
    for name, keyword in declared(kind).items():
        option, section = keyword.option, keyword.option.section
        if only and {name, section}.isdisjoint(only):
            continue
        if section not in groups:
            groups[section] = parser.add_argument_group(section)
        text = option.help.replace("%", "%%")
        if keyword.hint is bool:
            groups[section].add_argument(flag(name), action="store_true", help=text)
        else:
            # The public functions check the values, so that both interfaces refuse alike.
            metavar = option.metavar or "{" + ",".join(keyword.choices) + "}"
            text += "" if option.default in (None, ()) else f" (default: {option.default})"
            groups[section].add_argument(
                flag(name),
                metavar=metavar,
                help=text,
                action="append" if option.repeats else "store",
            )
        added.append(name)
    parser.set_defaults(option_names=added)


def keywords(args: argparse.Namespace) -> dict[str, Any]:
    """The options as keyword arguments of a public function."""
    return {name: getattr(args, name) for name in args.option_names}
