"""Which instructions belong to the classes that `hazards.rules` names, and when two conflict.

An opcode decides most classes. The few that also depend on operands are looked at only once the
opcodes of a pair fit a rule.
"""

from __future__ import annotations

from typing import Final

from wavesmith.hazards import rules
from wavesmith.hazards.flow import drains, immediate
from wavesmith.hazards.rules import Pair
from wavesmith.ir import op as flags
from wavesmith.ir.core import Inst
from wavesmith.ir.op import Op, Slot
from wavesmith.ir.operands import EXECZ, NULL, V0, VCCZ, Def, Source, Use
from wavesmith.isa import facts, fields

_MEMORY: Final = flags.VMEM | flags.DS | flags.EXPORT

# Any of the first flags, and none of the second.
_BY_FLAGS: Final = {
    "salu": (flags.SALU, 0),
    "valu": (flags.VALU, 0),
    "plain_valu": (flags.VALU, flags.MFMA),
    "vector": (flags.VALU | _MEMORY, 0),
    "vmem": (flags.VMEM, 0),
    "memory": (_MEMORY, 0),
    "trans": (flags.TRANS, 0),
    "non_trans": (flags.VALU, flags.TRANS),
    "dot": (flags.DOT, 0),
    "mfma": (flags.MFMA, 0),
    "wmma": (flags.WMMA, 0),
    "lds_direct": (flags.LDS_DIRECT, 0),
    "reads_zero_flag": (flags.VALU, 0),
}

_BY_PREFIX: Final[dict[str, tuple[str, ...]]] = {
    "mfma_f64": ("v_mfma_f64",),
    "fma_f64": ("v_fma_f64", "v_fmac_f64"),
    "div_fmas": ("v_div_fmas",),
    "cmpx": ("v_cmpx",),
    "permlane": ("v_permlane",),
    "read_lane": ("v_readlane", "v_readfirstlane"),
    "select_lane": ("v_readlane", "v_writelane"),
    "lane_access": ("v_readlane", "v_readfirstlane", "v_writelane"),
    "carry": ("v_addc_", "v_subb_", "v_subbrev_"),
    "setreg": ("s_setreg",),
    "hwreg_access": ("s_setreg", "s_getreg"),
    "setvskip": ("s_setvskip",),
    "sets_vskip": ("s_setreg",),
    "gets_mode": ("s_getreg",),
    "sets_trapsts": ("s_setreg",),
    "rfe": ("s_rfe",),
    "sets_status": ("s_setprio", "s_sethalt"),
    "gets_status": ("s_getreg",),
    "va_vdst": ("s_waitcnt_depctr",),
    "vm_vsrc": ("s_waitcnt_depctr",),
}

_USES_M0: Final = ("s_sendmsg", "s_ttracedata", "s_movrel", "ds_gws", "ds_ordered_count")

_VSKIP_BIT: Final = 28  # of MODE

_DWORD: Final = 6  # as dst_sel
_HIGH_HALF: Final = 8  # in op_sel
_ODD_BYTE: Final = 4  # in the op_sel of a conversion to FP8


def may_belong(op: Op, name: str) -> bool:
    """Whether an instruction with this opcode can be in a class."""
    if name in _BY_FLAGS:
        some, none = _BY_FLAGS[name]
        return op.flags & some != 0 and op.flags & none == 0
    if name in _BY_PREFIX:
        return op.name.startswith(_BY_PREFIX[name])
    if name == "real_valu":
        return op.flags & flags.VALU != 0 and op.base != "v_nop"
    if name == "dpp":
        return "dpp" in op.form
    if name == "partial":
        if op.flags & flags.PACKED:
            return "mixhi" in op.name
        selects = "dst_sel" in op.modifiers or "op_sel" in op.modifiers
        return selects and not op.flags & flags.MFMA
    if name == "uses_m0":
        special = op.name.startswith(_USES_M0) or "addtid" in op.name or "store_lds" in op.name
        return special or op.flags & flags.LDS_DMA != 0 or "gds" in op.modifiers
    if name == "wide_store" or name == "wide_store_soffset":
        data = _store_data_index(op)
        return data >= 0 and op.srcs[data].size > 2
    raise AssertionError(f"no definition of the class {name}")


