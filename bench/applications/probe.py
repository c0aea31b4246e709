"""Make a kernel that only compares its results also write them.

A password cracker stores nothing unless a hash matches, so wrong code would go unseen. Each
equality test at the end of a long computation here adds a checksum of its operands to the
work-item's word in a new last parameter. It then passes half the time, so that the code behind
an early exit runs too. Both compilers get the changed IR.
"""

import re

from bench.applications.signature import KERNEL

LONG_CHAIN = 40  # instructions
DEFINITION = re.compile(r"  (%[\w.]+) = (.*)")
NAME = re.compile(r"%[\w.]+")
EQUALITY = re.compile(r"icmp (?:samesign )?(eq|ne) (i32|i64|<\d+ x i32>) (\S+), (\S+)$")


class _Prober:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.depths: dict[str, int] = {}
        self.unions: dict[str, list[str]] = {}  # the operands of each `or`

    def emit(self, text: str) -> str:
        name = f"%probe.{len(self.lines)}"
        self.lines.append(f"  {name} = {text}")
        return name

    def terms(self, name: str) -> list[str]:
        """An `or` of many words is all ones whatever they are, so we want the words."""
        if name in self.unions:
            return [term for operand in self.unions[name] for term in self.terms(operand)]
        return [name] if self.depths.get(name, 0) >= LONG_CHAIN else []

    def words(self, type: str, name: str) -> list[str]:
        if type == "i32":
            return [name]
        if type == "i64":
            type, name = "<2 x i32>", self.emit(f"bitcast i64 {name} to <2 x i32>")
        length = int(type[1:].split()[0])
        return [self.emit(f"extractelement {type} {name}, i32 {n}") for n in range(length)]

    def record(self, type: str, terms: list[str]) -> str:
        checksum = "0"
        for word in [word for term in terms for word in self.words(type, term)]:
            checksum = self.emit(f"add i32 {self.emit(f'mul i32 {checksum}, 31')}, {word}")
        item = self.emit("call i32 @llvm.amdgcn.workitem.id.x()")
        slot = self.emit(f"getelementptr i32, ptr addrspace(1) %probe, i32 {item}")
        scope = 'syncscope("agent") monotonic, align 4'
        self.emit(f"atomicrmw add ptr addrspace(1) {slot}, i32 {checksum} {scope}")
        return checksum

    def visit(self, line: str) -> None:
        if definition := DEFINITION.match(line):
            name, operation = definition.groups()
            operands = NAME.findall(operation)
            self.depths[name] = 1 + max((self.depths.get(x, 0) for x in operands), default=0)
            if operation.startswith("or "):
                self.unions[name] = operands
            if (test := EQUALITY.match(operation)) and test[4] != "0":
                predicate, type, left, right = test.groups()
                if terms := self.terms(left) + self.terms(right):
                    checksum = self.record(type, terms)
                    if not type.startswith("<"):
                        bit = self.emit(f"and i32 {checksum}, 128")
                        line = f"  {name} = icmp {predicate} i32 {bit}, 0"
        self.lines.append(line)


def add_probes(text: str) -> str | None:
    """The changed IR, or None if the kernel makes no such test."""
    kernel = KERNEL.search(text)
    end = text.index("\n}", kernel.end())
    lines = text[kernel.end() : end].split("\n")
    prober = _Prober()
    for line in lines:
        prober.visit(line)
    if len(prober.lines) == len(lines):
        return None
    rest = re.sub(r" !kernel_arg_\w+ !\d+", "", text[kernel.end(2) : kernel.end()])
    head = f"{text[: kernel.end(2)]}, ptr addrspace(1) %probe{rest}"
    return head + "\n".join(prober.lines) + text[end:]
