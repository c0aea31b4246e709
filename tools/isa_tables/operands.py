"""Turn LLVM's operand lists into our slots.

Beyond LLVM's, a slot is made for what its short encodings leave implicit (VCC) and for the old
value of a destination that is only partly written.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from tools.isa_tables.bits import Bits, format_field
from tools.isa_tables.predicates import Processor
from tools.isa_tables.records import Record
from tools.isa_tables.selection import Row
from wavesmith.ir import op
from wavesmith.ir.operands import EXEC, M0, NULL, VCC
from wavesmith.isa import layout

_OPERAND_NAME = re.compile(
    r"(v?src\d|scale_src\d|vdst1?|sdst|[vs]data|data\d|[vs]?addr\d?|sbase|soffset|s?rsrc|s?samp"
    r"|idx|old|srcTiedDef|simm16|imm|ray_\w+)(_in|_out)?$"
)
_OLD_VALUES = ("old", "vdst_in", "sdst_in")
_READS_MASK = re.compile(r"v_(cndmask_b32|addc_u32|subb_u32|subbrev_u32)$")

_FILES = {"VS": op.VGPR | op.SGPR, "AV": op.VGPR | op.AGPR, "S": op.SGPR, "V": op.VGPR}
_FILES["A"] = op.AGPR

_EXCLUDED = {"XEXEC": [EXEC, EXEC + 1], "XEXEC_HI": [EXEC + 1], "XM0": [M0], "XNULL": [NULL]}

_CONSTANT_TYPES = {
    "INT16": "b16", "INT32": "b32", "INT64": "b64", "FP16": "f16", "BF16": "bf16", "FP32": "f32",
    "FP64": "f64", "V2INT16": "v2b16", "V2FP16": "v2f16", "V2BF16": "v2bf16", "V2FP32": "v2f32",
    "V2INT32": "v2f32", "V2FP16_SPLAT": "v2f16",
}  # fmt: skip
_PROFILE_TYPES = {"i16": "b16", "i32": "b32", "i64": "b64", "v2i16": "v2b16", "v2i32": "v2f32"}
_PROFILE_TYPES |= {name: name for name in _CONSTANT_TYPES.values()}

# The syntax of each kind of immediate field, as `isa.immediates` names it.
_IMMEDIATE_STYLES = {
    "DepCtr": "depctr", "Endpgm": "optional", "GPRIdxMode": "gpr_idx", "SDelayALU": "delay_alu",
    "SOPPBrTarget": "branch", "SWaitCnt": "waitcnt", "SendMsg": "sendmsg", "hwreg": "hwreg",
    "VersionImm": "version", "i16imm": "number", "i32imm": "number", "i8imm": "number",
    "s16imm": "hex", "u16imm": "hex",
}  # fmt: skip

# These put the low half of an inline constant in both halves (RDNA3 manual, 7.5.1).
_DUPLICATES_INLINE = re.compile(r"v_dot2(c_f32_f16|_f32_bf16)")
# The integer operands that a 32-bit literal is sign-extended for (RDNA3 manual, 4.1.1).
_SIGNED_64 = re.compile(r"(?<!_f64)_i64(_i32)?$")


@dataclass
class Slot:
    name: str
    size: int | str = 1
    accepts: int = 0
    type: str = ""
    style: str = ""
    bits: dict[int, int] = field(default_factory=dict)
    codec: int = layout.PLAIN
    tied: int = -1
    fixed: int = -1
    agpr_bit: int = -1
    is_half: bool = False
    half: int = 0
    float_mods: bool = False
    varies: bool = False
    excluded: list[int] = field(default_factory=list)

    def __str__(self) -> str:
        columns = [self.name, self.size, self.accepts, self.type, self.style or self.type]
        columns += [format_field(self.bits), self.codec, self.tied, self.fixed, self.agpr_bit]
        columns += [self.half, int(self.float_mods), int(self.varies), *self.excluded]
        return ",".join(map(str, columns))


def make_slots(row: Row, bits: Bits, processor: Processor) -> tuple[list[Slot], list[Slot]]:
    """The destinations and the sources."""
    defs, srcs = (
        [
            _make_slot(name, processor.records[kind], row, bits, processor)
            for name, kind in row.real.operands(operands)
            if _OPERAND_NAME.match(name)
        ]
        for operands in ("OutOperandList", "InOperandList")
    )
    if not defs and re.match(r"[sv]_movrels?d", row.name):  # LLVM has it as a source
        defs.append(srcs.pop(0))
    srcs.sort(key=lambda slot: slot.name in _OLD_VALUES)
    _add_vcc(row, defs, srcs)
    _tie(row, defs, srcs)
    _merge_variants(row, bits, processor, defs + srcs)
    for slot in defs:
        slot.accepts &= op.SGPR | op.VGPR | op.AGPR
        if slot.is_half:
            slot.half = layout.DESTINATION_HALF
    for index, slot in enumerate(srcs):
        if slot.tied >= 0 and not slot.bits:
            slot.accepts = defs[slot.tied].accepts
            slot.is_half = defs[slot.tied].is_half
        if slot.is_half and slot.name not in _OLD_VALUES:
            slot.half = 1 << index
    return defs, srcs


def _make_slot(name: str, kind: Record, row: Row, bits: Bits, processor: Processor) -> Slot:
    slot = Slot(name, bits=bits.take(name))
    if name == "imm":
        return _constant_slot(slot, kind, row, bits)
    if kind.name in _IMMEDIATE_STYLES:
        slot.codec, slot.style = layout.IMMEDIATE, _IMMEDIATE_STYLES[kind.name]
        for bit in [bit for bit in slot.bits if bit >= 4 and slot.style == "gpr_idx"]:
            bits.fix(slot.bits.pop(bit), 0)
        slot.accepts = op.FIELD | (op.LABEL if slot.style == "branch" else 0)
        return slot
    if kind.name == "SplitBarrier":
        slot.accepts, slot.type = op.INLINE, "b32"
        return slot
    if kind.name == "SDWAVopcDst":
        return Slot(name, "mask", op.SGPR, "mask", bits=slot.bits, codec=layout.SDWA_MASK)

    slot.accepts, width = _register_class(kind, processor)
    slot.size = "mask" if width == 1 else (width + 31) // 32
    slot.is_half = width == 16
    for word in re.findall(r"X(?:EXEC_HI|EXEC|M0|NULL)", kind.text("RegClass") or kind.name):
        slot.excluded += _EXCLUDED[word]
    if name == "saddr" and NULL not in slot.excluded:  # its code means `off`
        slot.excluded.append(NULL)
    slot.agpr_bit = slot.bits.pop(9, -1)
    _set_type(slot, kind, row, "FeatureGFX11Insts" in processor.features)
    _limit_constants(slot, row, processor)
    if not slot.bits:
        slot.codec = layout.IMPLIED
    elif kind.name.startswith("SDWASrc"):
        slot.codec = layout.SDWA_SOURCE
    elif kind.name.startswith("ExpSrc"):
        slot.codec, slot.accepts = layout.EXPORTED, op.VGPR | op.FIELD
        slot.bits[8] = bits.fields["en"].pop(int(name[-1]))
    elif slot.is_half and "Lo128" in kind.text("RegClass"):
        slot.codec = layout.LOW_128
    if slot.accepts & op.SGPR and slot.accepts & op.VGPR and 8 not in slot.bits:
        slot.accepts = op.VGPR
    return slot


def _constant_slot(slot: Slot, kind: Record, row: Row, bits: Bits) -> Slot:
    """A literal that is always there; the encoder adds it like any other."""
    bits.drop_last_word()
    slot.type = {"KImmFP16": "f16", "KImmFP32": "f32"}.get(kind.name, "b32")
    slot.bits, slot.codec, slot.accepts = {}, layout.CONSTANT, op.FIELD
    return slot


def _register_class(kind: Record, processor: Processor) -> tuple[int, int]:
    """The files that an operand may be in, and its width in bits."""
    name = kind.text("RegClass") or kind.name
    width = int(re.search(r"_(\d+)", name)[1])
    prefix = next(prefix for prefix in _FILES if name.removeprefix("Pseudo_").startswith(prefix))
    files = _FILES[prefix]
    if name.startswith("VRegOrLds"):
        files = op.VGPR
    return files, width


def _set_type(slot: Slot, kind: Record, row: Row, is_rdna: bool) -> None:
    operand_type = kind.text("OperandType")
    match = re.match(r"OPERAND_REG_(IMM|INLINE_A?C)_(\w+)", operand_type)
    if slot.size == "mask":
        slot.type = "mask"
    elif match:
        slot.type = _CONSTANT_TYPES[match[2]]
        slot.accepts |= op.INLINE | (op.LITERAL if match[1] == "IMM" else 0)
    if row.flag("SALU") and not slot.type:
        slot.type = f"b{32 * slot.size}"
    if slot.type == "b64" and _SIGNED_64.search(row.base):
        slot.style = "i64"
    elif operand_type.endswith("SPLAT") and is_rdna:
        slot.style = "v2f16_splat"
    elif _DUPLICATES_INLINE.match(row.base) and slot.type.startswith("v2") and is_rdna:
        slot.style = slot.type + "_twice"
    elif re.match("v_(mfma|wmma)_[bfi]", row.name) and slot.name == "src2":
        slot.type = row.name.split("_")[2].replace("i32", "b32")  # LLVM's are not all right
    elif "_mix" in row.name and slot.name.startswith("src"):
        slot.type, slot.style = "f32", "mix"


def _limit_constants(slot: Slot, row: Row, processor: Processor) -> None:
    """LLVM's operand types allow more than its assembler goes on to check."""
    longest_with_literal = 8 if "FeatureVOP3Literal" in processor.features else 4
    has_constant = "$imm" in row.real.text("AsmString")
    if row.real.flag("DPP") or int(row.real.fields["Size"]) > longest_with_literal:
        if not (has_constant and "FeatureVOP3Literal" in processor.features):
            slot.accepts &= ~op.LITERAL
    if row.real.flag("DPP") and slot.name == "src1":
        if "FeatureDPPSrc1SGPR" not in processor.features:
            slot.accepts &= op.VGPR


