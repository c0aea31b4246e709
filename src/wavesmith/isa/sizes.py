"""The sizes of operands that follow the modifiers: those of images, and of f8f6f4 MFMAs."""

from __future__ import annotations

from typing import Final

from wavesmith.ir.op import MFMA
from wavesmith.isa.layout import MachineOp, Operand
from wavesmith.isa.target import Target

UNKNOWN: Final = 0  # gfx90a's image instructions do not say how long the address is
IMPOSSIBLE: Final = -1

MATRIX_FORMAT_DWORDS: Final = (8, 8, 6, 6, 4, IMPOSSIBLE, IMPOSSIBLE, IMPOSSIBLE)  # fp8 to fp4

# By dim: 1D, 2D, 3D, cube, 1D array, 2D array, 2D MSAA, 2D MSAA array.
_COORDINATES: Final = (1, 2, 3, 3, 2, 3, 3, 4)
_GRADIENTS: Final = (2, 4, 6, 4, 2, 4, 4, 4)


def varying_size(op: MachineOp, operand: Operand, mods: dict[str, int], target: Target) -> int:
    """The dwords that an operand marked `varies` must have under these modifiers."""
    if op.flags & MFMA:
        return MATRIX_FORMAT_DWORDS[mods.get("cbsz" if operand.name == "src0" else "blgp", 0) & 7]
    if operand.name.startswith("vaddr"):
        return _last_address_size(op, mods, target)
    channels = 4 if "gather4" in op.facts else max(1, mods.get("dmask", 0).bit_count())
    return ((channels + 1) // 2 if mods.get("d16") else channels) + mods.get("tfe", 0)


def _last_address_size(op: MachineOp, mods: dict[str, int], target: Target) -> int:
    """Each address has an operand of its own, until the last that the encoding has room for."""
    if "dim" not in op.layout.modifiers:
        return UNKNOWN
    operands = len([slot for slot in op.srcs if slot.name.startswith("vaddr")])
    rest = _address_dwords(op, mods) - (operands - 1)
    if target.has("rdna4"):
        takes_rest = operands == (4 if op.facts["image"] == "sampler" else 5)
    else:
        takes_rest = operands in (1, 5)
    if rest < 1 or (rest > 1 and not takes_rest):
        return IMPOSSIBLE
    return 16 if rest > 12 else rest


def _address_dwords(op: MachineOp, mods: dict[str, int]) -> int:
    dim = mods.get("dim", 0) & 7
    components = _COORDINATES[dim] if "coordinates" in op.facts else 0
    if "lodorclampormip" in op.facts:
        components += 1
    dwords = int(op.facts["extra"]) + ((components + 1) // 2 if mods.get("a16") else components)
    if "g16" in op.facts:
        return dwords + (_GRADIENTS[dim] // 2 + 1) // 2 * 2
    return dwords + _GRADIENTS[dim] if "gradients" in op.facts else dwords
