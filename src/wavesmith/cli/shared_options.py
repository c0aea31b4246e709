"""Options that several commands have."""

from __future__ import annotations

import os

from wavesmith.errors import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    import argparse


def add_assembly_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-I", dest="include_dirs", action="append", default=[], metavar="DIR", help="for includes")
    help = "set a symbol of the assembly"
    add("--defsym", action="append", default=[], type=_definition, metavar="NAME=VALUE", help=help)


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
