"""The instructions that wait: reading their counts, and writing as few of them as possible."""

from __future__ import annotations

from typing import Final

from wavesmith.ir.core import NO_DEFS, Block, Inst
from wavesmith.ir.op import BRANCH, Op
from wavesmith.ir.operands import NULL, Imm, Source, Use
from wavesmith.isa import fields
from wavesmith.isa.counters import NO_WAIT, Counters
from wavesmith.isa.fields import Packing
from wavesmith.isa.table import opcodes
from wavesmith.isa.target import Target

# A soft wait is the compiler's own request that some kinds of event be over. It is an s_waitcnt
# for everything, with a bit for each of those kinds under this key of its mods. Wait insertion
# replaces it with the least that does the job.
SOFT: Final = "soft"
# Two more keys of a soft wait. A mark closes a batch of asynchronous loads to LDS, and a wait for
# marks lets no more than that many batches stay pending.
MARK: Final = "mark"
MARKS_LEFT: Final = "marks_left"


def soft_wait(kinds: int, target: Target, line: int = 0) -> Inst:
    return Inst(opcodes(target)["s_waitcnt"], NO_DEFS, [Imm(0, 16)], {SOFT: kinds}, line)


def async_mark(target: Target, line: int) -> Inst:
    mark = soft_wait(0, target, line)
    mark.mods[MARK] = 1
    return mark


def async_wait(batches: int, target: Target, line: int) -> Inst:
    wait = soft_wait(0, target, line)
    wait.mods[MARKS_LEFT] = batches
    return wait


def block_end(block: Block) -> int:
    """The position of the branches that end a block, or its length. A call is not one of them."""
    end = len(block.insts)
    while end and block.insts[end - 1].op.flags & BRANCH and not block.insts[end - 1].defs:
        end -= 1
    return end


class WaitInstructions:
    """Translates between a target's wait instructions and lists of counts, by counter."""

    def __init__(self, target: Target, counters: Counters) -> None:
        self.table = opcodes(target)
        self.names = [counter.name for counter in counters.counters]
        self.maxima = [counter.maximum for counter in counters.counters]
        self.is_split = target.has("split_counters")
        self.prefix = "s_wait_" if self.is_split else "s_waitcnt_"  # then one counter's name
        self.packed: dict[str, Packing] = {"s_waitcnt": fields.waitcnt(target)}
        if self.is_split:
            self.packed = {
                "s_wait_loadcnt_dscnt": fields.LOADCNT_DSCNT,
                "s_wait_storecnt_dscnt": fields.STORECNT_DSCNT,
            }
        self._written: dict[int, list[Inst]] = {}

    def is_wait(self, op: Op) -> bool:
        name = op.name
        if name in self.packed or name == "s_waitcnt" or name == "s_wait_idle":
            return True
        return name.startswith(self.prefix) and name[len(self.prefix) :] in self.names

    def read(self, inst: Inst) -> list[int]:
        """The counts of a wait. One that takes its count from a register promises nothing."""
        name = inst.op.name
        counts = [NO_WAIT] * len(self.names)
        if self.waits_for_all(inst):
            return [0] * len(self.names)
        count = inst.srcs[-1]
        if not isinstance(count, Imm) or self.uses_register(inst):
            return counts
        if name in self.packed:
            values = self.packed[name].unpack(count.bits)
        else:
            values = {name[len(self.prefix) :]: count.bits}
        for counter, value in values.items():
            index = self.names.index(counter)
            if value < self.maxima[index]:
                counts[index] = value
        return counts

    def waits_for_all(self, inst: Inst) -> bool:
        """With split counters, s_waitcnt is another name for s_wait_idle."""
        return inst.op.name == "s_wait_idle" or (self.is_split and inst.op.name == "s_waitcnt")

    def uses_register(self, inst: Inst) -> bool:
        return any(isinstance(source, Use) and source.reg != NULL for source in inst.srcs)

    def write(self, counts: list[int], line: int) -> list[Inst]:
        key = 0
        for count in counts:
            key = key << 8 | count
        models = self._written.get(key)
        if models is None:
            models = self._written[key] = self._spell(counts)
        return [Inst(model.op, NO_DEFS, model.srcs, line=line) for model in models]

    def _spell(self, counts: list[int]) -> list[Inst]:
        left = {self.names[index]: count for index, count in enumerate(counts) if count != NO_WAIT}
        insts: list[Inst] = []
        for name, packing in self.packed.items():
            held = [counter for counter in packing.fields if counter in left]
            if len(held) >= (2 if self.is_split else 1):
                bits = packing.pack({counter: left.pop(counter) for counter in held})
                insts.append(Inst(self.table[name], NO_DEFS, [Imm(bits, 16)]))
        for counter, count in left.items():
            sources: list[Source] = [] if self.is_split else [Use(NULL)]
            sources.append(Imm(count, 16))
            insts.append(Inst(self.table[self.prefix + counter], NO_DEFS, sources))
        return insts
