"""RDNA's hazards that no s_nop ends: the rows of `rules.INTERLOCKS`.

An open hazard is a rule, its progress towards each way of ending, and the registers at risk. The
first two make up a key of the state. Each way of ending has a field there that starts at
`_ENDED` less the instructions that it takes, so that one addition advances them all.
"""

from __future__ import annotations

from typing import Final

from wavesmith.hazards import rules
from wavesmith.hazards.classes import Part, belongs, find_part, may_belong
from wavesmith.hazards.flow import ALU_WAIT, State, Tracker, mend
from wavesmith.ir.core import NO_DEFS, Function, Inst
from wavesmith.ir.op import Op
from wavesmith.ir.operands import Def, Use
from wavesmith.isa.target import Target

_FIELD_BITS: Final = 4
_ENDED: Final = 8
_ANY_ENDED: Final = 0x8888
_RULE_SHIFT: Final = 16

_ROLES: Final[dict[Op, _Roles]] = {}


class _Roles:
    def __init__(self, op: Op, rows: list[rules.Interlock]) -> None:
        self.first_parts = [find_part(op, row.pair, first=True) for row in rows]
        self.second_parts = [find_part(op, row.pair, first=False) for row in rows]
        self.starts = _present(self.first_parts)
        self.ends = _present(self.second_parts)
        self.progress = [_progress(op, None, row) for row in rows]
        self.is_alu_wait = op.name == ALU_WAIT


def _present(parts: list[Part | None]) -> int:
    return sum([1 << number for number, part in enumerate(parts) if part is not None])


def _progress(op: Op, inst: Inst | None, row: rules.Interlock) -> int:
    progress = 0
    for field, name in enumerate(row.ended_by):
        if may_belong(op, name) and (inst is None or belongs(inst, name)):
            progress |= 1 << field * _FIELD_BITS
    return progress


def _opening_key(number: int, row: rules.Interlock) -> int:
    key = number << _RULE_SHIFT
    for field, count in enumerate(row.ended_by.values()):
        key |= _ENDED - count << field * _FIELD_BITS
    return key


def insert_interlocks(function: Function, target: Target) -> None:
    rows = [row for row in rules.INTERLOCKS if target.name in row.targets]
    if not rows:
        return
    tracker = _Interlocks(target, rows)
    starts = ends = 0
    for block in function.blocks:
        for inst in block.insts:
            roles = tracker.roles(inst.op)
            starts |= roles.starts
            ends |= roles.ends
    tracker.wanted = starts & ends
    if tracker.wanted:
        mend(function, tracker, {})


class _Interlocks(Tracker):
    def __init__(self, target: Target, rows: list[rules.Interlock]) -> None:
        super().__init__(target)
        self.rows = rows
        self.opening_keys = [_opening_key(number, row) for number, row in enumerate(rows)]
        self.wanted = 0  # the rules whose two instructions both occur in the function

    def roles(self, op: Op) -> _Roles:
        roles = _ROLES.get(op)
        if roles is None:
            roles = _ROLES[op] = _Roles(op, self.rows)
        return roles

    def visit(self, insts: list[Inst], state: State) -> State:
        for position, inst in enumerate(insts):
            roles = self.roles(inst.op)
            if state:
                row = self._broken_rule(inst, roles, state)
                while row is not None:
                    remedy = self._remedy(row, inst, position)
                    state = self._advance(remedy, self.roles(remedy.op), state)
                    row = self._broken_rule(inst, roles, state)
                state = self._advance(inst, roles, state)
            if roles.starts & self.wanted:
                self._open(inst, roles, state)
        return state

    def _broken_rule(self, inst: Inst, roles: _Roles, state: State) -> rules.Interlock | None:
        for key, registers in state.items():
            part = roles.second_parts[key >> _RULE_SHIFT]
            if part is not None and (part.is_whole or part.registers(inst) & registers):
                return self.rows[key >> _RULE_SHIFT]
        return None

    def _remedy(self, row: rules.Interlock, inst: Inst, position: int) -> Inst:
        if row.remedy == "v_nop":
            remedy = Inst(self.table["v_nop_e32"], NO_DEFS, [], line=inst.line)
        elif row.remedy == "v_mov":
            source = inst.srcs[0]  # a VGPR that has been waited for
            assert isinstance(source, Use)
            remedy = Inst(self.table["v_mov_b32_e32"], [Def(source.reg)], [source], line=inst.line)
        else:
            return self.wait_for(row.remedy, position, inst.line)
        self.remedies.append((position, remedy))
        return remedy

    def _advance(self, inst: Inst, roles: _Roles, state: State) -> State:
        after: State = {}
        for key, registers in state.items():
            number = key >> _RULE_SHIFT
            if roles.is_alu_wait:
                key += _progress(inst.op, inst, self.rows[number])
            else:
                key += roles.progress[number]
            if not key & _ANY_ENDED:
                after[key] = registers
        return after

    def _open(self, inst: Inst, roles: _Roles, state: State) -> None:
        for number, part in enumerate(roles.first_parts):
            if part is not None and self.wanted >> number & 1:
                key = self.opening_keys[number]
                state[key] = state.get(key, 0) | (1 if part.is_whole else part.registers(inst))
