"""The parts of a code object, before or after linking: sections, symbols and relocations.

The writer and the assembler build a `Module` for the linker, and the parser gets one out of a
file. The numbers are those of the System V gABI and of AMDGPUUsage, "ELF Code Object".
"""

from __future__ import annotations

from typing import Final

from wavesmith.errors import InputError, Unsupported
from wavesmith.isa.target import Target

MAGIC: Final = b"\x7fELF"
MACHINE_AMDGPU: Final = 224
OSABI_HSA: Final = 64
ABI_VERSION_BIAS: Final = 2  # code object version 5 is ABI version 3
NOTE_OWNER: Final = b"AMDGPU\0"
NOTE_METADATA: Final = 32

TRIPLE_PREFIX: Final = "amdgcn-amd-amdhsa--"
S_NOP: Final = 0xBF800000  # fills gaps in code
MAX_IMAGE_BYTES: Final = 1 << 30
MAX_SECTIONS: Final = 256  # loaded ones, once linked

# Section flags.
WRITE: Final = 1
ALLOC: Final = 2
EXECUTE: Final = 4

# Section types.
PROGBITS: Final = 1
SYMTAB: Final = 2
STRTAB: Final = 3
RELA: Final = 4
HASH: Final = 5
DYNAMIC: Final = 6
NOTE: Final = 7
NOBITS: Final = 8
DYNSYM: Final = 11
GNU_HASH: Final = 0x6FFFFFF6

# The flags of the sections that have a standard name, in the order that names are matched.
STANDARD_SECTIONS: Final = {
    ".text": ALLOC | EXECUTE,
    ".rodata": ALLOC,
    ".data.rel.ro": ALLOC | WRITE,
    ".data": ALLOC | WRITE,
    ".bss": ALLOC | WRITE,
}

# A symbol's kind, binding and visibility.
NOTYPE: Final = 0
OBJECT: Final = 1
FUNC: Final = 2
SECTION: Final = 3
LOCAL: Final = 0
GLOBAL: Final = 1
WEAK: Final = 2
DEFAULT: Final = 0
INTERNAL: Final = 1
HIDDEN: Final = 2
PROTECTED: Final = 3

# Relocations.
ABS32_LO: Final = 1
ABS32_HI: Final = 2
ABS64: Final = 3
REL32: Final = 4
REL64: Final = 5
ABS32: Final = 6
GOTPCREL: Final = 7
GOTPCREL32_LO: Final = 8
GOTPCREL32_HI: Final = 9
REL32_LO: Final = 10
REL32_HI: Final = 11
RELATIVE64: Final = 13
REL16: Final = 14

# As assembly spells them, after `name@`.
RELOCATION_KINDS: Final = {
    "abs32@lo": ABS32_LO,
    "abs32@hi": ABS32_HI,
    "abs64": ABS64,
    "rel32": REL32,
    "rel64": REL64,
    "gotpcrel": GOTPCREL,
    "gotpcrel32@lo": GOTPCREL32_LO,
    "gotpcrel32@hi": GOTPCREL32_HI,
    "rel32@lo": REL32_LO,
    "rel32@hi": REL32_HI,
}
THROUGH_GOT: Final = (GOTPCREL, GOTPCREL32_LO, GOTPCREL32_HI)
PC_RELATIVE: Final = (REL16, REL32, REL64, REL32_LO, REL32_HI, *THROUGH_GOT)


