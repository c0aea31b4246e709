"""A kernel's code, decoded and translated one instruction at a time as waves first reach it."""

from __future__ import annotations

from collections.abc import Collection

from wavesmith.checker.classes import facts_of
from wavesmith.checker.flow import Step as Facts
from wavesmith.codeobject import elf
from wavesmith.codeobject.kernel import KernelInfo
from wavesmith.codeobject.reader import CodeObject
from wavesmith.emulator import alu, control, images, lanes, matrix, scaled, transfers, transposes
from wavesmith.emulator.faults import Fault
from wavesmith.emulator.history import Historian
from wavesmith.emulator.memory import IMAGE_BASE
from wavesmith.emulator.operands import Action, Operands, do_nothing, source_named
from wavesmith.errors import InputError, Unsupported
from wavesmith.ir import op as flags
from wavesmith.ir.core import Inst
from wavesmith.ir.op import Op
from wavesmith.ir.operands import Use
from wavesmith.isa import vopd
from wavesmith.isa.counters import NO_LDS_MEMORY
from wavesmith.isa.decode import decode
from wavesmith.isa.printer import format_inst
from wavesmith.semantics.algebra import Mode
from wavesmith.semantics.concrete import Concrete
from wavesmith.semantics.instruction import is_defined

_BY_NAME: dict[str, alu.Translator] = {
    **alu.TRANSLATORS,
    **control.TRANSLATORS,
    **lanes.TRANSLATORS,
    **transposes.TRANSLATORS,
}
_MEMORY = flags.SMEM | flags.DS | flags.VMEM
_VECTOR = flags.VALU | flags.DS | flags.VMEM
_LONGEST_SPIN_BYTES = 256
_COHERENT = ("glc", "sc0", "sc1", "scope")


def _refuse(inst: Inst, operands: Operands) -> Action:
    raise Unsupported("is not emulated")


def translator_of(op: Op) -> alu.Translator:
    if op.base in _BY_NAME:
        return _BY_NAME[op.base]
    if op.base == "v_dual":
        return lambda inst, operands: alu.translate_pair(*vopd.split(inst), operands)
    if op.flags & (flags.MFMA | flags.WMMA):
        return matrix.translate
    if op.base.startswith(scaled.PREFIX):
        return scaled.translate
    if op.flags & flags.IMAGE:
        return images.translate
    if op.flags & _MEMORY:
        return transfers.translate
    return alu.translate if is_defined(op.base) else _refuse


class Step:
    """An instruction, ready to run in one mode."""

    def __init__(self, facts: Facts, action: Action, following: int, spins: bool) -> None:
        self.facts = facts
        self.action = action
        self.following = following  # the next instruction's address
        self.spins = spins  # it closes a loop that waits for another wave


class Program:
    """Addresses are those of the code object, which is loaded at IMAGE_BASE."""

    def __init__(
        self, code: CodeObject, kernel: KernelInfo, allow: Collection[str], perturb: int | None
    ) -> None:
        self.kernel = kernel
        self.perturb = perturb
        self.image = bytes(code.image(IMAGE_BASE))
        self.sections = code.sections
        self.historian = Historian(kernel.target, allow, self.name)
        self.has_spin_loop = False
        self._decoded: dict[int, tuple[Inst, int]] = {}
        self._modes: dict[int, tuple[Operands, dict[int, Step]]] = {}

    def name(self, inst: Inst) -> str:
        return f"`{format_inst(inst, self.kernel.target)}` at {inst.offset_bytes:#x}"

    def decode(self, pc: int) -> tuple[Inst, int]:
        """The instruction, and the address after it."""
        if pc not in self._decoded:
            if pc % 4 or not any(
                section.flags & elf.EXECUTE and 0 <= pc - section.address < section.size_bytes
                for section in self.sections
            ):
                raise Fault("is outside the code")
            try:
                inst, size = decode(self.image, pc, self.kernel.target)
            except InputError:
                raise Fault(
                    f"holds {self.image[pc : pc + 4].hex()}, which is no instruction"
                ) from None
            inst.offset_bytes = pc
            self._decoded[pc] = inst, pc + size
        return self._decoded[pc]

    def steps(self, mode: int) -> dict[int, Step]:
        """Those translated so far, by address."""
        if mode not in self._modes:
            self._modes[mode] = Operands(self.kernel, Concrete(Mode(mode), self.perturb)), {}
        return self._modes[mode][1]

    def translate(self, pc: int, mode: int) -> Step:
        steps = self.steps(mode)
        operands = self._modes[mode][0]
        inst, following = self.decode(pc)
        translator = translator_of(inst.op)
        if mode & control.SKIPPING and inst.op.flags & _VECTOR:
            action: Action = do_nothing
        elif mode & control.INDEXING and inst.op.flags & flags.VALU:
            action = alu.translate_with_index(inst, operands, translator)
        else:
            action = translator(inst, operands)
        spins = self._closes_spin_loop(inst)
        self.has_spin_loop |= spins
        steps[pc] = Step(
            Facts(inst, facts_of(inst.op), self.kernel.target), action, following, spins
        )
        return steps[pc]

    def is_in_spin_loop(self, inst: Inst) -> bool:
        start = inst.offset_bytes
        return any(
            self._closes_spin_loop(later) and control.branch_target(later) <= start
            for later in self._between(start, start + _LONGEST_SPIN_BYTES)
        )

    def _between(self, pc: int, end: int) -> list[Inst]:
        insts = []
        try:
            while pc < end:
                inst, pc = self.decode(pc)
                insts.append(inst)
        except Fault:
            pass  # the code ends sooner
        return insts

    def _closes_spin_loop(self, branch: Inst) -> bool:
        """Whether it ends a short loop that reads one shared place again and again."""
        if not control.is_direct_branch(branch):
            return False
        start, end = control.branch_target(branch), branch.offset_bytes
        body = self._between(start, end) if 0 < end - start <= _LONGEST_SPIN_BYTES else []
        if any(inst.op.base.startswith("s_barrier") for inst in body):
            return False
        written = {d.reg + at for inst in body for d in inst.defs for at in range(d.size)}
        return any(_polls(inst, written) for inst in body)


def _polls(inst: Inst, written: set[int]) -> bool:
    if inst.op.base == "s_sleep":
        return True
    if inst.op.base.startswith(NO_LDS_MEMORY):
        return False
    shared = inst.op.flags & (flags.DS | flags.ATOMIC) or any(map(inst.mods.get, _COHERENT))
    address = [source_named(inst, name) for name in ("addr", "vaddr", "saddr", "sbase", "soffset")]
    moves = any(isinstance(source, Use) and source.reg in written for source in address)
    return bool(shared and inst.defs and inst.op.flags & flags.LOADS and not moves)
