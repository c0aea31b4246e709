"""`wavesmith disasm`: print a code object as assembly that assembles back."""

from __future__ import annotations

import argparse
import sys

from wavesmith.assembler import assemble
from wavesmith.codeobject.bundle import find_code_objects
from wavesmith.codeobject.listing import FIXED_DISTANCE
from wavesmith.codeobject.reader import CodeObject
from wavesmith.errors import Error, InputError
from wavesmith.files import read_bytes, refuse_overwrite, write_bytes

_MAX_LISTED = 20


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", help="a code object, an offload bundle, or a program with one")
    parser.add_argument("-o", "--output", default="-", metavar="OUT", help="default: print it")
    parser.add_argument(
        "--entry",
        default="",
        metavar="NAME",
        help="which code object of several: the end of its name, such as gfx942",
    )


def execute(args: argparse.Namespace) -> int:
    refuse_overwrite(args.output, [args.file])
    try:
        code = CodeObject(_choose(read_bytes(args.file), args.entry))
        text = code.disassemble()
        if FIXED_DISTANCE in text and _layout(assemble(text).partial) != _layout(code):
            warning = "code that counts from s_getpc_b64 will miss its data once it is assembled"
            print(f"wavesmith: warning: {args.file}: {warning}", file=sys.stderr)
    except Error as error:
        error.file = error.file or args.file
        raise
    write_bytes(args.output, text.encode())
    return 0


def _layout(code: CodeObject) -> list[int]:
    """The distances between its sections."""
    addresses = [section.address for section in code.sections if section.size_bytes]
    return [address - addresses[0] for address in addresses]


def _choose(data: bytes, entry: str) -> bytes:
    labels: list[str] = []
    chosen: list[bytes] = []
    for label, contents in find_code_objects(data):
        labels.append(label)
        if len(chosen) < 2 and (not label or label.endswith(entry)):
            chosen.append(contents)
    if len(chosen) == 1:
        return chosen[0]
    if not labels:
        raise InputError("it holds no code for an AMD GPU")
    listed = "".join(f"\n  {label}" for label in labels[:_MAX_LISTED])
    more = f"\n  and {len(labels) - _MAX_LISTED} more" if len(labels) > _MAX_LISTED else ""
    raise InputError(f"choose one of its code objects with --entry:{listed}{more}")
