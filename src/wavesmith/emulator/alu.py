"""Execute ALU instructions through `semantics`, with DPP, VOPD pairs and indexed registers."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from wavesmith.emulator import lanes
from wavesmith.emulator.faults import Array, Fault
from wavesmith.emulator.machine import Cohort
from wavesmith.emulator.operands import Action, Operands, register
from wavesmith.ir.core import Inst
from wavesmith.ir.operands import A0, M0, V0, Def, Source, Use
from wavesmith.isa.table import opcodes
from wavesmith.semantics import bits
from wavesmith.semantics.instruction import bind

Translator = Callable[[Inst, Operands], Action]

# The bits of M0 that are added to the source and to the destination (RDNA3 §7.8).
_WHOLE, _LOW, _HIGH, _NONE = (0, 32), (0, 10), (16, 10), (0, 0)
_RELATIVE = {
    "movrels": (_WHOLE, _NONE),
    "movreld": (_NONE, _WHOLE),
    "movrelsd": (_WHOLE, _WHOLE),
    "movrelsd_2": (_LOW, _HIGH),
    "swaprel": (_LOW, _HIGH),
}


def translate(inst: Inst, operands: Operands) -> Action:
    bound = bind(inst, operands.target, operands.algebra)
    readers = [operands.reader(source, width) for source, width in bound.inputs]
    writers = [operands.writer(destination, width) for destination, width in bound.outputs]
    apply, write = bound.apply, writers[0]

    def run_single(waves: Cohort) -> None:
        write(waves, apply([read(waves) for read in readers]))

    def store(waves: Cohort, results: Array) -> None:
        for write_one, result in zip(writers, results, strict=True):
            write_one(waves, result)

    if "dpp" not in inst.op.form:
        if len(writers) == 1:
            return run_single
        return lambda waves: store(waves, apply([read(waves) for read in readers]))
    shuffle = lanes.dpp(inst, operands.target)

    def run_shuffled(waves: Cohort) -> None:
        values = [read(waves) for read in readers]
        values[0], enabled = shuffle(waves, values[0])
        (write if len(writers) == 1 else store)(waves.confined(enabled), apply(values))
        if inst.op.implicit_writes:
            waves.exec_changed()

    return run_shuffled


def translate_pair(first: Inst, second: Inst, operands: Operands) -> Action:
    """Both halves of a VOPD read their sources before either writes."""
    run_first = translate(first, operands)
    bound = bind(second, operands.target, operands.algebra)
    readers = [operands.reader(source, width) for source, width in bound.inputs]
    write = operands.writer(*bound.outputs[0])
    destination = first.defs[0].reg
    depends = any(use.reg == destination for use in second.reads())

    def run(waves: Cohort) -> None:
        result = bound.apply([read(waves) for read in readers])
        result = result.copy() if depends else result  # a move gives a view of its source
        run_first(waves)
        write(waves, result)

    return run


def _translate_swap(inst: Inst, operands: Operands) -> Action:
    """Exchange two registers, or for v_swap_b16 two halves."""
    m = operands.algebra
    size = int(inst.op.base[-2:])
    op_sel = inst.mods.get("op_sel", 0)
    places = [
        (inst.defs[0].reg, 16 * (op_sel >> 3)),
        (register(inst.srcs[0]).reg, 16 * (op_sel & 1)),
    ]
    sides = [(operands.reader(Use(reg)), operands.writer(Def(reg)), at) for reg, at in places]

    def run(waves: Cohort) -> None:
        values = [read(waves) >> at for read, _, at in sides]
        for (read, write, at), value in zip(sides, reversed(values), strict=True):
            write(waves, bits.insert(m, read(waves), value, at, size))

    return run


def _by_m0(operands: Operands, translate_for: Callable[[int], Action]) -> Action:
    read_m0 = operands.reader(Use(M0))
    cached = cache(translate_for)
    return lambda waves: cached(waves.agreed(read_m0(waves)))(waves)


def _moved(reg: int, distance: int) -> int:
    if reg + distance >= (V0 if reg < V0 else A0) > reg:
        raise Fault(f"has an index of {distance}, which is beyond the registers")
    return reg + distance


def _indexed(inst: Inst, name: str, destination: int, sources: list[int], ops: Operands) -> Inst:
    """The plain instruction that an indexed one stands for."""
    defs = [Def(_moved(d.reg, destination), d.size) for d in inst.defs[:1]] + inst.defs[1:]
    srcs: list[Source] = list(inst.srcs)
    for index, (source, slot) in enumerate(zip(inst.srcs, inst.op.srcs, strict=True)):
        if isinstance(source, Use):
            distance = sources[index] if index < len(sources) else 0
            srcs[index] = Use(
                _moved(source.reg, destination if slot.tied == 0 else distance), source.size
            )
    return Inst(opcodes(ops.target)[name], defs, srcs, inst.mods)


def _translate_relative(inst: Inst, operands: Operands) -> Action:
    verb = inst.op.base[2:-4]
    name = inst.op.name.replace(verb, "swap" if verb == "swaprel" else "mov")

    def translate_for(m0: int) -> Action:
        source, destination = (m0 >> at & (1 << count) - 1 for at, count in _RELATIVE[verb])
        plain = _indexed(inst, name, destination, [source], operands)
        return TRANSLATORS.get(name, translate)(plain, operands)

    return _by_m0(operands, translate_for)


def translate_with_index(inst: Inst, operands: Operands, translator: Translator) -> Action:
    """While s_set_gpr_idx_on holds, M0 says which VGPR operands move, and how far (CDNA3 §6.6)."""

    def translate_for(m0: int) -> Action:
        def distance(operand: Source | Def, bit: int) -> int:
            is_vector = isinstance(operand, Use | Def) and operand.reg >= V0
            return (m0 & 0xFF) * (m0 >> 12 + bit & 1) * is_vector

        sources = [distance(source, index) for index, source in enumerate(inst.srcs[:3])]
        destination = distance(inst.defs[0], 3) if inst.defs else 0
        return translator(_indexed(inst, inst.op.name, destination, sources, operands), operands)

    return _by_m0(operands, translate_for)


TRANSLATORS: dict[str, Translator] = {
    "v_swap_b16": _translate_swap,
    "v_swap_b32": _translate_swap,
    **{
        f"{unit}_{verb}_b{width}": _translate_relative
        for unit in "sv"
        for verb in _RELATIVE
        for width in (32, 64)
    },
}
