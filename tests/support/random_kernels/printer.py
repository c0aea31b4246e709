"""A kernel as LLVM IR text. Variables become SSA values, with a phi wherever two of them meet."""

import re

from .arithmetic import signed
from .floats import decode, encode, infinity, is_nan, sign_bit
from .model import (
    BFLOAT,
    DOUBLE,
    FLOAT,
    HALF,
    I1,
    Block,
    Function,
    Global,
    Int,
    Kernel,
    Node,
    Pointer,
    Struct,
    Type,
    Variable,
    Vector,
    compare,
    const,
    members,
    scalar_of,
    select,
    zero,
)

HEADER = """\
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-\
p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-\
v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"\
"""
CASTS = "trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp bitcast addrspacecast".split()
TYPED_OPERANDS = "select extractelement insertelement shufflevector freeze fneg".split()
ENTRY_VALUE = re.compile(r"%\w+\.b\d+")  # a variable's value on entry to a block


def literal(type: Type, value) -> str:
    if isinstance(type, Pointer):
        return "null"
    if isinstance(type, Vector | Struct):
        if value == zero(type):
            return "zeroinitializer"
        parts = [f"{t} {literal(t, x)}" for t, x in zip(members(type), value, strict=True)]
        if isinstance(type, Struct):
            return f"{{ {', '.join(parts)} }}"
        return f"splat ({parts[0]})" if len(set(parts)) == 1 else f"<{', '.join(parts)}>"
    if type == I1:
        return "true" if value else "false"
    if isinstance(type, Int):
        return str(signed(type, value))
    if type in (HALF, BFLOAT):
        return f"0x{'H' if type == HALF else 'R'}{value:04X}"
    if type == FLOAT and is_nan(type, value):  # a float is written as a double
        value = (value & sign_bit(type)) << 32 | infinity(DOUBLE) | value % 2**23 << 29
    elif type == FLOAT:
        value = encode(DOUBLE, decode(type, value))
    return f"0x{value:016X}"


def _instruction(node: Node, names: list[str]) -> str:
    op, type, detail = node.op, node.type, node.detail
    typed = ", ".join(f"{arg.type} {name}" for arg, name in zip(node.args, names, strict=True))
    flags = "".join(f" {flag}" for flag in node.flags)
    if op == "call" or op.startswith("llvm."):
        callee = detail.name if op == "call" else op + detail
        return f"call{flags} {type or 'void'} @{callee}({typed})"
    if op in CASTS:
        return f"{op}{flags} {typed} to {type}"
    if op in TYPED_OPERANDS:
        return f"{op} {typed}"
    if op in ("extractvalue", "insertvalue"):
        return f"{op} {typed}, {detail}"
    if op == "getelementptr":
        return f"{op} inbounds {detail}, {typed}"
    if op == "far":
        return f"getelementptr {detail}, {typed}"
    if op == "alloca":
        return "alloca [{} x {}], align {}, addrspace(5)".format(*detail)
    if op in ("load", "store"):
        kind = " atomic" * bool(detail.ordering) + " volatile" * detail.volatile
        operands = f"{type}, {typed}" if op == "load" else typed
        return f"{op}{kind} {operands} {detail.ordering}".rstrip() + f", align {detail.align_bytes}"
    if op == "atomicrmw":
        return f"{op} {detail[0]} {typed} {detail[1]}, align {type.bits // 8}"
    if op == "cmpxchg":
        return f"{op} {typed} {detail} monotonic, align {node.args[1].type.bits // 8}"
    if op == "fence":
        return f"{op} {detail}"
    predicate = f" {detail}" if op in ("icmp", "fcmp") else ""
    return f"{op}{flags}{predicate} {node.args[0].type} {', '.join(names)}"


