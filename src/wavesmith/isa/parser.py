"""One instruction from text, as people, llc, Triton and llvm-objdump write it.

A mnemonic may stand for several opcodes. Each is tried in turn against its own syntax, and the
first that encodes wins; if none does, the error is that of the one that got furthest.

Requires: no label, comment or macro in the text.
Ensures:  the instruction encodes and obeys `validate.operand_faults`, and is what decoding its
          bytes gives. An operand with a name that `lookup` does not know, such as a label or
          `k@rel32@lo+4`, is a Symbol whose name is the operand's whole text.
"""

from __future__ import annotations

from typing import Final

from wavesmith.errors import InputError
from wavesmith.ir.core import NO_MODS, Inst
from wavesmith.ir.op import BUFFER, FIELD, INLINE
from wavesmith.ir.operands import V0, Def, Imm, Source, Symbol, Use
from wavesmith.isa import symbolic
from wavesmith.isa.constants import constants, source_constants
from wavesmith.isa.encode import encode_words
from wavesmith.isa.expression import NO_FUNCTIONS, Functions, Lookup, no_names
from wavesmith.isa.layout import CONSTANT, EXPORTED, IMMEDIATE, MachineOp, Operand
from wavesmith.isa.mnemonics import mnemonics
from wavesmith.isa.parse_fields import read_immediate, read_modifier
from wavesmith.isa.parse_operands import OperandReader
from wavesmith.isa.target import TARGET_NAMES, Target, find_target
from wavesmith.isa.validate import operand_faults
from wavesmith.isa.vopd import join

_MISSING_DEF: Final = Def(-1)
_MISSING_SOURCE: Final = Source()


def parse_inst(
    text: str,
    target: Target,
    lookup: Lookup = no_names,
    line: int = 0,
    functions: Functions = NO_FUNCTIONS,
) -> Inst:
    """`lookup` gives the value of a name, or None; see `isa.expression`. Raises InputError."""
    reader = OperandReader(text, target, lookup, functions)
    try:
        mnemonic = reader.word().lower()
        if mnemonic.startswith("v_dual_"):
            inst = _read_pair(reader, mnemonic)
        else:
            inst = _read_single(reader, mnemonic)
    except InputError as error:
        error.line = line
        raise
    faults = operand_faults(inst, target)
    if faults:
        raise InputError(faults[0], line)
    inst.line = line
    return inst


def _read_single(reader: OperandReader, mnemonic: str) -> Inst:
    candidates = mnemonics(reader.target).candidates(mnemonic)
    if not candidates:
        raise _unknown(reader, mnemonic)
    start = reader.position
    best: InputError | None = None
    furthest = -1
    for op in candidates:
        if op is not candidates[-1] and _lacks_keyword(op, reader.text):
            continue
        reader.position = start
        try:
            inst = _Binding(op, reader).read()
            encode_words(inst, reader.target)
            return inst
        except InputError as error:
            if reader.position > furthest or (reader.position == furthest and op.form == "e64"):
                best, furthest = error, reader.position
    assert best is not None
    raise best


def _lacks_keyword(op: MachineOp, text: str) -> bool:
    for token in op.layout.trailing:
        if token[0] == "=" and token[1:] not in text.lower():
            return True
    return False


def _read_pair(reader: OperandReader, mnemonic: str) -> Inst:
    x = _read_half(reader, mnemonic)
    reader.expect(":")
    reader.expect(":")
    y = _read_half(reader, reader.word().lower())
    if reader.peek():
        raise reader.expected("the end of the instruction")
    inst = join(x, y, reader.target)
    if inst is None:
        raise InputError(f"{mnemonic} cannot come first in a pair, or have modifiers")
    encode_words(inst, reader.target)
    return inst


def _read_half(reader: OperandReader, mnemonic: str) -> Inst:
    op = mnemonics(reader.target).halves.get(mnemonic)
    if op is None:
        raise _unknown(reader, mnemonic)
    if reader.target.wave_size != 32:
        raise InputError(f"{mnemonic} needs waves of 32 lanes")
    binding = _Binding(op, reader)
    binding.read_operands(op.layout.positional)
    return binding.finish()


