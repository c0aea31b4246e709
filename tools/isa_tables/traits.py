"""What an instruction does: its flags, its implicit registers, and the facts in `isa.facts`."""

from __future__ import annotations

import re

from tools.isa_tables.operands import Slot
from tools.isa_tables.predicates import Processor
from tools.isa_tables.selection import Row
from wavesmith.ir import op
from wavesmith.ir.operands import EXEC, FLAT_SCRATCH, M0, SCC, VCC

_UNITS = (
    ("LDSDIR", op.LDS_DIRECT), ("EXP", op.EXPORT), ("SMRD", op.SMEM), ("DS", op.DS),
    ("MUBUF", op.BUFFER), ("MTBUF", op.BUFFER), ("MIMG", op.IMAGE), ("VIMAGE", op.IMAGE),
    ("VSAMPLE", op.IMAGE), ("FlatGlobal", op.GLOBAL), ("FlatScratch", op.SCRATCH),
    ("FLAT", op.FLAT), ("SALU", op.SALU), ("VALU", op.VALU),
)  # fmt: skip
_COPIED_FLAGS = (
    ("mayLoad", op.LOADS), ("mayStore", op.STORES), ("isConvergent", op.CONVERGENT),
    ("DPP", op.CONVERGENT), ("isBranch", op.BRANCH), ("isCall", op.BRANCH),
    ("isReturn", op.BRANCH), ("TRANS", op.TRANS), ("IsAtomicRet", op.ATOMIC),
    ("IsAtomicNoRet", op.ATOMIC),
)  # fmt: skip
_FLAGS_BY_NAME = (
    (r"v_mfma_(?!ld)|v_smfmac", op.MFMA),
    (r"v_s?wmma", op.WMMA),
    (r"v_dot", op.DOT),
    (r"v_.*_f64", op.DOUBLE),
    (r"s_(buffer_)?atomic", op.ATOMIC),
    (r"(buffer|global|scratch)_load.*_lds", op.LDS_DMA),
    (r"s_(endpgm|setpc|swappc|rfe|cbranch)", op.BRANCH),
    (
        r"[sv]_(movrel|swaprel)|s_(set_gpr_idx|setreg|getreg|getpc|sendmsg|mem(real)?time)",
        op.EFFECTS,
    ),
    (r"v_(readlane|readfirstlane|writelane|permlane)", op.CONVERGENT),
)
# LLVM also calls an instruction commutable when another opcode takes the swapped sources.
# s_min and s_max say in SCC which source they chose.
_COMMUTES = re.compile(
    r"(?!s_m(in|ax))[sv]_(pk_)?(add|addc|add3|add_nc|add_co|add_lshl|mul|and|or|or3|xor|xor3|xad|xnor|nand|nor"
    r"|(min|max|med)\w*|mad|mac|fma|fmac|fmaak|madak|sad|dot\d+c?"
    r"|cmpx?_(eq|ne|lg|neq|nlg|o|u|f|t|tru))_(?!.*(fp8_bf8|bf8_fp8))"
)
# From gfx9 on, other LDS instructions ignore M0.
_DS_READS_M0 = re.compile(r"ds_(gws|append|consume|ordered|\w+_addtid|param|direct)")
_IMAGE_FACTS = ("Gradients", "G16", "Coordinates", "LodOrClampOrMip", "Gather4", "MSAA")


def flags(row: Row, defs: list[Slot], srcs: list[Slot]) -> int:
    result = next(unit for name, unit in _UNITS if row.flag(name))
    for name, flag in _COPIED_FLAGS:
        result |= flag if row.flag(name) else 0
    for pattern, flag in _FLAGS_BY_NAME:
        result |= flag if re.match(pattern, row.name) else 0
    if result & op.SALU or "_prefetch" in row.name:  # LLVM marks some so as to keep them in place
        result &= ~(op.LOADS | op.STORES)
    if row.flag("VOP3P") and not row.flag("IsMAI") and not result & op.WMMA:
        result |= op.PACKED
    if "@earlyclobber" in row.pseudo.text("Constraints") or _clobbers_early(row, defs):
        result |= op.EARLY_CLOBBER
    if _COMMUTES.match(row.name) and "dpp" not in row.form and _alike(srcs):
        result |= op.COMMUTES
    does_nothing_else = not (defs or row.pseudo.items("Defs") or result & (op.STORES | op.BRANCH))
    is_plain_image = result & op.IMAGE and not result & op.ATOMIC
    if row.pseudo.flag("hasSideEffects") and not is_plain_image or does_nothing_else:
        result |= op.EFFECTS
    if "MODE" in row.pseudo.items("Defs"):
        result |= op.EFFECTS
    return result


