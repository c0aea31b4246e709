"""Decode a code object's kernels and functions into control-flow graphs.

We walk from each entry along every branch, so data between instructions and symbols of size 0 do
no harm. Far branches become edges, and whatever is called becomes a routine of its own.

Ensures: the first block is the entry, and the others are in address order from there. A short
         branch has a `Label`. A call does not end its block. Code that nothing reaches is left
         out, and every way out that we could not follow is listed in `Routine.gaps`.
"""

from __future__ import annotations

from typing import Final

from wavesmith.codeobject import elf
from wavesmith.codeobject.addresses import AddressTracker, Known, image_address
from wavesmith.codeobject.elf import Module, Section
from wavesmith.codeobject.kernel import KernelInfo
from wavesmith.errors import Error, Unsupported
from wavesmith.ir.core import Block, Function, Inst, Label
from wavesmith.ir.op import BRANCH, LABEL
from wavesmith.ir.operands import Imm, Use
from wavesmith.isa.decode import decode
from wavesmith.isa.target import Target

_RETURN_ADDRESS: Final = 30  # s[30:31], by the calling convention
_CALLS: Final = ("s_swappc_b64", "s_call_b64")
_ENDS: Final = ("s_endpgm", "s_endpgm_saved", "s_endpgm_ordered_ps_done", "s_code_end")
_JUMPS: Final = ("s_branch", "s_setpc_b64")
_SPECIAL: Final = frozenset((*_CALLS, *_ENDS, "s_getpc_b64", "s_setpc_b64"))
_MAX_VISITS_PER_DWORD: Final = 64
_NOTHING: Final[Known] = {}


class Routine:
    """A kernel or a function. An instruction's address is `section.address + offset_bytes`."""

    def __init__(self, name: str, address: int, section: Section, target: Target) -> None:
        self.name = name
        self.address = address
        self.section = section
        self.target = target
        self.code = Function(name, is_kernel=False)
        self.calls: dict[Inst, Routine] = {}  # tail calls too
        self.gaps: list[tuple[int, str]] = []  # offset in the section, and what stopped us

    def insts(self) -> list[Inst]:
        return [inst for block in self.code.blocks for inst in block.insts]


def find_routines(
    module: Module, kernels: dict[str, KernelInfo], entries: list[int] | None = None
) -> dict[str, Routine]:
    """Each address in `entries` that no other routine reaches starts one more."""
    finder = _Finder(module)
    for kernel in kernels.values():
        routine = finder.add(kernel.name, kernel.entry_address, kernel.target)
        routine.code.is_kernel = True
        if kernel.descriptor.get("user_sgpr_kernarg_preload_length"):
            finder.second_entries[routine] = kernel.target.kernarg_preload_skip_bytes
    finder.drain()
    # A symbol of size 0 may be a mere label, in the middle of something already decoded.
    for address in [*finder.ends, *finder.names, *(entries or [])]:
        if address in finder.ends or address not in finder.reached:
            finder.function_at(address, module.target, _RETURN_ADDRESS)
            finder.drain()
    return finder.routines


def label_index(inst: Inst) -> int:
    """Which source is a branch offset, or -1."""
    for index, slot in enumerate(inst.op.srcs):
        if slot.accepts & LABEL:
            return index
    return -1


def branch_target(inst: Inst, next_address: int) -> int | None:
    """Where a decoded short branch or `s_call_b64` goes."""
    index = label_index(inst)
    distance = inst.srcs[index] if index >= 0 else None
    if not isinstance(distance, Imm):
        return None
    return next_address + 4 * Imm(distance.bits & 0xFFFF, 16).signed()


