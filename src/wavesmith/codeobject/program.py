"""A program ready to be laid out: what the compiler hands to the writer and the printer."""

from __future__ import annotations

from wavesmith.codeobject.elf import TRIPLE_PREFIX
from wavesmith.ir.core import Block, Function
from wavesmith.isa.target import Target

References = list[tuple[int, int, str, int]]  # offset in the code, relocation kind, symbol, addend


class Kernel:
    """Finished code, with what a loader needs to launch it."""

    def __init__(
        self, code: Function, directives: dict[str, int], metadata: dict[str, object]
    ) -> None:
        self.code = code
        self.directives = directives  # the `.amdhsa_kernel` block, keys without `.amdhsa_`
        self.metadata = metadata  # its entry in `amdhsa.kernels`, keys with their dots
        self.ir = ""  # the text that the instructions' lines count in, if it has debug metadata
        self.encoded: tuple[bytes, References] | None = None  # in place of `code.blocks`
        # With preloaded arguments, hardware starts at this block. It is put 256 bytes in, and the
        # blocks before it, which load the arguments for older firmware, must fit there.
        self.preloaded_entry: Block | None = None


class Variable:
    """A global variable in device memory."""

    def __init__(self, name: str, data: bytes, align_bytes: int) -> None:
        self.name = name
        self.data = data
        self.align_bytes = align_bytes
        self.writable = False
        self.exported = False
        self.pointers: list[tuple[int, str, int]] = []  # 64 bits at offset = symbol + addend

    def section_name(self) -> str:
        if not self.writable:
            return ".data.rel.ro" if self.pointers else ".rodata"
        return ".data" if self.pointers or self.data.count(0) < len(self.data) else ".bss"


class Program:
    def __init__(self, target: Target, version: int) -> None:
        self.target = target
        self.version = version  # of the code object format: 5 or 6
        self.kernels: list[Kernel] = []
        self.variables: list[Variable] = []
        self.text_address = 0  # once written

    def metadata(self) -> dict[str, object]:
        return {
            "amdhsa.kernels": [kernel.metadata for kernel in self.kernels],
            "amdhsa.target": TRIPLE_PREFIX + self.target.id,
            "amdhsa.version": [1, 2],
        }
