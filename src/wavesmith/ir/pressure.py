"""What the allocator records of a kernel, for remarks and reports."""

from __future__ import annotations

from typing import Final

from wavesmith.ir.core import Block, Inst

FILES: Final = ("SGPR", "VGPR", "AGPR")  # by bank

# Where a value goes when it leaves its register.
LANE: Final = "lane"
AGPRS: Final = "AGPR"
SCRATCH: Final = "scratch"
RECOMPUTED: Final = "recomputed"


class Pressure:
    """The point where one register file is fullest, before anything is spilled."""

    def __init__(self, file: str, needed: int, line: int, loop_depth: int) -> None:
        self.file = file
        self.needed = needed
        self.line = line  # in the input
        self.loop_depth = loop_depth
        self.limit = 0
        self.reason = ""  # for the limit


class Spill:
    """One value that does not stay in its register file."""

    def __init__(self, file: str, line: int, forced_line: int, place: str) -> None:
        self.file = file
        self.line = line  # of its definition
        self.forced_line = forced_line  # where its register was first wanted for something else
        self.place = place
        self.reloads: list[Inst] = []  # or recomputations
        self.loop_depth = 0  # of the deepest of those

    def add_reload(self, inst: Inst, block: Block) -> None:
        self.reloads.append(inst)
        self.loop_depth = max(self.loop_depth, block.depth())