def fill_vector_types(row: Row, processor: Processor, slots: list[Slot]) -> None:
    """Slots that take only registers have their types in the instruction's profile."""
    profile = processor.records.get(row.pseudo.text("Pfl"))
    for slot in slots:
        if slot.type or not profile or slot.codec == layout.IMMEDIATE:
            continue
        key = f"Src{slot.name[3]}VT" if re.fullmatch(r"src\d", slot.name) else "DstVT"
        slot.type = _PROFILE_TYPES.get(profile.text(key), "")


def _add_vcc(row: Row, defs: list[Slot], srcs: list[Slot]) -> None:
    def vcc(name: str) -> Slot:
        return Slot(name, "mask", op.SGPR, "mask", codec=layout.IMPLIED, fixed=VCC)

    if row.form not in ("e32", "sdwa", "dpp", "dpp8"):
        return
    if "VCC" in row.pseudo.items("Defs") and not any(slot.name == "sdst" for slot in defs):
        defs.append(vcc("sdst"))
    if _READS_MASK.match(row.base):
        srcs.insert(2, vcc("src2"))


def _tie(row: Row, defs: list[Slot], srcs: list[Slot]) -> None:
    def_names = [slot.name for slot in defs]
    constraints = row.real.text("Constraints") + "," + row.pseudo.text("Constraints")
    partners = {}
    for first, second in re.findall(r"\$(\w+) = \$(\w+)", constraints):
        source, dest = (second, first) if first in def_names else (first, second)
        if dest in def_names:
            partners[source] = def_names.index(dest)
    for slot in srcs:
        if slot.name in partners and not (slot.bits and slot.name == "src2"):  # not the MFMA forms
            slot.tied = partners[slot.name]

    # A destination's old value is one source, however many LLVM has for it.
    old = [slot for slot in srcs if slot.name in _OLD_VALUES]
    accumulates = any(slot.tied == 0 for slot in srcs if slot not in old)
    writes_vector = bool(defs) and defs[0].name == "vdst"
    for slot in old if accumulates or not defs or defs[0].type == "mask" else old[:-1]:
        srcs.remove(slot)
    keeps = (writes_vector and re.search("sdwa|dpp", row.form)) or row.name.startswith("s_cmov")
    if keeps and not old and not accumulates:
        first = defs[0]
        srcs.append(Slot("old", first.size, first.accepts, first.type, codec=layout.IMPLIED))
    for slot in srcs:
        if slot.name in _OLD_VALUES:
            slot.tied = 0