class _FunctionPrinter:
    """Prints each block with a phi for every variable it reads, then drops the needless phis."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self.labels = {block: f"b{n}" for n, block in enumerate(function.reachable_blocks())}
        self.lines: dict[Block, list[str]] = {block: [] for block in self.labels}
        self.values: dict[Block, dict[Variable, str]] = {block: {} for block in self.labels}
        self.values[function.blocks[0]] = {p: f"%{p.name}" for p in function.parameters}
        self.phis: list[tuple[str, Block, Variable]] = []
        self.assigned_later = {s.target for b in list(self.labels)[1:] for s in b.statements}
        self.count = 0

    def value(self, block: Block, variable: Variable) -> str:
        """The variable's value after what has been printed of the block."""
        if variable not in self.assigned_later:
            block = self.function.blocks[0]
        if variable not in self.values[block]:
            if block is self.function.blocks[0]:
                return literal(variable.type, zero(variable.type))
            self.values[block][variable] = name = f"%{variable.name}.{self.labels[block]}"
            self.phis.append((name, block, variable))
        return self.values[block][variable]

    def emit(self, block: Block, text: str, type: Type | None) -> str:
        self.count += 1
        self.lines[block].append(f"%t{self.count} = {text}" if type else text)
        return f"%t{self.count}"

    def operand(self, block: Block, node: Node, known: dict[Node, str]) -> str:
        if node not in known:
            known[node] = self.define(block, node, known)
        return known[node]

    def define(self, block: Block, node: Node, known: dict[Node, str]) -> str:
        names = [self.operand(block, arg, known) for arg in node.args]
        if node.op == "const":
            return literal(node.type, node.detail)
        if node.op == "read":
            return self.value(block, node.detail)
        if node.op == "address":
            return f"@{node.detail.name}"
        if node.op in ("copy", "seq"):
            return names[-1]
        if node.op == "settle":
            value, one = node.args[0], const(node.type, encode(scalar_of(node.type), 1))
            return self.operand(block, select(compare("uno", value, 0), one, value), known)
        if node.op == "build":
            op, index = ("value", "") if isinstance(node.type, Struct) else ("element", "i32 ")
            whole = "poison"
            for n, (arg, name) in enumerate(zip(node.args, names, strict=True)):
                text = f"insert{op} {node.type} {whole}, {arg.type} {name}, {index}{n}"
                whole = self.emit(block, text, node.type)
            return whole
        return self.emit(block, _instruction(node, names), node.type)

    def terminator(self, block: Block) -> str:
        labels = [f"label %{self.labels[target]}" for target in block.targets]
        if not block.selector:
            return f"br {labels[0]}" if labels else "ret void"
        type = block.selector.type
        selector = f"{type} {self.operand(block, block.selector, {})}"
        if not labels:
            return f"ret {selector}"
        if type == I1:
            return f"br {selector}, {labels[1]}, {labels[0]}"
        cases = zip(block.cases, labels[1:], strict=True)
        rows = "".join(f"\n    {type} {literal(type, case)}, {label}" for case, label in cases)
        return f"switch {selector}, {labels[0]} [{rows}\n  ]"

    def phi_operands(self) -> dict[str, list[tuple[str, Block]]]:
        edges: dict[Block, list[Block]] = {block: [] for block in self.labels}
        for block in self.labels:
            for target in block.targets:
                edges[target].append(block)
        operands = {}
        for name, block, variable in self.phis:  # the list grows as we go
            operands[name] = [(self.value(source, variable), source) for source in edges[block]]
        return operands

    def body(self) -> str:
        for block in self.labels:
            for statement in block.statements:
                name = self.operand(block, statement.value, {})
                if statement.target:
                    self.values[block][statement.target] = name
            self.lines[block].append(self.terminator(block))
        operands = self.phi_operands()
        aliases = _needless_phis({name: [v for v, _ in pairs] for name, pairs in operands.items()})
        for name, block, variable in self.phis:
            if name not in aliases:
                pairs = ", ".join(f"[ {v}, %{self.labels[b]} ]" for v, b in operands[name])
                self.lines[block].insert(0, f"{name} = phi {variable.type} {pairs}")
        blocks = ["\n  ".join([f"{name}:", *self.lines[b]]) for b, name in self.labels.items()]
        return ENTRY_VALUE.sub(lambda match: _resolve(aliases, match[0]), "\n".join(blocks))


def _resolve(aliases: dict[str, str], name: str) -> str:
    while name in aliases:
        name = aliases[name]
    return name


def _needless_phis(phis: dict[str, list[str]]) -> dict[str, str]:
    """For each phi that merges only one value, that value."""
    aliases: dict[str, str] = {}
    known = None
    while known != len(aliases):
        known = len(aliases)
        for name, operands in phis.items():
            merged = {_resolve(aliases, operand) for operand in operands} - {name}
            if name not in aliases and len(merged) == 1:
                aliases[name] = merged.pop()
    return aliases


def _global(variable: Global) -> str:
    start = f"@{variable.name} = internal addrspace({variable.pointer.space})"
    array = f"[{variable.size_bytes} x i8]"
    if variable.data is None:
        return f"{start} global {array} poison, align 16"
    text = "".join(f"\\{byte:02X}" for byte in variable.data)
    return f'{start} constant {array} c"{text}", align 16'


def _declaration(node: Node) -> str:
    parameters = ", ".join(str(arg.type) for arg in node.args)
    return f"declare {node.type or 'void'} @{node.op}{node.detail}({parameters})"


def _definition(kernel: Kernel, function: Function) -> str:
    is_main = function is kernel.main
    parameters = ", ".join(
        f"{p.type}{' noalias' * (is_main and kernel.noalias and isinstance(p.type, Pointer))}"
        f" %{p.name}"
        for p in function.parameters
    )
    kind = "amdgpu_kernel void" if is_main else f"internal {function.result}"
    attributes = "#0" + " !reqd_work_group_size !0" * kernel.fixed_group
    head = f"define {kind} @{function.name}({parameters})"
    body = _FunctionPrinter(function).body()
    return f"{head} {attributes if is_main else function.attributes} {{\n{body}\n}}"


def print_kernel(kernel: Kernel) -> str:
    nodes = kernel.nodes()
    variables = {_global(node.detail) for node in nodes if node.op == "address"}
    declarations = {_declaration(node) for node in nodes if node.op.startswith("llvm.")}
    least = kernel.group_size if kernel.fixed_group else 1
    sizes = f'"amdgpu-flat-work-group-size"="{least},{kernel.group_size}"'
    sizes += ' "uniform-work-group-size"="true"' * kernel.fixed_group
    sections = [
        HEADER,
        "\n".join(sorted(variables)),
        *(_definition(kernel, function) for function in kernel.functions()),
        "\n".join(sorted(declarations)),
        f"attributes #0 = {{ {sizes} {kernel.main.attributes} }}",
        "!0 = !{{i32 {}, i32 {}, i32 {}}}".format(*kernel.group) * kernel.fixed_group,
    ]
    return "\n\n".join(filter(None, sections)) + "\n"
