"""Options that several commands have."""

from __future__ import annotations

import os

from wavesmith.errors import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    import argparse
    from typing import Any


def add_assembly_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-I", dest="include_dirs", action="append", default=[], metavar="DIR", help="for includes")
    help = "set a symbol of the assembly"
    add("--defsym", action="append", default=[], type=_definition, metavar="NAME=VALUE", help=help)


def add_source_options(parser: argparse.ArgumentParser) -> None:
    """For a command that takes any input of `compile`."""
    add = parser.add_argument
    add("-D", dest="macros", action="append", default=[], metavar="NAME[=VALUE]", help="a macro")
    add("--clang-option", action="append", default=[], metavar="ARG", help="write it with =")
    add_assembly_options(parser)


def definitions(args: argparse.Namespace) -> dict[str, str]:
    """Those of -D and --defsym. As in C, a name alone is 1."""
    parts = [macro.partition("=") for macro in args.macros]
    macros = {name: value if equals else "1" for name, equals, value in parts}
    return macros | {name: str(value) for name, value in args.defsym}


def source_keywords(args: argparse.Namespace) -> dict[str, Any]:
    """The same options, as `wavesmith.compile` takes them."""
    return {
        "include_dirs": args.include_dirs,
        "defines": definitions(args),
        "clang_options": args.clang_option,
    }


def add_jobs_option(parser: argparse.ArgumentParser, default: int = 1) -> None:
    help = f"processes, or 0 for one on each core; default {default}"
    parser.add_argument("-j", "--jobs", type=int, default=default, metavar="N", help=help)


def count_processes(jobs: int) -> int:
    if jobs < 0:
        raise InputError("-j takes a number from 0 up")
    return jobs or os.cpu_count() or 1


def _definition(text: str) -> tuple[str, int]:
    name, _, value = text.partition("=")
    try:
        return name.strip(), int(value, 0)
    except ValueError:
        from argparse import ArgumentTypeError

        raise ArgumentTypeError(f"'{text}' is not NAME=INTEGER") from None
