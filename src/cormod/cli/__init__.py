"""The command line. Each command is a module with `add_arguments(parser)` and `run(args)`.

Nothing heavy is imported until a command runs, so that help and usage errors come at once.
"""

import argparse
import gc
import sys
from collections.abc import Sequence
from importlib import import_module

from cormod import __version__
from cormod.core.caller import command_line
from cormod.core.errors import InputError

COMMANDS = {
    "demo": "run the whole job on bundled real data",
    "run": "find the network and its modules in a table",
    "analyze": "test a saved result against new traits or gene sets",
    "project": "give a saved result's eigengenes in new samples or cells",
    "compare": "run several selectors side by side",
    "samples": "see whether more samples would help",
    "preserve": "test whether modules hold in a second cohort",
    "simulate": "make a table with a known truth",
}


def _parser(named: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="cormod",
        description="Turn a table of samples and features into a sparse network and its modules.",
        epilog="Start with `cormod demo`, then `cormod run TABLE -o DIR`. "
        "`cormod COMMAND --help` lists a command's options.",
    )
    parser.add_argument("--version", action="version", version=f"cormod {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, text in COMMANDS.items():
        command = commands.add_parser(
            name, help=text, description=f"{text.capitalize()}.", allow_abbrev=False
        )
        if name == named:
            module = import_module(f"{__name__}.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return the exit status."""
    words = list(sys.argv[1:] if argv is None else argv) or ["--help"]
    args = _parser(words[0]).parse_args(words)
    gc.set_threshold(100_000)  # By default, importing the libraries sets off many collections.
    try:
        with command_line():
            args.run(args)
    except (InputError, OSError) as error:
        print(f"cormod: error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("cormod: interrupted.", file=sys.stderr)
        return 130
    return 0
