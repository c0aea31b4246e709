"""Opcodes. Generic ones are made in `ir.generic`, machine ones from the tables in `isa`."""

from __future__ import annotations

from typing import Final

from wavesmith.ir.operands import Def, Use

# What an instruction does. Without any of these it is pure: it may be moved, shared or dropped.
LOADS: Final = 1 << 0
STORES: Final = 1 << 1  # an atomic both loads and stores
EFFECTS: Final = 1 << 2  # anything else that must happen, and in order
CONVERGENT: Final = 1 << 3  # depends on which other lanes are active
BRANCH: Final = 1 << 4  # may transfer control, or ends the program
COMMUTES: Final = 1 << 5  # in its first two sources

# The unit that runs a machine instruction.
SALU: Final = 1 << 6
VALU: Final = 1 << 7
SMEM: Final = 1 << 8
DS: Final = 1 << 9
FLAT: Final = 1 << 10  # flat_* only
GLOBAL: Final = 1 << 11
SCRATCH: Final = 1 << 12
BUFFER: Final = 1 << 13
IMAGE: Final = 1 << 14
EXPORT: Final = 1 << 15
LDS_DIRECT: Final = 1 << 16
VMEM: Final = FLAT | GLOBAL | SCRATCH | BUFFER | IMAGE
MACHINE: Final = SALU | VALU | SMEM | DS | VMEM | EXPORT | LDS_DIRECT

# Kinds within a unit.
TRANS: Final = 1 << 17
MFMA: Final = 1 << 18  # SMFMAC too
WMMA: Final = 1 << 19  # SWMMAC too
DOT: Final = 1 << 20
ATOMIC: Final = 1 << 21
LDS_DMA: Final = 1 << 22  # a vector memory load whose data goes to LDS
PACKED: Final = 1 << 23  # VOP3P
DOUBLE: Final = 1 << 24  # f64 arithmetic
EARLY_CLOBBER: Final = 1 << 25  # the first destination may not overlap a source

# What a slot takes.
SGPR: Final = 1
VGPR: Final = 2
AGPR: Final = 4
INLINE: Final = 8  # an inline constant
LITERAL: Final = 16  # a 32-bit literal after the instruction
FIELD: Final = 32  # an immediate with a field of its own, such as simm16 or v_fmaak's K
LABEL: Final = 64


class Slot:
    """One explicit operand of a machine opcode."""

    def __init__(self, name: str, size: int, accepts: int, type: str) -> None:
        self.name = name  # LLVM's: vdst, sdst, src0, vaddr, saddr, vdata, srsrc, soffset, ...
        self.size = size  # in dwords; a lane mask has the wave's size
        self.accepts = accepts
        self.type = type  # b16 b32 b64 f16 bf16 f32 f64 v2b16 v2f16 v2bf16 v2f32 mask, or ""
        self.float_mods = False  # takes neg and abs
        self.tied = -1  # for a source: the destination that must be the same register
        self.fixed = -1  # the only register that it can be, such as VCC in a 32-bit encoding


class Op:
    """An opcode. A machine opcode belongs to one target and has one encoding."""

    def __init__(self, name: str, flags: int = 0) -> None:
        # The same on all targets: v_add_u32_e64, global_load_dword_saddr, ds_read_b32.
        self.name = name
        self.flags = flags
        self.base = name  # without `form`: v_add_u32, global_load_dword, ds_read_b32
        self.form = ""  # encoding or addressing: e32, e64, sdwa, dpp, saddr, offen_rtn, ...
        self.mnemonic = name  # as this target's assembly spells it: v_add_nc_u32_e64
        self.index = -1  # its row in the target's table, or its number among the generic ones
        self.defs: list[Slot] = []
        self.srcs: list[Slot] = []
        self.implicit_reads: list[Use] = []  # exec, scc, m0, vcc
        self.implicit_writes: list[Def] = []
        self.modifiers: list[str] = []  # the keys that `Inst.mods` may hold

    def source_index(self, name: str) -> int:
        """The position of the source slot with this name, or -1."""
        for index, slot in enumerate(self.srcs):
            if slot.name == name:
                return index
        return -1
