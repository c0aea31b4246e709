"""Turn rules into plain Python matchers: `python -m wavesmith.rules.generate`.

There is one function for each root opcode, so a match costs nothing for the rules of other
roots. Within a root, the first rule that matches wins, and neighbours share the tests that they
start with. A variable is named for its place: `x01` is source 1 of source 0, and `i01` its
instruction.
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from pathlib import Path

from wavesmith.ir import generic as g
from wavesmith.ir.op import Op
from wavesmith.rules import opcodes
from wavesmith.rules.expressions import FLAGS, OPERATORS, literal
from wavesmith.rules.inference import infer, slots
from wavesmith.rules.model import (
    REPLACE,
    ROOT,
    SELECT,
    UNDEF,
    Expression,
    Instruction,
    Operand,
    definitions,
)
from wavesmith.rules.orders import orders
from wavesmith.rules.reader import BUILT_IN, read_rules
from wavesmith.rules.typed import TypedRule, check_rule

_HEADER = '''"""Made from {name} by `python -m wavesmith.rules.generate`. Do not edit."""

from __future__ import annotations

from wavesmith.combine import runtime as r
from wavesmith.ir import generic as g
from wavesmith.ir.core import NO_INST, Temp
from wavesmith.ir.op import Op
from wavesmith.ir.operands import Imm, Source, Undef
'''
_PARAMETERS = "b: r.Rewriter, width: int, srcs: list[Source], flags: int"
_TEMPLATES = {
    "width": "width",
    "ones": "r.ones(width)",
    "vector": "b.vector",
    "scalar": "not b.vector",
    "zeros": "{0}.zeros",
    "largest": "r.maximum({0})",
    "significant": "r.significant_bits({0})",
    "size": "{0}.width",
    "signed": "{0}.signed()",
    "constant": "isinstance({0}, Imm)",
    "undefined": "isinstance({0}, Undef)",
    "once": "b.once({0})",
    "uniform": "r.is_scalar({0})",
    "fits": "b.fits({0}, {1}, {2})",
}
_NUMBER_TEMPLATES = {
    "length": "({0}).bit_length()",
    "low_ones": "r.is_low_ones({0})",
    "whole_bytes": "r.is_whole_bytes({0})",
    "power_of_two": "r.is_power_of_two({0})",
}


def generate(rules: Sequence[TypedRule], name: str, counting: bool = False) -> str:
    """A module with `rewrite`. If counting, it calls `fired(index)` before it builds a result."""
    by_root: dict[Op, list[list[str]]] = {}
    for index, typed in enumerate(rules):
        for match in orders(typed):
            steps = _Matcher(typed, match).steps(f"fired({index})" * counting)
            by_root.setdefault(opcodes.GENERIC[typed.root.opcode], []).append(steps)
    roots = sorted(by_root, key=lambda op: op.index)
    lines = [_HEADER.format(name=name), ""]
    lines.append(f"def rewrite(op: Op, {_PARAMETERS}) -> Source | None:")
    lines += ["    index = op.index", *_dispatch(roots, "    "), "    return None"]
    for op in roots:
        lines += ["", "", f"def _{op.name}({_PARAMETERS}) -> Source | None:"]
        lines += [
            *_nest(_hoist(by_root[op]) if op is not g.TUPLE else by_root[op]),
            "    return None",
        ]
    return "\n".join(lines) + "\n"


def _dispatch(roots: list[Op], indent: str) -> list[str]:
    """A binary search, since a call through a table is not a direct one under mypyc."""
    if len(roots) <= 3:
        call = "{0}if op is g.{1}:\n{0}    return _{2}(b, width, srcs, flags)"
        return [call.format(indent, op.name.upper(), op.name) for op in roots]
    half = len(roots) // 2
    inner = indent + "    "
    below, above = _dispatch(roots[:half], inner), _dispatch(roots[half:], inner)
    return [f"{indent}if index < {roots[half].index}:", *below, f"{indent}else:", *above]


def _hoist(matchers: list[list[str]]) -> list[list[str]]:
    """Fetch each of the root's sources, and its instruction, once for all rules."""
    starts = tuple(f"{letter}{index} = " for letter in "xi" for index in range(3))
    fetches = {step for steps in matchers for step in steps if step.startswith(starts)}
    first = sorted(fetches, key=lambda step: (step[0] == "i", step))
    return [first + [step for step in steps if step not in fetches] for steps in matchers]


