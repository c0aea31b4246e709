"""The classes of instruction that the hazard tables name, and a few more, each as one bit.

`hazards.rules` says in words what each class holds. This is the checker's own reading of that.
"""

from __future__ import annotations

from typing import Final

from wavesmith.checker.registers import read_by_all, written_by_all
from wavesmith.checker.spelling import WAIT_OPCODES
from wavesmith.ir import op as flags
from wavesmith.ir.core import Inst
from wavesmith.ir.op import Op
from wavesmith.ir.operands import EXECZ, M0, V0, VCC, VCCZ, Imm, Source, Use
from wavesmith.isa import fields
from wavesmith.isa.counters import ALWAYS_GDS, NO_LDS_MEMORY

BITS: Final[dict[str, int]] = {}


def _bit(name: str) -> int:
    return BITS.setdefault(name, 1 << len(BITS))


_ANY: Final = _bit("any")
SALU: Final = _bit("salu")
VALU: Final = _bit("valu")
SMEM: Final = _bit("smem")
VMEM: Final = _bit("vmem")
MEMORY: Final = _bit("memory")
VECTOR: Final = _bit("vector")
MFMA: Final = _bit("mfma")
MFMA_F64: Final = _bit("mfma_f64")
CARRY: Final = _bit("carry")
VA_VDST: Final = _bit("va_vdst")
PADDING: Final = _bit("padding")  # an s_nop or a wait
WRITES_SCALAR: Final = _bit("writes_scalar")
READS_SCALAR: Final = _bit("reads_scalar")  # kept for VALU instructions only
LDS_READ: Final = _bit("lds_read")
LDS_WRITE: Final = _bit("lds_write")
CACHED_STORE: Final = _bit("cached_store")  # a scalar store that stays in the scalar cache
GWS: Final = _bit("gws")
BARRIER: Final = _bit("barrier")
CALL: Final = _bit("call")
JUMP: Final = _bit("jump")
END: Final = _bit("end")
VCCZ_BRANCH: Final = _bit("vccz_branch")
DCACHE_WB: Final = _bit("dcache_wb")
SHIFT64: Final = _bit("shift64")
INDEXING: Final = _bit("indexing")
SKIPPING: Final = _bit("setvskip")
HALF_VCC: Final = _bit("half_vcc")
WHOLE_VCC: Final = _bit("whole_vcc")

_VM_VSRC: Final = _bit("vm_vsrc")
_PARTIAL: Final = _bit("partial")
_USES_M0: Final = _bit("uses_m0")
_ZERO_FLAG: Final = _bit("reads_zero_flag")
_WIDE_STORE: Final = _bit("wide_store")
_WIDE_STORE_SOFFSET: Final = _bit("wide_store_soffset")
_SETS_VSKIP: Final = _bit("sets_vskip")
_SETS_TRAPSTS: Final = _bit("sets_trapsts")
_GETS_MODE: Final = _bit("gets_mode")
_GETS_STATUS: Final = _bit("gets_status")
_HWREG_ACCESS: Final = _bit("hwreg_access")
_SETREG: Final = _bit("setreg")
_DPP: Final = _bit("dpp")
_PLAIN_VALU: Final = _bit("plain_valu")
_REAL_VALU: Final = _bit("real_valu")
_NON_TRANS: Final = _bit("non_trans")

