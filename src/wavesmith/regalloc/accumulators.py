"""Move matrix accumulators to the AGPRs, when the VGPRs cannot hold everything.

A web is the dwords that matrix instructions and phis pass on to each other. Webs that other
instructions touch least go first, since each such touch becomes a copy.
"""

from __future__ import annotations

from wavesmith.ir import generic as g
from wavesmith.ir.core import ACCUMULATOR, VECTOR, Block, Inst, Temp, define
from wavesmith.ir.kernel import KernelFunction
from wavesmith.ir.liveness import Liveness
from wavesmith.ir.op import AGPR, MFMA
from wavesmith.ir.operands import Source
from wavesmith.isa.table import opcodes
from wavesmith.isa.target import Target


def choose_accumulators(kernel: KernelFunction, target: Target, vgprs: int, agprs: int) -> bool:
    """Says whether any value is now in an AGPR, or has to be for inline assembly."""
    matrix = [i for block in kernel.blocks for i in block.insts if i.op.flags & MFMA]
    if matrix and _peak(kernel, VECTOR) > vgprs:
        _move_webs(kernel, target, matrix, vgprs, agprs)
    return any(r.bank == ACCUMULATOR for b in kernel.blocks for i in b.insts for r in i.results)


def _peak(kernel: KernelFunction, bank: int) -> int:
    liveness = Liveness(kernel, bank)
    return max([liveness.peak(block) for block in kernel.blocks])


class _Webs:
    def __init__(self) -> None:
        self.parents: dict[Temp, Temp] = {}

    def root(self, value: Temp) -> Temp:
        root = self.parents.setdefault(value, value)
        while self.parents[root] is not root:
            self.parents[root] = self.parents[self.parents[root]]
            root = self.parents[root]
        return root

    def join(self, a: Temp, b: Temp) -> None:
        self.parents[self.root(b)] = self.root(a)


def _addend(inst: Inst) -> int:
    return inst.op.source_index("src2") if inst.op.flags & MFMA else -1


def _passes_on(inst: Inst) -> bool:
    return inst.op is g.PHI or inst.op.flags & MFMA != 0


def _find_webs(kernel: KernelFunction, matrix: list[Inst]) -> list[list[Temp]]:
    webs = _Webs()
    phis = [phi for block in kernel.blocks for phi in block.phis if phi.results[0].bank == VECTOR]
    for inst in matrix + phis:
        parts = inst.results[0].parts
        for src in inst.srcs if inst.op is g.PHI else [inst.srcs[_addend(inst)]]:
            if isinstance(src, Temp):
                parts = parts + [part for part in src.parts if _passes_on(part.inst)]
        for part in parts:
            webs.join(parts[0], part)
    members: dict[Temp, list[Temp]] = {webs.root(inst.results[0].parts[0]): [] for inst in matrix}
    for value in webs.parents:
        if webs.root(value) in members:
            members[webs.root(value)].append(value)
    return list(members.values())


def _copy_costs(kernel: KernelFunction, webs: list[list[Temp]]) -> list[int]:
    number_of = {value: number for number, web in enumerate(webs) for value in web}
    costs = [0] * len(webs)
    for block in kernel.blocks:
        for inst in block.insts:
            for index, src in enumerate(inst.srcs):
                is_addend = index == _addend(inst)
                for part in src.parts if isinstance(src, Temp) else []:
                    if is_addend != (part in number_of):
                        costs[number_of[inst.results[0].parts[0] if is_addend else part]] += (
                            8 ** block.depth()
                        )
    return costs


def _move_webs(
    kernel: KernelFunction, target: Target, matrix: list[Inst], vgprs: int, agprs: int
) -> None:
    webs = _find_webs(kernel, matrix)
    costs = _copy_costs(kernel, webs)
    order = sorted(range(len(webs)), key=costs.__getitem__)
    # The fewest webs that relieve the VGPRs, by bisection; fewer still if the AGPRs overflow.
    low, high = 0, len(order)
    while low < high:
        count = (low + high + 1) // 2
        _set_banks(kernel, [webs[number] for number in order], count - 1)
        is_enough = _peak(kernel, VECTOR) + len(matrix[0].results[0].parts) <= vgprs
        _set_banks(kernel, [webs[number] for number in order], count)
        if is_enough or _peak(kernel, ACCUMULATOR) > agprs:
            high = count - 1
        else:
            low = count
    _set_banks(kernel, [webs[number] for number in order], low)
    for block in kernel.blocks:
        _insert_copies(kernel, target, block)


def _set_banks(kernel: KernelFunction, webs: list[list[Temp]], count: int) -> None:
    """An operand of mixed parts takes the bank of its first, which is good enough to count by."""
    for number, web in enumerate(webs):
        for value in web:
            value.bank = ACCUMULATOR if number < count else VECTOR
    for block in kernel.blocks:
        for inst in block.insts:
            for operand in inst.srcs + list(inst.results):
                if isinstance(operand, Temp):
                    operand.bank = operand.parts[0].bank


def _insert_copies(kernel: KernelFunction, target: Target, block: Block) -> None:
    insts: list[Inst] = []
    for inst in block.insts:
        if inst is block.insts[-1]:
            for succ in block.succs:
                for phi in succ.phis:
                    place = succ.preds.index(block)
                    phi.srcs[place] = _in_bank(
                        kernel, target, phi.srcs[place], phi.results[0].bank, insts
                    )
        for index, src in enumerate(inst.srcs):
            if isinstance(src, Temp) and src.bank in (VECTOR, ACCUMULATOR):
                bank = src.bank if inst.op.srcs[index].accepts == AGPR else VECTOR
                if index == _addend(inst):
                    bank = inst.results[0].bank
                inst.srcs[index] = _in_bank(kernel, target, src, bank, insts)
        insts.append(inst)
    block.insts = insts


def _in_bank(
    kernel: KernelFunction, target: Target, src: Source, bank: int, insts: list[Inst]
) -> Source:
    if not isinstance(src, Temp) or all(part.bank == bank for part in src.parts):
        return src
    op = opcodes(target)["v_accvgpr_read_b32_e64" if bank == VECTOR else "v_accvgpr_write_b32_e64"]
    parts = list(src.parts)
    for index, part in enumerate(parts):
        if part.bank != bank:
            parts[index] = kernel.new_dword(bank)
            insts.append(define(op, parts[index], [part], part.inst.line))
    return kernel.join(parts)
