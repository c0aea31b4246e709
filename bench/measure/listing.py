"""A code object as llvm-objdump and llvm-readelf show it."""

import re
from dataclasses import dataclass
from pathlib import Path

import yaml

from bench.llvm import ToolError, run
from wavesmith.isa.target import target_from_elf_flags

ELF_MACHINE_AT = 48  # the low byte of e_flags
SYMBOL = re.compile(r"^([0-9a-f]+) <(.+)>:$", re.M)
INSTRUCTION = re.compile(r"^\t(\S+) ?(.*?) *// ([0-9A-F]+): ([0-9A-F]{8})", re.M)


@dataclass(frozen=True, slots=True)
class Instruction:
    address: int
    mnemonic: str
    operands: str
    word: int  # the first dword of its encoding


@dataclass(frozen=True)
class Listing:
    instructions: list[Instruction]
    symbols: dict[str, int]  # addresses


def parse_listing(text: str) -> Listing:
    instructions = [
        Instruction(int(address, 16), mnemonic, operands, int(word, 16))
        for mnemonic, operands, address, word in INSTRUCTION.findall(text)
    ]
    symbols = {name: int(address, 16) for address, name in SYMBOL.findall(text)}
    return Listing(instructions, symbols)


def read_listing(path: Path) -> Listing:
    # Triton names register halves on gfx1201, which LLVM 22 decodes only when asked.
    halves = target_from_elf_flags(path.read_bytes()[ELF_MACHINE_AT]).has("true16")
    return parse_listing(run("llvm-objdump-22", "-d", *["--mattr=+real-true16"] * halves, path))


def read_kernels(path: Path) -> list[dict]:
    """Each kernel's metadata."""
    document = re.search(r"^ *---$(.*)^\.\.\.$", run("llvm-readelf-22", "-n", path), re.M | re.S)
    if not document:
        raise ToolError("llvm-readelf-22 finds no metadata")
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    return yaml.load(document[1], loader)["amdhsa.kernels"]
