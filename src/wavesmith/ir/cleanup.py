"""Replace values, and remove the code that nothing needs."""

from __future__ import annotations

from typing import Final

from wavesmith.ir.alias import is_ordered
from wavesmith.ir.core import Block, Function, Inst, Temp, define
from wavesmith.ir.generic import IMPLICIT
from wavesmith.ir.op import BRANCH, EFFECTS, STORES
from wavesmith.ir.operands import Imm, Source, Undef

_NEEDED: Final = STORES | EFFECTS | BRANCH


def resolve(source: Source) -> Source:
    """What stands for `source` now. A pass replaces a value by setting its `forward`."""
    while isinstance(source, Temp):
        forward = source.forward
        if forward is None:
            break
        if isinstance(forward, Temp) and forward.forward is not None:
            source.forward = forward.forward  # so that long chains halve
        source = forward
    return source


def has_effect(inst: Inst) -> bool:
    if inst.op.flags & _NEEDED or inst.defs:  # it writes a physical register
        return True
    access = inst.access
    return access is not None and is_ordered(access)


def same_value(a: Source, b: Source) -> bool:
    if isinstance(a, Imm) and isinstance(b, Imm):
        return a.bits == b.bits and isinstance(a, Undef) == isinstance(b, Undef)
    return a is b


def remove_trivial_phis(function: Function, first_id: int = 0) -> None:
    """Forward each phi that merges only one value with itself.

    Phis whose results are older than `first_id` are left alone.
    """
    changed = True
    while changed:
        changed = False
        for block in function.blocks:
            if block.phis:
                kept = [phi for phi in block.phis if not _forward_if_trivial(phi, first_id)]
                if len(kept) < len(block.phis):
                    block.phis = kept
                    changed = True


def _forward_if_trivial(phi: Inst, first_id: int) -> bool:
    result = phi.results[0]
    if result.id < first_id:
        return False
    only: Source | None = None
    for src in phi.srcs:
        value = resolve(src)
        if value is not result:
            if only is not None and not same_value(only, value):
                return False
            only = value
    result.forward = Undef(0, result.width) if only is None else only
    return True


def apply_forwards(function: Function, apart: int = 0) -> None:
    """Rewrite machine operands so that no dword of theirs is forwarded.

    Instructions with the flag `apart` are known to have none.
    """
    for block in function.blocks:
        for phi in block.phis:
            phi.srcs = [resolve(src) for src in phi.srcs]
        insts: list[Inst] = []
        for inst in block.insts:
            if not inst.flags & apart:
                _resolve_sources(function, inst, insts)
            insts.append(inst)
        block.insts = insts


def _resolve_sources(function: Function, inst: Inst, insts: list[Inst]) -> None:
    for index, src in enumerate(inst.srcs):
        if isinstance(src, Temp) and (len(src.parts) > 1 or src.forward is not None):
            parts = [_resolve_part(function, part, insts) for part in src.parts]
            inst.srcs[index] = function.join(parts)


def _resolve_part(function: Function, part: Temp, insts: list[Inst]) -> Temp:
    value = resolve(part)
    if isinstance(value, Temp):
        return value
    assert isinstance(value, Undef)
    insts.append(define(IMPLICIT, function.new_dword(part.bank), []))
    return insts[-1].results[0]


def remove_dead_code(function: Function) -> None:
    """Before selection: drop what has no effect on memory, and set `uses` and `block`.

    It is one walk, backwards, so most uses are seen before their definitions. A use along a back
    edge comes later, and revives what was taken for dead.
    """
    function.sweeps += 1
    sweep = function.sweeps
    revived: list[Inst] = []
    doubtful: list[Block] = []
    for block in reversed(function.blocks):
        all_live = _count_block(block, block.insts, sweep, revived)
        if not (_count_block(block, block.phis, sweep, revived) and all_live):
            doubtful.append(block)
        while revived:
            _count_uses(revived.pop(), sweep, revived)
    for block in doubtful:
        block.phis = [phi for phi in block.phis if phi.results[0].uses]
        block.insts = [inst for inst in block.insts if is_live(inst)]


def _count_block(block: Block, insts: list[Inst], sweep: int, revived: list[Inst]) -> bool:
    """Says whether all of them are live so far."""
    all_live = True
    for inst in reversed(insts):
        is_used = False
        for result in inst.results:
            result.block = block
            if result.sweep == sweep:
                is_used = True
            else:
                result.sweep = sweep
                result.uses = 0
        if is_used or has_effect(inst):
            _count_uses(inst, sweep, revived)
        else:
            all_live = False
    return all_live


def _count_uses(inst: Inst, sweep: int, revived: list[Inst]) -> None:
    srcs = inst.srcs
    for index, src in enumerate(srcs):
        if isinstance(src, Temp) and src.forward is not None:
            src = resolve(src)
            srcs[index] = src
        if not isinstance(src, Temp):
            continue
        if src.sweep != sweep:
            src.sweep = sweep
            src.uses = 0
        elif src.uses == 0 and not is_live(src.inst):
            revived.append(src.inst)
        src.uses += 1


def is_live(inst: Inst) -> bool:
    for result in inst.results:
        if result.uses:
            return True
    return has_effect(inst)
