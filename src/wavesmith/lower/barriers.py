"""Barriers, whole or split, and the marks by which a kernel waits for its asynchronous loads."""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.isa.wait_instructions import async_mark, async_wait
from wavesmith.lower.context import Context
from wavesmith.lower.signatures import require
from wavesmith.reader.syntax import Statement

NAMES: Final = (
    "s.barrier",
    "wave.barrier",
    "s.barrier.signal",
    "s.barrier.wait",
    "asyncmark",
    "wait.asyncmark",
)
_WORKGROUP_BARRIER: Final = -1  # the only one that a kernel has (RDNA4 §5.6)


def lower_barrier(c: Context, s: Statement, name: str) -> None:
    b = c.b
    if name.endswith("asyncmark"):
        _mark(c, s, name)
        return
    if name.startswith("s.barrier."):
        require(s, "-w")
        if not b.has("split_barriers"):
            raise c.lacks(s)
        if c.number(s.operands[0]) & 0xFFFF != _WORKGROUP_BARRIER & 0xFFFF:
            raise c.refuse(f"@{s.detail} on a barrier other than the workgroup's, -1,")
    if name == "wave.barrier" or c.kernel.max_workgroup_size <= b.target.wave_size:
        b.emit(g.WAVE_BARRIER, [])
    elif not b.has("split_barriers"):
        b.emit_machine(b.op("s_barrier"), [])
    else:
        if name != "s.barrier.wait":
            b.emit_machine(b.op("s_barrier_signal_imm"), [b.const(_WORKGROUP_BARRIER)])
        if name != "s.barrier.signal":
            b.emit_machine(b.op("s_barrier_wait"), [b.const(_WORKGROUP_BARRIER & 0xFFFF)])


def _mark(c: Context, s: Statement, name: str) -> None:
    b = c.b
    require(s, "-" if name == "asyncmark" else "-w")
    if not b.has("lds_dma"):
        raise c.lacks(s)
    if s.operands:
        b.append(async_wait(c.number(s.operands[0]), b.target, b.line))
    else:
        b.append(async_mark(b.target, b.line))
