"""How soon a value is read again, going by the order of the code and its loops."""

from __future__ import annotations

from bisect import bisect_left
from typing import Final

from wavesmith.ir.core import Block, Loop, Temp
from wavesmith.ir.liveness import Liveness

AFTER_LOOP: Final = 1 << 24  # added for each loop that must end first
_NEVER: Final = 1 << 40


class NextUses:
    """A position counts instructions from the start of the function."""

    def __init__(self, liveness: Liveness) -> None:
        self.starts: list[int] = []
        self.reads: dict[Temp, list[int]] = {}
        position = 0
        for block in liveness.function.blocks:
            self.starts.append(position)
            for inst in block.insts:
                for src in inst.srcs:
                    if isinstance(src, Temp) and src.bank == liveness.bank:
                        for part in src.parts:
                            self.reads.setdefault(part, []).append(position)
                position += 1
            for succ in block.succs:
                place = succ.preds.index(block) if succ.phis else 0
                for phi in succ.phis:
                    src = phi.srcs[place]
                    if isinstance(src, Temp) and src.bank == liveness.bank:
                        self.reads.setdefault(src, []).append(position - 1)
        self.starts.append(position)

    def after(self, value: Temp, block: Block, position: int) -> int:
        """The position of its next read, counting on past the end of a loop that must go round."""
        reads = self.reads.get(value)
        if reads is None:
            return _NEVER
        index = bisect_left(reads, position)
        following = reads[index] if index < len(reads) else _NEVER
        penalty = 0
        loop = block.loop
        while loop is not None:
            start, end = self.starts[loop.header.index], self.starts[loop.latch.index + 1]
            if following < end:
                break
            if not loop.holds(value.block) and index and reads[index - 1] >= start:
                return penalty + end + reads[bisect_left(reads, start)] - start
            penalty += AFTER_LOOP
            loop = loop.parent
        return penalty + following

    def is_read_in(self, value: Temp, loop: Loop) -> bool:
        return self.after(value, loop.header, self.starts[loop.header.index]) < AFTER_LOOP