class Section:
    def __init__(self, name: str, flags: int, align_bytes: int = 1, type: int = PROGBITS) -> None:
        self.name = name
        self.flags = flags
        self.align_bytes = align_bytes
        self.type = type
        self.data = bytearray()
        self.zero_bytes = 0  # the size of a NOBITS section, which has no data
        self.relocations: list[Relocation] = []
        self.address = 0  # once linked

    @property
    def size_bytes(self) -> int:
        return len(self.data) + self.zero_bytes

    def contains(self, address: int) -> bool:
        return self.address <= address < self.address + self.size_bytes

    def add_zeros(self, count: int) -> None:
        if self.size_bytes + count > MAX_IMAGE_BYTES:
            raise Unsupported(f"{self.name} is larger than the limit of {MAX_IMAGE_BYTES} bytes")
        if self.type == NOBITS:
            self.zero_bytes += count
        else:
            self.data += bytes(count)

    def align(self, align_bytes: int, fill_word: int = 0) -> None:
        """Pad to a multiple of `align_bytes`: with zeros up to a dword, then with `fill_word`."""
        self.align_bytes = max(self.align_bytes, align_bytes)
        gap = -self.size_bytes % align_bytes
        if fill_word:
            self.data += bytes(gap % 4) + fill_word.to_bytes(4, "little") * (gap // 4)
        else:
            self.add_zeros(gap)


class ElfSymbol:
    """A named place. It is undefined while it has no section."""

    def __init__(self, name: str, section: Section | None = None, offset_bytes: int = 0) -> None:
        self.name = name
        self.section = section
        self.offset_bytes = offset_bytes
        self.size_bytes = 0
        self.kind = NOTYPE
        self.binding = LOCAL
        self.visibility = DEFAULT

    @property
    def address(self) -> int:
        return self.offset_bytes + (self.section.address if self.section else 0)

    def is_replaceable(self) -> bool:
        """Whether the loader may find it in another object, so that code must look it up."""
        return not self.section or (self.binding != LOCAL and self.visibility == DEFAULT)


class Relocation:
    """A field of a section that holds `symbol + addend`, in the form that `kind` names."""

    def __init__(self, offset_bytes: int, kind: int, symbol: ElfSymbol | None, addend: int) -> None:
        self.offset_bytes = offset_bytes
        self.kind = kind
        self.symbol = symbol  # None is the start of the image
        self.addend = addend


class Module:
    def __init__(self, target: Target, version: int) -> None:
        self.target = target
        self.version = version  # of the code object format
        self.sections: list[Section] = []  # those that are loaded and hold the program
        self.symbols: list[ElfSymbol] = []
        self.metadata: dict[str, object] = {}
        self.linked = False

    def section_at(self, address: int) -> Section | None:
        for section in self.sections:
            if section.contains(address):
                return section
        return None


def merge_metadata(metadata: dict[str, object], more: dict[str, object]) -> None:
    """An object made of several parts has metadata from each. Their kernels add up."""
    for key, value in more.items():
        known = metadata.setdefault(key, value)
        joined = key in ("amdhsa.kernels", "amdhsa.printf") and known is not value
        if joined and isinstance(known, list) and isinstance(value, list):
            known += value


def parent_section(name: str) -> str:
    """The name of the linked section that takes in this one."""
    for parent in STANDARD_SECTIONS:
        if name == parent or name.startswith(parent + "."):
            return parent
    return name


def standard_section(name: str) -> Section:
    """An empty section with the flags that its name implies; none if the name is not standard."""
    parent = parent_section(name)
    flags = STANDARD_SECTIONS.get(parent, 0)
    return Section(
        name, flags, 4 if flags & EXECUTE else 1, NOBITS if parent == ".bss" else PROGBITS
    )


def align_up(value: int, unit: int) -> int:
    return value + -value % unit


def field_bytes(kind: int) -> int:
    return 8 if kind in (ABS64, REL64, RELATIVE64) else 2 if kind == REL16 else 4


def fits_field(kind: int, value: int) -> bool:
    """A branch counts dwords from its end, in 16 bits."""
    return kind != REL16 or -0x8000 <= (value - 4) >> 2 < 0x8000


def store_field(data: bytearray, offset_bytes: int, kind: int, value: int) -> None:
    """Fill in a relocated field. A pc-relative `value` has had the field's address taken off."""
    if kind in (ABS32_HI, REL32_HI, GOTPCREL32_HI):
        value >>= 32
    elif kind == REL16:
        if not fits_field(kind, value):
            raise InputError("the branch is more than 32768 dwords from its target")
        value = (value - 4) >> 2
    size = field_bytes(kind)
    data[offset_bytes : offset_bytes + size] = (value % (1 << 8 * size)).to_bytes(size, "little")
