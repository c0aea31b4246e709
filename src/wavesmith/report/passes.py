"""Keep the code as it is after each pass.

The listings are several times the rest of a report, so each stays compressed until it is opened.
"""

from __future__ import annotations

import base64
import zlib
from dataclasses import dataclass

from wavesmith.ir.kernel import KernelFunction
from wavesmith.ir.printer import numbered_lines
from wavesmith.pipeline.run import LOWER


@dataclass
class Snapshot:
    """`listing` is base64 of zlib. Each row is a line number in the input, a tab, and the text."""

    name: str
    instructions: int
    listing: str


class PassRecorder:
    def __init__(self, with_listings: bool) -> None:
        self.with_listings = with_listings
        self.kernels: dict[str, KernelFunction] = {}
        self.snapshots: dict[str, list[Snapshot]] = {}

    def record(self, name: str, kernel: KernelFunction) -> None:
        if name == LOWER or kernel.name not in self.kernels:  # a kernel may be compiled again
            self.snapshots[kernel.name] = []
        self.kernels[kernel.name] = kernel
        if self.with_listings:
            packed = zlib.compress(numbered_lines(kernel).encode(), 1)
            count = sum(len(block.phis) + len(block.insts) for block in kernel.blocks)
            self.snapshots[kernel.name].append(
                Snapshot(name, count, base64.b64encode(packed).decode())
            )