class _Finder:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.tracker = AddressTracker(module)
        self.names: dict[int, str] = {}
        self.ends: dict[int, int] = {}  # of the functions that have a size, by their address
        for symbol in module.symbols:
            if symbol.kind == elf.FUNC and self.holds_code(symbol.address):
                self.names.setdefault(symbol.address, symbol.name)
                if symbol.size_bytes:
                    self.ends[symbol.address] = symbol.address + symbol.size_bytes
        self.labels = {symbol.address: symbol.name for symbol in module.symbols if symbol.section}
        self.routines: dict[str, Routine] = {}
        self.by_address: dict[int, Routine] = {}
        self.second_entries: dict[Routine, int] = {}
        self.return_addresses: dict[Routine, int] = {}
        self.waiting: list[Routine] = []
        self.reached: set[int] = set()
        self.code = {s: bytes(s.data) for s in module.sections if s.flags & elf.EXECUTE}
        code_bytes = sum(len(data) for data in self.code.values())
        self.visits_left = _MAX_VISITS_PER_DWORD * (code_bytes // 4 + 1024)

    def holds_code(self, address: int) -> bool:
        section = self.module.section_at(address)
        return section is not None and section.flags & elf.EXECUTE != 0

    def add(self, name: str, address: int, target: Target) -> Routine:
        section = self.module.section_at(address)
        assert section is not None
        if name in self.routines:  # local functions from different files may share a name
            name = f"{name}.{address:x}"
        routine = self.routines[name] = Routine(name, address, section, target)
        self.by_address.setdefault(address, routine)
        self.waiting.append(routine)
        return routine

    def function_at(self, address: int, target: Target, return_address: int) -> Routine:
        if address not in self.by_address:
            name = self.names.get(address) or self.labels.get(address) or f"code_{address:x}"
            self.return_addresses[self.add(name, address, target)] = return_address
        return self.by_address[address]

    def drain(self) -> None:
        while self.waiting:
            _Walk(self, self.waiting.pop()).run()


class _Walk:
    """Decodes one routine. A place is walked again whenever less turns out to be known there."""

    def __init__(self, finder: _Finder, routine: Routine) -> None:
        self.finder = finder
        self.routine = routine
        self.data = finder.code[routine.section]
        self.start = routine.section.address
        self.end = finder.ends.get(routine.address, -1)
        self.decoded: dict[int, tuple[Inst, int]] = {}  # with the next address
        self.known: dict[int, Known] = {}
        self.exits: dict[int, list[int]] = {}  # successors of the instructions that end a block
        self.callees: dict[int, int | None] = {}
        self.gaps: dict[int, str] = {}
        self.entries = [routine.address]
        if routine in finder.second_entries:
            self.entries.append(routine.address + finder.second_entries[routine])
        self.work = [(address, _NOTHING) for address in self.entries]

    def run(self) -> None:
        while self.work:
            self._follow(*self.work.pop())
        self.finder.reached.update(self.decoded)
        self._build_blocks()
        self._link_calls()
        self.routine.gaps = [(at - self.start, why) for at, why in sorted(self.gaps.items())]

    def _follow(self, address: int, known: Known) -> None:
        finder = self.finder
        while True:
            before = self.known.get(address)
            if before is not None:
                known = {reg: value for reg, value in before.items() if known.get(reg) == value}
                if len(known) == len(before):
                    return
            elif not self._decode(address):
                return
            finder.visits_left -= 1
            if finder.visits_left < 0:
                raise Unsupported("the functions of this code object overlap too much to follow")
            self.known[address] = known
            inst, following = self.decoded[address]
            after = known
            if inst.op.flags & BRANCH or inst.op.base in _SPECIAL:
                self._transfer(address, inst, following, known)
                after = finder.tracker.step(known, inst, following)
                if address in self.exits:
                    self.work += [(successor, after) for successor in self.exits[address]]
                    return
            elif known:
                after = finder.tracker.step(known, inst, following)
            if following == self.end:
                return
            address, known = following, after

    def _decode(self, address: int) -> bool:
        offset = address - self.start
        if offset >= len(self.data):
            return False
        try:
            inst, size_bytes = decode(self.data, offset, self.routine.target)
        except Error as error:
            self.gaps[address] = error.message
            return False
        self.decoded[address] = (inst, address + size_bytes)
        return True

    def _transfer(self, address: int, inst: Inst, following: int, known: Known) -> None:
        """Record where control goes from an instruction that may not just fall through."""
        base = inst.op.base
        if base == "s_getpc_b64":
            return
        goal = branch_target(inst, following)
        if base in ("s_setpc_b64", "s_swappc_b64"):
            goal = image_address(known, inst.srcs[0])
        if base in _CALLS:
            self.callees[address] = goal
            return
        conditional = base not in _JUMPS and goal is not None
        self.exits[address] = [following] if conditional and following != self.end else []
        self.callees.pop(address, None)
        if goal is None:
            if base not in _ENDS and not self._returns(inst):
                self.gaps[address] = f"the target of {base} is not known"
        elif base == "s_setpc_b64" and goal in self.finder.ends and goal != self.routine.address:
            self.callees[address] = goal
        elif self.routine.section.contains(goal - (goal > self.start)):  # its very end counts
            self.exits[address].append(goal)
        else:
            self.gaps[address] = f"{base} leaves the section"

    def _returns(self, inst: Inst) -> bool:
        src = inst.srcs[0] if inst.op.base == "s_setpc_b64" else None
        return isinstance(src, Use) and src.reg == self.finder.return_addresses.get(self.routine)

    def _build_blocks(self) -> None:
        entry = self.routine.address
        leaders = {*self.entries, *(goal for goals in self.exits.values() for goal in goals)}
        addresses = sorted(leaders | self.decoded.keys())
        first = addresses.index(entry)
        blocks: dict[int, Block] = {}
        last: dict[Block, int] = {}
        previous = expected = -1
        for address in addresses[first:] + addresses[:first]:
            if address != expected or address in leaders:
                if previous < address < expected:
                    self.gaps[address] = "a branch lands in the middle of an instruction"
                name = self.finder.labels.get(address) or f".L{address:x}"
                block = blocks[address] = Block(name)
            previous, expected = address, -1
            if address in self.decoded:
                inst, expected = self.decoded[address]
                block.insts.append(inst)
                last[block] = address
                if address in self.exits:
                    leaders.add(expected)
        self.routine.code.set_blocks(list(blocks.values()))
        for block, address in last.items():
            self._connect(block, address, blocks)

    def _connect(self, block: Block, last: int, blocks: dict[int, Block]) -> None:
        inst, following = self.decoded[last]
        falls = following in blocks and following != self.end
        for goal in dict.fromkeys(self.exits.get(last, [following] if falls else [])):
            block.succs.append(blocks[goal])
            blocks[goal].preds.append(block)
        near = branch_target(inst, following) if last in self.exits else None
        if near is not None and near in blocks:
            inst.srcs = list(inst.srcs)
            inst.srcs[label_index(inst)] = Label(blocks[near])

    def _link_calls(self) -> None:
        finder, routine = self.finder, self.routine
        for address, goal in sorted(self.callees.items()):
            inst = self.decoded[address][0]
            if goal is None or not finder.holds_code(goal):
                self.gaps[address] = "the function that is called here is not known"
                continue
            link = inst.defs[0].reg if inst.defs else _RETURN_ADDRESS
            routine.calls[inst] = finder.function_at(goal, routine.target, link)
