"""The values of both sides of a rule, over any algebra: z3's to prove, NumPy's to replay.

Some values are a free choice: the high half of `widen`, an undefined operand, the result of an
instruction whose flag is broken, the sign of a zero under `nsz`, and whether `contract` fuses. A
rule is right if, whatever the result chooses, the match could have chosen to give the same.
"""

from __future__ import annotations

from abc import ABC, abstractmethod

from wavesmith.errors import Unsupported
from wavesmith.ir.core import Inst
from wavesmith.ir.operands import Def, Source
from wavesmith.isa.target import Target
from wavesmith.rules import opcodes
from wavesmith.rules.expressions import FLAGS, literal, walk
from wavesmith.rules.model import (
    REPLACE,
    ROOT,
    UNDEF,
    Expression,
    Instruction,
    Operand,
    definitions,
    reached,
)
from wavesmith.rules.typed import TypedRule
from wavesmith.semantics import bits, floats
from wavesmith.semantics.algebra import Algebra, Bit, Bits
from wavesmith.semantics.generic import FUNCTIONS, select_condition
from wavesmith.semantics.instruction import bind

_GIVE_FLOATS = ("fadd", "fmul", "fma", "fmin", "fmax", "fpext", "fptrunc")


class Meaning(ABC):
    def __init__(
        self, typed: TypedRule, widths: dict[str, int], target: Target, m: Algebra
    ) -> None:
        self.typed = typed
        self.widths = widths
        self.target = target
        self.m = m
        self.values: dict[str, Bits] = {}
        self.choices: list[Bits] = []  # those that are the match's to make
        self._asked = {
            (part.word, part.operands[0].word) for part in walk(*typed.rule.guard) if part.operands
        }
        self._defined = definitions(typed.rule.match)
        # What the result reuses, or the guard inspects, has been chosen once and for all.
        used = {src.name for inst in typed.rule.apply for src in inst.sources}
        used |= {name for word, name in self._asked if word in ("zeros", "largest", "significant")}
        self._settled = reached(used, typed.rule.match)

    @abstractmethod
    def variable(self, name: str, width: int) -> Bits | Bit: ...

    @abstractmethod
    def computed(self, operand: Operand) -> Bits | Bit:
        """The value of an `[expression]`."""

    def matched(self) -> Bits | Bit:
        for inst in self.typed.rule.match:
            sources = [self._matched_source(src) for src in inst.sources]
            name = inst.results[0].name
            asked = [flag for flag in FLAGS if (flag, name) in self._asked]
            self._run(inst, sources, {flag: self.variable(f"{flag}({name})", 1) for flag in asked})
        return self.values[ROOT]

    def applied(self) -> Bits | Bit:
        """Call this second."""
        self._defined = {}
        for inst in self.typed.rule.apply:
            self._run(
                inst, list(map(self._value, inst.sources)), dict.fromkeys(inst.flags, self.truth(1))
            )
        return self.values[ROOT]

    def differ(self, matched: Bits | Bit, applied: Bits | Bit) -> Bit:
        """Bit for bit, except that arithmetic does not say which NaN it gives."""
        m, opcode = self.m, self.typed.root.opcode
        if self.widths[ROOT] == 1:
            return matched ^ applied
        if opcode.removeprefix("pk_") not in _GIVE_FLOATS:
            return matched != applied
        pairs = [(matched, applied)]
        if opcode.startswith("pk_"):
            pairs = [(bits.half(m, matched, high), bits.half(m, applied, high)) for high in (0, 1)]
        result = self.truth(0)
        for a, b in pairs:
            is_quiet = b & floats.format_of(m, b).quiet != 0
            result = result | (a != b) & ~(floats.is_nan(m, a) & floats.is_nan(m, b) & is_quiet)
        return result

    def truth(self, value: int) -> Bit:
        return self.m.const(value & 1, 32) == 1

    def _value(self, operand: Operand) -> Bits | Bit:
        name, width = operand.name, self.widths[operand.name]
        if name not in self.values:
            rule = self.typed.rule
            sources = [src for inst in rule.match + rule.apply for src in inst.sources]
            valued = next((src for src in sources if src.name == name and src.value), None)
            if valued is None:
                self.values[name] = self.variable(name, width)
            elif valued.value == Expression(UNDEF):
                self.values[name] = self._choose(name, "value", width)
            elif (value := literal(valued.value)) is None:
                self.values[name] = self.computed(valued)
            else:
                self.values[name] = self.truth(value) if width == 1 else self.m.const(value, width)
        return self.values[name]

    def _matched_source(self, operand: Operand) -> Bits | Bit:
        value, name = self._value(operand), operand.name
        if ("undefined", name) not in self._asked:
            return value
        return self._anything_if(self.variable(f"undefined({name})", 1), value, name, "value")

    def _choose(self, owner: str, what: str, width: int) -> Bits | Bit:
        is_matching = bool(self._defined)
        choice = self.variable(
            f"%{what} of {owner} in the {'match' if is_matching else 'result'}", width
        )
        if is_matching and owner not in self._settled:
            self.choices.append(choice)
        return choice

    def _anything_if(self, condition: Bit, value: Bits, owner: str, what: str) -> Bits | Bit:
        width = self.widths[owner]
        choose = select_condition if width == 1 else FUNCTIONS["select"]
        return choose(self.m, condition, self._choose(owner, what, width), value)

    def _run(self, inst: Instruction, sources: list[Bits], flags: dict[str, Bit]) -> None:
        results = self._results(inst, sources)
        name = inst.results[0].name
        if "contract" in flags and inst.opcode.endswith("fadd"):
            results = [self._maybe_fused(inst, sources, results[0], flags["contract"])]
        if "nsz" in flags:
            is_free = flags["nsz"] & (floats.magnitude(self.m, results[0]) == 0)
            flipped = floats.negate(self.m, results[0])
            results = [self.m.select(is_free & self._choose(name, "sign", 1), flipped, results[0])]
        promises = [
            held & _broken(self.m, flag, inst.opcode, sources)
            for flag, held in flags.items()
            if flag not in ("nsz", "contract")
        ]
        if promises:
            broken = promises[0] if len(promises) == 1 else promises[0] | promises[1]
            results = [self._anything_if(broken, results[0], name, "poison")]
        self.values.update(zip((result.name for result in inst.results), results, strict=False))

    def _results(self, inst: Instruction, sources: list[Bits]) -> list[Bits]:
        m, opcode, name = self.m, inst.opcode, inst.results[0].name
        if opcodes.is_machine(opcode):
            return self._machine(inst, sources)
        if opcode == REPLACE:
            return sources
        if opcode == "widen":
            return [bits.join(m, sources[0], self._choose(name, "high half", 16))]
        if opcode == opcodes.TUPLE:
            return [sum(m.resize(x, self.widths[name]) << 32 * at for at, x in enumerate(sources))]
        if opcode == opcodes.SPLIT:
            return [m.resize(sources[0] >> 32 * at, 32) for at in range(len(inst.results))]
        if opcode == "select" and self.widths[name] == 1:
            return [select_condition(m, *sources)]
        if opcode == "fcmp":  # there are no more outcomes, so a rule may not ask for them
            outcome = FUNCTIONS[opcode](m, *sources)
            return [self._anything_if(sources[2] > 15, outcome, name, "outcome")]
        if opcode not in FUNCTIONS:
            raise Unsupported(f"{opcode} has no semantics")
        return [FUNCTIONS[opcode](m, *sources)]

    def _machine(self, inst: Instruction, sources: list[Bits]) -> list[Bits]:
        """Through the very function that the emulator runs, on whole registers."""
        m, name = self.m, inst.results[0].name
        op = opcodes.machine_op(inst.opcode, self.target)
        assert op is not None
        slots = [Source() for _ in sources]
        real = Inst(op, [Def(0, slot.size) for slot in op.defs], slots, dict(inst.modifiers))
        bound = bind(real, self.target, m)
        inputs = []
        for index, (source, width) in enumerate(bound.inputs):
            value = sources[slots.index(source)] if source in slots else None
            if value is None:  # a register that the rule says nothing of
                value = self._choose(name, f"input {index}", width)
            elif width > 1 and m.width(value) < width:
                value = bits.join(m, value, self._choose(name, f"high half {index}", 16))
            inputs.append(value)
        outputs = bound.apply(inputs)
        widths = [self.widths[result.name] for result in inst.results]
        pairs = zip(outputs if isinstance(outputs, tuple) else (outputs,), widths, strict=False)
        return [value if width == 1 else m.resize(value, width) for value, width in pairs]

    def _maybe_fused(self, inst: Instruction, sources: list[Bits], plain: Bits, may: Bit) -> Bits:
        """A sum may skip the rounding of a product, negated or not, that also has `contract`."""
        m, name = self.m, inst.results[0].name
        for index, src in enumerate(inst.sources):
            product = self._defined.get(src.name)
            is_negated = product is not None and (inst.opcode, product.opcode) == ("fadd", "fneg")
            if product is not None and is_negated:
                product = self._defined.get(product.sources[0].name)
            if product is None or product.opcode != inst.opcode.replace("add", "mul"):
                continue
            a, b = map(self._value, product.sources)
            fuse = FUNCTIONS[inst.opcode.replace("add", "ma")]
            fused = fuse(m, floats.negate(m, a) if is_negated else a, b, sources[1 - index])
            agrees = self.variable(f"contract({product.results[0].name})", 1)
            plain = m.select(may & agrees & self._choose(name, f"fusion {index}", 1), fused, plain)
        return plain


def _broken(m: Algebra, flag: str, opcode: str, sources: list[Bits]) -> Bit:
    """Whether the instruction does what its flag promises that it will not."""
    a, b = sources[:2]
    if flag == "disjoint":
        return m.resize(a & b, 64) != 0
    result = FUNCTIONS[opcode](m, *sources)
    if flag == "nnan":
        others = [] if opcode == "fcmp" else [*sources[2:], result]
        found = floats.is_nan(m, a)
        for x in (b, *others):
            found = found | floats.is_nan(m, x)
        return found
    signed = flag == "nsw"
    if opcode == "shl":
        return (bits.shift_right_signed if signed else bits.shift_right)(m, result, b) != a
    if opcode == "mul":
        if m.width(a) > 32:
            raise Unsupported(f"{flag} on a product of 64 bits has no semantics")
        return bits.multiply_wide(m, a, b, signed) != bits.extend(m, result, 64, signed)
    if opcode == "add":
        return (bits.add_overflow if signed else bits.add_carry)(m, a, b)[1]
    return (bits.subtract_overflow if signed else bits.subtract_borrow)(m, a, b)[1]