def _clobbers_early(row: Row, defs: list[Slot]) -> bool:
    """LLVM says so on only some of the pseudos that share these encodings."""
    if re.match("v_mfma_[fi]", row.name):
        return defs[0].size > 4
    return bool(re.match(r"v_s?wmma|v_cvt_scalef32_2xpk16", row.name))


def _alike(srcs: list[Slot]) -> bool:
    return len(srcs) > 1 and srcs[0].size == srcs[1].size and srcs[0].type == srcs[1].type


def implicit(row: Row, field: str, slots: list[Slot], processor: Processor) -> list[str]:
    """The registers in LLVM's `Uses` or `Defs` that no slot stands for, as `reg,size`."""
    own_width = re.search(r"exec_b(32|64)$", row.name)
    exec_size = int(own_width[1]) // 32 if own_width else "mask"
    registers = {"EXEC": f"{EXEC},{exec_size}", "SCC": f"{SCC},1"}
    if not any(slot.type == "mask" for slot in slots):
        registers["VCC"] = f"{VCC},mask"
    if not row.flag("DS") or _DS_READS_M0.match(row.name):
        registers["M0"] = f"{M0},1"
    if "FeatureArchitectedFlatScratch" not in processor.features:
        registers["FLAT_SCR"] = f"{FLAT_SCRATCH},2"
    names = dict.fromkeys(row.pseudo.items(field) + row.real.items(field))
    return [registers[name] for name in names if name in registers]


class Facts:
    def __init__(self, processor: Processor) -> None:
        self.processor = processor
        self.passes = [
            (match[1], re.search('"(.*)"', record.fields["Instrs"])[1])
            for record in processor.records.values()
            if "InstRW" in record.classes and record.text("SchedModel") == processor.model
            if (match := re.search(r"Write(\d+)Pass", record.text("OperandReadWrites")))
        ]

    def of(self, row: Row, flags: int) -> list[str]:
        writes = row.pseudo.items("SchedRW") or row.real.items("SchedRW") or ["Write32Bit"]
        facts = [f"class={writes[0].removeprefix('Write')}"]
        if flags & op.MFMA:
            facts += self._matrix(row)
        if flags & op.IMAGE:
            facts += self._image(row)
        if row.flag("GWS"):
            facts.append("gws")
        if row.base == "v_mfma_ld_scale_b32":  # the first half of the scaled MFMAs
            facts.append("prefix")
        if "_t16" in row.real.name or row.base == "v_swap_b16":
            facts += self._without_halves(row)
        return facts

    def _without_halves(self, row: Row) -> list[str]:
        """What the spelling of a 16-bit instruction with whole registers can say."""
        if self.processor.prints_halves:
            return []
        twin = self.processor.records.get(row.real.name.replace("_t16", "_fake16"))
        if twin is None or twin is row.real:
            return ["halves_only"]
        return ["op_sel"] if "$op_sel" in twin.text("AsmString") else []

    def _matrix(self, row: Row) -> list[str]:
        kind = "xdl"
        if "_f64" in row.name:
            kind = "f64"
        elif re.search(r"\df32$", row.base) and "FeatureGFX940Insts" in self.processor.features:
            kind = "f32"
        if "f8f6f4" in row.name:  # with 8-bit operands
            return [f"matrix={kind}", f"passes={8 if '16x16' in row.name else 16}"]
        (passes,) = {count for count, pattern in self.passes if re.match(pattern, row.pseudo.name)}
        return [f"matrix={kind}", f"passes={passes}"]

    def _image(self, row: Row) -> list[str]:
        base = self.processor.records[row.real.text("BaseOpcode")]
        # On gfx12 image_msaa_load has no sampler but counts with those that do.
        sampler = base.flag("Sampler") or row.flag("VSAMPLE")
        kind = "bvh" if base.flag("BVH") else "sampler" if sampler else "other"
        extra = int("".join(base.items("NumExtraArgs")), 2)
        present = [name.lower() for name in _IMAGE_FACTS if base.flag(name) or row.flag(name)]
        return [f"image={kind}", f"extra={extra}", *present]
