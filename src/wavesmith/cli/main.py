"""The `wavesmith` command: finds the subcommand, and turns our errors into exit status 2."""

from __future__ import annotations

import argparse
import importlib
import os
import sys

from wavesmith.errors import Error

COMMANDS = {
    "compile": "compile LLVM IR or assembly to a code object",
    "disasm": "print a code object as assembly",
    "run": "run a kernel on the CPU",
    "check": "find missing waits and hazards",
    "fix": "add missing waits and nops",
    "uniformity": "show which values of LLVM IR may differ between lanes",
    "rules": "check or prove rewrite rules",
    "demo": "compile, check and run built-in kernels",
}


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(prog="wavesmith")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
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
