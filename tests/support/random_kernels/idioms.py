"""The shapes of code that passes look for, and that chance alone would hardly ever make.

Counters and indices lie at the edges where they wrap. The generator knows their values and the
compiler does not, so each address can be brought back into its buffer by a constant.
"""

from collections.abc import Callable

from .arithmetic import lane_function, signed
from .effects import APART, SLICE_BYTES, Effects, store
from .model import (
    I8,
    I16,
    I32,
    I64,
    Access,
    Block,
    Int,
    Node,
    Variable,
    binary,
    compare,
    const,
    read,
    rigid,
)
from .scope import SECTION_BYTES, offset_by

MOST_TRIPS = 24
STEPS = (1, 1, 1, 2, 3, 64, 1 << 24, (1 << 24) + 1, 1 << 29)
PREDICATES = "ne ne ult ule ugt uge slt sle sgt sge".split()
OPPOSITES = dict(zip(PREDICATES, "eq eq uge ugt ule ult sge sgt sle slt".split(), strict=True))
WILD_BYTES = 1 << 30  # from any buffer


def _far(pointer: Node, index: Node | int, element: Int) -> Node:
    return Node("far", pointer.type, [pointer, _wide(index)], element)


def _wide(index: Node | int) -> Node:
    return rigid(const(I64, index) if isinstance(index, int) else index)


