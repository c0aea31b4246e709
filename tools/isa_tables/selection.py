"""Choose a processor's encodings among LLVM's "real" instructions, and name them.

LLVM has several records where we have one opcode: for AGPRs and VGPRs, for each size of an image
operand, for each wave size. Those come out of here as one Row with several records.
"""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, field

from tools.isa_tables.predicates import Processor
from tools.isa_tables.records import Record

# The tables that LLVM's disassembler tries for each processor, in its order.
_NAMESPACES = {
    "gfx90a": ["GFX90A", "GFX9_DL", "GFX8", "GFX9"],
    "gfx942": ["GFX940", "GFX90A", "GFX9_DL", "GFX8", "GFX9"],
    "gfx950": ["GFX950", "GFX940", "GFX90A", "GFX9_DL", "GFX8", "GFX9"],
    "gfx1100": ["GFX11", "GFX11_FAKE16"],
    "gfx1201": ["GFX12", "GFX12_FAKE16"],
}
_INTERNAL = re.compile(
    r"_(t16|fake16|gfx9|gfx11|gfx12|pseudo|nosdst|agpr|vgprcd|vbuffer|opsel|op_sel|inreg|opt"
    r"|twoaddr|threeaddr|tied|w32|w64|f[468]_f[468])(?=_|$)"
)
_FORM = re.compile(
    r"(_(e32|e64|sdwa|dpp|dpp8|saddr|svs|sv|st|rtn|tfe|lds|offen|idxen|bothen|offset|nsa\d))+$"
)
_SMEM_FORM = re.compile(r"(_(imm|sgpr|rtn))+$")
# VOPD pairs, which we make from their halves; records that differ from others only in bits that
# hardware ignores; stores with tfe, which LLVM's own assembler refuses; and samples without a
# result, which have the bits of those that write v0.
_LEFT_OUT = re.compile(r"^V_DUAL_|_gfx12_format$|^BUFFER_STORE\w+_TFE_|^IMAGE_SAMPLE\w*_nortn")


@dataclass
class Row:
    name: str
    real: Record  # has the encoding and the syntax
    pseudo: Record  # has the flags
    variants: list[Record] = field(default_factory=list)  # the other reals of this name

    @property
    def form(self) -> str:
        name = self.name.partition("/")[0]
        if name.startswith("ds_") or self.real.flag("SALU"):
            return ""
        match = (_SMEM_FORM if self.real.flag("SMRD") else _FORM).search(name)
        return match[0][1:] if match else ""

    @property
    def base(self) -> str:
        return self.name.partition("/")[0].removesuffix(f"_{self.form}")

    def flag(self, name: str) -> bool:
        return self.real.flag(name) or self.pseudo.flag(name)


def stem(real: Record) -> str:
    """The mnemonic without a suffix for the encoding."""
    return re.sub(r"_e(32|64)$", "", re.match(r"\w+", real.text("AsmString"))[0])


def select_rows(processor: Processor) -> list[Row]:
    reals = _reals(processor)
    pseudos = defaultdict(list)
    for record in processor.records.values():
        if record.flag("isPseudo") and record.text("PseudoInstr"):
            pseudos[record.text("PseudoInstr")].append(record)

    rows: dict[str, Row] = {}
    plain: dict[tuple[str, str], Row] = {}
    for real in sorted(reals, key=lambda real: real.flag("DPP")):
        if real.flag("DPP"):
            row = _dpp_row(real, plain)
        elif "BaseOpcode" in real.fields:
            row = Row(_image_name(real), real, real)
        else:
            row = _plain_row(real, pseudos)
            if not real.flag("SDWA"):
                plain[stem(real), real.fields["Size"]] = row
        if row.name in rows:
            rows[row.name].variants.append(real)
        else:
            rows[row.name] = row
    return sorted(rows.values(), key=lambda row: row.name)


def _reals(processor: Processor) -> list[Record]:
    """The processor's encodings; of those that share a name, the one to encode with is first."""
    namespaces = _NAMESPACES[processor.name]
    ranked = []
    for record in processor.records.values():
        if "InstSI" not in record.classes or "Inst" not in record.fields:
            continue
        namespace = record.text("DecoderNamespace").removesuffix("W64")
        is_image = "BaseOpcode" in record.fields
        if is_image and not namespace:  # LLVM decodes one size and derives the others
            namespace = record.name.rpartition("_")[2].upper()
        is_duplicate = record.flag("isAsmParserOnly") or record.flag("isCodeGenOnly")
        if namespace not in namespaces or (is_duplicate and not is_image):
            continue
        if _LEFT_OUT.search(record.name) or not processor.has(record):
            continue
        is_agpr = bool(re.search("_agpr|_acd", record.name))
        ranked.append((is_agpr, namespaces.index(namespace), record.name, record))
    return [entry[-1] for entry in sorted(ranked, key=lambda entry: entry[:-1])]


def _plain_row(real: Record, pseudos: dict[str, list[Record]]) -> Row:
    candidates = pseudos[real.text("PseudoInstr")]
    prefixes = [pseudo for pseudo in candidates if real.name.startswith(pseudo.name)]
    if prefixes:
        pseudo = max(prefixes, key=lambda pseudo: len(pseudo.name))
    else:
        pseudo = min(candidates, key=lambda pseudo: len(pseudo.name))
    name = _INTERNAL.sub("", pseudo.name.lower())
    if re.search(r"_legacy_[fiu]16", stem(real)):  # LLVM gives these the plain name
        name = stem(real) + "_e64"
    elif stem(real) in ("s_ttracedata_imm", "ds_add_gs_reg_rtn", "ds_sub_gs_reg_rtn"):
        name = stem(real)
    if real.text("DecoderNamespace").endswith("W64"):
        name += "/64"
    if real.name.endswith("_alt_gfx9"):
        name += "/alt"
    return Row(name, real, pseudo)


def _dpp_row(real: Record, plain: dict[tuple[str, str], Row]) -> Row:
    """Many DPP records have no pseudo, so they take after the same encoding without DPP."""
    sibling = plain[stem(real), str(int(real.fields["Size"]) - 4)]
    suffix = "_dpp8" if "$dpp8" in real.text("AsmString") else "_dpp"
    return Row(sibling.name.removesuffix("_e32") + suffix, real, sibling.pseudo)


def _image_name(real: Record) -> str:
    name = real.text("BaseOpcode").lower()
    if real.flag("IsAtomicRet") or real.flag("IsAtomicNoRet"):
        name = name.removesuffix("_nortn") + ("_rtn" if real.flag("IsAtomicRet") else "")
    addresses = sum(name.startswith("vaddr") for name, _ in real.operands("InOperandList"))
    return f"{name}_nsa{addresses}" if addresses > 1 else name
