"""The counters and selectors that some instructions pack into their 16-bit immediate.

waitcnt(target).pack({"vmcnt": 0})      # what is not named is not waited for
DEPCTR.unpack(bits)["va_vdst"]
HWREG.pack({"id": 1, "offset": 4, "size_minus_1": 1})
"""

from __future__ import annotations

from typing import Final

from wavesmith.errors import InputError
from wavesmith.isa.layout import Field, Piece
from wavesmith.isa.target import Target


class Packing:
    """Named fields in printing order. A counter's default is its limit, which means no wait."""

    def __init__(self, fields: dict[str, Field], counters: bool) -> None:
        self.fields = fields
        self.limits = {name: field.covered for name, field in fields.items()}
        self.defaults = self.limits if counters else dict.fromkeys(fields, 0)

    def pack(self, values: dict[str, int]) -> int:
        for name, value in values.items():
            if name not in self.fields:
                raise InputError(f"there is no {name} here; there is {', '.join(self.fields)}")
            if not 0 <= value <= self.limits[name]:
                raise InputError(f"{name} goes from 0 to {self.limits[name]}, not to {value}")
        words = [0]
        for name, field in self.fields.items():
            field.flip(words, values.get(name, self.defaults[name]))
        return words[0]

    def unpack(self, bits: int) -> dict[str, int]:
        """Every field's value, the defaults included."""
        words = [bits]
        return {name: field.read(words) for name, field in self.fields.items()}


def _bits(position: int, width: int) -> Field:
    return Field([Piece(0, position, width)])


_GFX9_VMCNT: Final = Field([Piece(0, 0, 4), Piece(4, 14, 2)])
_GFX9_WAITCNT: Final = Packing(
    {"vmcnt": _GFX9_VMCNT, "expcnt": _bits(4, 3), "lgkmcnt": _bits(8, 4)}, counters=True
)
_RDNA_WAITCNT: Final = Packing(
    {"vmcnt": _bits(10, 6), "expcnt": _bits(0, 3), "lgkmcnt": _bits(4, 6)}, counters=True
)
LOADCNT_DSCNT: Final = Packing({"loadcnt": _bits(8, 6), "dscnt": _bits(0, 6)}, counters=True)
STORECNT_DSCNT: Final = Packing({"storecnt": _bits(8, 6), "dscnt": _bits(0, 6)}, counters=True)

# s_waitcnt_depctr, which gfx1201 spells s_wait_alu.
DEPCTR: Final = Packing(
    {
        "hold_cnt": _bits(7, 1),
        "sa_sdst": _bits(0, 1),
        "va_vdst": _bits(12, 4),
        "va_sdst": _bits(9, 3),
        "va_ssrc": _bits(8, 1),
        "va_vcc": _bits(1, 1),
        "vm_vsrc": _bits(2, 3),
    },
    counters=True,
)
DELAY_ALU: Final = Packing(
    {"instid0": _bits(0, 4), "instskip": _bits(4, 3), "instid1": _bits(7, 4)}, counters=False
)
HWREG: Final = Packing(
    {"id": _bits(0, 6), "offset": _bits(6, 5), "size_minus_1": _bits(11, 5)}, counters=False
)
_GFX9_SENDMSG: Final = Packing(
    {"id": _bits(0, 4), "operation": _bits(4, 3), "stream": _bits(8, 2)}, counters=False
)
_RDNA_SENDMSG: Final = Packing({"id": _bits(0, 8)}, counters=False)

# The values of s_delay_alu's fields, in order.
DELAY_IDS: Final = (
    "NO_DEP VALU_DEP_1 VALU_DEP_2 VALU_DEP_3 VALU_DEP_4 TRANS32_DEP_1 TRANS32_DEP_2 TRANS32_DEP_3 "
    "FMA_ACCUM_CYCLE_1 SALU_CYCLE_1 SALU_CYCLE_2 SALU_CYCLE_3"
).split()
DELAY_SKIPS: Final = "SAME NEXT SKIP_1 SKIP_2 SKIP_3 SKIP_4".split()

HW_REG_MODE: Final = 1
HW_REG_STATUS: Final = 2
HW_REG_TRAPSTS: Final = 3  # before gfx1201
HW_REG_STATE_PRIV: Final = 4  # on gfx1201


def waitcnt(target: Target) -> Packing:
    """The fields of s_waitcnt."""
    return _GFX9_WAITCNT if target.generation == 9 else _RDNA_WAITCNT


def sendmsg(target: Target) -> Packing:
    return _GFX9_SENDMSG if target.generation == 9 else _RDNA_SENDMSG
