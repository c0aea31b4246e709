"""Evaluate a kernel lane by lane, and refuse it if its result is not the only right one.

Every lane has its own variables and its own place in the code. The lanes at the earliest block
go first, which brings diverged lanes together again as a GPU does; only barriers and cross-lane
operations can tell.
"""

import functools
from dataclasses import dataclass, field

from .arithmetic import flag_holds, lane_function
from .floats import is_nan, is_signalling
from .memory import MEMORY_OPERATIONS, Allocation
from .model import (
    Block,
    Function,
    Global,
    Kernel,
    Node,
    Pointer,
    Undefined,
    scalar_of,
    zero,
)

BLOCK_LIMIT = 5000  # visits for one workgroup
GUARDS = {"settle": is_nan, "llvm.canonicalize": is_signalling}  # and what each guards against


@dataclass
class Outcome:
    buffers: dict[str, bytes] = field(default_factory=dict)  # by parameter, after the run
    broken_flags: set[tuple[Node, str]] = field(default_factory=set)
    needed_guards: set[Node] = field(default_factory=set)


def _dpp_source(lane: int, control: int) -> int | None:
    """The lane that a DPP control reads, or None past the edge of the row."""
    row, place = lane & ~15, lane & 15
    if control < 0x100:  # quad_perm
        return lane & ~3 | control >> 2 * (lane & 3) & 3
    if control == 0x140:  # row_mirror
        return row + 15 - place
    kind, step = control & ~15, control & 15
    source = {0x100: place + step, 0x110: place - step, 0x120: (place - step) % 16}[kind]
    return row + source if 0 <= source < 16 else None