def _load(pointer: Node, type: Int) -> Node:
    return Node("load", type, [pointer], Access(type.bits // 8))


def _ends_soon(test: Node, start: int, step: int, bound: int) -> bool:
    holds, size = lane_function(test), 1 << test.args[0].type.bits
    return not all(holds((start + trip * step) % size, bound % size) for trip in range(MOST_TRIPS))


class Idioms:
    def __init__(self, effects: Effects, branch: Callable[..., None]) -> None:
        self.effects = effects
        self.scope = effects.scope
        self.random = effects.random
        self.branch = branch

    def statement(self) -> None:
        kinds = (
            self.short_loop,
            self.short_loop,
            self.loop_nest,
            self.stencil,
            self.row,
            self.guarded_loads,
        )
        self.random.choice(kinds)()

    def hidden(self, value: int, type: Int = I32) -> Node:
        """A constant that the compiler cannot see, and may take to differ between lanes."""
        zero = read(self.effects.launch.zero)
        if self.random.chance(0.25):
            zero = binary("and", zero, read(self.effects.launch.local_id))
        zero = zero if type == I32 else Node("zext" if type == I64 else "trunc", type, [zero])
        return read(self.scope.define(binary("xor", zero, value), rigid=True))

    def near_edge(self, type: Int, reach: int) -> int:
        edge = self.random.choice((0, 1 << type.bits - 1, 1000))
        return edge + self.random.randint(-reach, reach)

    def promising(self, op: str, left: Node, right: Node | int) -> Node:
        """With flags. `generate` drops those that do not hold."""
        node = binary(op, left, right)
        flags = ("disjoint",) if op == "or" else ("nuw", "nsw")
        node.flags = tuple(flag for flag in flags if self.random.chance(0.8))
        return node

    def element_type(self) -> Int:
        return self.random.choice((I8, I16, I32, I32, I64))

    def fold_into(self, digest: Variable, value: Node) -> None:
        cast = "trunc" if value.type == I64 else self.random.choice(("zext", "sext"))
        word = value if value.type == I32 else Node(cast, I32, [value])
        self.scope.assign(digest, binary("add", binary("mul", read(digest), 31), word))

    def interrupt(self, probability: float) -> None:
        """Perhaps something that a load must not pass."""
        if self.random.chance(probability):
            self.effects.statement(APART)

    def start(self, block: Block) -> Block:
        self.scope.block.targets = [block]
        self.scope.start(block)
        return block

    def go_round(self, counter: Variable, limit: Variable, header: Block) -> None:
        self.scope.assign(counter, binary("add", read(counter), 1))
        self.branch(compare("ule", read(counter), read(limit)), header, done := Block())
        self.scope.start(done)

    def counting(self, type: Int) -> tuple[int, int, int, str]:
        """A start, a step, a bound and a predicate. Any of the next three bounds would do too."""
        while True:
            step = self.random.choice(STEPS) * self.random.choice((1, -1))
            start = self.near_edge(type, 3) - step * self.random.randint(-2, 12)
            bound = start + step * self.random.randint(-1, 14) + self.random.choice((0, 0, 1, -1))
            test = compare(self.random.choice(PREDICATES), const(type, 0), 0)
            starts_and_bounds = [
                (start + x * step, bound + y * step) for x in (0, 1) for y in range(4)
            ]
            if all(_ends_soon(test, x, step, y) for x, y in starts_and_bounds):
                return start, step, bound, test.detail

    def short_loop(self) -> None:
        """A reduction over a few elements."""
        scope, type = self.scope, self.random.choice((I32,) * 6 + (I16, I64))
        start, step, end, predicate = self.counting(type)
        counter = scope.define(self.hidden(start, type))
        bound = const(type, end) if self.random.chance(0.2) else self.hidden(end, type)
        if self.random.chance(0.3):  # from memory, so that it is not plain that lanes differ
            extra = binary("and", scope.load_input(scope.any_values(), type), 3)
            bound = read(scope.define(binary("add", bound, binary("mul", extra, step))))
        digest, element = scope.define(const(I32, 1)), self.element_type()
        base = offset_by(read(scope.inputs[0]), scope.any_values().index(4), I64)
        cast = self.random.choice(("sext", "zext"))
        index, first = self.extended(cast, read(counter), start)
        last = self.extended(cast, read(counter), start + step * MOST_TRIPS)[1]
        is_near = last - first == step * MOST_TRIPS and abs(step) * element.bits <= 64
        if type == I32 and is_near:  # so the loads of several trips may merge
            base = _far(base, self.hidden(-min(first, last), I64), element)
        else:
            index = binary("and", read(counter), 15)
        base = read(scope.define(base, rigid=True))
        header, done = self.start(Block()), Block()
        self.fold_into(digest, _load(_far(base, index, element), element))
        before = scope.define(read(counter))
        scope.assign(counter, self.promising("add", read(counter), step))
        self.interrupt(0.1)
        tested = read(self.random.choice((before, counter)))
        if self.random.chance(0.5):
            self.branch(compare(predicate, tested, bound), header, done)
        else:
            self.branch(compare(OPPOSITES[predicate], tested, bound), done, header)
        scope.start(done)
        for variable in (digest, self.random.choice((before, counter))):
            scope.observe(read(variable))

    def loop_nest(self) -> None:
        """Two loops, with arms that compute the same from what neither loop changes."""
        scope = self.scope
        steady = scope.over([scope.define(scope.any_values().value(I32, 1)) for _ in range(3)])
        shared = [steady.arithmetic(I32, 1), steady.value(I32, 2)]
        digest, loops = scope.define(const(I32, 1)), []
        for _ in range(2):
            limit = scope.define(binary("and", scope.any_values().value(I32, 1), 1))
            loops.append((scope.define(const(I32, 0)), limit, self.start(Block())))
        for _ in range(self.random.randint(2, 4)):
            arm, join = Block(), Block()
            self.branch(compare("ne", binary("and", read(digest), 6), 2), arm, join)
            scope.start(arm)
            value = self.random.choice(shared)
            for _ in range(self.random.randint(1, 3)):
                other = self.random.choice((read(loops[0][0]), steady.operand(I32, 0)))
                value = binary(self.random.choice(("mul", "xor", "or")), value, other)
            self.fold_into(digest, value)
            scope.observe(read(digest))
            self.start(join)
        for counter, limit, header in reversed(loops):
            self.go_round(counter, limit, header)
        scope.observe(read(digest))

    def memory(self, type: Int) -> tuple[Node, int, bool]:
        """A pointer, the elements that follow it, and whether they may be written."""
        if self.scope.slices and self.random.chance(0.5):
            return read(self.random.choice(self.scope.slices)), SLICE_BYTES * 8 // type.bits, True
        values = self.random.choice((self.scope.any_values, self.scope.invariant_values))()
        base = offset_by(read(self.random.choice(self.scope.inputs)), values.index(4), I64)
        return (
            read(self.scope.define(base, rigid=True)),
            (SECTION_BYTES - 24) * 8 // type.bits,
            False,
        )

    def extended(self, cast: str, index: Node, value: int) -> tuple[Node, int]:
        value %= 1 << 32
        return Node(cast, I64, [index]), signed(I32, value) if cast == "sext" else value

    def stencil(self) -> None:
        i, n = (
            self.random.choice((1, 3, 3, -1, 1 << 15)),
            self.random.choice((1, 2, 5, -4, 1 << 16)),
        )
        x = self.near_edge(I32, 8) - i * n
        row, stride, column = (
            self.hidden(i),
            self.random.choice((self.hidden(n), n)),
            self.hidden(x),
        )
        if self.random.chance(0.6):
            self.accesses((i, n, x), row, stride, column)
        else:
            self.tile_loop(
                lambda nil: self.accesses((i, n, x), row, stride, binary("add", column, nil))
            )

    def tile_loop(self, body: Callable[[Node], None]) -> None:
        """It carries many sums, and offsets that advance alike. `body` gets a zero that varies."""
        scope, lane = self.scope, read(self.effects.launch.local_id)
        sums = [scope.define(const(I32, n)) for n in range(16)]
        offsets = [scope.define(binary("mul", lane, n + 3)) for n in range(3)]
        step = self.random.choice((self.hidden(self.near_edge(I32, 3)), self.random.choice(STEPS)))
        limit = scope.define(binary("and", scope.any_values().value(I32, 1), 2))
        counter, header = scope.define(const(I32, 0)), self.start(Block())
        nil = binary("and", binary("add", lane, read(counter)), read(self.effects.launch.zero))
        body(read(scope.define(nil, rigid=True)))
        for offset, total in zip(offsets, sums, strict=False):
            before = scope.define(read(offset))
            scope.assign(offset, self.promising("add", read(offset), step))
            self.fold_into(
                total, self.promising("shl", read(self.random.choice((before, offset))), 2)
            )
        for total, other in zip(sums[1:], sums, strict=False):
            scope.assign(total, binary("xor", read(total), read(other)))
        self.go_round(counter, limit, header)
        scope.observe(read(sums[-1]))

    def accesses(
        self, values: tuple[int, ...], row: Node, stride: Node | int, column: Node
    ) -> None:
        """At `(i + a) * n + x + b`, and the like."""
        type, choice = self.element_type(), self.random.choice
        base, length, is_writable = self.memory(type)
        (i, n, x), cast = values, choice(("sext", "zext"))
        factor = choice((1, 1, 1, 1, 2, 4, -2))
        bases, hides = {}, self.random.chance(0.5)
        for _ in range(self.random.randint(3, 9)):
            a, b, op = choice((0, 0, 1, 2, -1)), choice((0, 0, 1, 2, -1)), choice(("add", "sub"))
            product = self.promising("mul", self.promising("add", row, a), stride)
            if self.random.chance(0.5):
                index = self.promising(op, self.promising("add", product, column), b)
            else:
                index = self.promising("add", self.promising(op, column, b), product)
            value = ((i + a) * n + x + (b if op == "add" else -b)) * factor
            index = self.promising("mul", index, factor)
            if self.random.chance(0.2):
                index, value = self.promising("or", index, 1), value | 1
            index, value = self.extended(cast, index, value)
            back = value - value % length
            if back not in bases:
                bases[back] = _far(base, self.hidden(-back, I64) if hides else -back, type)
            pointer = _far(bases[back], index, type)
            if is_writable and self.random.chance(0.4):
                data = self.scope.any_values().value(type, 1)
                self.scope.assign(None, store(data, pointer, Access(type.bits // 8)))
            else:
                self.scope.observe(_load(pointer, type))

    def row(self) -> None:
        """Loads of `p[x + n]`, with no promise, that stop just short of wrapping."""
        scope, type, cast = self.scope, self.element_type(), self.random.choice(("sext", "zext"))
        base, length, is_writable = self.memory(type)
        count, skew = (
            min(length, self.random.choice((8, 8, 9, 12, 16, 20))),
            self.random.randint(-3, 3),
        )
        edge = 1 << 31 if cast == "sext" else 0
        first = edge + self.random.choice((-count, -count - 1, 0, (1 << 31) - 3))
        x, loaded = self.hidden(first - skew), []
        pointer = read(
            scope.define(
                _far(base, self.hidden(-self.extended(cast, x, first)[1], I64), type), rigid=True
            )
        )
        for n in self.random.sample(range(count), count):
            index = Node(cast, I64, [binary("add", x, n + skew)])
            loaded.append(scope.define(_load(_far(pointer, index, type), type)))
            if is_writable and self.random.chance(0.05):
                place = offset_by(base, self.random.randrange(count), type)
                scope.assign(None, store(read(loaded[0]), place, Access(type.bits // 8)))
            self.interrupt(0.02)
        for variable in loaded:
            scope.observe(read(variable))

    def guarded_loads(self) -> None:
        """Nested `if`s that load and use a value. Other lanes' addresses lead nowhere."""
        digest = self.scope.define(const(I32, 1))
        pools = (self.scope.any_values(), self.scope.any_values(), self.scope.invariant_values())
        bits = [read(self.scope.define(values.value(I32, 1))) for values in pools]
        places = [self.memory(I32) for _ in range(2)]
        for _ in range(self.random.randint(2, 5)):
            self.guarded_load(digest, bits, places, [])
        self.scope.observe(read(digest))

    def guarded_load(self, digest: Variable, bits: list[Node], places: list, tested: list) -> None:
        """All that is `tested` is zero here."""
        scope, shift = self.scope, self.random.randrange(8)
        tested = [*tested, binary("and", binary("lshr", self.random.choice(bits), shift), 1)]
        arm, other, join = Block(), Block(), Block()
        self.branch(compare("eq", tested[-1], 0), arm, other)
        scope.start(arm)
        if len(tested) < 3 and self.random.chance(0.3):
            self.guarded_load(digest, bits, places, tested)
        base, length, is_writable = self.random.choice(places)
        element = offset_by(base, self.random.randrange(min(length, 4)), I32)
        wild = binary("mul", self.random.choice(tested), WILD_BYTES)
        if self.random.chance(0.3):  # the address needs a load too, often a scalar one
            needed = _load(offset_by(read(scope.inputs[0]), wild), I32)
            wild = binary("and", needed, 4)
        self.fold_into(digest, _load(offset_by(element, wild), I32))
        if is_writable and self.random.chance(0.3):
            scope.assign(None, store(read(digest), element, Access(4)))
        scope.block.targets = [join]
        scope.start(other)
        self.interrupt(0.15)
        self.start(join)