def _nest(matchers: list[list[str]], indent: str = "    ") -> list[str]:
    """Write once the steps that neighbours start with, and join the tests that nothing splits."""
    lines = []
    for step, neighbours in itertools.groupby(filter(None, matchers), lambda steps: steps[0]):
        rests = [steps[1:] for steps in neighbours]
        if not step.startswith("if "):
            lines += [indent + step, *_nest(rests, indent)]
            continue
        tests = [step]
        while rests[0][0].startswith("if ") and all(rest[0] == rests[0][0] for rest in rests):
            tests.append(rests[0][0])
            rests = [rest[1:] for rest in rests]
        conditions = [f"({test[3:]})" if " or " in test else test[3:] for test in tests]
        lines += [f"{indent}if {' and '.join(conditions)}:", *_nest(rests, indent + "    ")]
    return lines


def to_python(expression: Expression, variables: dict[str, str]) -> str:
    word, operands = expression
    if word.isdigit():
        return _number(int(word))
    if not operands:
        return f"{variables[word]}.bits" if word in variables else _TEMPLATES[word]
    if word == "has":
        return f'b.has("{operands[0].word}")'
    if word in FLAGS:
        name = operands[0].word
        flags = "flags" if name == ROOT else f"i{variables[name][1:]}.flags"
        return f"{flags} & g.{word.upper()} != 0"
    if word in _TEMPLATES:
        return _TEMPLATES[word].format(*[variables[operand.word] for operand in operands])
    parts = [to_python(operand, variables) for operand in operands]
    if word not in OPERATORS:
        return _NUMBER_TEMPLATES[word].format(*parts)
    parts = [f"({part})" if " " in part else part for part in parts]
    return f" {word} ".join(parts) if len(parts) > 1 else f"{word} {parts[0]}"


def _number(value: int) -> str:
    return hex(value) if value > 64 else str(value)


