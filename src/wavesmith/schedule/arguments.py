"""Load the launch's arguments at the start of the kernel, wherever the input reads them.

Hidden arguments and the dispatch packet lie in other cache lines than the explicit arguments. Read
where they are needed, each line is a miss of its own; read together, the misses overlap.

Requires: `memory.prepare`, and `remove_dead_code` for `Temp.block`.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.core import Inst, Temp
from wavesmith.ir.kernel import KernelFunction

_MAX_DWORDS: Final = 12  # each takes an SGPR from the start
_PACKET_BYTES: Final = 64


def raise_argument_loads(kernel: KernelFunction) -> None:
    entry = kernel.blocks[0]
    raised: list[Inst] = []
    taken: set[tuple[int, int]] = set()  # the address and offset of each dword
    for block in kernel.blocks[1:]:
        kept: list[Inst] = []
        for inst in block.insts:
            dwords = _argument_dwords(kernel, inst) if inst.flags & g.SCALAR_LOAD else None
            if dwords and len(taken | dwords) <= _MAX_DWORDS:
                taken |= dwords
                raised.append(inst)
                for result in inst.results:
                    result.block = entry
            else:
                kept.append(inst)
        block.insts = kept
    entry.insts[-1:-1] = raised


def _argument_dwords(kernel: KernelFunction, load: Inst) -> set[tuple[int, int]] | None:
    """None unless it reads only bytes that every launch has."""
    address, access = load.srcs[0], load.access
    if not isinstance(address, Temp) or address.inst.op is not g.INPUT or access is None:
        return None
    sizes = {"kernarg_segment_ptr": kernel.kernarg_bytes, "dispatch_ptr": _PACKET_BYTES}
    start, end = access.offset_bytes, access.offset_bytes + access.size_bytes
    if not access.invariant or start < 0 or end > sizes.get(next(iter(address.inst.mods)), 0):
        return None
    return {(address.id, offset) for offset in range(start, end, 4)}
