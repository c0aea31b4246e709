"""The options of every command that reads assembly."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    import argparse


def add_assembly_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-I", dest="include_dirs", action="append", default=[], metavar="DIR", help="for includes")
    add("--defsym", action="append", default=[], type=_definition, metavar="NAME=VALUE")


def _definition(text: str) -> tuple[str, int]:
    name, _, value = text.partition("=")
    try:
        return name.strip(), int(value, 0)
    except ValueError:
        from argparse import ArgumentTypeError

        raise ArgumentTypeError(f"'{text}' is not NAME=INTEGER") from None
