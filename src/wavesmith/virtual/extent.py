"""Find the code of each kernel that has virtual registers, and refuse what cannot be allocated.

A kernel's code runs from its label to the last instruction that it can reach. All of it is
replaced, so it may hold nothing but instructions and alignment.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from typing import Final

from wavesmith.assembler.kernels import Descriptor
from wavesmith.assembler.source import Statement
from wavesmith.errors import Error, InputError, Unsupported
from wavesmith.ir import generic as g
from wavesmith.ir.op import BRANCH
from wavesmith.virtual.draft import Draft, Written

END: Final = "s_endpgm"
JUMP: Final = "s_branch"
# Each conditional branch: the condition, and whether it is taken when that holds.
CONDITIONS: Final = {
    "s_cbranch_scc1": (g.IF_SCC, True),
    "s_cbranch_scc0": (g.IF_SCC, False),
    "s_cbranch_execnz": (g.IF_EXEC, True),
    "s_cbranch_execz": (g.IF_EXEC, False),
    "s_cbranch_vccnz": (g.IF_VCC, True),
    "s_cbranch_vccz": (g.IF_VCC, False),
}
_INDEXED: Final = ("v_movrel", "v_swaprel", "s_movrel", "s_set_gpr_idx")
_ALIGNMENT: Final = re.compile(r"\.(?:p2|b)?align\b", re.IGNORECASE)


class Extent:
    """The numbers here are places in `Draft.written`."""

    def __init__(self, descriptor: Descriptor, first: int) -> None:
        self.descriptor = descriptor
        self.name = descriptor.entry.name
        self.first = first
        self.end = first
        self.reached: set[int] = set()
        self.goals: dict[int, int] = {}  # of each branch
        self.fault: Error | None = None  # matters only if the kernel turns out to be virtual


def find_extents(draft: Draft) -> list[Extent]:
    extents: list[Extent] = []
    for descriptor in draft.kernels.descriptors:
        if descriptor.entry in draft.places:
            extents.append(_trace(draft, Extent(descriptor, draft.places[descriptor.entry])))
    virtual = [e for e in extents if any(draft.written[place].is_virtual for place in e.reached)]
    owners: dict[int, Extent] = {}
    for extent in virtual:
        _check_instructions(draft, extent)
        _check_bytes(draft, extent)
        owners.update(dict.fromkeys(range(extent.first, extent.end), extent))
    for extent in extents:
        shared = [place for place in extent.reached if owners.get(place, extent) is not extent]
        if shared:
            problem = f"'{extent.name}' and '{owners[min(shared)].name}' share this code"
            raise draft.blame(Unsupported(problem), draft.written[min(shared)].statement)
    for place, written in enumerate(draft.written):
        if written.is_virtual and place not in owners:
            problem = "this is in no kernel; one runs from a label that has an .amdhsa_kernel block"
            raise draft.blame(InputError(problem), written.statement)
    return virtual


def _trace(draft: Draft, extent: Extent) -> Extent:
    work = [extent.first] if extent.first < len(draft.written) else []
    while work:
        place = work.pop()
        if place not in extent.reached:
            extent.reached.add(place)
            extent.end = max(extent.end, place + 1)
            try:
                work += _successors(draft, extent, place)
            except Error as error:
                extent.fault = extent.fault or draft.blame(error, draft.written[place].statement)
    return extent


def _successors(draft: Draft, extent: Extent, place: int) -> list[int]:
    op = draft.written[place].inst.op
    if op.base == END:
        return []
    following: list[int] = []
    if op.flags & BRANCH:
        if op.base != JUMP and op.base not in CONDITIONS:
            raise Unsupported(f"a kernel with virtual registers cannot have {op.mnemonic}")
        extent.goals[place] = _goal(draft, extent, draft.written[place])
        following.append(extent.goals[place])
    if op.base != JUMP:
        if place + 1 == len(draft.written):
            raise InputError("the code runs on past this line; end it with s_endpgm")
        following.append(place + 1)
    return following


def _goal(draft: Draft, extent: Extent, branch: Written) -> int:
    if branch.operand is None:
        raise Unsupported("this distance is a number, and the code has to move; use a label")
    value = draft.symbols.resolve(branch.operand)
    symbol = value.symbol
    if symbol is not None and symbol.section is None:
        raise InputError(f"'{branch.operand.text}' is not defined")
    place = -1 if symbol is None or value.addend else draft.places.get(symbol, -1)
    if not extent.first <= place < len(draft.written):
        raise Unsupported(f"'{branch.operand.text}' is not a label within this kernel")
    return place


def _check_instructions(draft: Draft, extent: Extent) -> None:
    for written in draft.written[extent.first : extent.end]:
        op = written.inst.op
        if written.section is not extent.descriptor.entry.section:
            problem = f"the code of '{extent.name}' runs on into {written.section.name}"
            raise draft.blame(InputError(problem), written.statement)
        if op.name.startswith(_INDEXED):
            problem = f"{op.mnemonic} indexes registers, which the allocator may move"
            raise draft.blame(Unsupported(problem), written.statement)
    if extent.fault is not None:
        raise extent.fault


def _check_bytes(draft: Draft, extent: Extent) -> None:
    last = draft.written[extent.end - 1]
    statements = draft.output.statements[last.section]
    first = bisect_left(statements, extent.descriptor.entry.offset_bytes, key=_offset)
    for _, statement in statements[first : bisect_left(statements, last.start, key=_offset)]:
        if not statement.is_instruction and not _ALIGNMENT.search(statement.line.text):
            problem = "data cannot stand among the instructions of a kernel with virtual registers"
            raise draft.blame(Unsupported(problem), statement)


def _offset(entry: tuple[int, Statement]) -> int:
    return entry[0]
