"""Find the values that may differ between the active lanes of a wave.

Divergence starts at lane ids, atomics and private memory, and follows operands. It reaches the
phis where two paths from a divergent branch first meet. If lanes can leave a loop on different
trips, whatever is read after it diverges too, however uniform it is inside; a COPY in the loop
then carries each such value out, one lane at a time.

Requires: `flow.normalize`, and `Temp.block`.
Ensures:  `Temp.divergent` and `Loop.divergent`. Only a COPY is read outside a divergent loop.
"""

from __future__ import annotations

from heapq import heappop, heappush

from wavesmith.ir import generic as g
from wavesmith.ir.core import Block, Function, Inst, Loop, Temp, define
from wavesmith.ir.op import SGPR
from wavesmith.ir.operands import Imm
from wavesmith.uniformity.spread import Spread


class _Escape:
    """A read, outside a loop, of a value made in it."""

    def __init__(self, inst: Inst, index: int, block: Block) -> None:
        self.inst = inst
        self.index = index
        self.block = block


def find_divergence(function: Function) -> None:
    analysis = _Divergence(function)
    analysis.run()
    _carry_out_of_loops(function, analysis.escapes)


def is_always_uniform(inst: Inst, index: int) -> bool:
    """Whether result `index` is one scalar for the wave, as those of v_readlane are."""
    slots = inst.op.defs
    return inst.op is g.BALLOT or (
        index < len(slots) and slots[index].accepts == SGPR and slots[index].type != "mask"
    )


def _starts_divergence(inst: Inst) -> bool:
    access = inst.access
    if access is not None and (access.space == g.PRIVATE_SPACE or access.space == g.FLAT_SPACE):
        return True
    return inst.flags & g.PER_LANE != 0 or inst.op is g.ATOMIC


class _Divergence(Spread):
    def __init__(self, function: Function) -> None:
        super().__init__()
        self.blocks = function.blocks
        self.branches: dict[Inst, Block] = {}  # those not yet known to diverge
        self.escapes: dict[Loop, list[_Escape]] = {}

    def run(self) -> None:
        in_loops = False
        for block in self.blocks:
            in_loops = in_loops or block.loop is not None
            if len(block.succs) == 2:
                self.branches[block.insts[-1]] = block
            for inst in block.phis + block.insts:
                escaped = in_loops and self._note_escapes(inst, block)
                if inst.results or inst.op is g.IF:
                    self.visit(inst, escaped or _starts_divergence(inst))

    def _note_escapes(self, inst: Inst, block: Block) -> bool:
        escaped = False
        for index, src in enumerate(inst.srcs):
            if isinstance(src, Temp) and src.block is not block:
                loop = src.block.loop
                while loop is not None and not loop.holds(block):
                    reader = block.preds[index] if inst.op is g.PHI else block
                    self.escapes.setdefault(loop, []).append(_Escape(inst, index, reader))
                    escaped = escaped or loop.divergent
                    loop = loop.parent
        return escaped

    def holds(self, value: Temp) -> bool:
        return value.divergent

    def give(self, inst: Inst) -> None:
        for index, result in enumerate(inst.results):
            if not result.divergent and not is_always_uniform(inst, index):
                result.divergent = True
                self.wake(result)
        if inst.op is g.IF and inst in self.branches:
            self._find_joins(self.branches.pop(inst))

    def _find_joins(self, branch: Block) -> None:
        """Carry a label forward from each successor. A block that gets two is a join."""
        labels: dict[int, Block] = {}
        frontier: list[int] = []
        for succ in branch.succs:
            self._reach(succ, succ, labels, frontier)
        while len(frontier) > 1:
            block = self.blocks[heappop(frontier)]
            loop = block.loop
            if loop is None or block is not loop.latch:
                for succ in block.succs:
                    self._reach(succ, labels[block.index], labels, frontier)
            elif loop.holds(branch) and not loop.divergent:
                # These lanes go round again while others have left.
                loop.divergent = True
                for escape in self.escapes.get(loop, []):
                    self.queue(escape.inst)
                for inside in self.blocks[loop.header.index : loop.latch.index]:
                    for succ in inside.succs:
                        if not loop.holds(succ):
                            self._reach(succ, succ, labels, frontier)

    def _reach(
        self, block: Block, label: Block, labels: dict[int, Block], frontier: list[int]
    ) -> None:
        known = labels.get(block.index)
        if known is None:
            labels[block.index] = label
            heappush(frontier, block.index)
        elif known is not label and known is not block:
            labels[block.index] = block
            for phi in block.phis:
                self.queue(phi)


def _carry_out_of_loops(function: Function, escapes: dict[Loop, list[_Escape]]) -> None:
    """A vector register keeps the values of lanes that have left. A condition goes as 0 or 1."""
    carriers: dict[Temp, Temp] = {}
    before: dict[Inst, list[Inst]] = {}
    done: set[tuple[Inst, int]] = set()
    for loop, reads in escapes.items():
        for read in reads if loop.divergent else []:
            value = read.inst.srcs[read.index]
            if (read.inst, read.index) in done or not isinstance(value, Temp):
                continue
            done.add((read.inst, read.index))
            if value not in carriers:
                carriers[value] = _carrier(function, value, before)
            value = carriers[value]
            if read.inst.srcs[read.index].width == 1:
                reader = read.block.insts[-1] if read.inst.op is g.PHI else read.inst
                test = define(g.NE, _divergent(function, 1), [value, Imm(0)], reader.line)
                before.setdefault(reader, []).insert(0, test)
                value = test.results[0]
            read.inst.srcs[read.index] = value
    for block in function.blocks if before else []:
        block.insts = [new for inst in block.insts for new in [*before.get(inst, []), inst]]


def _carrier(function: Function, value: Temp, before: dict[Inst, list[Inst]]) -> Temp:
    last = value.block.insts[-1]
    insts = before.setdefault(last, [])
    if value.width == 1:
        insts.append(define(g.SELECT, _divergent(function, 32), [value, Imm(1), Imm(0)], last.line))
        value = insts[-1].results[0]
    insts.append(define(g.COPY, _divergent(function, value.width), [value], last.line))
    insts[-1].results[0].zeros = value.zeros
    return insts[-1].results[0]


def _divergent(function: Function, width: int) -> Temp:
    value = function.new_temp(width)
    value.divergent = True
    return value
