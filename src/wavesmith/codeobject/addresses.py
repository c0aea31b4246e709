"""Follow the scalar arithmetic that turns the program counter into an address.

Far branches and calls go through SGPRs: `s_getpc_b64`, some additions, perhaps a copy or a load
from the global offset table, then `s_setpc_b64` or `s_swappc_b64`. `Known` maps each register
whose value is certain to that value. It is never changed once made.
"""

from __future__ import annotations

from typing import Final

from wavesmith.codeobject.elf import Module
from wavesmith.ir.core import Inst
from wavesmith.ir.operands import REGISTERS, SCC, V0, Imm, Source, Use

Known = dict[int, int]

_BASE: Final = 0x7A5C << 32  # where we pretend that the image is, far from any plain constant
_DWORD: Final = 0xFFFFFFFF
_MAX_LANES: Final = 64
_SIGNS: Final = {
    "s_add_u32": 1,
    "s_add_i32": 1,
    "s_addc_u32": 1,
    "s_add_u64": 1,
    "s_sub_u32": -1,
    "s_sub_i32": -1,
    "s_subb_u32": -1,
}


class AddressTracker:
    def __init__(self, module: Module) -> None:
        self.pointers: dict[int, int] = {}  # what the loader stores at each address
        for section in module.sections:
            for relocation in section.relocations if section.name == ".got" else []:
                symbol = relocation.symbol
                if symbol is None or symbol.section:
                    value = relocation.addend + (symbol.address if symbol else 0)
                    self.pointers[_BASE + section.address + relocation.offset_bytes] = _BASE + value

    def step(self, known: Known, inst: Inst, next_address: int) -> Known:
        """What is known after the instruction."""
        results = self._results(known, inst, next_address)
        written = inst.writes()
        stale = [
            key
            for key in known
            for write in written
            if write.reg <= key % REGISTERS < write.reg + write.size
        ]
        if inst.op.base == "v_writelane_b32" and isinstance(inst.srcs[1], Imm):
            stale = [key for key in stale if key == _lane_key(written[0].reg, inst.srcs[1])]
        if not stale and not results:
            return known
        return {key: value for key, value in known.items() if key not in stale} | results

    def _results(self, known: Known, inst: Inst, next_address: int) -> Known:
        base = inst.op.base
        if not inst.defs:
            return {}
        reg, size = inst.defs[0].reg, inst.defs[0].size
        if base == "s_getpc_b64":
            return _spread(reg, size, _BASE + next_address)
        if base in ("v_readlane_b32", "v_writelane_b32"):  # how SGPRs are spilled
            return _move_lane(known, inst)
        if reg >= V0:
            return {}
        values = [value for src in inst.srcs if (value := _value(known, src)) is not None]
        if not values or len(values) < len(inst.srcs):
            return {}
        if base in _SIGNS:
            return _add(known, inst, values)
        if base in ("s_mov_b32", "s_mov_b64") or (base == "s_sext_i32_i16" and values[0] < 0x8000):
            return _spread(reg, size, values[0])
        if base == "s_abs_i32":
            return {reg: abs(Imm(values[0]).signed())}
        place = sum(values) + inst.mods.get("offset", 0)
        if base == "s_load_dwordx2" and place in self.pointers:
            return _spread(reg, size, self.pointers[place])
        return {}


def image_address(known: Known, src: Source) -> int | None:
    """The address in the image that a register pair holds, if that is certain."""
    value = _value(known, src)
    return None if value is None or not 0 <= value - _BASE <= _DWORD else value - _BASE


def _value(known: Known, src: Source) -> int | None:
    if isinstance(src, Imm):
        return src.bits
    if not isinstance(src, Use) or any(src.reg + i not in known for i in range(src.size)):
        return None
    return sum(known[src.reg + i] << 32 * i for i in range(src.size))


def _spread(reg: int, size: int, value: int) -> Known:
    return {reg + i: value >> 32 * i & _DWORD for i in range(size)}


def _add(known: Known, inst: Inst, values: list[int]) -> Known:
    base = inst.op.base
    carry = known.get(SCC) if base in ("s_addc_u32", "s_subb_u32") else 0
    if carry is None:
        return {}
    total = values[0] + _SIGNS[base] * (values[1] + carry)
    results = _spread(inst.defs[0].reg, inst.defs[0].size, total)
    if base.endswith("_u32"):
        results[SCC] = int(total >> 32 != 0)
    return results


def _lane_key(reg: int, lane: Imm) -> int:
    return reg + REGISTERS * (1 + lane.bits % _MAX_LANES)


def _move_lane(known: Known, inst: Inst) -> Known:
    src, lane = inst.srcs[:2]
    if not isinstance(src, Use) or not isinstance(lane, Imm):
        return {}
    reg = inst.defs[0].reg
    origin, place = (
        (src.reg, _lane_key(reg, lane)) if reg >= V0 else (_lane_key(src.reg, lane), reg)
    )
    return {place: known[origin]} if origin in known else {}
