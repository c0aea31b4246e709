"""An instruction's `Inst` record field: its constant bits, and where its operands' bits go."""

from __future__ import annotations

import re
from collections import defaultdict

from tools.isa_tables.records import Record


class Bits:
    def __init__(self, real: Record) -> None:
        self.size_bytes = int(real.fields["Size"])
        self.value = 0
        self.mask = 0  # the bits that a decoder must compare
        self.fields: dict[str, dict[int, int]] = defaultdict(dict)  # value's bit -> position
        self._texts = real.items("Inst")[::-1][: 8 * self.size_bytes]
        for position, text in enumerate(self._texts):
            match = re.fullmatch(r"(\w+)(?:\{(\d+)\})?", text)
            if text in ("0", "1", "SOffsetEn"):  # the last is left unset where it must be 0
                self.fix(position, int(text == "1"))
            elif match:
                self.fields[match[1]][int(match[2] or 0)] = position
            elif text != "?" and "IsGFX9SpecificEncoding" not in text:  # which resolves to ?
                raise ValueError(f"cannot read bit {position} of {real.name}: {text}")
        self.fields.pop("Offset", None)  # unset bits of a scalar load's offset

    def take(self, name: str) -> dict[int, int]:
        return self.fields.pop(name, {})

    def fix(self, position: int, bit: int) -> None:
        self.value = self.value & ~(1 << position) | bit << position
        self.mask |= 1 << position

    def ignore(self, position: int, bit: int = 0) -> None:
        """Write `bit` there, but accept anything."""
        self.fix(position, bit)
        self.mask &= ~(1 << position)

    def is_free(self, position: int) -> bool:
        return self._texts[position] == "?"

    def drop_last_word(self) -> None:
        self.size_bytes -= 4

    def differing_bit(self, other: Record) -> int:
        (position,) = [
            position
            for position, (ours, theirs) in enumerate(
                zip(self._texts, other.items("Inst")[::-1], strict=False)
            )
            if ours != theirs
        ]
        return position

    def close(self) -> None:
        """Demand zeros in the fields that no operand or modifier has claimed."""
        for field in self.fields.values():
            for position in field.values():
                self.fix(position, 0)

    def words(self, value: int) -> str:
        return ",".join(
            f"{value >> low & 0xFFFFFFFF:x}" for low in range(0, 8 * self.size_bytes, 32)
        )


def format_field(bits: dict[int, int]) -> str:
    """Runs of bits, as `isa.table` reads them. None crosses from one word to the next."""
    runs: list[list[int]] = []
    for bit, position in sorted(bits.items()):
        if runs and position % 32:
            low, start, width = runs[-1]
            if (low + width, start + width) == (bit, position):
                runs[-1][2] += 1
                continue
        runs.append([bit, position, 1])
    return "+".join(":".join(map(str, run)) for run in runs)
