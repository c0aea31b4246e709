"""Loads that transpose a tile of a matrix across the lanes (CDNA4 §11.4, RDNA4 §11.6)."""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.operands import Source
from wavesmith.lower.bits import from_dwords
from wavesmith.lower.context import Context
from wavesmith.lower.memory import describe
from wavesmith.lower.signatures import mismatch, require
from wavesmith.reader.syntax import Statement

# The opcode, and the bytes that it reads at each lane's address.
INSTRUCTIONS: Final = {
    "ds.read.tr4.b64": ("ds_read_b64_tr_b4", 8),
    "ds.read.tr6.b96": ("ds_read_b96_tr_b6", 12),
    "ds.read.tr8.b64": ("ds_read_b64_tr_b8", 8),
    "ds.read.tr16.b64": ("ds_read_b64_tr_b16", 8),
    "global.load.tr.b64": ("global_load_tr_b64", 8),
    "global.load.tr.b128": ("global_load_tr_b128", 16),
}


def load_transposed(c: Context, s: Statement, name: str) -> list[Source]:
    require(s, "Tp")
    opcode, size_bytes = INSTRUCTIONS[name]
    op = c.b.table.get(opcode)
    if op is None:
        raise c.lacks(s)
    pointer, dwords = s.operands[0], op.defs[0].size
    space = g.LDS_SPACE if name.startswith("ds.") else g.GLOBAL_SPACE
    if pointer.type.space != space or s.type.bits != 32 * dwords:
        raise mismatch(s)
    access = describe(c, pointer, 1)
    access.size_bytes = size_bytes
    access.operation = opcode
    load = c.b.emit(g.LOAD_TRANSPOSED, [c.one(pointer)], dwords)
    load.access = access
    load.flags = g.PER_LANE | g.CROSS_LANE
    return from_dwords(c.b, list(load.results), s.type)