def belongs(inst: Inst, name: str) -> bool:
    """Whether an instruction is in a class, given that its opcode may be."""
    if name == "reads_zero_flag":
        return reads_zero_flag(inst)
    if name == "partial":
        return _is_partial(inst)
    if name == "uses_m0":
        return not inst.op.flags & flags.DS or facts.is_gds(inst) or "addtid" in inst.op.name
    if name == "wide_store":
        return not _has_sgpr_soffset(inst)
    if name == "wide_store_soffset":
        return _has_sgpr_soffset(inst)
    if name == "sets_vskip":
        register, offset, size = _hwreg(inst)
        return register == fields.HW_REG_MODE and offset <= _VSKIP_BIT < offset + size
    if name == "gets_mode":
        return _hwreg(inst)[0] == fields.HW_REG_MODE
    if name == "sets_trapsts":
        return _hwreg(inst)[0] == fields.HW_REG_TRAPSTS
    if name == "gets_status":
        return _hwreg(inst)[0] in (fields.HW_REG_STATUS, fields.HW_REG_STATE_PRIV)
    if name == "va_vdst" or name == "vm_vsrc":
        return drains(inst, name)
    return True


def reads_zero_flag(inst: Inst) -> bool:
    for source in inst.srcs:
        if isinstance(source, Use) and VCCZ <= source.reg <= EXECZ:
            return True
    return False


def _hwreg(inst: Inst) -> tuple[int, int, int]:
    values = fields.HWREG.unpack(immediate(inst))
    return values["id"], values["offset"], values["size_minus_1"] + 1


def _is_partial(inst: Inst) -> bool:
    op = inst.op
    if "dst_sel" in op.modifiers:
        return inst.mods.get("dst_sel", _DWORD) != _DWORD
    if op.flags & flags.PACKED or "pk_fp4_" in op.name:
        return True
    to_fp8 = "_fp8_" in op.base or "_bf8_" in op.base
    return inst.mods.get("op_sel", 0) & (_HIGH_HALF | _ODD_BYTE if to_fp8 else _HIGH_HALF) != 0


def _has_sgpr_soffset(inst: Inst) -> bool:
    index = inst.op.source_index("soffset")
    return index >= 0 and isinstance(inst.srcs[index], Use)


def _store_data_index(op: Op) -> int:
    """Image stores are exempt while their descriptors have 256 bits, as all of ours do."""
    if not op.flags & flags.STORES or not op.flags & flags.VMEM or op.flags & flags.IMAGE:
        return -1
    return max(op.source_index("vdata"), op.source_index("vdata_in"))


