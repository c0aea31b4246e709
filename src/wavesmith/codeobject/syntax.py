"""How names, data, descriptors and metadata are spelled in assembly.

Names and strings come from users, so they are quoted unless they are plainly harmless.
"""

from __future__ import annotations

from typing import Final

from wavesmith.codeobject import elf
from wavesmith.codeobject.elf import ElfSymbol, Section
from wavesmith.errors import Unsupported
from wavesmith.ir.core import Inst
from wavesmith.ir.operands import Symbol
from wavesmith.isa.printer import format_inst
from wavesmith.isa.target import Target

_BYTES_PER_LINE: Final = 16
# Names that are read as a directive even in quotes, and that start one.
_RESERVED_STARTS: Final = (".if", ".else", ".endif", ".amdgcn.")
_REGISTER_FILES: Final = ("v", "s", "a", "acc", "ttmp", "m", "attr", "mrt", "pos", "param")
_OPERAND_WORDS: Final = frozenset(
    "abs neg sext lit lit64 max or alignto off null scc vcc vccz exec execz tba tma pc".split()
)
_OPERAND_STARTS: Final = (
    *("vcc_", "exec_", "src_", "flat_scratch", "xnack_mask", "tba_", "tma_"),
    *("shared_", "private_", "lds_direct", "pops_"),
)
_BINDINGS: Final = {elf.GLOBAL: ".globl", elf.WEAK: ".weak"}
_VISIBILITIES: Final = {
    elf.INTERNAL: ".internal",
    elf.HIDDEN: ".hidden",
    elf.PROTECTED: ".protected",
}
_KINDS: Final = {elf.FUNC: "@function", elf.OBJECT: "@object"}
_BOOLEAN_WORDS: Final = frozenset("y n yes no true false on off".split())


def symbol_text(name: str) -> str:
    if not name or name == "." or name.startswith(_RESERVED_STARTS) or not name.isprintable():
        raise Unsupported(f"assembly cannot spell the name {name!r}")
    bare = name.replace(".", "_")
    if bare.isascii() and bare.isidentifier() and not _looks_like_syntax(name):
        return name
    return '"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _looks_like_syntax(name: str) -> bool:
    if name.startswith(".") and not name.startswith(".L"):
        return True
    stem = name.partition(".")[0].rstrip("0123456789")
    return stem in _REGISTER_FILES or name in _OPERAND_WORDS or name.startswith(_OPERAND_STARTS)


def label_prefix(names: list[str]) -> str:
    """A start for our own labels that none of these names has."""
    prefix = ".LBB"
    while any(name.startswith(prefix) for name in names):
        prefix += "x"
    return prefix


def header_lines(target: Target, version: int) -> list[str]:
    return [
        f'\t.amdgcn_target "{elf.TRIPLE_PREFIX}{target.id}"',
        f"\t.amdhsa_code_object_version {version}",
    ]


def section_line(section: Section) -> str:
    if section.name == ".text":
        return "\t.text"
    flags = "a" + ("w" if section.flags & elf.WRITE else "")
    flags += "x" if section.flags & elf.EXECUTE else ""
    kind = "@nobits" if section.type == elf.NOBITS else "@progbits"
    standard = section.name in elf.STANDARD_SECTIONS
    return f'\t.section {section.name if standard else symbol_text(section.name)},"{flags}",{kind}'


def align_line(align_bytes: int) -> str:
    return f"\t.p2align {max(align_bytes, 1).bit_length() - 1}"


def declaration_lines(symbol: ElfSymbol) -> list[str]:
    """The directives that give a symbol its binding, visibility and kind."""
    name = symbol_text(symbol.name)
    directives = [_BINDINGS.get(symbol.binding, ""), _VISIBILITIES.get(symbol.visibility, "")]
    lines = [f"\t{directive} {name}" for directive in directives if directive]
    if symbol.kind in _KINDS:
        lines.append(f"\t.type {name},{_KINDS[symbol.kind]}")
    return lines