def _across_lanes(op: str, wave: dict[int, tuple], lane: int):
    """One lane's result, given the operands of its wave's active lanes."""

    def operand(source: int, index: int):
        if source not in wave:
            raise Undefined("an inactive lane is read")
        return wave[source][index]

    if op == "ballot":
        return sum(args[0] << other for other, args in wave.items())
    if op == "readfirstlane":
        return operand(min(wave), 0)
    if op == "readlane":
        if len({args[1] for args in wave.values()}) > 1:
            raise Undefined("readlane's lane is not uniform")
        return operand(wave[lane][1], 0)
    if op == "ds.bpermute":
        return operand(wave[lane][0] // 4, 1)
    if op.startswith("mbcnt"):
        mask, start = wave[lane]
        below = (1 << lane) - 1 >> (32 if op == "mbcnt.hi" else 0)
        return ((mask & below).bit_count() + start) % 2**32
    old, _, control, row_mask, bank_mask, bound_ctrl = wave[lane]
    if not (row_mask >> lane // 16 & 1 and bank_mask >> lane // 4 % 4 & 1):
        return old
    source = _dpp_source(lane, control)
    return operand(source, 1) if source is not None else 0 if bound_ctrl else old


class _Workgroup:
    def __init__(self, kernel: Kernel, index: int, outcome: Outcome) -> None:
        self.kernel = kernel
        self.index = index
        self.outcome = outcome
        self.globals: dict[Global, Allocation] = {}
        self.visits = 0

    def call(self, function: Function, lanes: list[int], arguments: list[tuple]) -> list:
        frames = {
            lane: dict(zip(function.parameters, values, strict=True))
            for lane, values in zip(lanes, arguments, strict=True)
        }
        waiting = {function.blocks[0]: list(lanes)}
        results = {}
        while waiting:
            block = min(waiting, key=function.blocks.index)
            here = {lane: frames[lane] for lane in sorted(waiting.pop(block))}
            for lane, selector in zip(here, self.run_block(block, here), strict=True):
                if not block.targets:
                    results[lane] = selector
                    continue
                chosen = block.cases.index(selector) + 1 if selector in block.cases else 0
                waiting.setdefault(block.targets[chosen], []).append(lane)
        return [results[lane] for lane in lanes]

    def run_block(self, block: Block, frames: dict[int, dict]) -> list:
        """Each lane's selector."""
        self.visits += 1
        if self.visits > BLOCK_LIMIT:
            raise Undefined("the kernel does not end")
        for statement in block.statements:
            values = self.evaluate(statement.value, frames, {})
            for frame, value in zip(frames.values(), values, strict=True):
                frame[statement.target] = value
        return self.evaluate(block.selector, frames, {}) if block.selector else [None] * len(frames)

    def evaluate(self, node: Node, frames: dict[int, dict], known: dict[Node, list]) -> list:
        """The node's value in each lane."""
        if node not in known:
            operands = [self.evaluate(arg, frames, known) for arg in node.args]
            rows = list(zip(*operands, strict=True)) or [()] * len(frames)
            known[node] = self.operate(node, frames, rows)
            self.take_notes(node, rows, known[node])
        return known[node]

    def operate(self, node: Node, frames: dict[int, dict], rows: list[tuple]) -> list:
        op = node.op
        if op == "const":
            return [node.detail] * len(rows)
        if op == "read":
            initial = zero(node.type)
            return [frame.get(node.detail, initial) for frame in frames.values()]
        if op == "address":
            variable = node.detail
            if variable not in self.globals:
                self.globals[variable] = Allocation(variable.size_bytes, variable.data)
            return [(self.globals[variable], 0)] * len(rows)
        if op == "alloca":
            length, element, _ = node.detail
            return [(Allocation(length * element.bits // 8), 0) for _ in rows]
        if op == "fence":
            return [None] * len(rows)
        if op == "call":
            return self.call(node.detail, list(frames), rows)
        if op in MEMORY_OPERATIONS:
            return [MEMORY_OPERATIONS[op](node, *row) for row in rows]
        if op.startswith("llvm.amdgcn."):
            return self.gpu_operation(op.removeprefix("llvm.amdgcn."), list(frames), rows)
        function = functools.cache(lane_function(node))  # lanes often have equal operands
        return [function(*row) for row in rows]

    def gpu_operation(self, op: str, lanes: list[int], rows: list[tuple]) -> list:
        width, height, _ = self.kernel.group
        if op == "s.barrier":
            if len(lanes) < self.kernel.group_size:
                raise Undefined("a barrier is divergent")
            return [None] * len(lanes)
        if op == "workgroup.id.x":
            return [self.index] * len(lanes)
        if op.startswith("workitem.id."):
            ids = [(n % width, n // width % height, n // width // height) for n in lanes]
            return [each["xyz".index(op[-1])] for each in ids]
        size = self.kernel.wave_size
        waves: dict[int, dict[int, tuple]] = {}
        for lane, row in zip(lanes, rows, strict=True):
            waves.setdefault(lane // size, {})[lane % size] = row
        return [_across_lanes(op, waves[lane // size], lane % size) for lane in lanes]

    def take_notes(self, node: Node, rows: list[tuple], results: list) -> None:
        for flag in node.flags:
            pairs = zip(results, rows, strict=True)
            if not all(flag_holds(node, flag, result, *row) for result, row in pairs):
                self.outcome.broken_flags.add((node, flag))
        if node.op in GUARDS:
            elements = {x for (v,) in rows for x in (v if isinstance(v, tuple) else (v,))}
            if any(GUARDS[node.op](scalar_of(node.type), bits) for bits in elements):
                self.outcome.needed_guards.add(node)


def evaluate(kernel: Kernel) -> Outcome:
    """Run the kernel. A flag that does not hold is noted; any other fault raises Undefined."""
    outcome = Outcome()
    buffers, values = {}, []
    for parameter, value in zip(kernel.main.parameters, kernel.arguments, strict=True):
        if isinstance(parameter.type, Pointer):
            buffers[parameter.name] = Allocation(len(value), value)
            value = (buffers[parameter.name], 0)
        values.append(value)
    lanes = list(range(kernel.group_size))
    for index in range(kernel.groups):
        _Workgroup(kernel, index, outcome).call(kernel.main, lanes, [tuple(values)] * len(lanes))
    outcome.buffers = {name: bytes(buffer.data) for name, buffer in buffers.items()}
    return outcome
