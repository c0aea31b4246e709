"""Finish an image instruction: drop the channels that nothing reads, and add its cache policy.

Requires: use counts. The instruction is as `lower.images` made it.
"""

from __future__ import annotations

from wavesmith.ir import generic as g
from wavesmith.ir.core import NO_DEFS, Access, Inst
from wavesmith.isa import memory_model as model
from wavesmith.uniformity.banks import BankedBuilder


def select_image(b: BankedBuilder, inst: Inst, access: Access) -> None:
    kind = model.LOAD if inst.results else model.STORE
    sequence = model.order_buffer_access(kind, access.aux, b.target, b.line)
    inst.mods = {**inst.mods, **sequence.mods}
    b.insts += [*sequence.before, inst]
    if inst.results:
        if not access.volatile and "d16" not in inst.mods:
            _drop_unread_channels(inst)
        split = Inst(g.SPLIT, NO_DEFS, [], line=b.line)
        split.results = inst.results
        whole = b.function.new_temp(32 * len(split.results))
        whole.inst, whole.block, whole.uses = inst, b.block, 1
        whole.bank, whole.divergent = split.results[0].bank, split.results[0].divergent
        inst.results, split.srcs = [whole], [whole]
        for result in split.results:
            result.inst = split
        b.insts.append(split)
    b.insts += sequence.after


def _drop_unread_channels(inst: Inst) -> None:
    channels = [1 << bit for bit in range(4) if inst.mods["dmask"] >> bit & 1]
    read = [index for index, result in enumerate(inst.results) if result.uses] or [0]
    inst.mods["dmask"] = sum([channels[index] for index in read])
    inst.results = [inst.results[index] for index in read]