_MEMORY_UNITS: Final = flags.VMEM | flags.DS | flags.EXPORT
_BY_FLAGS: Final = [
    (SALU, flags.SALU),
    (VALU, flags.VALU),
    (SMEM, flags.SMEM),
    (VMEM, flags.VMEM),
    (MEMORY, _MEMORY_UNITS),
    (VECTOR, _MEMORY_UNITS | flags.VALU),
    (MFMA, flags.MFMA),
    (_USES_M0 | LDS_WRITE, flags.LDS_DMA),
    (_bit("trans"), flags.TRANS),
    (_bit("dot"), flags.DOT),
    (_bit("wmma"), flags.WMMA),
    (_bit("lds_direct"), flags.LDS_DIRECT),
]
_BY_PREFIX: Final[list[tuple[int, tuple[str, ...]]]] = [
    (MFMA_F64, ("v_mfma_f64",)),
    (CARRY, ("v_addc_", "v_subb_", "v_subbrev_")),
    (GWS | _USES_M0, ALWAYS_GDS),
    (BARRIER, ("s_barrier_signal",)),
    (CALL, ("s_swappc_", "s_call_")),
    (JUMP, ("s_setpc_",)),
    (END, ("s_endpgm",)),
    (VCCZ_BRANCH, ("s_cbranch_vcc",)),
    (DCACHE_WB, ("s_dcache_wb",)),
    (SHIFT64, ("v_lshlrev_b64", "v_lshrrev_b64", "v_ashrrev_i64")),
    (INDEXING, ("s_set_gpr_idx_o", "v_movrel", "v_swaprel", "s_movrel")),
    (SKIPPING, ("s_setvskip",)),
    (_USES_M0, ("s_sendmsg", "s_ttracedata", "s_movrel", "ds_read_addtid", "ds_write_addtid")),
    (_SETREG | _HWREG_ACCESS, ("s_setreg_",)),
    (_HWREG_ACCESS, ("s_getreg_",)),
    (_PARTIAL, ("v_fma_mixhi", "v_cvt_scalef32_pk_fp4_", "v_cvt_scalef32_sr_pk_fp4_")),
    (_bit("fma_f64"), ("v_fma_f64", "v_fmac_f64")),
    (_bit("div_fmas"), ("v_div_fmas",)),
    (_bit("cmpx"), ("v_cmpx",)),
    (_bit("permlane"), ("v_permlane",)),
    (_bit("read_lane"), ("v_readlane", "v_readfirstlane")),
    (_bit("select_lane"), ("v_readlane", "v_writelane")),
    (_bit("lane_access"), ("v_readlane", "v_readfirstlane", "v_writelane")),
    (_bit("rfe"), ("s_rfe",)),
    (_bit("sets_status"), ("s_setprio", "s_sethalt")),
]

_BY_REGISTER_READ: Final = {
    fields.HW_REG_MODE: _GETS_MODE,
    fields.HW_REG_STATUS: _GETS_STATUS,
    fields.HW_REG_STATE_PRIV: _GETS_STATUS,
}
_VSKIP_BIT: Final = 28
_SELECT_DWORD: Final = 6


class OpFacts:
    """What is the same for every instruction of one opcode."""

    def __init__(self, op: Op) -> None:
        implicit: list[Source] = [*op.implicit_reads]
        self.reads = read_by_all(implicit)
        self.writes = written_by_all(op.implicit_writes)
        self.is_nop = op.base == "s_nop"
        self.waits = op.base in WAIT_OPCODES or any("wait" in name for name in op.modifiers)
        self.classes = _by_opcode(op) | (WRITES_SCALAR if self.writes else 0)
        self.is_scalar_store = self.classes & SMEM != 0 and "_store_" in op.base
        self.varies = self.waits or self.classes & (MEMORY | SMEM | _HWREG_ACCESS) != 0
        self.high_half = _high_half_bits(op)
        self.data = _data_index(op)  # among the sources, or -1


_FACTS: Final[dict[Op, OpFacts]] = {}


def facts_of(op: Op) -> OpFacts:
    facts = _FACTS.get(op)
    if facts is None:
        facts = _FACTS[op] = OpFacts(op)
    return facts


