"""A routine as the views see it: numbered instructions, sorted into kinds, in blocks and loops.

Everywhere in a report, an instruction is its position in this numbering.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from itertools import accumulate

from wavesmith.checker.flow import Flow
from wavesmith.checker.spelling import WAIT_OPCODES
from wavesmith.codeobject.routines import Routine
from wavesmith.ir import op as flags
from wavesmith.ir.cfg import reverse_postorder
from wavesmith.ir.core import Block, Function, Inst
from wavesmith.ir.op import Op
from wavesmith.ir.operands import Use
from wavesmith.isa.printer import format_inst

KINDS = {
    "vector": "vector ALU",
    "matrix": "matrix",
    "scalar": "scalar ALU",
    "memory": "memory",
    "lds": "LDS",
    "scratch": "scratch",
    "move": "moves",
    "wait": "waits and nops",
    "branch": "branches",
}
_BY_NAME = {
    "move": ("v_mov_b", "s_mov_b", "s_movk_", "v_accvgpr", "v_swap", "v_pk_mov", "v_readlane")
    + ("v_writelane",),
    "wait": (*WAIT_OPCODES, "s_nop", "v_nop", "s_delay_alu", "s_clause", "s_barrier", "s_sleep"),
}
_BY_FLAGS = {
    "matrix": flags.MFMA | flags.WMMA,
    "scratch": flags.SCRATCH,
    "memory": flags.VMEM | flags.SMEM | flags.EXPORT,
    "lds": flags.DS | flags.LDS_DIRECT,
    "branch": flags.BRANCH,
    "vector": flags.VALU,
}


@dataclass
class Span:
    """A basic block: the instructions from `start` up to `end`. `depth` counts loops."""

    name: str
    start: int
    end: int
    successors: list[int]
    depth: int = 0


@dataclass
class Loop:
    """It lies between the instructions `start` and `end`. `blocks` has its inner loops' too."""

    start: int
    end: int
    depth: int
    blocks: list[int]


class Code:
    def __init__(self, routine: Routine, is_callee: bool, has_scratch: bool) -> None:
        self.routine = routine
        self.target = routine.target
        self.flow = Flow(routine.code, routine.target, is_callee)
        self.insts = [step.inst for step in self.flow.steps]
        self.addresses = [routine.section.address + inst.offset_bytes for inst in self.insts]
        self.texts = [format_inst(inst, self.target) for inst in self.insts]
        kinds = {op: _kind(op) for op in {inst.op for inst in self.insts}}
        self.kinds = [kinds[inst.op] for inst in self.insts]
        if has_scratch and not self.target.has("architected_flat_scratch"):
            for at, inst in enumerate(self.insts):
                self.kinds[at] = "scratch" if _uses_scratch_buffer(inst) else self.kinds[at]
        self.blocks = _spans(routine.code)
        self.loops = _find_loops(self.blocks)
        self.depths = [b.depth for b in self.blocks for _ in range(b.start, b.end)]

    def body(self, loop: Loop) -> list[int]:
        spans = [self.blocks[index] for index in loop.blocks]
        return [at for span in spans for at in range(span.start, span.end)]

    def mix(self, positions: list[int]) -> dict[str, int]:
        counts = Counter([self.kinds[at] for at in positions])
        return {kind: counts[kind] for kind in KINDS if counts[kind]}


def _kind(op: Op) -> str:
    for kind, starts in _BY_NAME.items():
        if op.base.startswith(starts):
            return kind
    return next((kind for kind, wanted in _BY_FLAGS.items() if op.flags & wanted), "scalar")


def _uses_scratch_buffer(inst: Inst) -> bool:
    """LLVM's calling convention keeps that buffer's descriptor in s[0:3]."""
    descriptors = [src.reg for src in inst.srcs if isinstance(src, Use) and src.size == 4]
    return bool(inst.op.flags & flags.BUFFER) and 0 in descriptors


def _spans(function: Function) -> list[Span]:
    numbers = {block: number for number, block in enumerate(function.blocks)}
    ends = accumulate(len(block.insts) for block in function.blocks)
    return [
        Span(block.name, end - len(block.insts), end, [numbers[succ] for succ in block.succs])
        for block, end in zip(function.blocks, ends, strict=True)
    ]


def _find_loops(spans: list[Span]) -> list[Loop]:
    """A loop is what leads back to a header without passing anything that is ordered before it.

    In reverse postorder, that gives the natural loops, and a loop for each irreducible cycle.
    """
    nodes = {Block(""): number for number in range(len(spans))}
    graph = list(nodes)
    for node, span in zip(graph, spans, strict=True):
        node.succs = [graph[number] for number in span.successors]
    order = reverse_postorder(graph[0])
    for node in order:
        for successor in node.succs:
            successor.preds.append(node)
    loops: list[Loop] = []
    for header in order:
        if members := sorted(nodes[node] for node in _leading_back_to(header)):
            for number in members:
                spans[number].depth += 1
            start, end = spans[members[0]].start, spans[members[-1]].end
            loops.append(Loop(start, end, spans[nodes[header]].depth, members))
    return sorted(loops, key=lambda loop: loop.start)


def _leading_back_to(header: Block) -> set[Block]:
    found: set[Block] = set()
    waiting = list(header.preds)
    while waiting:
        node = waiting.pop()
        if node.index >= header.index and node not in found:
            found.add(node)
            waiting += node.preds
    return found | {header} if found else found