def _unknown(reader: OperandReader, mnemonic: str) -> InputError:
    if not mnemonic:
        return reader.expected("an instruction")
    others = []
    for name in TARGET_NAMES:
        known = mnemonics(find_target(name))
        if known.candidates(mnemonic) or mnemonic in known.halves:
            others.append(name)
    if others:
        return InputError(f"{reader.target.name} has no {mnemonic}; it is on {', '.join(others)}")
    return InputError(f"unknown instruction '{mnemonic[:80]}'")


class _Binding:
    """One attempt to read the operands of `op`."""

    def __init__(self, op: MachineOp, reader: OperandReader) -> None:
        self.op = op
        self.reader = reader
        self.defs = [_MISSING_DEF] * len(op.defs)
        self.srcs = [_MISSING_SOURCE] * len(op.srcs)
        self.mods: dict[str, int] = {}
        self.halves = 0  # the op_sel bits of operands written with .h

    def read(self) -> Inst:
        self.read_operands(self.op.layout.positional)
        self._read_modifiers()
        return self.finish()

    def read_operands(self, tokens: list[str]) -> None:
        for token in tokens:
            self._read_early_format()
            if token[-1] == "+":
                self.reader.expect("[")
                self.read_operands(token[:-1].split("+"))
                self.reader.expect("]")
            elif len(token) != 2:
                self._read_unnamed(token)
            elif token[0] == "d":
                self._read_def(ord(token[1]) - ord("0"))
            else:
                self._read_source(ord(token[1]) - ord("0"))
            self.reader.take(",")

    def _read_early_format(self) -> None:
        """The older syntax of tbuffer instructions has the format before soffset."""
        reader = self.reader
        while "format" in self.op.layout.modifiers:
            start = reader.position
            name = reader.word().lower()
            if name not in ("format", "dfmt", "nfmt") or reader.peek() != ":":
                reader.position = start
                return
            read_modifier(reader, name, self.op, self.mods)
            reader.take(",")

    def _read_unnamed(self, token: str) -> None:
        """A keyword such as `off`, or a modifier that is known by its place."""
        reader = self.reader
        start = reader.position
        if token == "offset":
            self.mods[token] = reader.number() if reader.peek() else 0
            return
        word = reader.word().lower()
        number, _, channel = word.removeprefix("attr").partition(".")
        if token == "target" and word in symbolic.export_targets().numbers:
            self.mods[token] = symbolic.export_targets().numbers[word]
        elif token == "attr" and number.isdigit() and len(number) < 3 and channel in tuple("xyzw"):
            self.mods[token] = int(number)
            self.mods["attrchan"] = "xyzw".index(channel)
        elif token != f"={word}":
            reader.position = start
            if self.op.flags & BUFFER and reader.register() is not None:
                raise InputError(f"{self.op.mnemonic} needs offen or idxen with a vector address")
            raise reader.expected(f"'{token[1:]}'" if token[0] == "=" else f"the {token}")

    def _read_def(self, index: int) -> None:
        operand = self.op.layout.defs[index]
        use = self._register(operand)
        if use is None:
            raise self.reader.expected(f"a register for {operand.name}")
        self.defs[index] = Def(use.reg, use.size)

    def _register(self, operand: Operand) -> Use | None:
        reader = self.reader
        start = reader.position
        use = reader.register(operand.size)
        if operand.fixed >= 0 and self.op.base.startswith(("v_cmp", "v_cndmask")):
            is_dest = operand.name == "sdst"
            if (is_dest and (use is None or use.reg >= V0)) or (use is None and not is_dest):
                reader.position = start  # VCC may be left out
                return Use(operand.fixed, operand.size)
        if use is not None and reader.half:
            if not operand.half or use.reg < V0:
                raise InputError(f"{self.op.mnemonic} takes a whole register as {operand.name}")
            self.halves |= operand.half if reader.half == "h" else 0
        return use

    def _read_source(self, index: int) -> None:
        operand = self.op.layout.srcs[index]
        reader = self.reader
        if operand.codec == IMMEDIATE:
            self.srcs[index] = self._immediate(operand)
            return
        first = reader.peek()
        if first not in "-|aAnNsS":
            self.srcs[index] = self._value(operand, index, False)
            return
        closers = ""
        if self._take_minus():
            self._mark("neg", operand, index)
        for name in ("sext", "neg", "abs"):
            if reader.take_call(name):
                self._mark(name, operand, index)
                closers += ")"
        if reader.take("|"):
            self._mark("abs", operand, index)
            closers = "|" + closers
        self.srcs[index] = self._value(operand, index, closers.startswith("|"))
        for closer in closers:
            reader.expect(closer)

    def _take_minus(self) -> bool:
        """Take a `-` that is a modifier, and not the sign of a number."""
        reader = self.reader
        start = reader.position
        if not reader.take("-"):
            return False
        after = reader.position
        found = reader.peek() == "|" or reader.take_call("abs") or reader.register() is not None
        reader.position = after if found else start
        return found

    def _mark(self, name: str, operand: Operand, index: int) -> None:
        if name != "sext" and not operand.float_mods:
            raise InputError(f"{self.op.mnemonic} cannot take {name} on {operand.name}")
        self.mods[name] = self.mods.get(name, 0) ^ 1 << index

    def _value(self, operand: Operand, index: int, in_bars: bool) -> Source:
        reader = self.reader
        use = self._register(operand)
        if use is not None:
            return use
        start = reader.position
        if operand.codec == EXPORTED and reader.word().lower() == "off":
            return Imm(0)
        reader.position = start
        if not operand.accepts & (INLINE | FIELD) or not reader.peek():
            raise reader.expected(f"a register for {operand.name}")
        value = reader.constant(constants(operand.style), in_bars)
        if operand.codec == CONSTANT and isinstance(value, Imm):
            return Imm(value.bits, value.width)  # it is a literal whatever its value
        return value

    def _immediate(self, operand: Operand) -> Source:
        reader = self.reader
        start = reader.position
        if reader.register() is not None:
            reader.position = start
            raise reader.expected("a label" if operand.style == "branch" else "a number")
        if operand.style == "branch":
            value = reader.expression()
            if value is None:
                return Symbol(reader.since(start), "", 0)
        else:
            value = read_immediate(reader, operand.style)
        return Imm(value & 0xFFFF if -0x8000 <= value < 0 else value, 16)

    def _read_modifiers(self) -> None:
        reader = self.reader
        missing = [token for token in self.op.layout.trailing if token[0] == "="]
        while reader.peek():
            start = reader.position
            name = reader.word().lower()
            if f"={name}" in missing:
                missing.remove(f"={name}")
            elif not name[:1].isalpha():
                reader.position = start
                raise reader.expected("a modifier or the end of the instruction")
            else:
                read_modifier(reader, name, self.op, self.mods)
            reader.take(",")
        for name, modifier in self.op.layout.modifiers.items():
            if (
                modifier.required
                and name not in self.mods
                or modifier.implied & ~self.mods.get(name, 0)
            ):
                missing.append(name)
        if missing:
            raise InputError(f"{self.op.mnemonic} needs {missing[0].lstrip('=')} here")

    def finish(self) -> Inst:
        """Fill in the operands that assembly does not write, and leave out default modifiers."""
        for index, operand in enumerate(self.op.layout.srcs):
            src = self.srcs[index]
            if src is _MISSING_SOURCE:
                self.srcs[index] = self._unwritten(operand)
            elif isinstance(src, Use) and operand.tied >= 0:
                if self.defs[operand.tied] is _MISSING_DEF:
                    self.defs[operand.tied] = Def(src.reg, src.size)
            elif isinstance(src, Imm) and operand.style == "mix":
                code = constants("mix").codes.get(src.bits, 0)
                self.srcs[index] = source_constants(operand, index, self.mods).values.get(code, src)
        if self.halves:
            self.mods["op_sel"] = self.mods.get("op_sel", 0) | self.halves
        mods = {}
        for name, value in self.mods.items():
            modifier = self.op.layout.modifiers.get(name)
            if modifier is None:
                raise InputError(f"{self.op.mnemonic} cannot take {name}")
            if value & ~modifier.implied != modifier.default or modifier.required:
                mods[name] = value & ~modifier.implied
        return Inst(self.op, self.defs, self.srcs, mods or NO_MODS)

    def _unwritten(self, operand: Operand) -> Use:
        if operand.fixed >= 0:
            return Use(operand.fixed, operand.size)
        tied = operand.tied
        if (self.halves | self.mods.get("op_sel", 0)) & self.op.layout.defs[tied].half:
            self.halves |= operand.half
        return Use(self.defs[tied].reg, self.defs[tied].size)
