"""Wait for each memory result before it is needed.

The instructions become plain steps (`waits.describe`), the planner says where to wait and for how
much (`waits.plan`), and here those waits join the code. Waits that end up side by side become one.
A hand-written wait stays, and may only get stricter; a soft wait becomes the least that is enough.

Requires: physical registers, final instruction order, `preds` and `succs`.
Ensures:  no instruction reads or overwrites a register that a memory instruction has yet to write
          or read; LDS-DMA and scalar loads are over before an access that may overlap them.
"""

from __future__ import annotations

from wavesmith.ir.core import NO_DEFS, Block, Function, Inst
from wavesmith.ir.op import EFFECTS, SMEM, STORES
from wavesmith.ir.operands import Imm
from wavesmith.isa import counters as events
from wavesmith.isa.counters import NO_WAIT, Counters, counters_of
from wavesmith.isa.table import opcodes
from wavesmith.isa.target import Target
from wavesmith.isa.wait_instructions import SOFT, block_end
from wavesmith.waits.describe import Describer, idle_step, vocabulary_of
from wavesmith.waits.plan import plan_waits
from wavesmith.waits.steps import FIRST_EVENT, Node, Reason, Step, Wait


def insert_waits(function: Function, target: Target) -> None:
    Plan(function, target, counters_of(target), hoist=True).apply()


