"""The hazards of each target, as data. The matrix unit's are in `hazards.matrix`.

A row names two classes of instruction, the part of each that must share a register, and what has
to lie between the two on every path. Where the manual and LLVM disagree, a row has the stricter
figure; `tolerated` marks the rows that a checker does not hold against other people's code.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir.operands import EXEC, M0, REGISTERS, V0, VCC
from wavesmith.isa.target import Target

CLASSES: Final = {
    "any": "any instruction",
    "salu": "a scalar ALU instruction",
    "valu": "a vector ALU instruction, matrix instructions included",
    "plain_valu": "a VALU instruction other than an MFMA",
    "real_valu": "a VALU instruction other than v_nop",
    "vector": "a VALU, vector memory, LDS or export instruction",
    "vmem": "a buffer, image, flat, global or scratch instruction",
    "memory": "a vector memory, LDS or export instruction",
    "trans": "a transcendental instruction",
    "non_trans": "a VALU instruction that is not transcendental",
    "dpp": "a DPP instruction",
    "dot": "a dot product",
    "mfma": "an MFMA or SMFMAC",
    "mfma_f64": "an f64 MFMA",
    "wmma": "a WMMA or SWMMAC",
    "fma_f64": "v_fma_f64 or v_fmac_f64",
    "div_fmas": "v_div_fmas",
    "cmpx": "v_cmpx",
    "permlane": "v_permlane",
    "read_lane": "v_readlane or v_readfirstlane",
    "select_lane": "v_readlane or v_writelane",
    "lane_access": "v_readlane, v_readfirstlane or v_writelane",
    "carry": "an addition or subtraction with a carry-in",
    "reads_zero_flag": "a VALU instruction with VCCZ or EXECZ as a source",
    # SDWA with dst_sel other than DWORD, op_sel bit 3 outside packed math, v_fma_mixhi, a
    # conversion to FP8 with op_sel bit 2 or 3, or any conversion to FP4.
    "partial": "a VALU instruction that places its result in part of a register",
    "wide_store": "a store or atomic of more than 64 bits, with no SGPR as soffset",
    "wide_store_soffset": "a buffer store or atomic of more than 64 bits, with an SGPR as soffset",
    "uses_m0": "a message, GDS, GWS, s_movrel, add-TID LDS or LDS-DMA instruction",
    "setreg": "s_setreg",
    "hwreg_access": "s_getreg or s_setreg",
    "setvskip": "s_setvskip",
    "sets_vskip": "s_setreg of MODE's bit 28",
    "gets_mode": "s_getreg of MODE",
    "sets_trapsts": "s_setreg of TRAPSTS",
    "rfe": "s_rfe",
    "sets_status": "s_setprio or s_sethalt",
    "gets_status": "s_getreg of STATUS or STATE_PRIV",
    "lds_direct": "an LDS direct or parameter load",
    "va_vdst": "a wait for va_vdst(0)",
    "vm_vsrc": "a wait for vm_vsrc(0)",
}

# The parts of an instruction.
WHOLE: Final = 0  # no register: the instruction as such
WRITES: Final = 1  # implicit ones too
READS: Final = 2  # implicit ones too
SOURCES: Final = 3  # explicit register sources, the tied ones included
CONSTANTS: Final = 4  # those, less a carry-in
OPERANDS: Final = 5  # explicit sources and destinations
CARRY_IN: Final = 6  # src2
LANE_SELECT: Final = 7  # src1
STORE_DATA: Final = 8  # vdata, or vdata_in of a returning buffer atomic
FACTORS: Final = 9  # a matrix instruction's A, B and sparse index
DPP_INPUTS: Final = 10  # explicit sources, and the destination as the old value

# The registers that a row concerns, as half-open ranges.
SCALARS: Final = (0, EXEC + 2)  # SGPRs, VCC, M0 and EXEC
VECTORS: Final = (V0, REGISTERS)  # VGPRs and AGPRs
ONLY_VCC: Final = (VCC, VCC + 2)
ONLY_EXEC: Final = (EXEC, EXEC + 2)
ONLY_M0: Final = (M0, M0 + 1)

# Further conditions.
ALWAYS: Final = 0
SAME_HWREG: Final = 1  # both name the same hardware register
OTHER_OPCODE: Final = 2  # the two differ in `Op.base`
NOT_ACCUMULATING: Final = 3  # except as src2 of the same `Op.base`
ACROSS_MFMA_F64: Final = 4  # only if an f64 MFMA lies between them

CDNA2: Final = ("gfx90a",)
CDNA3_UP: Final = ("gfx942", "gfx950")
CDNA4: Final = ("gfx950",)
CDNA: Final = CDNA2 + CDNA3_UP
RDNA3: Final = ("gfx1100",)
RDNA4: Final = ("gfx1201",)
RDNA: Final = RDNA3 + RDNA4


class Pair:
    """Two instructions that conflict.

    They do if a register in `registers` is in both parts. If the second part is WHOLE, it is
    enough that the first part holds such a register; if both are, the classes alone decide.
    """

    def __init__(
        self,
        first: str,
        first_part: int,
        second: str,
        second_part: int,
        registers: tuple[int, int] = VECTORS,
        condition: int = ALWAYS,
    ) -> None:
        self.first = first
        self.first_part = first_part
        self.second = second
        self.second_part = second_part
        self.low, self.high = registers
        self.condition = condition


class WaitStates:
    """A pair that needs `states` wait states between. `s_nop N` is N+1, anything else one."""

    def __init__(
        self,
        name: str,
        targets: tuple[str, ...],
        pair: Pair,
        states: int,
        source: str,
        tolerated: bool = False,
    ) -> None:
        self.name = name
        self.targets = targets
        self.pair = pair
        self.states = states
        self.source = source
        self.tolerated = tolerated


class Interlock:
    """A pair that no s_nop separates.

    The hazard is over once, for any one entry of `ended_by`, that many instructions of that class
    lie between. `remedy` is what we insert: v_nop, v_mov, or a wait for the ALU counter named.
    """

    def __init__(
        self,
        name: str,
        targets: tuple[str, ...],
        pair: Pair,
        ended_by: dict[str, int],
        remedy: str,
        source: str,
    ) -> None:
        self.name = name
        self.targets = targets
        self.pair = pair
        self.ended_by = ended_by
        self.remedy = remedy
        self.source = source


_MANUAL: Final = "CDNA §4.5"
_MATRIX: Final = "CDNA2 §7.2, CDNA3 §7.5, CDNA4 §7.6"
_LLVM: Final = "LLVM's GCNHazardRecognizer.cpp"
_MEASURED: Final = "LLVM pull request 197267"
_VEGA: Final = "CDNA §4.5, with the figure of the Vega manual's §4.5"

# fmt: off
WAIT_STATES: Final = [
    WaitStates("valu-sgpr-vmem", CDNA,
               Pair("valu", WRITES, "vmem", READS, SCALARS), 5, _MANUAL),
    WaitStates("valu-sgpr-lane-select", CDNA,
               Pair("valu", WRITES, "select_lane", LANE_SELECT, SCALARS), 4, _MANUAL),
    WaitStates("valu-vcc-div-fmas", CDNA,
               Pair("valu", WRITES, "div_fmas", WHOLE, ONLY_VCC), 4, _MANUAL),
    WaitStates("valu-vcc-zero-flag", CDNA,
               Pair("valu", WRITES, "reads_zero_flag", WHOLE, ONLY_VCC), 5, _VEGA),
    WaitStates("valu-exec-zero-flag", CDNA,
               Pair("valu", WRITES, "reads_zero_flag", WHOLE, ONLY_EXEC), 5, _VEGA),
    WaitStates("vgpr-dpp", CDNA,
               Pair("vector", WRITES, "dpp", DPP_INPUTS), 2, _MANUAL),
    WaitStates("valu-exec-dpp", CDNA,
               Pair("valu", WRITES, "dpp", WHOLE, ONLY_EXEC), 5, _MANUAL),
    WaitStates("valu-exec-mfma", CDNA,
               Pair("valu", WRITES, "mfma", WHOLE, ONLY_EXEC), 4, _MATRIX),
    WaitStates("valu-mfma", CDNA,
               Pair("plain_valu", WRITES, "mfma", SOURCES), 2, _MATRIX),
    WaitStates("setreg", CDNA,
               Pair("setreg", WHOLE, "hwreg_access", WHOLE, condition=SAME_HWREG), 2, _MANUAL),
    WaitStates("vskip-vector", CDNA,
               Pair("sets_vskip", WHOLE, "vector", WHOLE), 2, _MANUAL),
    WaitStates("vskip-getreg", CDNA,
               Pair("setvskip", WHOLE, "gets_mode", WHOLE), 2, _MANUAL),
    WaitStates("trapsts-rfe", CDNA,
               Pair("sets_trapsts", WHOLE, "rfe", WHOLE), 1, _MANUAL),
    WaitStates("salu-m0", CDNA,
               Pair("salu", WRITES, "uses_m0", WHOLE, ONLY_M0), 1, _MANUAL),
    WaitStates("store-data-load", CDNA,
               Pair("wide_store", STORE_DATA, "memory", WRITES), 1, _MANUAL, tolerated=True),
    WaitStates("dot-read", CDNA,
               Pair("dot", WRITES, "vector", SOURCES, condition=NOT_ACCUMULATING), 3, _MATRIX),
    WaitStates("dot-overwrite", CDNA,
               Pair("dot", WRITES, "vector", WRITES, condition=OTHER_OPCODE), 3, _MATRIX),
    WaitStates("mfma-fma-f64", CDNA,
               Pair("mfma_f64", WHOLE, "fma_f64", WHOLE), 2, _LLVM),

    WaitStates("store-data", CDNA2,
               Pair("wide_store", STORE_DATA, "valu", WRITES), 1, _MANUAL),
    WaitStates("valu-memory-across-mfma", CDNA2,
               Pair("valu", WRITES, "memory", SOURCES, condition=ACROSS_MFMA_F64), 2, _LLVM),

    WaitStates("store-data", CDNA3_UP,
               Pair("wide_store", STORE_DATA, "valu", WRITES), 2, _MANUAL),
    WaitStates("store-data-soffset", CDNA3_UP,
               Pair("wide_store_soffset", STORE_DATA, "valu", WRITES), 1, _MEASURED),
    WaitStates("store-data-soffset-load", CDNA3_UP,
               Pair("wide_store_soffset", STORE_DATA, "memory", WRITES), 1, _MEASURED,
               tolerated=True),
    WaitStates("trans-use", CDNA3_UP,
               Pair("trans", WRITES, "non_trans", SOURCES), 1, _MANUAL),
    WaitStates("partial-result", CDNA3_UP,
               Pair("partial", WRITES, "valu", OPERANDS), 1, _MANUAL),
    WaitStates("valu-sgpr-valu", CDNA3_UP,
               Pair("valu", WRITES, "valu", CONSTANTS, SCALARS), 2, _MANUAL),
    # The manuals ask for none here.
    WaitStates("valu-sgpr-carry", CDNA3_UP,
               Pair("valu", WRITES, "carry", CARRY_IN, SCALARS), 2, _LLVM),
    WaitStates("valu-read-lane", CDNA3_UP,
               Pair("valu", WRITES, "read_lane", SOURCES), 1, _MANUAL),
    WaitStates("valu-exec-lane", CDNA3_UP,
               Pair("valu", WRITES, "lane_access", WHOLE, ONLY_EXEC), 4, _MANUAL),

    WaitStates("valu-permlane", CDNA4,
               Pair("valu", WRITES, "permlane", SOURCES), 2, _MANUAL),
    WaitStates("cmpx-permlane", CDNA4,
               Pair("cmpx", WHOLE, "permlane", WHOLE), 4, _MANUAL),

    WaitStates("status-getreg", RDNA4,
               Pair("sets_status", WHOLE, "gets_status", WHOLE), 1, "RDNA4 §5.7.2"),
]

INTERLOCKS: Final = [
    Interlock("trans-use", RDNA3, Pair("trans", WRITES, "valu", SOURCES),
              {"valu": 6, "trans": 2, "memory": 1, "va_vdst": 1}, "va_vdst", _LLVM),
    # The manuals allow a v_nop between; LLVM says that the sequencer discards it.
    Interlock("cmpx-permlane", RDNA, Pair("cmpx", WHOLE, "permlane", WHOLE),
              {"real_valu": 1}, "v_mov", "RDNA3 and RDNA4 §7.2.8"),
    Interlock("wmma-factor", RDNA, Pair("wmma", WRITES, "wmma", FACTORS),
              {"valu": 1}, "v_nop", "RDNA3 §7.9, RDNA4 §7.12.1"),
    # An LDS direct load can also make these two waits itself, through its own fields.
    Interlock("valu-lds-direct", RDNA, Pair("valu", OPERANDS, "lds_direct", WRITES),
              {"memory": 1, "va_vdst": 1}, "va_vdst", "RDNA3 and RDNA4 §12.2.1.2"),
    Interlock("memory-lds-direct", RDNA, Pair("memory", OPERANDS, "lds_direct", WRITES),
              {"valu": 1, "vm_vsrc": 1}, "vm_vsrc", "RDNA3 and RDNA4 §12.2.1.2"),
]
# fmt: on


class Special:
    """A hazard that is not a pair of instructions. `rule` says what must hold."""

    def __init__(
        self, targets: tuple[str, ...], rule: str, source: str, wave_size: int = 0
    ) -> None:
        self.targets = targets
        self.rule = rule
        self.source = source
        self.wave_size = wave_size  # the only one that it concerns, or 0

    def concerns(self, target: Target) -> bool:
        return target.name in self.targets and self.wave_size in (0, target.wave_size)


SPECIAL: Final = {
    "xnack-clause": Special(
        CDNA,
        "Unless XNACK is off, a run of scalar, or of vector, memory instructions writes none of "
        "its sources and does not store after loading.",
        f"CDNA §8.2.1.1 for scalar memory; {_LLVM}",
    ),
    "stale-vccz": Special(
        CDNA,
        "After a write to half of VCC, all of VCC is written before a branch on VCCZ.",
        "LLVM's SIInsertWaitcnts.cpp",
    ),
    "shift64-amount": Special(
        CDNA2,
        "A 64-bit shift takes its amount from a VGPR numbered 7 modulo 8 only if the next VGPR "
        "is in use.",
        _LLVM,
    ),
    "partial-forwarding": Special(
        RDNA3,
        "va_vdst(0) precedes a VALU that reads two VGPRs written either side of a SALU write to "
        "EXEC, with at most two VALUs between the writes and four since.",
        _LLVM,
        wave_size=64,
    ),
    "mask-rewrite": Special(
        RDNA3,
        "An SGPR that a VALU has read as a mask or carry-in, once rewritten, is waited for before "
        "it is read: sa_sdst(0) after a SALU, va_sdst(0) or va_vcc(0) after a VALU.",
        _LLVM,
        wave_size=64,
    ),
    "sgpr-rewrite": Special(
        RDNA4,
        "Once a VALU has read half of an aligned SGPR pair, each later write to the pair is waited "
        "for before it is read: sa_sdst(0) from SALU to SALU or VALU, va_sdst(0) or va_vcc(0) "
        "from VALU to VALU. EXEC and M0 are exempt.",
        "RDNA4 §5.7",
    ),
}