def _by_opcode(op: Op) -> int:
    found = _ANY
    for bits, wanted in _BY_FLAGS:
        found |= bits if op.flags & wanted else 0
    for bits, prefixes in _BY_PREFIX:
        found |= bits if op.base.startswith(prefixes) else 0
    if op.flags & flags.VALU:
        found |= 0 if op.flags & flags.MFMA else _PLAIN_VALU
        found |= 0 if op.flags & flags.TRANS else _NON_TRANS
        found |= 0 if op.base == "v_nop" else _REAL_VALU
        found |= _DPP if "dpp" in op.form else 0
    if op.flags & (flags.DS | flags.FLAT) and not op.base.startswith(NO_LDS_MEMORY):
        found |= LDS_WRITE if op.flags & flags.STORES else LDS_READ
    if op.base == "s_nop" or op.base in WAIT_OPCODES:
        found |= PADDING
    return found | BARRIER if op.base == "s_barrier" else found


def _high_half_bits(op: Op) -> int:
    """The bits of op_sel that move the result away from the low end of its register."""
    if op.flags & (flags.PACKED | flags.MFMA | flags.WMMA) or not op.flags & flags.VALU:
        return 0
    to_8_bits = op.base.startswith("v_cvt_") and any(
        name in op.base for name in ("_fp8_f", "_bf8_f", "_fp8_bf", "_bf8_bf")
    )
    return 0b1100 if to_8_bits else 0b1000


def _data_index(op: Op) -> int:
    if not op.flags & flags.VMEM or not op.flags & flags.STORES:
        return -1
    return max(op.source_index("vdata"), op.source_index("vdata_in"))


def by_operands(inst: Inst, facts: OpFacts, waits: dict[str, int]) -> int:
    """The further classes of an instruction whose `facts.varies`."""
    found = VA_VDST if waits.get("va_vdst") == 0 else 0
    found |= _VM_VSRC if waits.get("vm_vsrc") == 0 else 0
    if facts.classes & _HWREG_ACCESS:
        return _by_hardware_register(inst, facts.classes & _SETREG != 0)
    if facts.is_scalar_store:  # with glc it writes through (CDNA3 §8.1)
        return 0 if inst.mods.get("glc") else CACHED_STORE
    if inst.mods.get("gds"):
        return _USES_M0
    data = inst.srcs[facts.data] if facts.data >= 0 else None
    if isinstance(data, Use) and data.size > 2 and not inst.op.flags & flags.IMAGE:
        index = inst.op.source_index("soffset")
        soffset = inst.srcs[index] if index >= 0 else None
        return (
            _WIDE_STORE_SOFFSET if isinstance(soffset, Use) and soffset.reg <= M0 else _WIDE_STORE
        )
    return found


def by_registers(inst: Inst, facts: OpFacts) -> int:
    """The further classes that come from scalar operands, or from writing part of a register."""
    found = 0
    for written in inst.defs:
        if written.reg < V0:
            found |= WRITES_SCALAR
            if written.reg <= VCC + 1 and written.reg + written.size > VCC:
                found |= WHOLE_VCC if written.size > 1 else HALF_VCC
    if not facts.classes & VALU:
        return found
    for src in inst.srcs:
        if isinstance(src, Use) and src.reg < V0:
            found |= READS_SCALAR | (_ZERO_FLAG if src.reg == VCCZ or src.reg == EXECZ else 0)
    mods = inst.mods
    if mods and (
        mods.get("op_sel", 0) & facts.high_half
        or mods.get("dst_sel", _SELECT_DWORD) != _SELECT_DWORD
    ):
        found |= _PARTIAL
    return found


def hardware_register(inst: Inst) -> dict[str, int]:
    """The fields of the operand of s_getreg or s_setreg."""
    field = inst.srcs[inst.op.source_index("simm16")]
    return fields.HWREG.unpack(field.bits if isinstance(field, Imm) else 0)


def _by_hardware_register(inst: Inst, sets: bool) -> int:
    register = hardware_register(inst)
    if not sets:
        return _BY_REGISTER_READ.get(register["id"], 0)
    if register["id"] == fields.HW_REG_MODE:
        return (
            _SETS_VSKIP if 0 <= _VSKIP_BIT - register["offset"] <= register["size_minus_1"] else 0
        )
    return _SETS_TRAPSTS if register["id"] == fields.HW_REG_TRAPSTS else 0
