"""Turn LLVM's modifier operands into fields under their names in assembly.

LLVM keeps one set of bits per source (`src0_modifiers`) and one for all cache controls (`cpol`).
We keep one field per name, so `neg` is a mask over the sources and `glc` is a bit of its own.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from tools.isa_tables.bits import Bits, format_field
from tools.isa_tables.operands import Slot
from tools.isa_tables.predicates import Processor
from tools.isa_tables.selection import Row

_RENAMED = {"index_key_16bit": "index_key", "waitexp": "wait_exp", "waitvsrc": "wait_vm_vsrc"}
_RENAMED |= {"index_key_8bit": "index_key", "waitvdst": "wait_vdst", "tgt": "target"}
_DEFAULTS = {"row_mask": 15, "bank_mask": 15, "dst_sel": 6, "src0_sel": 6, "src1_sel": 6}
_DEFAULTS |= {"dst_unused": 2, "format": 1}
_HIGHEST = {"dst_sel": 6, "src0_sel": 6, "src1_sel": 6, "dst_unused": 2, "attr": 32}
_REQUIRED = {"dpp_ctrl", "dpp8", "dim", "target", "attr"}
_DPP8_MARK = 0xE9  # in the place of src0; one more with fi


@dataclass
class Modifier:
    name: str
    bits: dict[int, int] = field(default_factory=dict)
    default: int = 0
    signed: bool = False
    bias: int = 0
    unstored: int = 0  # bits that it may have though they are not in its field
    implied: int = 0

    def __str__(self) -> str:
        allowed = sum(1 << bit for bit in self.bits) | self.unstored | self.implied
        low, high = (-(allowed + 1) // 2, allowed // 2) if self.signed else (0, allowed)
        if self.bias:
            allowed = high = 1
        default = "" if self.name in _REQUIRED else self.default
        columns = [self.name, format_field(self.bits), default, low, _HIGHEST.get(self.name, high)]
        return ",".join(map(str, [*columns, self.bias, allowed, self.implied]))


class Modifiers:
    """An instruction's modifiers, gathered while its syntax is read."""

    def __init__(
        self, row: Row, bits: Bits, processor: Processor, defs: list[Slot], srcs: list[Slot]
    ) -> None:
        self.row = row
        self.bits = bits
        self.processor = processor
        self.found: dict[str, Modifier] = {}
        self.syntax = row.real.text("AsmString")
        self.kinds = dict(row.real.operands("InOperandList"))
        self.has_halves = any(slot.half for slot in defs + srcs)
        for index, slot in enumerate(srcs):
            self._add_source_modifiers(index, slot)
        for slot in defs + srcs:
            if slot.half:
                self.get("op_sel").unstored |= slot.half

    def get(self, name: str) -> Modifier:
        return self.found.setdefault(name, Modifier(name, default=_DEFAULTS.get(name, 0)))

    def _add_source_modifiers(self, index: int, slot: Slot) -> None:
        operand = slot.name.removeprefix("scale_") + "_modifiers"
        is_scaled = "$scale_src0" in self.syntax
        if operand not in self.kinds or is_scaled != slot.name.startswith("scale_"):
            return
        kind = self.processor.records[self.kinds[operand]]
        stored = self.bits.fields[operand]
        names = {}
        if is_scaled:
            index, names = int(slot.name[-1]), {2: "op_sel", 3: "op_sel_hi"}
        elif f"${operand}" in self.syntax and "FPInput" in kind.text("PrintMethod"):
            names = {0: "neg", 1: "abs"}
            slot.float_mods = 0 in stored
        elif f"${operand}" in self.syntax:
            names = {4: "sext"}
        for bit, name in enumerate(("neg_lo", "neg_hi", "op_sel", "op_sel_hi")):
            if re.search(rf"\${name}\b", self.syntax):
                names[bit] = name.removesuffix("_lo")
        if self.has_halves:  # even without op_sel in the syntax
            names[2] = "op_sel"
        if "permlane" in self.row.name and slot.name == "src2":  # op_sel is fi and bound_ctrl
            return
        for bit, name in names.items():
            if bit in stored:
                self.get(name).bits[index] = stored.pop(bit)
        if 3 in stored and self.row.flag("VOP3P"):
            self.bits.ignore(stored.pop(3), 1)
        elif 3 in stored and index == 0 and 2 in names and "permlane" not in self.row.name:
            self.get("op_sel").bits[3] = stored.pop(3)

    def add(self, operand: str) -> list[str]:
        """Add what one of LLVM's operands holds, and return the names in printing order."""
        if operand == "cpol":
            return self._add_cache_controls()
        if operand in ("src0_modifiers", "src1_modifiers"):  # of the scales of an MFMA
            return ["op_sel" if operand == "src0_modifiers" else "op_sel_hi"]
        if operand in ("neg_lo", "neg_hi", "op_sel", "op_sel_hi"):
            return self._add_mask(operand)
        stored = self.bits.take(operand)
        if not stored:
            return []
        modifier = self.get(self._name(operand))
        modifier.bits = stored
        if operand == "offset":
            self._set_offset_range(modifier)
        elif self.kinds[operand] == "Dpp8FI":
            modifier.bias = 1
            for bit in range(2, 9):
                if bit in stored:
                    self.bits.fix(stored.pop(bit), _DPP8_MARK >> bit & 1)
        return [modifier.name]

    def _name(self, operand: str) -> str:
        features = self.processor.features
        if operand == "r128" and "FeatureR128A16" in features:
            return "a16"
        if operand == "blgp" and "_f64" in self.row.name and "FeatureGFX940Insts" in features:
            return "neg"
        if self.kinds[operand] == "WaitVAVDst":
            return "wait_va_vdst"
        return _RENAMED.get(operand, operand)

    def _add_mask(self, operand: str) -> list[str]:
        name = operand.removesuffix("_lo")
        if name not in self.found:
            return []
        modifier = self.found[name]
        if name == "op_sel_hi" and self.row.flag("IsPacked"):
            modifier.default = sum(1 << bit for bit in modifier.bits)
        return [operand]

    def _set_offset_range(self, modifier: Modifier) -> None:
        is_gfx12 = "FeatureGFX12Insts" in self.processor.features
        name = self.row.name
        is_scalar_buffer = self.row.flag("SMRD") and "_buffer" in name
        has_unused_sign = "buffer" in name if is_gfx12 else name.startswith("flat_")
        if is_scalar_buffer or has_unused_sign:
            self.bits.fix(modifier.bits.pop(max(modifier.bits)), 0)
        elif self.row.flag("FLAT") or self.row.flag("SMRD"):
            modifier.signed = True

    def _add_cache_controls(self) -> list[str]:
        features = self.processor.features
        if "FeatureGFX12Insts" in features:
            parts = {"th": [0, 1, 2], "scope": [3, 4]}
        elif "FeatureGFX940Insts" in features and not self.row.flag("SMRD"):
            parts = {"sc0": [0], "nt": [1], "sc1": [4]}
        elif "FeatureGFX90AInsts" in features:
            parts = {"glc": [0], "slc": [1], "scc": [4]}
        else:
            parts = {"glc": [0], "slc": [1], "dlc": [2]}
        stored = self.bits.fields["cpol"]
        is_atomic = self.row.flag("IsAtomicRet") or self.row.flag("IsAtomicNoRet")
        returns = "rtn" in self.row.form and (is_atomic or self.row.flag("SMRD"))
        if 0 in stored and (is_atomic or returns):
            self.bits.fix(stored.pop(0), int(returns))
        names = []
        for name, bits in parts.items():
            own = {index: stored.pop(bit) for index, bit in enumerate(bits) if bit in stored}
            implied = int(returns and bits[0] == 0)
            if own or implied:
                self.found[name] = Modifier(name, own, implied=implied)
                names.append(name)
        return names

    def write_defaults(self) -> None:
        for modifier in self.found.values():
            for bit, position in modifier.bits.items():
                self.bits.ignore(position, (modifier.default + modifier.bias) >> bit & 1)
