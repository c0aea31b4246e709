"""The names that assembly gives to numbers: hardware registers, messages, selectors, formats.

Each table lists `NAME=number`, or just the names where they count from 0. Where two names have one
number, the first is the one to print.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir.op import ATOMIC, LOADS, SMEM, STORES, Op
from wavesmith.isa.target import Target

_GFX9_HWREGS: Final = (
    "MODE=1 STATUS TRAPSTS HW_ID GPR_ALLOC LDS_ALLOC IB_STS "
    "SH_MEM_BASES=15 TBA_LO TBA_HI TMA_LO TMA_HI"
)
_CDNA3_HWREGS: Final = (
    f"{_GFX9_HWREGS} XCC_ID SQ_PERF_SNAPSHOT_DATA SQ_PERF_SNAPSHOT_DATA1 SQ_PERF_SNAPSHOT_PC_LO "
    "SQ_PERF_SNAPSHOT_PC_HI"
)
_RDNA3_HWREGS: Final = (
    "MODE=1 STATUS TRAPSTS GPR_ALLOC=5 LDS_ALLOC IB_STS SH_MEM_BASES=15 PERF_SNAPSHOT_PC_LO=18 "
    "PERF_SNAPSHOT_PC_HI FLAT_SCR_LO FLAT_SCR_HI HW_ID1=23 HW_ID2 PERF_SNAPSHOT_DATA=27 "
    "SHADER_CYCLES=29"
)
_RDNA4_HWREGS: Final = (
    "WAVE_MODE=1 WAVE_STATUS WAVE_STATE_PRIV=4 WAVE_GPR_ALLOC WAVE_LDS_ALLOC IB_STS "
    "PERF_SNAPSHOT_DATA=10 PERF_SNAPSHOT_PC_LO PERF_SNAPSHOT_PC_HI PERF_SNAPSHOT_DATA1=15 "
    "PERF_SNAPSHOT_DATA2 WAVE_EXCP_FLAG_PRIV WAVE_EXCP_FLAG_USER WAVE_TRAP_CTRL "
    "WAVE_SCRATCH_BASE_LO WAVE_SCRATCH_BASE_HI WAVE_HW_ID1=23 WAVE_HW_ID2 WAVE_SCHED_MODE=26 "
    "SHADER_CYCLES_LO=29 SHADER_CYCLES_HI WAVE_DVGPR_ALLOC_LO WAVE_DVGPR_ALLOC_HI"
)
_GFX9_MESSAGES: Final = (
    "INTERRUPT=1 GS GS_DONE SAVEWAVE STALL_WAVE_GEN HALT_WAVES ORDERED_PS_DONE EARLY_PRIM_DEALLOC "
    "GS_ALLOC_REQ GET_DOORBELL SYSMSG=15"
)
_RDNA_MESSAGES: Final = (
    "INTERRUPT=1 HS_TESSFACTOR DEALLOC_VGPRS GS_ALLOC_REQ=9 RTN_GET_DOORBELL=128 RTN_GET_DDID "
    "RTN_GET_TMA RTN_GET_REALTIME RTN_SAVE_WAVE RTN_GET_TBA RTN_GET_TBA_TO_PC"
)
_LOAD_HINTS: Final = "RT NT HT LU NT_RT RT_NT NT_HT BYPASS=3"
_STORE_HINTS: Final = "RT NT HT WB NT_RT RT_NT NT_HT NT_WB BYPASS=3 RT_WB=3"
_ATOMIC_HINTS: Final = "RT RETURN NT NT_RETURN CASCADE_RT CASCADE_NT=6 RT_RETURN=1"

_DATA_FORMATS: Final = (
    "INVALID 8 16 8_8 32 16_16 10_11_11 11_11_10 10_10_10_2 2_10_10_10 8_8_8_8 32_32 16_16_16_16 "
    "32_32_32 32_32_32_32 RESERVED_15"
)
_NUMBER_FORMATS: Final = "UNORM SNORM USCALED SSCALED UINT SINT RESERVED_6 FLOAT"
# RDNA numbers the pairs that exist: for each data format in turn, these number formats.
_UNIFIED_FORMATS: Final = (
    "- 012345 0123457 012345 457 0123457 7 7 0145 012345 012345 457 0123457 457 457"
)


class Names:
    def __init__(self, prefix: str, listing: str) -> None:
        self.numbers: dict[str, int] = {}
        self.names: dict[int, str] = {}
        number = -1
        for entry in listing.split():
            name, _, given = entry.partition("=")
            number = int(given) if given else number + 1
            self.numbers[prefix + name] = number
            self.names.setdefault(number, prefix + name)
            if prefix == "HW_REG_":  # gfx1201 also takes its older names
                self.numbers[prefix + name.removeprefix("WAVE_")] = number

    def name(self, number: int) -> str:
        return self.names.get(number) or str(number)


_NAMES: Final[dict[str, Names]] = {}


def _names(prefix: str, listing: str) -> Names:
    key = prefix + listing
    if key not in _NAMES:
        _NAMES[key] = Names(prefix, listing)
    return _NAMES[key]


def hardware_registers(target: Target) -> Names:
    if target.has("rdna4"):
        return _names("HW_REG_", _RDNA4_HWREGS)
    if target.has("rdna3"):
        return _names("HW_REG_", _RDNA3_HWREGS)
    return _names("HW_REG_", _CDNA3_HWREGS if target.has("cdna3_up") else _GFX9_HWREGS)


def messages(target: Target) -> Names:
    if target.has("rdna4"):
        return _names("MSG_", f"{_RDNA_MESSAGES} RTN_GET_SE_AID_ID")
    if target.has("rdna3"):
        return _names("MSG_", f"{_RDNA_MESSAGES} STALL_WAVE_GEN=5 HALT_WAVES")
    return _names("MSG_", _GFX9_MESSAGES)


def message_operations() -> Names:
    system = "SYSMSG_OP_ECC_ERR_INTERRUPT=1 SYSMSG_OP_REG_RD SYSMSG_OP_TTRACE_PC=4"
    return _names("", f"GS_OP_NOP GS_OP_CUT GS_OP_EMIT GS_OP_EMIT_CUT {system}")


def index_modes() -> Names:
    """The bits of gpr_idx()."""
    return _names("", "SRC0=1 SRC1=2 SRC2=4 DST=8")


def versions() -> Names:
    bits = "W64_BIT=8192 W32_BIT=16384 MDP_BIT=32768"
    return _names("UC_VERSION_", f"GFX7 GFX10=4 GFX11=6 GFX12=9 {bits}")


def export_targets() -> Names:
    colours = " ".join([f"mrt{index}" for index in range(8)])
    positions = "pos0=12 pos1 pos2 pos3 pos4"
    return _names("", f"{colours} mrtz {positions} prim=20 dual_src_blend0 dual_src_blend1")


def data_formats() -> Names:
    return _names("BUF_DATA_FORMAT_", _DATA_FORMATS)


def number_formats() -> Names:
    return _names("BUF_NUM_FORMAT_", _NUMBER_FORMATS)


def unified_formats() -> Names:
    data_names, number_names = _DATA_FORMATS.split(), _NUMBER_FORMATS.split()
    listing = ["INVALID"]
    for data, numbers in enumerate(_UNIFIED_FORMATS.split()):
        for number in numbers.strip("-"):
            listing.append(f"{data_names[data]}_{number_names[int(number)]}")
    return _names("BUF_FMT_", " ".join(listing))


def modifier_values(modifier: str, op: Op) -> Names | None:
    """The names of a modifier's values, if they have any."""
    if modifier in ("dst_sel", "src0_sel", "src1_sel"):
        return _names("", "BYTE_0 BYTE_1 BYTE_2 BYTE_3 WORD_0 WORD_1 DWORD")
    if modifier == "dst_unused":
        return _names("UNUSED_", "PAD SEXT PRESERVE")
    if modifier == "dim":
        return _names("SQ_RSRC_IMG_", "1D 2D 3D CUBE 1D_ARRAY 2D_ARRAY 2D_MSAA 2D_MSAA_ARRAY")
    if modifier == "scope":
        return _names("SCOPE_", "CU SE DEV SYS")
    if modifier == "target":
        return export_targets()
    if modifier != "th":
        return None
    if op.flags & ATOMIC:
        return _names("TH_ATOMIC_", _ATOMIC_HINTS)
    if op.flags & STORES and not op.flags & (LOADS | SMEM):
        return _names("TH_STORE_", _STORE_HINTS)
    return _names("TH_LOAD_", _LOAD_HINTS)


# The DPP controls other than quad_perm: the name, the first code, and its first and last argument.
_DPP_CONTROLS: Final = (
    ("row_shl", 0x101, 1, 15),
    ("row_shr", 0x111, 1, 15),
    ("row_ror", 0x121, 1, 15),
    ("row_mirror", 0x140, -1, -1),  # no argument
    ("row_half_mirror", 0x141, -1, -1),
)
_CDNA_DPP_CONTROLS: Final = (
    ("wave_shl", 0x130, 1, 1),
    ("wave_rol", 0x134, 1, 1),
    ("wave_shr", 0x138, 1, 1),
    ("wave_ror", 0x13C, 1, 1),
    ("row_bcast", 0x142, 15, 15),
    ("row_bcast", 0x143, 31, 31),
    ("row_newbcast", 0x150, 0, 15),
)
_RDNA_DPP_CONTROLS: Final = (("row_share", 0x150, 0, 15), ("row_xmask", 0x160, 0, 15))


def dpp_controls(target: Target) -> list[tuple[str, int, int, int]]:
    if target.has("dpp_wave_shifts"):
        return [*_DPP_CONTROLS, *_CDNA_DPP_CONTROLS]
    return [*_DPP_CONTROLS, *_RDNA_DPP_CONTROLS]
