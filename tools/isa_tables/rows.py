"""Put one instruction's row and layout together, in the text that `isa.table` reads."""

from __future__ import annotations

import re

from tools.isa_tables import traits
from tools.isa_tables.bits import Bits
from tools.isa_tables.modifiers import Modifiers
from tools.isa_tables.operands import Slot, fill_vector_types, make_slots
from tools.isa_tables.predicates import Processor
from tools.isa_tables.selection import Row, stem
from wavesmith.ir.operands import EXEC

_OP_SEL_HI_BITS = (59, 60, 14)
_GFX12_FORMAT_BITS = range(55, 62)
_KEYWORD_OPERANDS = ("off", "m0")


def describe(row: Row, processor: Processor, facts: traits.Facts) -> tuple[list[str], str]:
    """The row's columns but for its layout's number, and the layout."""
    bits = Bits(row.real)
    _add_bits_set_in_code(row, bits, processor)
    defs, srcs = make_slots(row, bits, processor)
    fill_vector_types(row, processor, defs + srcs)
    modifiers = Modifiers(row, bits, processor, defs, srcs)
    positional, trailing = _syntax(row, defs, srcs, modifiers)
    modifiers.write_defaults()
    bits.close()

    flags = traits.flags(row, defs, srcs)
    columns = [_mnemonic(row, processor), row.form or "-", f"{flags:x}"]
    columns += [bits.words(bits.value), bits.words(bits.mask), ",".join(facts.of(row, flags))]
    reads = traits.implicit(row, "Uses", srcs, processor)
    writes = traits.implicit(row, "Defs", defs, processor)
    parts = [defs, srcs, modifiers.found.values(), reads, writes, positional, trailing]
    return columns, "|".join(" ".join(map(str, part)) for part in parts)


def _add_bits_set_in_code(row: Row, bits: Bits, processor: Processor) -> None:
    """What LLVM's code emitter adds to the bits in its records."""
    if row.flag("VOP3P") or row.name.startswith(("v_accvgpr_read", "v_accvgpr_write")):
        for position in _OP_SEL_HI_BITS:
            if bits.is_free(position):
                bits.ignore(position, 1)
    if row.real.text("PostEncoderMethod") == "postEncodeVOPCX":
        for position in range(8):
            bits.ignore(position, EXEC >> position & 1)
    if row.flag("MUBUF") and "FeatureGFX12Insts" in processor.features:
        for position in _GFX12_FORMAT_BITS:
            bits.ignore(position, bits.value >> position & 1)
    if row.flag("MIMG") and "nsa" in row.form:
        bits.size_bytes = 12
        for index in range(1, int(row.form[-1])):
            bits.fields[f"vaddr{index}"] = {bit: 56 + 8 * index + bit for bit in range(8)}
    if row.flag("VIMAGE") or row.flag("VSAMPLE"):  # the addresses that it does not use
        for position in range(64, 96):
            bits.ignore(position)
    if "bvh" in row.name and "a16" in bits.fields:
        bits.fix(bits.take("a16")[0], int("_a16" in row.name))


def _mnemonic(row: Row, processor: Processor) -> str:
    """LLVM prints a suffix for the encoding as part of a destination that touches the mnemonic."""
    real = row.real
    word, optional, touches = re.match(
        r"(\w+)(?:\{(\w+)\})?(\$[vs]dst)?", real.text("AsmString")
    ).groups()
    if word == real.text("AsmString").strip() and row.form in ("e64", "sdwa"):
        return f"{word}_{row.form}"  # v_nop: LLVM prints no suffix, and then reads it as e32
    if optional or not touches:
        return word + (optional or "")
    kind = processor.records[
        dict(real.operands("OutOperandList") + real.operands("InOperandList"))[touches[1:]]
    ]
    if kind.text("PrintMethod") != "printVOPDst":
        return word
    if real.flag("DPP"):
        return word + ("_e64_dpp" if real.flag("VOP3") else "_dpp")
    if real.flag("SDWA"):
        return word + "_sdwa"
    if real.flag("IsSingle") or not row.form:
        return word
    return f"{stem(real)}_{row.form}"


def _syntax(
    row: Row, defs: list[Slot], srcs: list[Slot], modifiers: Modifiers
) -> tuple[list[str], list[str]]:
    places = {slot.name: f"s{index}" for index, slot in enumerate(srcs)}
    places |= {slot.name: f"d{index}" for index, slot in enumerate(defs)}
    text = re.sub(r"^\w+(\{\w+\})?", "", row.real.text("AsmString"))
    positional: list[str] = []
    trailing: list[str] = []
    for before, token in re.findall(r"([ ,]*)(\[.*?\]|\$?\w+)", text):
        name = token.removeprefix("$")
        source = name.removesuffix("_modifiers")
        if token.startswith("["):
            positional.append("+".join(places[part] for part in re.findall(r"\w+", token)) + "+")
        elif token in ("vcc", "vcc_lo"):
            continue
        elif source in places and places[source] not in positional:
            positional.append(places[source])
        elif token in _KEYWORD_OPERANDS:
            positional.append(f"={token}")
        elif token == name:
            trailing.append(f"={token}")
        elif name == "a16" and "bvh" in row.name:
            trailing += ["=a16"] if "_a16" in row.name else []
        elif name in ("tgt", "attr") or (name == "offset" and before):
            positional += modifiers.add(name)
        elif name == "attrchan":
            modifiers.add(name)
        else:
            trailing += modifiers.add(name)
    for index, slot in enumerate(defs):
        if slot.fixed >= 0:
            positional.insert(index, places[slot.name])
    positional += [places[slot.name] for slot in srcs if slot.fixed >= 0]
    return positional, trailing
