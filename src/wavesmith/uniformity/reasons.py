"""The analysis, with a note of what first made each instruction diverge."""

from __future__ import annotations

from wavesmith.ir import generic as g
from wavesmith.ir.core import Block, Function, Inst, Loop, Temp
from wavesmith.uniformity.divergence import Divergence, has_a_choice, is_always_uniform


class Reason:
    """`value` alone: it is read. `branch` alone: this is its join. All three: `value` is read
    after `loop`, which `branch` makes lanes leave on different trips. None: divergence starts here.
    """

    def __init__(
        self, value: Temp | None = None, branch: Inst | None = None, loop: Loop | None = None
    ) -> None:
        self.value = value
        self.branch = branch
        self.loop = loop

    def earlier(self) -> Inst | None:
        """The next instruction on the way to where divergence starts."""
        return self.branch or (None if self.value is None else self.value.inst)


class Reasons(Divergence):
    def __init__(self, function: Function, ids: dict[Temp, int]) -> None:
        super().__init__(function, ids)
        self.reasons: dict[Inst, Reason] = {}  # of every divergent instruction and branch
        self._homes = {inst: block for block in self.blocks for inst in block.phis + block.insts}
        self._joined_by: dict[Block, Inst] = {}
        self._split_by: dict[Loop, Inst] = {}

    def run(self) -> None:
        super().run()
        for value, bits in self.varying.items():
            if bits:
                sources = [src for src in value.inst.srcs if isinstance(src, Temp)]
                varied = [src for src in sources if self.varying.get(src, 0)]
                self.reasons[value.inst] = Reason(varied[0] if varied else None)

    def join(self, block: Block, branch: Block) -> None:
        self._joined_by[block] = branch.insts[-1]
        super().join(block, branch)

    def split(self, loop: Loop, branch: Block) -> None:
        self._split_by[loop] = branch.insts[-1]
        super().split(loop, branch)

    def give(self, inst: Inst) -> None:
        if inst not in self.reasons and not is_always_uniform(inst, 0):
            self.reasons[inst] = self._find_reason(inst)
        super().give(inst)

    def _find_reason(self, inst: Inst) -> Reason:
        """Only what is known already counts, so no chain of reasons goes round in a circle."""
        if inst.flags & g.PER_LANE:
            return Reason()
        block = self._homes[inst]
        sources = [src for src in inst.srcs if isinstance(src, Temp)]
        for source in sources:
            if source.divergent:
                return Reason(source)
        for source in sources:
            loop = self.left_apart(source, block)
            if loop is not None:
                return Reason(source, self._split_by[loop], loop)
        if inst.op is g.PHI and block in self._joined_by and has_a_choice(inst):
            return Reason(branch=self._joined_by[block])
        return Reason(next(source for source in sources if self.varying.get(source, 0)))
