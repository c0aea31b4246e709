"""Small changes to the IR of a kernel that would otherwise show nothing. Both compilers get them.

A password cracker stores nothing unless a hash matches, so wrong code would go unseen. With
probes, each equality test at the end of a long computation adds a checksum of its operands to the
work-item's word in a new last parameter. It then passes half the time, so that the code behind
an early exit runs too. Other hashes are slow by design, and get fewer rounds.
"""

import re

from bench.applications.signature import KERNEL

LONG_CHAIN = 40  # instructions
MANY_ROUNDS, FEW_ROUNDS = 1000, 24
COUNTER = re.compile(r"(%[\w.]+) = (?:phi i32 .*\[ 0,|add [a-z ]*i32 %[\w.]+, 1$)", re.M)
BOUND = re.compile(r"( = icmp .* i32 (%[\w.]+), )(\d+)$", re.M)
IDENTITY = re.compile(
    r"^  %([\w.]+) = .*call .*(@llvm\.amdgcn\.work(item|group)\.id\.(.)\(\)).*", re.M
)
DEFINITION = re.compile(r"  (%[\w.]+) = (.*)")
NAME = re.compile(r"%[\w.]+")
EQUALITY = re.compile(r"icmp (?:samesign )?(eq|ne) (i32|i64|<\d+ x i32>) (\S+), (\S+)$")


def define_channels(text: str) -> str:
    """Some kernels write pixels with channels that they never set."""
    return text.replace("float undef", "float 0.0")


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

    def measure(self, text: str) -> None:
        for name, operation in DEFINITION.findall(text):
            operands = NAME.findall(operation)
            self.depths[name] = 1 + max((self.depths.get(x, 0) for x in operands), default=0)
            if operation.startswith("or "):
                self.unions[name] = operands

    def visit(self, line: str) -> None:
        if definition := DEFINITION.match(line):
            name, operation = definition.groups()
            if (test := EQUALITY.match(operation)) and test[4] != "0":
                predicate, type, left, right = test.groups()
                if terms := self.terms(left) + self.terms(right):
                    checksum = self.record(type, terms)
                    if not type.startswith("<"):
                        bit = self.emit(f"and i32 {checksum}, 128")
                        line = f"  {name} = icmp {predicate} i32 {bit}, 0"
        self.lines.append(line)


def add_probes(text: str) -> str:
    kernel = KERNEL.search(text)
    end = text.index("\n}", kernel.end())
    lines = text[kernel.end() : end].split("\n")
    prober = _Prober()
    for _ in range(3):  # a block may be written before those that it follows
        prober.measure("\n".join(lines))
    for line in lines:
        prober.visit(line)
    if len(prober.lines) == len(lines):
        return text
    rest = re.sub(r" !kernel_arg_\w+ !\d+", "", text[kernel.end(2) : kernel.end()])
    head = f"{text[: kernel.end(2)]}, ptr addrspace(1) %probe{rest}"
    return head + "\n".join(prober.lines) + text[end:]


def shorten_loops(text: str) -> str:
    counters = set(COUNTER.findall(text))

    def shortened(bound: re.Match) -> str:
        is_long = bound[2] in counters and int(bound[3]) >= MANY_ROUNDS
        return f"{bound[1]}{FEW_ROUNDS}" if is_long else bound[0]

    return BOUND.sub(shortened, text)


def mirror(text: str, group: tuple[int, ...], groups: tuple[int, ...]) -> str:
    """Number the work-items and workgroups backwards, so that any race has another winner."""

    def mirrored(call: re.Match) -> str:
        name, callee, level, axis = call.groups()
        last = (group if level == "item" else groups)["xyz".index(axis)] - 1
        return f"  %id.{name} = call i32 {callee}\n  %{name} = sub i32 {last}, %id.{name}"

    return IDENTITY.sub(mirrored, text)