def padding_lines(target: Target) -> list[str]:
    word = target.end_padding_word
    return [
        f"\t.p2alignl {target.end_align_bytes.bit_length() - 1}, {word:#x}",
        f"\t.fill {target.end_padding_bytes // 4}, 4, {word:#x}",
    ]


def data_lines(data: bytes) -> list[str]:
    lines: list[str] = []
    zeros = 0
    for at in range(0, len(data), _BYTES_PER_LINE):
        row = data[at : at + _BYTES_PER_LINE]
        if not row.strip(b"\0"):
            zeros += len(row)
            continue
        if zeros:
            lines.append(f"\t.zero {zeros}")
            zeros = 0
        lines.append("\t.byte 0x" + row.hex(",").replace(",", ", 0x"))
    return [*lines, f"\t.zero {zeros}"] if zeros else lines


def instruction_line(inst: Inst, target: Target, operands: dict[int, str]) -> str:
    """`operands` has the text of some sources, by their index."""
    if operands:
        srcs = list(inst.srcs)
        for index, text in operands.items():
            srcs[index] = Symbol(text, "", 0)
        inst = Inst(inst.op, inst.defs, srcs, inst.mods)
    return "\t" + format_inst(inst, target)


def reference_text(name: str, kind: str, addend: int) -> str:
    return symbol_text(name) + (f"@{kind}" if kind else "") + (f"{addend:+}" if addend else "")


def distance_text(label: str, origin: str, high: bool) -> str:
    """One half of the 64-bit distance between two labels."""
    return f"({label}-{origin})" + (">>32" if high else "&0xffffffff")


def descriptor_lines(name: str, directives: dict[str, int]) -> list[str]:
    if '"' in name or "\\" in name:  # llvm-mc reads no escapes in this one directive
        raise Unsupported(f"assembly cannot spell the kernel name {name!r}")
    fields = [f"\t\t.amdhsa_{key} {value}" for key, value in directives.items()]
    return [f"\t.amdhsa_kernel {symbol_text(name)}", *fields, "\t.end_amdhsa_kernel"]


def metadata_lines(metadata: dict[str, object]) -> list[str]:
    return ["\t.amdgpu_metadata", "---", *_yaml_lines(metadata), "...", "\t.end_amdgpu_metadata"]


def _yaml_lines(value: object) -> list[str]:
    lines: list[str] = []
    if isinstance(value, dict) and value:
        for key in sorted(value):
            item = value[key]
            inner = _yaml_lines(item)
            if isinstance(item, (dict, list, tuple)) and item:
                lines += [f"{_yaml_string(key)}:", *["  " + line for line in inner]]
            else:
                lines.append(f"{_yaml_string(key)}: {inner[0]}")
    elif isinstance(value, (list, tuple)) and value:
        for item in value:
            inner = _yaml_lines(item)
            lines += ["- " + inner[0], *["  " + line for line in inner[1:]]]
    else:
        lines.append(_yaml_scalar(value))
    return lines


def _yaml_scalar(value: object) -> str:
    if isinstance(value, str):
        return ("!str " if _may_be_retyped(value) else "") + _yaml_string(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    if value is None:
        return '!nil ""'
    return "[]" if isinstance(value, tuple) else str(value)


def _may_be_retyped(text: str) -> bool:
    """LLVM reads even a quoted string as a number or a boolean if it can."""
    start = text.lstrip().lower()
    number = not start[:1].isalpha() and not start.startswith("_")
    return number or start in _BOOLEAN_WORDS or start in ("inf", "infinity") or start[:3] == "nan"


def _yaml_string(text: str) -> str:
    bare = text.replace(".", "_").replace("-", "_")
    special = text.startswith(("-", "...", ".end_")) or text.lower() == "null"
    if bare.isascii() and bare.isidentifier() and not special:
        return text
    return '"' + "".join([_yaml_character(character) for character in text]) + '"'


def _yaml_character(character: str) -> str:
    if " " <= character <= "~" and character not in '"\\':
        return character
    code = ord(character)
    return f"\\u{code:04x}" if code < 0x10000 else f"\\U{code:08x}"
