"""What a kernel's allocation cost, from its code. Each instruction weighs 8 to its loop depth."""

from __future__ import annotations

from wavesmith.ir.cfg import frequency
from wavesmith.ir.core import Function, Inst
from wavesmith.ir.op import LOADS
from wavesmith.regalloc.slots import SPILL_AREA

_LOAD = 4.0  # MLGO's weights, here for each dword
_STORE = 1.0
_COPY = 0.2  # setting a constant again costs the same
_COPIES = ("v_mov_b", "s_mov_b", "v_accvgpr", "v_swap", "v_pk_mov", "v_readlane", "v_writelane")


def spill_traffic(function: Function) -> int:
    """The dwords that go to and from spill slots in scratch."""
    return sum(
        frequency(block) * sum(map(_spilled_dwords, block.insts)) for block in function.blocks
    )


def reward(function: Function) -> float:
    """As in LLVM's logs it is a cost: lower is better."""
    return sum(frequency(block) * sum(map(_cost, block.insts)) for block in function.blocks)


def _spilled_dwords(inst: Inst) -> int:
    access = inst.access
    return access.size_bytes // 4 if access is not None and access.object == SPILL_AREA else 0


def _cost(inst: Inst) -> float:
    if inst.op.name.startswith(_COPIES):
        return _COPY
    return _spilled_dwords(inst) * (_LOAD if inst.op.flags & LOADS else _STORE)
