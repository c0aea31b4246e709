"""CDNA's two faults that other code works around: `stale-vccz` and `shift64-amount`."""

from __future__ import annotations

from typing import Final

from wavesmith.hazards.classes import reads_from, writes_into
from wavesmith.hazards.flow import State, Tracker, mend
from wavesmith.ir.core import NO_DEFS, Function, Inst
from wavesmith.ir.operands import A0, V0, VCC, Def, Imm, Use
from wavesmith.isa.table import Table, opcodes
from wavesmith.isa.target import Target

_SHIFTS: Final = ("v_lshlrev_b64", "v_lshrrev_b64", "v_ashrrev_i64")
_GRANULE: Final = 8


def refresh_vccz(function: Function, target: Target) -> None:
    if any(_tests_vccz(inst) for block in function.blocks for inst in block.insts[-2:]):
        mend(function, _Vccz(target), {} if function.is_kernel else {0: 1})


def _tests_vccz(inst: Inst) -> bool:
    return inst.op.name.startswith("s_cbranch_vcc")


class _Vccz(Tracker):
    """The state is empty unless VCCZ may be stale."""

    def visit(self, insts: list[Inst], state: State) -> State:
        is_stale = bool(state)
        for position, inst in enumerate(insts):
            for written in inst.defs:
                if writes_into(written, VCC, VCC + 2):
                    is_stale = written.size == 1
            if is_stale and _tests_vccz(inst):
                move = Inst(self.table["s_mov_b64"], [Def(VCC, 2)], [Use(VCC, 2)], line=inst.line)
                self.remedies.append((position, move))
                is_stale = False
        return {0: 1} if is_stale else {}


def move_shift_amounts(function: Function, target: Target) -> None:
    used: set[int] = set()
    for block in function.blocks:
        if not any(_amount_ends_granule(inst) for inst in block.insts):
            continue
        used = used or _used_registers(function)
        out: list[Inst] = []
        for inst in block.insts:
            amount = inst.srcs[0] if _amount_ends_granule(inst) else None
            if isinstance(amount, Use) and (amount.reg + 1 == A0 or amount.reg + 1 not in used):
                out += _shift_by_other_register(inst, amount.reg, opcodes(target))
            else:
                out.append(inst)
        block.insts = out


def _amount_ends_granule(inst: Inst) -> bool:
    if inst.op.base not in _SHIFTS:
        return False
    amount = inst.srcs[0]
    return isinstance(amount, Use) and amount.reg >= V0 and amount.reg % _GRANULE == _GRANULE - 1


def _used_registers(function: Function) -> set[int]:
    used: set[int] = set()
    for block in function.blocks:
        for inst in block.insts:
            for use in inst.reads():
                used.update(range(use.reg, use.reg + use.size))
            for written in inst.defs:
                used.update(range(written.reg, written.reg + written.size))
    return used


def _shift_by_other_register(shift: Inst, amount: int, table: Table) -> list[Inst]:
    result, value, line = shift.defs[0], shift.srcs[1], shift.line
    if not reads_from(value, result.reg, result.reg + 2):
        move = Inst(table["v_mov_b32_e32"], [Def(result.reg)], [Use(amount)], line=line)
        return [move, Inst(shift.op, shift.defs, [Use(result.reg), value], shift.mods, line)]

    # The shift is in place, so borrow a low register, which a load may still be writing.
    spare = V0 + 2 if result.reg == V0 else V0
    wait = Inst(table["s_waitcnt"], NO_DEFS, [Imm(0, 16)], line=line)
    if writes_into(result, amount, amount + 1):
        pairs = [(spare, result.reg), (spare + 1, amount)]
        moved = Inst(shift.op, [Def(spare, 2)], [Use(spare + 1), Use(spare, 2)], shift.mods, line)
    else:
        pairs = [(spare, amount)]
        moved = Inst(shift.op, shift.defs, [Use(spare), value], shift.mods, line)
    swaps = [
        Inst(table["v_swap_b32"], [Def(one), Def(other)], [Use(other), Use(one)], line=line)
        for one, other in pairs * 2
    ]
    return [wait, *swaps[: len(pairs)], moved, *swaps[len(pairs) :]]
