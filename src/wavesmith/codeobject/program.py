"""A program ready to be laid out: what the compiler hands to the writer and the printer."""

from __future__ import annotations

from wavesmith.ir.core import Function
from wavesmith.isa.target import Target


class Kernel:
    """Finished code, with what a loader needs to launch it."""

    def __init__(
        self, code: Function, directives: dict[str, int], metadata: dict[str, object]
    ) -> None:
        self.code = code
        self.directives = directives  # the `.amdhsa_kernel` block, keys without `.amdhsa_`
        self.metadata = metadata  # its entry in `amdhsa.kernels`, keys with their dots


class Variable:
    """A global variable in device memory."""

    def __init__(self, name: str, data: bytes, align_bytes: int) -> None:
        self.name = name
        self.data = data
        self.align_bytes = align_bytes
        self.writable = False
        self.exported = False
        self.pointers: list[tuple[int, str, int]] = []  # 64 bits at offset = symbol + addend


class Program:
    def __init__(self, target: Target, version: int) -> None:
        self.target = target
        self.version = version  # of the code object format: 5 or 6
        self.kernels: list[Kernel] = []
        self.variables: list[Variable] = []