class _Matcher:
    """Writes the tests and the result of one rule, for one order of its operands."""

    def __init__(self, typed: TypedRule, match: tuple[Instruction, ...]) -> None:
        self.typed = typed
        self.match = match
        self.defined = definitions(match)
        self.constants = typed.constants()
        self.values = {s.name: s.value for inst in match for s in inst.sources if s.value}
        self.lines: list[str] = []
        self.variables: dict[str, str] = {}
        self.late: list[str] = []  # tests that cost a call
        # The result may merge classes that the match must test one by one.
        self.class_of = infer(match, (), opcodes.signature).class_of
        # The classes whose width needs no test.
        self.sure = {
            id(self.class_of[operand.name])
            for inst in match
            for operand, slot in zip(
                inst.operands, slots(inst, opcodes.signature(inst)), strict=True
            )
            if slot.isdigit()
        }

    def steps(self, counter: str) -> list[str]:
        rule = self.typed.rule
        conditions = dict.fromkeys(self.typed.conditions + rule.guard)
        units = [each for each in conditions if each.word in ("vector", "scalar")]
        self._test_width(ROOT, "width")
        for unit in units:
            self._test(to_python(unit, {}))
        self._match_sources(self.match[-1], "srcs", "")
        guards = [to_python(each, self.variables) for each in conditions if each not in units]
        for test in self.late + guards:
            self._test(test)
        self.lines += [f"# {rule.name}", *filter(None, [counter])]
        self._build()
        return self.lines

    def _test(self, condition: str) -> None:
        self.lines.append(f"if {condition}")

    def _test_width(self, name: str, width: str) -> None:
        type, key = self.typed.typing.class_of[name].type, id(self.class_of[name])
        if type and key not in self.sure:
            self.sure.add(key)
            self._test(f"{width} == {type[1:]}")

    def _match_sources(self, inst: Instruction, srcs: str, path: str) -> None:
        separator = ""
        if inst.opcode == opcodes.TUPLE:
            self._test(f"len({srcs}) == {len(inst.sources)}")
            separator = "_"
        for index, src in enumerate(inst.sources):
            place = f"{path}{index}{separator}"
            self.lines.append(f"x{place} = {srcs}[{index}]")
            self._match(src.name, place)

    def _match(self, name: str, place: str) -> None:
        x = f"x{place}"
        known = self.variables.get(name)
        if known and name in self.constants:  # equal constants need not be one object
            self._test(f"isinstance({x}, Imm) and {x}.bits == {known}.bits")
        elif known:
            self._test(f"{x} is {known}")
        else:
            self.variables[name] = x
            self._test_width(name, f"{x}.width")
            if name in self.constants:
                self._test(f"isinstance({x}, Imm)")
            if (value := literal(self.values.get(name))) is not None:
                self._test(f"{x}.bits == {self._wrapped(value, name)}")
            if name in self.defined:
                self._match_instruction(self.defined[name], name, place)

    def _wrapped(self, value: int, name: str) -> str:
        bits = {value % (1 << widths[name]) for widths in self.typed.instances}
        return _number(*bits) if len(bits) == 1 else f"{value} & r.ones({self._width(name)})"

    def _match_instruction(self, inst: Instruction, name: str, place: str) -> None:
        x, i = f"x{place}", f"i{place}"
        self.lines.append(f"{i} = {x}.inst if isinstance({x}, Temp) else NO_INST")
        self._test(f"{i}.op is g.{inst.opcode.upper()}")
        if inst.opcode == opcodes.SPLIT:
            self._test(f"len({i}.results) == {len(inst.results)}")
            for index, result in enumerate(inst.results):
                if result.name == name:
                    self._test(f"{i}.results[{index}] is {x}")
                else:
                    self.variables[result.name] = f"{i}.results[{index}]"
        self.late += [f"b.once({x})"] * inst.once
        self._match_sources(inst, f"{i}.srcs", place)

    def _width(self, name: str) -> str:
        group = self.typed.typing.class_of[name]
        if group.type:
            return group.type[1:]
        if group is self.typed.typing.class_of[ROOT]:
            return "width"
        return next(
            f"{self.variables[m.name]}.width" for m in group.members if m.name in self.variables
        )

    def _build(self) -> None:
        rule = self.typed.rule
        *steps, last = rule.apply
        for index, inst in enumerate(steps):
            names = [f"t{index}" + f"_{at}" * bool(at) for at in range(len(inst.results))]
            value = self._value(inst)
            if len(names) == 1:
                self.lines.append(f"{names[0]} = {value}")
            else:
                self.lines.append(f"results = {value}")
                self.lines += [f"{name} = results[{at}]" for at, name in enumerate(names)]
            self.variables.update(zip((result.name for result in inst.results), names, strict=True))
        # Once selected, a half is the dword that holds it.
        is_free = last.opcode == g.LO16.name and rule.stage == SELECT
        self.lines.append(
            f"return {self._source(last.sources[0]) if is_free else self._value(last)}"
        )

    def _source(self, operand: Operand) -> str:
        if operand.name in self.variables:
            return self.variables[operand.name]
        apply = self.typed.rule.apply
        value = next(
            s.value for i in apply for s in i.sources if s.name == operand.name and s.value
        )
        if value.word == UNDEF:
            return f"b.undef({self._width(operand.name)})"
        return f"b.const({to_python(value, self.variables)}, {self._width(operand.name)})"

    def _value(self, inst: Instruction) -> str:
        sources = ", ".join(map(self._source, inst.sources))
        if inst.opcode == REPLACE:
            return sources
        if inst.opcode == opcodes.TUPLE:
            return f"b.join([{sources}])"
        if inst.opcode == opcodes.SPLIT:
            return f"b.split({sources})"
        if opcodes.is_machine(inst.opcode):
            mods = ", ".join(f'"{name}": {value}' for name, value in inst.modifiers)
            call = f'b.machine("{inst.opcode}", [{sources}]' + f", {{{mods}}}" * bool(mods) + ")"
            return call if len(inst.results) == 1 else f"r.results({call})"
        flags = [f"g.{name.upper()}" for name in inst.flags]
        flags += ["flags & g.CONTRACT"] * g.is_float_arithmetic(opcodes.GENERIC[inst.opcode])
        return f"b.make(g.{inst.opcode.upper()}, [{sources}], {' | '.join(flags) or 0})"


def built_in_matchers() -> dict[Path, str]:
    """What each stage's `matchers.py` should hold."""
    return {
        path.with_name("matchers.py"): generate(
            [check_rule(rule) for rule in read_rules(str(path))], path.name
        )
        for path in BUILT_IN.values()
    }


if __name__ == "__main__":
    for path, code in built_in_matchers().items():
        path.write_text(code, "utf-8")
