"""The numbers that stand for opcodes in the instruction features, the same on every target.

An opcode's number is the line of its name in `opcodes.vocabulary`. The first line gives the
version and stands for any unknown opcode, so 0 only ever means padding. Names are only ever added
at the end, with a new version, so that a number never changes its meaning.
"""

from __future__ import annotations

import functools
from pathlib import Path

from wavesmith.ir.op import Op

UNKNOWN = 1


@functools.cache
def _lines() -> list[str]:
    return Path(__file__).with_name("opcodes.vocabulary").read_text("utf-8").splitlines()


def vocabulary_version() -> int:
    return int(_lines()[0].split()[-1])


@functools.cache
def vocabulary() -> dict[str, int]:
    """By an opcode's name without its encoding, such as `v_add_u32`."""
    return {name: number for number, name in enumerate(_lines()[1:], UNKNOWN + 1)}


def opcode_number(op: Op) -> int:
    return vocabulary().get(op.base, UNKNOWN)
