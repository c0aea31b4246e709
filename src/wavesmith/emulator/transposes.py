"""Loads that transpose (CDNA4 §11.4, RDNA4 §11.6).

A group of lanes reads a tile row by row, and each of them gets one of its columns.
"""

from __future__ import annotations

import numpy as np

from wavesmith.emulator.addressing import addressing_of
from wavesmith.emulator.faults import Fault
from wavesmith.emulator.machine import Cohort
from wavesmith.emulator.operands import Action, Operands, join_elements, split_elements
from wavesmith.emulator.transfers import watch
from wavesmith.ir.core import Inst

# The bytes that a lane reads, the bits of an element, and a group's lanes in the tile's order.
_TILES = {
    "ds_read_b64_tr_b4": (8, 4, list(range(16))),
    "ds_read_b96_tr_b6": (12, 6, list(range(16))),
    "ds_read_b64_tr_b8": (8, 8, list(range(16))),
    "ds_read_b64_tr_b16": (8, 16, list(range(16))),
    "global_load_tr_b128": (16, 16, list(range(8))),
    "global_load_tr_b64": (8, 8, [0, 4, 1, 5, 2, 6, 3, 7, 8, 12, 9, 13, 10, 14, 11, 15]),
}


def translate(inst: Inst, operands: Operands) -> Action:
    size, width, order = _TILES[inst.op.base]
    locate, write = addressing_of(inst, size, operands), operands.dword_writer(inst.defs[0])
    # In RDNA's wave64, 32 lanes read, and the others get the second half of their columns.
    is_halved = size == 8 * inst.defs[0].size

    def run(waves: Cohort) -> None:
        active = waves.active()
        if active is not None and (partial := active.any(1) & ~active.all(1)).any():
            raise Fault("needs all lanes to be active", partial[:, np.newaxis])
        (part,) = locate(waves)
        if is_halved:
            first_half = np.broadcast_to(operands.lanes < 32, waves.shape)
            part = part._replace(mask=first_half if active is None else first_half & active)
        watch(waves, inst, [part])
        loaded = split_elements(part.space.read(waves, part.mask, part.address, size), width)
        count, group = len(loaded), len(order)
        by_lane = loaded.transpose(1, 2, 0).reshape(waves.count, -1, group, count)[:, :, order]
        tiles = by_lane.reshape(waves.count, -1, count, group)
        columns = join_elements(tiles.transpose(2, 0, 1, 3).reshape(loaded.shape), width)
        if is_halved:
            columns = np.concatenate(np.split(columns[..., :32], 2), axis=2)
        write(waves, columns)

    return run


TRANSLATORS = dict.fromkeys(_TILES, translate)
