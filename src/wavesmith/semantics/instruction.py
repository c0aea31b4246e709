"""An ALU instruction as a function from whole registers to whole registers.

`bind` wraps an opcode's definition in the instruction's modifiers (op_sel, SDWA, neg, abs, clamp,
omod) and in the mode's treatment of denormals. Movement between lanes, such as DPP, is the
caller's: the function sees one lane.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from wavesmith.errors import Unsupported
from wavesmith.ir.core import Inst
from wavesmith.ir.op import VGPR
from wavesmith.ir.operands import EXEC, SCC, VCC, Def, Source, Use
from wavesmith.isa.target import Target
from wavesmith.semantics import (
    bits,
    conversions,
    floats,
    integers,
    modifiers,
    packed,
    scalar,
    scalar_floats,
    small_floats,
)
from wavesmith.semantics.algebra import Algebra, Bits
from wavesmith.semantics.definition import Definition, Definitions, Function
from wavesmith.semantics.modifiers import Filter

DEFINITIONS: Definitions = {
    **scalar.DEFINITIONS,
    **integers.DEFINITIONS,
    **floats.DEFINITIONS,
    **conversions.DEFINITIONS,
    **packed.DEFINITIONS,
    **scalar_floats.DEFINITIONS,
    **small_floats.DEFINITIONS,
}

LANE = Source()  # stands for the lane's number

_IMPLICIT = {"scc": (SCC, 1), "vcc": (VCC, 1), "exec32": (EXEC, 32), "exec64": (EXEC, 64)}
_MODIFIER_ARGUMENTS = ("neg", "op_sel", "byte_sel", "bitop3")
_DESTINATION = 3  # its bit in op_sel
_ALL_SOURCES = 7

Argument: TypeAlias = Callable[[Sequence[Bits]], Any]  # from the values of all inputs


class Bound:
    """`apply` takes the values of `inputs` and returns those of `outputs`, as a tuple if several.

    Each input and output has a width: 32, 64, or 1 for SCC and for the lane's bit of a mask.
    """

    def __init__(self) -> None:
        self.inputs: list[tuple[Source, int]] = []
        self.outputs: list[tuple[Def, int]] = []
        self.apply: Callable[[Sequence[Bits]], Any]


def is_defined(base: str) -> bool:
    return _element(base) in DEFINITIONS or base in packed.MIXED


def bind(inst: Inst, target: Target, m: Algebra) -> Bound:
    """What the instruction computes in the algebra's mode."""
    if not is_defined(inst.op.base):
        raise Unsupported(f"{inst.op.mnemonic} has no semantics", inst.line)
    binder = _Binder(inst, target, m)
    if inst.op.base in packed.MIXED:
        binder.bound.apply = binder.mixed()
    elif inst.op.base in packed.ELEMENTWISE:
        binder.bound.apply = binder.elementwise(DEFINITIONS[_element(inst.op.base)])
    elif inst.op.base in small_floats.OCP_DEFINITIONS and target.has("ocp_fp8"):
        binder.bound.apply = binder.plain(small_floats.OCP_DEFINITIONS[inst.op.base])
    else:
        binder.bound.apply = binder.plain(DEFINITIONS[_element(inst.op.base)])
    return binder.bound


def _element(base: str) -> str:
    return packed.ELEMENTWISE.get(base) or base.replace("v_cmpx_", "v_cmp_").replace("_nc_", "_")


def _width(kind: str) -> int:
    return {"bit": 1, "h2": 32}.get(kind) or int(kind[-2:])


def _chain(first: Argument, filters: list[Filter]) -> Argument:
    if not filters:
        return first
    rest, last = _chain(first, filters[:-1]), filters[-1]
    return lambda values: last(rest(values))