def _merge_variants(row: Row, bits: Bits, processor: Processor, slots: list[Slot]) -> None:
    """Take in the records that differ only in the register file, or in sizes."""
    for variant in row.variants:
        kinds = dict(variant.operands("OutOperandList") + variant.operands("InOperandList"))
        for slot in slots:
            if slot.name not in kinds or not slot.accepts & op.VGPR:
                continue
            files, _ = _register_class(processor.records[kinds[slot.name]], processor)
            if files == op.AGPR and not slot.accepts & op.AGPR:
                slot.accepts |= op.AGPR
                slot.agpr_bit = bits.differing_bit(variant)
    for slot in slots:
        if slot.agpr_bit < 0 and slot.accepts & op.VGPR and slot.bits:
            slot.accepts &= ~op.AGPR
        if slot.agpr_bit >= 0:
            bits.ignore(slot.agpr_bit)
    _mark_varying(row, slots)


def _mark_varying(row: Row, slots: list[Slot]) -> None:
    if "f8f6f4" in row.name:
        for slot in slots:
            if slot.name in ("src0", "src1"):
                slot.size, slot.varies = 8, True
    elif row.name.startswith("image_") and "bvh" not in row.name:
        addresses = [slot for slot in slots if slot.name.startswith("vaddr")]
        for slot in addresses:
            slot.size = 1
        for slot in [addresses[-1], *(slot for slot in slots if slot.name.startswith("vd"))]:
            slot.size, slot.varies = 1, True
