"""Turn rules into plain Python matchers: `python -m wavesmith.rules.generate`.

There is one function for each root opcode, so a match costs nothing for the rules of other
roots. Within a root, the first rule that matches wins.
"""

from __future__ import annotations

import copy
import itertools
from pathlib import Path

from wavesmith.errors import InputError
from wavesmith.ir import generic as g
from wavesmith.ir.op import COMMUTES, Op
from wavesmith.rules.expressions import FLAG_NAMES, Translator
from wavesmith.rules.syntax import Node, Rule, parse_rules

_OPS = {op.name: op for op in g.OPS if g.SIGNATURES[op.index]}
_HEADER = '''"""Made from {name} by `python -m wavesmith.rules.generate`. Do not edit."""

from __future__ import annotations

from wavesmith.ir import generic as g
from wavesmith.ir.core import Temp
from wavesmith.ir.op import Op
from wavesmith.ir.operands import Imm, Source, Undef
from wavesmith.rules import runtime as r
'''
_PARAMETERS = "b: r.Rewriter, width: int, srcs: list[Source], flags: int"


def generate(text: str, name: str) -> str:
    by_root: dict[Op, list[Rule]] = {}
    for rule in parse_rules(text):
        by_root.setdefault(_generic(rule.match, rule.line), []).append(rule)
    roots = sorted(by_root, key=lambda op: op.index)
    lines = [_HEADER.format(name=name), ""]
    lines.append(f"def rewrite(op: Op, {_PARAMETERS}) -> Source | None:")
    lines += ["    index = op.index", *_dispatch(roots, "    "), "    return None"]
    for op in roots:
        lines += ["", "", f"def _{op.name}({_PARAMETERS}) -> Source | None:"]
        lines += [f"    x{index} = srcs[{index}]" for index in range(len(_signature(op)) - 1)]
        counter = itertools.count()
        for rule in by_root[op]:
            lines.append(f"    # {rule.name}")
            for pattern in _orders(rule.match):
                lines += _Matcher(rule, counter).write(pattern)
        lines.append("    return None")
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


def _signature(op: Op) -> list[str]:
    return g.SIGNATURES[op.index].replace("->", "").split()


def _generic(node: Node, line: int) -> Op:
    op = _OPS.get(node.word)
    if op is None or node.operands is None:
        raise InputError(f"'{node.word}' is not a generic opcode", line)
    if len(node.operands) != len(_signature(op)) - 1:
        raise InputError(f"{op.name} takes {len(_signature(op)) - 1} operands", line)
    return op


def _orders(node: Node) -> list[Node]:
    """The pattern with commutative operands in each order. Constants always stand second."""
    if node.operands is None:
        return [node]
    orders = [node.operands]
    if node.word in _OPS and _OPS[node.word].flags & COMMUTES:
        first, second, *rest = node.operands
        if not second.is_constant() and _shape(first) != _shape(second):
            orders.append([second, first, *rest])
    variants = []
    for order in orders:
        for operands in itertools.product(*map(_orders, order)):
            variants.append(copy.copy(node))
            variants[-1].operands = list(operands)
    return variants


def _shape(node: Node) -> object:
    """Equal for two patterns that differ only in their names."""
    if node.operands is None:
        return node.word if node.is_constant() else ""
    return (node.word, [_shape(operand) for operand in node.operands])