class Plan:
    """The waits that a function lacks.

    `waits[b]` has those of block `b`. Their positions, and their reasons', count steps, and
    `places[b]` has the position of the instruction that each step stands for or comes before.
    With `scalars_are_constant`, no store overlaps a scalar load that has no `access`.
    """

    def __init__(
        self,
        function: Function,
        target: Target,
        counters: Counters,
        hoist: bool = False,
        scalars_are_constant: bool = False,
    ) -> None:
        self.function = function
        self.target = target
        self.counters = counters
        self.vocabulary = vocabulary_of(target, counters)
        self.describer = Describer(self.vocabulary, scalars_are_constant)
        self.places: list[list[int]] = []
        self._with_soft_waits: dict[Block, None] = {}
        self._index = {block: index for index, block in enumerate(function.blocks)}
        nodes = [self._node(block) for block in function.blocks]
        self.describer.finish()
        self.waits = plan_waits(nodes, counters, hoist)

    def cause(self, reason: Reason) -> Inst | None:
        """The instruction that a wait is for, unless that is in a caller or a callee."""
        places = self.places[reason.node]
        place = places[reason.position]
        stands_for_one = place < places[reason.position + 1]
        return self.function.blocks[reason.node].insts[place] if stands_for_one else None

    def _node(self, block: Block) -> Node:
        steps: list[Step] = []
        places: list[int] = []
        if not self.function.is_kernel and block is self.function.blocks[0]:
            steps += [self._unknown_events(), self._drain()]
            places += [0, 0]
        end = block_end(block)
        for position in range(end):
            inst = block.insts[position]
            kind = self.vocabulary.kind(inst.op)
            steps.append(self.describer.step(inst, kind))
            places.append(position)
            if kind.is_wait and SOFT in inst.mods:
                self._with_soft_waits[block] = None
            elif kind.is_call or kind.awaits_after:
                steps.append(self._after(kind.is_call, kind.awaits_after))
                places.append(position + 1)
        if end < len(block.insts):
            steps.append(self._branches(block, end))
            places.append(end)
        places.append(len(block.insts))
        self.places.append(places)
        successors = [self._index[successor] for successor in block.succs]
        return Node(steps, successors, end < len(block.insts))

    def _branches(self, block: Block, end: int) -> Step:
        """One step for all the branches, so that no wait lands between them."""
        returns = not block.succs and block.insts[-1].op.name.startswith("s_setpc")
        step = self._drain() if returns else idle_step()
        for inst in block.insts[end:]:
            step.reads = step.reads + self.describer.step(inst, self.vocabulary.kind(inst.op)).reads
        return step

    def _after(self, is_call: bool, awaits: list[int]) -> Step:
        step = idle_step()
        step.awaits = awaits
        if is_call and self._store_counter() >= 0:
            step.events = [events.STORE]
        return step

    def _unknown_events(self) -> Step:
        """A caller may have left anything pending."""
        step = idle_step()
        step.events = [counter.events[0] for counter in self.counters.counters]
        return step

    def _drain(self) -> Step:
        """Functions start and end with nothing pending, but for stores that count apart."""
        step = idle_step()
        apart = self._store_counter()
        kinds = [kind for kind in range(events.EVENTS) if self.counters.counter_of[kind] != apart]
        step.awaits = [FIRST_EVENT + kind for kind in kinds]
        return step

    def _store_counter(self) -> int:
        counter_of = self.counters.counter_of
        return (
            -1 if counter_of[events.STORE] == counter_of[events.LOAD] else counter_of[events.STORE]
        )

    def apply(self) -> None:
        for index, block in enumerate(self.function.blocks):
            if self.waits[index]:
                block.insts = self._with_waits(block.insts, self.waits[index], self.places[index])
        for block in self._with_soft_waits:
            block.insts = [inst for inst in block.insts if not (inst.mods and SOFT in inst.mods)]
        if self.describer.has_scalar_stores:
            _write_back_scalar_cache(self.function, self.target)
        if self.describer.raised >> events.GDS_SOURCE & 1:
            _keep_gds_from_the_end(self.function, self.target)

    def _with_waits(self, insts: list[Inst], waits: list[Wait], places: list[int]) -> list[Inst]:
        out: list[Inst] = []
        copied = 0
        taken = 0
        while taken < len(waits):
            start = end = places[waits[taken].position]
            while start > copied and self._merges(insts[start - 1]):
                start -= 1
            while end < len(insts) and self._merges(insts[end]):
                end += 1
            first = taken
            while taken < len(waits) and places[waits[taken].position] <= end:
                taken += 1
            out += insts[copied:start]
            written = [inst for inst in insts[start:end] if SOFT not in inst.mods]
            line = insts[min(end, len(insts) - 1)].line if insts else 0
            out += self._merged(written, waits[first:taken], line)
            copied = end
        return out + insts[copied:]

    def _merges(self, inst: Inst) -> bool:
        """Whether this is a wait that another can stand in for."""
        waits = self.vocabulary.waits
        if not inst.op.flags & EFFECTS or not self.vocabulary.kind(inst.op).is_wait:
            return False
        return SOFT in inst.mods or not (waits.waits_for_all(inst) or waits.uses_register(inst))

    def _merged(self, written: list[Inst], planned: list[Wait], line: int) -> list[Inst]:
        spelling = self.vocabulary.waits
        if not written and len(planned) == 1:
            return spelling.write(planned[0].counts, line)
        lists = [spelling.read(inst) for inst in written] + [wait.counts for wait in planned]
        counts = [NO_WAIT] * len(self.counters.counters)
        for other in lists:
            counts = [min(count, other[index]) for index, count in enumerate(counts)]
        return spelling.write(counts, written[0].line if written else line)


def _write_back_scalar_cache(function: Function, target: Target) -> None:
    """Scalar stores stay in the cache, from which nothing writes them back once the wave ends."""
    write_back = opcodes(target)["s_dcache_wb"]
    for block in function.blocks:
        if not block.insts or not block.insts[-1].op.name.startswith("s_endpgm"):
            continue
        is_clean = False
        for inst in block.insts:
            is_store = inst.op.flags & (SMEM | STORES) == SMEM | STORES
            is_clean = inst.op is write_back or (is_clean and not is_store)
        if not is_clean:
            block.insts.insert(-1, Inst(write_back, NO_DEFS, [], line=block.insts[-1].line))


def _keep_gds_from_the_end(function: Function, target: Target) -> None:
    """Something other than s_endpgm follows the wait after GWS (CDNA3 §11.4)."""
    is_too_soon = False
    for block in function.blocks:
        out: list[Inst] = []
        for inst in block.insts:
            name = inst.op.name
            if is_too_soon and name.startswith("s_endpgm"):
                out.append(Inst(opcodes(target)["s_nop"], NO_DEFS, [Imm(0, 16)], line=inst.line))
            is_too_soon = name.startswith(events.ALWAYS_GDS) or (is_too_soon and "s_wait" in name)
            out.append(inst)
        block.insts = out
