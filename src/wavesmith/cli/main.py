"""The `wavesmith` command: finds the subcommand, and turns our errors into exit status 2."""

from __future__ import annotations

import argparse
import gc
import importlib
import os
import sys

from wavesmith.errors import Error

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
    "demo": "compile, check and run built-in kernels",
}


def _formatter(prog: str) -> argparse.HelpFormatter:
    """To ask the terminal's width, argparse would import a tenth of our start-up time."""
    return argparse.HelpFormatter(prog, width=_HELP_COLUMNS)


def script() -> int:
    """As a process of its own, which need not free its objects one by one before it exits."""
    if sys.argv[1:2] == ["compile"]:
        gc.set_threshold(0)
    status = main()
    gc.freeze()
    return status


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(prog="wavesmith", formatter_class=_formatter)
    commands = parser.add_subparsers(dest="command", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(
            name, help=summary, description=summary, formatter_class=_formatter
        )
        if argv[:1] == [name]:
            module = importlib.import_module(f"wavesmith.cli.{name}")
            module.configure(command)
            command.set_defaults(execute=module.execute)
    args = parser.parse_args(argv)
    try:
        return int(args.execute(args))
    except Error as error:
        print(f"wavesmith: error: {error}", file=sys.stderr)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        print(f"wavesmith: error: {error.filename}: {error.strerror}", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    return 2