class _Matcher:
    """Writes the nested tests and the result of one rule, for one order of its operands."""

    def __init__(self, rule: Rule, counter: itertools.count[int]) -> None:
        self.rule = rule
        self.counter = counter
        self.lines: list[str] = []
        self.indent = "    "
        self.names: dict[str, str] = {}
        self.constants: set[str] = set()
        self.translator = Translator(self.names, self.constants, rule.line)

    def write(self, pattern: Node) -> list[str]:
        if pattern.width:
            self._test(f"width == {pattern.width}")
        for index, operand in enumerate(pattern.operands or []):
            self._match(operand, f"x{index}")
        if self.rule.guard:
            self._test(self.translator.translate(self.rule.guard))
        result = self._build(self.rule.apply, "width")
        return [*self.lines, f"{self.indent}return {result}"]

    def _test(self, condition: str) -> None:
        self.lines.append(f"{self.indent}if {condition}:")
        self.indent += "    "

    def _assign(self, value: str) -> str:
        variable = f"t{next(self.counter)}"
        self.lines.append(f"{self.indent}{variable} = {value}")
        return variable

    def _match(self, node: Node, variable: str) -> None:
        name = node.word.lstrip("#")
        if node.label:
            self.names[node.label] = variable
        if node.operands is not None:
            op = _generic(node, self.rule.line)
            tests = [f"isinstance({variable}, Temp)", f"{variable}.inst.op is g.{op.name.upper()}"]
            tests += [f"{variable}.width == {node.width}"] * bool(node.width)
            tests += [f"b.once({variable})"] * node.once
            self._test(" and ".join(tests))
            for index, operand in enumerate(node.operands):
                self._match(operand, self._assign(f"{variable}.inst.srcs[{index}]"))
        elif name in self.names:
            self._test(f"{variable} is {self.names[name]}")
        elif node.word[0] == "#":
            self._test(f"isinstance({variable}, Imm)")
            self.names[name] = variable
            self.constants.add(name)
        elif node.is_constant():
            bits = f"{name} & r.ones({variable}.width)" if name[0] == "-" else name
            self._test(f"isinstance({variable}, Imm) and {variable}.bits == {bits}")
        else:
            self.names[name] = variable

    def _build(self, node: Node, width: str) -> str:
        """Python for the node's value. `width` gives its width, or is empty if unknown."""
        if node.operands is None:
            if not node.is_constant():
                if node.word not in self.names:
                    raise InputError(f"'{node.word}' is not matched", self.rule.line)
                return self.names[node.word]
            if not (node.width or width):
                raise InputError(f"the width of {node.word} is unknown", self.rule.line)
            bits = self.translator.translate(node.word.strip("[]"))
            return f"b.const({bits}, {node.width or width})"
        if node.word.startswith(("v_", "s_")):
            operands = ", ".join(self._build(operand, "32") for operand in node.operands)
            mods = dict(option.split("=") for option in node.options)
            written = ", ".join(f'"{name}": {int(value, 0)}' for name, value in mods.items())
            value = f'b.machine("{node.word}", [{operands}]' + f", {{{written}}}" * bool(mods) + ")"
        else:
            value = self._build_generic(node, node.operands, width)
        if node.label:
            value = self.names[node.label] = self._assign(value)
        return value

    def _build_generic(self, node: Node, operands: list[Node], width: str) -> str:
        op = _generic(node, self.rule.line)
        *takes, gives = _signature(op)
        shared = width if gives == "T" else ""
        built = [""] * len(operands)
        for index in sorted(range(len(operands)), key=lambda index: operands[index].is_constant()):
            value = self._build(operands[index], shared if takes[index] == "T" else takes[index])
            built[index] = value if value.isidentifier() else self._assign(value)
            if takes[index] == "T" and not shared:
                shared = f"{built[index]}.width"
        flags = [f"g.{name.upper()}" for name in node.options if name in FLAG_NAMES]
        flags += ["flags & g.FAST_MATH"] * g.is_float_arithmetic(op)
        return f"b.make(g.{op.name.upper()}, [{', '.join(built)}], {' | '.join(flags) or 0})"


def built_in_matchers() -> dict[Path, str]:
    """What each stage's `matchers.py` should hold."""
    sources = sorted(Path(__file__).parents[1].glob("*/*.rules"))
    return {
        path.with_name("matchers.py"): generate(path.read_text("utf-8"), path.name)
        for path in sources
    }


if __name__ == "__main__":
    for path, code in built_in_matchers().items():
        path.write_text(code, "utf-8")