class Part:
    """Where, among the operands of one opcode, a rule looks for registers."""

    def __init__(self, op: Op, part: int, pair: Pair) -> None:
        self.is_whole = part == rules.WHOLE
        self.low = pair.low
        self.high = pair.high
        self.defs: list[int] = []
        if part in (rules.WRITES, rules.OPERANDS, rules.DPP_INPUTS):
            self.defs = [index for index, slot in enumerate(op.defs) if self._may_hold(slot)]
        self.srcs = [index for index in _sources(op, part) if self._may_hold(op.srcs[index])]
        implicit: list[Use] = []
        if part == rules.READS:
            implicit = op.implicit_reads
        elif part == rules.WRITES:
            implicit = [Use(written.reg, written.size) for written in op.implicit_writes]
        self.implicit = [use for use in implicit if self.low <= use.reg < self.high]
        self.is_possible = self.is_whole or bool(self.defs or self.srcs or self.implicit)

    def _may_hold(self, slot: Slot) -> bool:
        if slot.fixed >= 0:
            return self.low <= slot.fixed < self.high
        return slot.accepts & (flags.SGPR if self.low < V0 else flags.VGPR | flags.AGPR) != 0

    def touches(self, inst: Inst, low: int, high: int) -> bool:
        """Whether this part of an instruction has a register in a half-open range."""
        for index in self.defs:
            if writes_into(inst.defs[index], low, high):
                return True
        for index in self.srcs:
            if reads_from(inst.srcs[index], low, high):
                return True
        for use in self.implicit:
            if use.reg < high and low < use.reg + use.size:
                return True
        return False

    def meets(self, inst: Inst, other: Part, other_inst: Inst) -> bool:
        """Whether this part of an instruction shares a register with a part of another."""
        if self.is_whole:
            return True
        for index in self.defs:
            written = inst.defs[index]
            if other.shares(other_inst, written.reg, written.size):
                return True
        for index in self.srcs:
            source = inst.srcs[index]
            if isinstance(source, Use) and other.shares(other_inst, source.reg, source.size):
                return True
        for use in self.implicit:
            if other.shares(other_inst, use.reg, use.size):
                return True
        return False

    def shares(self, inst: Inst, reg: int, size: int) -> bool:
        if reg >= self.high or reg + size <= self.low or reg == NULL:
            return False
        return self.is_whole or self.touches(inst, reg, reg + size)

    def registers(self, inst: Inst) -> int:
        """A bit for each register of this part, counted from the lowest that the rule concerns."""
        spans = [(inst.defs[index].reg, inst.defs[index].size) for index in self.defs]
        sources = [inst.srcs[index] for index in self.srcs]
        spans += [(use.reg, use.size) for use in sources if isinstance(use, Use)]
        mask = 0
        for reg, size in spans:
            if self.low <= reg < self.high:
                mask |= (1 << size) - 1 << reg - self.low
        return mask


def find_part(op: Op, pair: Pair, first: bool) -> Part | None:
    """An opcode's part as the first or the second of a pair, if it can be that."""
    if not may_belong(op, pair.first if first else pair.second):
        return None
    part = Part(op, pair.first_part if first else pair.second_part, pair)
    return part if part.is_possible else None


def _sources(op: Op, part: int) -> list[int]:
    everything = list(range(len(op.srcs)))
    if part == rules.WHOLE or part == rules.WRITES:
        return []
    if part == rules.CONSTANTS and may_belong(op, "carry"):
        return [index for index in everything if op.srcs[index].name != "src2"]
    if part == rules.CARRY_IN:
        return [op.source_index("src2")]
    if part == rules.LANE_SELECT:
        return [op.source_index("src1")]
    if part == rules.STORE_DATA:
        return [_store_data_index(op)]
    if part == rules.FACTORS:
        accumulator = accumulator_index(op)
        return [index for index in everything if index != accumulator]
    return everything


def accumulator_index(op: Op) -> int:
    """The source that a matrix instruction or a dot product adds to."""
    for index, slot in enumerate(op.srcs):
        if slot.tied >= 0 and op.flags & flags.WMMA:
            return index
    return op.source_index("src2")


def writes_into(written: Def, low: int, high: int) -> bool:
    return written.reg < high and low < written.reg + written.size


def reads_from(source: Source, low: int, high: int) -> bool:
    return isinstance(source, Use) and source.reg < high and low < source.reg + source.size


def condition_holds(condition: int, first: Inst, second: Inst) -> bool:
    """The conditions that the two instructions alone decide."""
    if condition == rules.SAME_HWREG:
        return _hwreg(first)[0] == _hwreg(second)[0]
    if condition == rules.OTHER_OPCODE:
        return first.op.base != second.op.base
    if condition == rules.NOT_ACCUMULATING and first.op.base == second.op.base:
        low = first.defs[0].reg
        return reads_from(second.srcs[0], low, low + 1) or reads_from(second.srcs[1], low, low + 1)
    return True
