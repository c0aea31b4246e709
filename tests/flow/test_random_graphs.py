"""Small kernels that are nearly all control flow, in which most values are uniform somewhere."""

import random

import pytest

from tests.support.small_kernels import TARGETS, kernel, run

VARIABLES = "abcd"
TABLE = [(37 * i + 11) % 64 for i in range(64)]
RESOURCE = "llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %in, i16 0, i64 256, i32 822243328)"
# Each makes `$` from X and Y, which are below 64.
OPERATIONS = [
    ("$.s = add i32 X, Y\n$ = and i32 $.s, 63", lambda x, y: (x + y) % 64),
    ("$.s = mul i32 X, Y\n$ = and i32 $.s, 63", lambda x, y: x * y % 64),
    ("$ = add i32 X, 0", lambda x, y: x),
    ("$.c = icmp ult i32 X, Y\n$ = select i1 $.c, i32 X, i32 9", lambda x, y: x if x < y else 9),
    (
        "$.f = uitofp i32 X to float\n$.h = fmul float $.f, 0.5\n$ = fptoui float $.h to i32",
        lambda x, y: x // 2,
    ),
    (
        "$.p = getelementptr i32, ptr addrspace(1) %in, i32 X\n$ = load i32, ptr addrspace(1) $.p",
        lambda x, y: TABLE[x],
    ),
    (
        "$.s = shl i32 X, 2\n$.o = and i32 $.s, 12\n$ = call i32 "
        "@llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %rsrc, i32 0, i32 $.o, i32 0)",
        lambda x, y: TABLE[x % 4],
    ),
]


class Graph:
    """Its variables are in private memory, which the compiler turns into SSA values."""

    def __init__(self, rng):
        self.rng = rng
        self.count = rng.randint(2, 12)
        self.lines = []
        self.blocks = [self.random_block(label) for label in range(self.count)]

    def operand(self, lane_chance):
        if self.rng.random() < lane_chance:
            return "%lane"
        return self.rng.choice([*VARIABLES, *VARIABLES, "%n", "%n", "%wave", "1", "5", "30"])

    def random_block(self, label):
        rng = self.rng
        statements = [
            (rng.choice(VARIABLES), rng.choice(OPERATIONS), self.operand(0.05), self.operand(0))
            for _ in range(rng.choice((0, 1, 1, 2, 3)))
        ]
        test = self.operand(0.3), self.operand(0)
        jump = rng.choice([rng.randint(0, self.count), rng.randint(0, label), self.count])
        return statements, test, rng.random() < 0.3, jump

    def load(self, name, type="i32"):
        if name not in (*VARIABLES, "fuel", "flag"):
            return name
        self.lines.append(f"%v{len(self.lines)} = load {type}, ptr addrspace(5) %{name}")
        return f"%v{len(self.lines) - 1}"

    def store(self, name, value, type="i32"):
        self.lines.append(f"store {type} {value}, ptr addrspace(5) %{name}")

    def compute(self, text):
        name = f"%v{len(self.lines)}"
        self.lines.append(text.replace("$", name))
        return name

    def text(self):
        self.lines += ["%lane = and i32 %t, 63", "%wave = lshr i32 %t, 6"]
        self.lines.append(f"%rsrc = call ptr addrspace(8) @{RESOURCE}")
        self.lines.append("%flag = alloca i1, addrspace(5)")
        for name in (*VARIABLES, "fuel"):
            self.lines.append(f"%{name} = alloca i32, addrspace(5)")
            self.store(name, 4)
        self.store("flag", "true", "i1")
        self.lines.append("br label %b0")
        for label in range(self.count):
            self.print_block(label)
        self.lines.append(f"b{self.count}:")
        total = self.compute(f"$ = zext i1 {self.load('flag', 'i1')} to i32")
        for name in VARIABLES:
            total = self.compute(f"$.s = shl i32 {total}, 6\n$ = or i32 $.s, {self.load(name)}")
        self.lines += [f"store i32 {total}, ptr addrspace(1) %p", "ret void"]
        return kernel("\n".join(self.lines), (100, 1, 1))

    def print_block(self, label):
        statements, (x, y), on_flag, jump = self.blocks[label]
        self.lines.append(f"b{label}:")
        for target, (text, _), left, right in statements:
            text = text.replace("X", self.load(left)).replace("Y", self.load(right))
            self.store(target, self.compute(text))
        taken = self.compute(f"$ = icmp ult i32 {self.load(x)}, {self.load(y)}")
        if on_flag:
            taken, new = self.load("flag", "i1"), taken
            self.store("flag", new, "i1")
        if jump <= label:
            fuel = self.compute(f"$ = sub i32 {self.load('fuel')}, 1")
            self.store("fuel", fuel)
            taken = self.compute(f"$.c = icmp sgt i32 {fuel}, 0\n$ = and i1 $.c, {taken}")
        self.lines.append(f"br i1 {taken}, label %b{jump}, label %b{label + 1}")

    def result(self, item, n):
        values = dict.fromkeys(VARIABLES, 4) | {"%lane": item % 64, "%wave": item // 64, "%n": n}
        values |= {"1": 1, "5": 5, "30": 30}
        label, fuel, flag = 0, 4, True
        while label < self.count:
            statements, (x, y), on_flag, jump = self.blocks[label]
            for target, (_, function), left, right in statements:
                values[target] = function(values[left], values[right])
            taken = values[x] < values[y]
            if on_flag:
                taken, flag = flag, taken
            fuel -= jump <= label
            label = jump if taken and (jump > label or fuel > 0) else label + 1
        return sum(values[v] << 6 * place for place, v in enumerate(VARIABLES[::-1])) | flag << 24


def check_seed(seed, target):
    rng = random.Random(seed)
    graph, n = Graph(rng), rng.randrange(64)
    code, out = run(graph.text(), target, data=TABLE, n=n)
    assert out == [graph.result(item, n) for item in range(100)], seed
    assert "scratch_" not in code.assembly


@pytest.mark.parametrize("target", TARGETS)
def test_each_lane_gets_its_own_result(target):
    for seed in range(60):
        check_seed(seed, target)
