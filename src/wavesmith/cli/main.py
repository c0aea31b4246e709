"""The `wavesmith` command: finds the subcommand, and turns our errors into exit status 2."""

from __future__ import annotations

import gc
import os
import sys

import wavesmith
from wavesmith.cli.plain import PlainParser
from wavesmith.errors import Error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser
    from typing import Any

_HELP_COLUMNS = 100

COMMANDS = {
    "compile": "compile LLVM IR or assembly to a code object",
    "disasm": "print a code object as assembly",
    "run": "run a kernel on the CPU",
    "check": "find missing waits and hazards",
    "fix": "add missing waits and nops",
    "explain": "write a page that says what limits a kernel",
    "uniformity": "show which values of LLVM IR may differ between lanes",
    "rules": "check or prove rewrite rules",
    "model": "check or show a scheduling model",
    "advisor": "log, train or compare eviction policies",
    "demo": "compile, check and run built-in kernels",
}


def script() -> int:
    """As a process of its own, which need not free its objects one by one before it exits."""
    if sys.argv[1:2] != ["compile"]:
        status = main()
        gc.freeze()
        return status
    gc.set_threshold(0)
    status = main()
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.flush()
    os._exit(status)


def _parse(argv: list[str]) -> Any:
    if argv[:1] == ["compile"]:
        module, parser = _module("compile"), PlainParser()
        module.configure(parser)
        if (args := parser.parse(argv[1:])) is not None:
            vars(args).update(command="compile", execute=module.execute)
            return args
    return full_parser(argv[0] if argv else "").parse_args(argv)


def full_parser(chosen: str) -> ArgumentParser:
    """Only the chosen command is imported, and has its options."""
    from argparse import ArgumentParser, HelpFormatter

    def formatter(prog: str) -> HelpFormatter:
        """To ask the terminal's width, argparse would import a tenth of our start-up time."""
        return HelpFormatter(prog, width=_HELP_COLUMNS)

    parser = ArgumentParser(prog="wavesmith", formatter_class=formatter)
    if chosen not in COMMANDS:  # looking the version up is slow
        parser.add_argument(
            "--version", action="version", version=f"wavesmith {wavesmith.__version__}"
        )
    commands = parser.add_subparsers(dest="command", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(
            name, help=summary, description=summary, formatter_class=formatter
        )
        if name == chosen:
            _module(name).configure(command)
            command.set_defaults(execute=_module(name).execute)
    return parser


def _module(command: str) -> Any:
    return __import__(f"wavesmith.cli.{command}", fromlist=["execute"])


def main(argv: list[str] | None = None) -> int:
    args = _parse(sys.argv[1:] if argv is None else argv)
    try:
        return int(args.execute(args))
    except Error as error:
        print(f"wavesmith: error: {error}", file=sys.stderr)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141  # as for SIGPIPE: the work was cut short, and may have found faults
    except OSError as error:
        print(f"wavesmith: error: {error.filename}: {error.strerror}", file=sys.stderr)
    except MemoryError:
        print("wavesmith: error: out of memory", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    return 2