class _Binder:
    def __init__(self, inst: Inst, target: Target, m: Algebra) -> None:
        self.inst = inst
        self.target = target
        self.m = m
        self.bound = Bound()
        self.filtered = False  # whether some argument differs from its input

    def plain(self, definition: Definition) -> Argument:
        arguments = self._arguments(definition)
        for index, kind in enumerate(definition.results):
            self._output(index, kind)
        call = self._call(definition, arguments)
        kind = definition.results[0]
        if self.inst.op.base.startswith("v_cmpx_"):
            self.bound.outputs[len(self.inst.defs) :] = [(Def(EXEC, self.target.mask_size), 1)]
            return _chain(call, [lambda x: (x, x)] if self.inst.defs else [])
        if kind in _IMPLICIT or kind == "bit":
            return call
        filters, place = self._result_filters(kind), self._placement(_width(kind))
        if not filters and place is None:
            return call

        def finish(result: Bits, values: Sequence[Bits]) -> Bits:
            for apply_filter in filters:
                result = apply_filter(result)
            return place(result, values) if place else result

        def apply_several(values: Sequence[Bits]) -> tuple[Bits, ...]:
            first, *others = call(values)
            return finish(first, values), *others

        if len(definition.results) > 1:
            return apply_several
        return lambda values: finish(call(values), values)

    def elementwise(self, definition: Definition) -> Argument:
        kind = definition.results[0]
        count = len(definition.arguments)
        values = [self._input(source, 2 * _width(kind)) for source in self.inst.srcs[:count]]
        if len(values) < count:  # LLVM gives v_pk_fmac_f16 no slot for its accumulator
            values.append(self._old(32))
        pairs = [self._halves(index, value, kind) for index, value in enumerate(values)]
        self.bound.outputs = [(self.inst.defs[0], 2 * _width(kind))]
        low, high = (
            _chain(self._call(definition, list(arguments)), self._result_filters(kind))
            for arguments in zip(*pairs, strict=True)
        )
        return lambda values: bits.join(self.m, low(values), high(values))

    def mixed(self) -> Argument:
        """op_sel_hi marks the sources that are halves."""
        m = self.m
        arguments = []
        for index, source in enumerate(self.inst.srcs[:3]):
            if self._bit("op_sel_hi", index):
                half = modifiers.take_half(m, self._bit("op_sel", index))
                filters = [half, *modifiers.flush_input(m, 16), lambda x: m.convert(x, 32)]
            else:
                filters = modifiers.flush_input(m, 32)
            filters += modifiers.signs(m, self._bit("abs", index), self._bit("neg", index))
            arguments.append(_chain(self._input(source, 32), filters))
        self.filtered = True
        self.bound.outputs = [(self.inst.defs[0], 32)]
        call = self._call(DEFINITIONS["v_fma_f32"], arguments)
        start = packed.MIXED[self.inst.op.base]
        if start is None:
            return _chain(call, self._result_filters("f32"))
        narrow = _chain(call, [lambda x: m.convert(x, 16), *self._result_filters("f16")])
        old = self._old(32)
        return lambda values: bits.insert(m, old(values), narrow(values), start, 16)

    def _call(self, definition: Definition, arguments: list[Argument]) -> Argument:
        m = self.m
        function: Function = definition.function
        if self.inst.mods.get("clamp") and definition.saturating:
            function = definition.saturating
        if m.mode.fp16_overflow and definition.results == ["f16"]:
            function = modifiers.without_overflow(function, definition.arguments)
        if self.filtered:
            return lambda values: function(m, *[argument(values) for argument in arguments])
        count = len(arguments)
        return lambda values: function(m, *values[:count])

    def _bit(self, modifier: str, index: int, default: int = 0) -> int:
        return self.inst.mods.get(modifier, default) >> index & 1

    def _input(self, source: Source, width: int) -> Argument:
        position = len(self.bound.inputs)
        self.bound.inputs.append((source, width))
        return lambda values: values[position]

    def _old(self, width: int) -> Argument:
        destination = self.inst.defs[0]
        return self._input(Use(destination.reg, destination.size), width)

    def _output(self, index: int, kind: str) -> None:
        if kind in _IMPLICIT:
            register, width = _IMPLICIT[kind]
            self.bound.outputs.append((Def(register, (width + 31) // 32), width))
        elif index < len(self.inst.defs):  # on RDNA, v_cmpx has none
            width = _width(kind)
            self.bound.outputs.append((self.inst.defs[index], 32 if width == 16 else width))

    def _arguments(self, definition: Definition) -> list[Argument]:
        arguments: list[Argument] = []
        index = 0
        for kind in definition.arguments:
            if kind in _MODIFIER_ARGUMENTS:
                arguments.append(self._modifier(kind))
            elif kind in _IMPLICIT:
                register, width = _IMPLICIT[kind]
                size = self.target.mask_size if register == VCC else (width + 31) // 32
                arguments.append(self._input(Use(register, size), width))
            elif kind == "lane":
                arguments.append(self._input(LANE, 32))
            elif kind.startswith("old"):
                arguments.append(self._old(_width(kind)))
            else:
                arguments += self._source(index, kind, signs="neg" not in definition.arguments)
                index += 1
        return arguments

    def _modifier(self, name: str) -> Argument:
        self.filtered = True
        value = self.inst.mods.get(name, 0)
        return lambda values: value

    def _source(self, index: int, kind: str, signs: bool) -> list[Argument]:
        m, width = self.m, _width(kind)
        value = self._input(self.inst.srcs[index], 32 if width == 16 else width)
        if kind == "bit":
            return [value]
        if kind == "h2":
            return list(self._halves(index, value, "d16"))
        select = self.inst.mods.get(f"src{index}_sel", modifiers.DWORD)
        filters = modifiers.sdwa_source(m, select, bool(self._bit("sext", index)))
        if width == 16:
            tied = self.inst.op.srcs[index].tied >= 0  # then it is the destination's half
            filters.append(
                modifiers.take_half(m, self._bit("op_sel", _DESTINATION if tied else index))
            )
        if signs:
            filters += modifiers.signs(m, self._bit("abs", index), self._bit("neg", index))
        if kind[0] == "f":
            filters += modifiers.flush_input(m, width)
        self.filtered |= bool(filters)
        return [_chain(value, filters)]

    def _halves(self, index: int, value: Argument, kind: str) -> tuple[Argument, Argument]:
        """What the low and the high half of a packed operation take from a source."""
        self.filtered = True
        m = self.m
        selects = "op_sel_hi" in self.inst.op.modifiers
        low = self._bit("op_sel", index) if selects else 0
        high = self._bit("op_sel_hi", index, _ALL_SOURCES)

        def half(which: int, negation: str) -> Argument:
            filters = [modifiers.take_half(m, which)]
            if kind[0] != "b":
                filters += modifiers.signs(m, self._bit("abs", index), self._bit(negation, index))
            if kind[0] == "f":
                filters += modifiers.flush_input(m, _width(kind))
            return _chain(value, filters)

        return half(low, "neg"), half(high, "neg_hi" if selects else "neg")

    def _result_filters(self, kind: str) -> list[Filter]:
        if kind[0] not in "fd":
            return []
        mods = self.inst.mods
        filters = modifiers.scale_output(self.m, _width(kind), mods.get("omod", 0))
        if kind[0] == "f":
            filters += modifiers.flush_output(self.m, _width(kind))
        return filters + modifiers.clamp(self.m, mods.get("clamp", 0))

    def _placement(self, width: int) -> Callable[[Bits, Sequence[Bits]], Bits] | None:
        """How a result goes into its register, unless it simply fills it."""
        m, mods = self.m, self.inst.mods
        select = mods.get("dst_sel", modifiers.DWORD)
        unused = mods.get("dst_unused", modifiers.PRESERVE)
        if width == 16 and "dst_sel" not in self.inst.op.modifiers:
            high = self._bit("op_sel", _DESTINATION)
            select = modifiers.WORD_1 if high else modifiers.WORD_0
            unused = modifiers.PRESERVE if high or self._keeps_other_half() else modifiers.PAD
        if select == modifiers.DWORD or (select, unused) == (modifiers.WORD_0, modifiers.PAD):
            if width == 16:
                return lambda x, values: m.resize(x, 32)
            if select == modifiers.DWORD:
                return None
        old = self._old(32) if unused == modifiers.PRESERVE else lambda values: None
        return lambda x, values: modifiers.sdwa_result(m, x, select, unused, old(values))

    def _keeps_other_half(self) -> bool:
        """Scalar results clear the high half, and so on CDNA do the opcodes without op_sel."""
        if not self.inst.op.defs[0].accepts & VGPR:
            return False
        return self.target.has("true16") or "op_sel" in self.inst.op.modifiers
