"""Choose which values leave their registers, and which are in them when a block starts.

The value that is needed last leaves; a constant, or a value that is already stored, is let go
sooner. On entering a loop, what it never reads makes way first.

Any choice among the candidates gives right code. Nothing here changes the function.
"""

from __future__ import annotations

from typing import Final

from wavesmith.errors import Unsupported
from wavesmith.ir.core import Block, Inst, Loop, Temp
from wavesmith.ir.liveness import Liveness
from wavesmith.regalloc.files import constant_of
from wavesmith.regalloc.next_use import NextUses

_CONSTANT_WEIGHT: Final = 6
_STORED_WEIGHT: Final = 2

Resident = dict[Temp, bool]  # the values in registers, and whether each is also in its slot


class Evictor:
    """The choices of one run of the spiller, which asks for them in the order of the code."""

    def __init__(self, liveness: Liveness, peaks: list[int], limit: int) -> None:
        self.peaks = peaks
        self.limit = limit
        self.next_uses = NextUses(liveness)
        self.due: dict[Temp, int] = {}  # the next read of each, as far as it is known in this block
        self.block: Block | None = None

    def enter(self, block: Block, values: list[Temp], states: list[Resident]) -> list[Temp]:
        """Which of its live phis and live-in `values` are in registers at the start of a join.

        `states` are those at the ends of its predecessors, a loop's latch aside.
        """
        loop = block.loop
        if loop is not None and loop.header is block:
            return self._for_loop(loop, values, states[0])
        held = [v for v in values if v.block is block or all(v in state for state in states)]
        return self._soonest(block, held, self.limit)

    def victims(
        self, block: Block, index: int, resident: Resident, reads: list[Temp], count: int
    ) -> list[Temp]:
        """`count` values that leave before instruction `index`, which needs `reads`."""
        if block is not self.block:
            self.block = block
            self.due = {}
        position = self.next_uses.starts[block.index] + index
        kept = list(reads)
        for _ in range(count):
            kept.append(self._victim(block, position, resident, kept, block.insts[index]))
        return kept[len(reads) :]

    def _for_loop(self, loop: Loop, values: list[Temp], before: Resident) -> list[Temp]:
        header = loop.header
        read = [value for value in values if self.next_uses.is_read_in(value, loop)]
        unread = [value for value in values if not self.next_uses.is_read_in(value, loop)]
        needed = max(self.peaks[header.index : loop.latch.index + 1]) - len(unread)
        chosen = self._soonest(header, read, self.limit)
        room = self.limit - max(needed, len(chosen))
        return chosen + self._soonest(
            header, [v for v in unread if v in before or v.block is header], room
        )

    def _soonest(self, block: Block, values: list[Temp], count: int) -> list[Temp]:
        if len(values) <= count:
            return values
        start = self.next_uses.starts[block.index]
        due = {value: self.next_uses.after(value, block, start) for value in values}
        return sorted(values, key=due.__getitem__)[: max(count, 0)]

    def _victim(
        self, block: Block, position: int, resident: Resident, kept: list[Temp], inst: Inst
    ) -> Temp:
        best: Temp | None = None
        best_score = -1
        for value, is_stored in resident.items():
            due = self.due.get(value, -1)
            if due < position:
                due = self.due[value] = self.next_uses.after(value, block, position)
            score = due - position
            if score * _CONSTANT_WEIGHT > best_score and value not in kept:
                score *= (
                    _CONSTANT_WEIGHT if constant_of(value) else _STORED_WEIGHT if is_stored else 1
                )
                if score > best_score:
                    best, best_score = value, score
        if best is None:
            raise Unsupported(
                "this instruction needs more registers than the kernel may have", inst.line
            )
        return best
