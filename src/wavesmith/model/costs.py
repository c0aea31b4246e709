"""What instructions cost under a scheduling model, in clock cycles.

This is the dynamic check: asking about an instruction that the model does not cover, or about a
definition without a write, raises Unsupported. There is no default latency.
"""

from __future__ import annotations

from typing import Final

from wavesmith.errors import Unsupported
from wavesmith.ir.core import Inst
from wavesmith.ir.kernel import PinnedOp
from wavesmith.ir.op import DOUBLE, EXPORT, IMAGE, LDS_DMA, MFMA, WMMA
from wavesmith.isa.facts import mfma_class, mfma_passes
from wavesmith.isa.layout import MachineOp, machine
from wavesmith.model.resolve import NO_DATA, Description, Instruction, Resolver, Rule

# What `unsupported_features` can name for our targets.
FEATURE_FLAGS: Final = {
    "f64": DOUBLE,
    "mfma": MFMA,
    "wmma": WMMA,
    "images": IMAGE,
    "exports": EXPORT,
    "lds_dma": LDS_DMA,
}


class Cost:
    """One wave's instruction. The first write says what it holds; all is 0 if it has none."""

    def __init__(self) -> None:
        self.resource = 0  # an index into `Model.resources`
        self.occupancy = 0  # cycles for which it holds that resource
        self.also: list[tuple[int, int]] = []  # other resources that it holds, with their cycles
        self.issue = 0  # cycles before the same wave may issue again
        self.latency = 0  # cycles to its slowest result
        self.writes: list[str] = []  # by definition
        self.latencies: list[int] = []  # likewise
        self.reads: list[str] = []  # by source; "" or absent is a plain read


class Machine:
    """The figures that belong to no instruction, by name: `machine["lds_latency"]`."""

    def __init__(self, entries: dict[str, Description]) -> None:
        self._entries = entries

    def __getitem__(self, name: str) -> int:
        if name not in self._entries:
            raise Unsupported(f"the scheduling model lacks the machine figure {name}")
        value: int = self._entries[name]["value"]
        return value


class Model:
    def __init__(self, description: Description, wave_size: int = 0) -> None:
        self.resolver = Resolver(description)
        self.resources: list[str] = list(description.get("resources", {}))
        self.machine = Machine(description.get("machine", {}))
        self.wave_size = wave_size
        self._reads: dict[str, Description] = description.get("reads", {})
        self._costs: dict[str, Cost] = {}

    def cost(self, inst: Inst) -> Cost:
        """Of a machine instruction or a VOPD pair, before or after registers are assigned."""
        cost = self._costs.get(inst.op.name)
        return self._first_cost(inst) if cost is None else cost

    def operand_latency(
        self, producer: Inst, def_index: int, consumer: Inst, src_index: int
    ) -> int:
        """Cycles from the producer's issue to the consumer's.

        An index past the explicit operands, or -1, stands for an implicit one.
        """
        return self.latency_between(self.cost(producer), def_index, self.cost(consumer), src_index)

    def latency_between(
        self, producer: Cost, def_index: int, consumer: Cost, src_index: int
    ) -> int:
        """The write's latency less the read's advance, and at least 0."""
        if not 0 <= def_index < len(producer.writes):
            return producer.latency
        latency = producer.latencies[def_index]
        if not 0 <= src_index < len(consumer.reads) or not consumer.reads[src_index]:
            return latency
        read = self._reads[consumer.reads[src_index]]
        if "writes" in read and producer.writes[def_index] not in read["writes"]:
            return latency
        return max(0, latency - self._figure(read["advance"]))

    def longest_read_delay(self) -> int:
        """The most cycles that a negative advance adds to a latency."""
        return max([0, *[-self._figure(read["advance"]) for read in self._reads.values()]])

    def cost_of(self, instruction: Instruction, line: int = 0) -> Cost:
        answer = self.resolver.resolve(instruction)
        if answer.status == NO_DATA:
            return Cost()
        rule = answer.rule
        fault = answer.reason if rule is None else missing_write(rule, instruction)
        if rule is None or fault:
            raise Unsupported(f"the scheduling model cannot time {instruction.name}: {fault}", line)
        cost = Cost()
        cost.reads = rule.reads
        cost.writes = rule.writes[: max(1, instruction.definitions)]
        for name in cost.writes:
            self._add_write(cost, self.resolver.writes[name])
        return cost

    def _add_write(self, cost: Cost, write: Description) -> None:
        occupancy = self._figure(write.get("occupancy", 1))
        # A wave that is wider than the unit goes through it in several parts, one after another.
        parts = max(1, self.wave_size // write["lanes"]) if "lanes" in write else 1
        latency = self._figure(write["latency"]) + (parts - 1) * occupancy
        if not cost.latencies:
            cost.resource = self.resources.index(write["resource"])
            cost.occupancy = parts * occupancy
            cost.issue = parts * self._figure(write.get("issue", 1))
            for resource, cycles in write.get("also", {}).items():
                cost.also.append((self.resources.index(resource), parts * self._figure(cycles)))
        cost.latencies.append(latency)
        cost.latency = max(cost.latency, latency)

    def _figure(self, figure: int | str) -> int:
        return self.machine[figure] if isinstance(figure, str) else figure

    def _first_cost(self, inst: Inst) -> Cost:
        op = inst.op
        real = machine(op.real if isinstance(op, PinnedOp) else op)
        if real.halves:
            cost = _pair([self.cost_of(describe(half), inst.line) for half in real.halves])
        elif real.flags & MFMA and real.layout.srcs[0].varies:  # its formats decide: not cached
            passes = mfma_passes(Inst(real, inst.defs, inst.srcs, inst.mods))
            return self.cost_of(describe(real, passes), inst.line)
        else:
            cost = self.cost_of(describe(real), inst.line)
        self._costs[op.name] = cost
        return cost


def missing_write(rule: Rule, instruction: Instruction) -> str:
    """What is wrong if the rule leaves a definition without a write, else ""."""
    if len(rule.writes) >= instruction.definitions:
        return ""
    return f"{rule.label} has no write for definition {len(rule.writes)}"


def describe(op: MachineOp, passes: int = 0) -> Instruction:
    """An opcode as the resolver sees it. An MFMA's class is its pipeline and passes."""
    group = op.facts["class"]
    if op.flags & MFMA:
        pipeline = "sparse" if op.base.startswith("v_smfmac") else mfma_class(op)
        group = f"{pipeline}_{passes or op.facts['passes']}pass"
    elif op.flags & WMMA:
        group = "WMMA"
    instruction = Instruction(op.name, group, len(op.defs))
    instruction.base = op.base
    instruction.features = [name for name, flag in FEATURE_FLAGS.items() if op.flags & flag]
    return instruction


def _pair(halves: list[Cost]) -> Cost:
    """The halves of a VOPD pair run side by side, and each has one definition."""
    cost = Cost()
    for half in halves:
        if half.occupancy > cost.occupancy:
            cost.resource, cost.occupancy, cost.also = half.resource, half.occupancy, half.also
        cost.issue = max(cost.issue, half.issue)
        cost.latency = max(cost.latency, half.latency)
        cost.writes += half.writes
        cost.latencies += half.latencies
    return cost
