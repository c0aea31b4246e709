"""Which registers a target has, their operand codes, and their names in assembly."""

from __future__ import annotations

from typing import Final

from wavesmith.ir.operands import (
    A0,
    EXEC,
    EXECZ,
    FLAT_SCRATCH,
    M0,
    NULL,
    PRIVATE_BASE,
    PRIVATE_LIMIT,
    SCC,
    SHARED_BASE,
    SHARED_LIMIT,
    TTMP0,
    V0,
    VCC,
    VCCZ,
    XNACK_MASK,
)
from wavesmith.isa.target import Target

POPS_EXITING_WAVE_ID: Final = 239

PAIRS: Final = {FLAT_SCRATCH: "flat_scratch", XNACK_MASK: "xnack_mask", VCC: "vcc", EXEC: "exec"}

# Values rather than storage: they serve as an operand of 32 or 64 bits.
SIZELESS: Final = {
    NULL: "null",
    SHARED_BASE: "src_shared_base",
    SHARED_LIMIT: "src_shared_limit",
    PRIVATE_BASE: "src_private_base",
    PRIVATE_LIMIT: "src_private_limit",
    POPS_EXITING_WAVE_ID: "src_pops_exiting_wave_id",
    VCCZ: "src_vccz",
    EXECZ: "src_execz",
    SCC: "src_scc",
}


def scalar_exists(reg: int, size: int, target: Target) -> bool:
    """Whether these scalar registers exist and form one operand. Alignment is not asked."""
    if reg < target.sgprs:
        return reg >= 0 and reg + size <= target.sgprs
    if TTMP0 <= reg < M0:
        return reg + size <= M0
    if reg == NULL:
        return target.generation > 9
    if reg in SIZELESS:
        is_gone = target.generation > 9 and reg in (POPS_EXITING_WAVE_ID, VCCZ, EXECZ)
        return size <= 2 and not is_gone
    return reg <= EXEC + 1 and (size == 1 or (size == 2 and reg in PAIRS))


def swap_scalar_code(number: int, target: Target) -> int:
    """A scalar register's operand code, or the reverse. RDNA3 exchanged M0 and NULL."""
    return number ^ 1 if target.generation > 9 and M0 <= number <= NULL else number


def register_name(reg: int, size: int, target: Target) -> str:
    if reg >= A0:
        return _numbered("a", reg - A0, size)
    if reg >= V0:
        return _numbered("v", reg - V0, size)
    if reg < target.sgprs:
        return _numbered("s", reg, size)
    if TTMP0 <= reg < M0:
        return _numbered("ttmp", reg - TTMP0, size)
    if reg == M0:
        return "m0"
    if reg in SIZELESS:
        return SIZELESS[reg]
    pair = PAIRS.get(reg & ~1)
    if pair is None:
        return _numbered("s", reg, size)
    return pair if size == 2 else pair + ("_hi" if reg & 1 else "_lo")


def _numbered(prefix: str, first: int, size: int) -> str:
    return f"{prefix}{first}" if size == 1 else f"{prefix}[{first}:{first + size - 1}]"
