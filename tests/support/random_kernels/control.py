"""Random control flow. Every cycle counts its rounds, so every kernel ends."""

from collections.abc import Callable
from dataclasses import dataclass

from .effects import APART, IN_STEP, TOGETHER, Effects
from .idioms import Idioms
from .model import I1, I32, Block, Node, binary, compare, const, read

MOST_DEPTH = 4
MOST_LOOP_DEPTH = 3


@dataclass
class _Loop:
    latch: Block
    exit: Block
    together: int


class Control:
    def __init__(self, effects: Effects, finish: Callable[[], None], cooperative: bool) -> None:
        """`finish` ends the open block with a return. Cooperative lanes only return together."""
        self.effects = effects
        self.scope = effects.scope
        self.random = effects.random
        self.finish = finish
        self.cooperative = cooperative
        self.loops: list[_Loop] = []

    def jump(self, target: Block) -> None:
        self.scope.block.targets = [target]

    def branch(self, condition: Node, taken: Block, other: Block) -> None:
        if self.random.chance(0.2):
            condition, taken, other = binary("xor", condition, 1), other, taken
        block = self.scope.block
        block.selector, block.cases, block.targets = condition, [1], [other, taken]

    def fall_into(self, block: Block) -> None:
        self.jump(block)
        self.scope.start(block)

    def deciding_values(self, together: int):
        """What to branch on, and how surely lanes are together after it."""
        scope = self.scope
        if self.random.chance(0.3):
            return scope.invariant_values(), together
        values = scope.uniform_values() if self.random.chance(0.25) else scope.any_values()
        return values, min(together, IN_STEP)

    def condition(self, values) -> Node:
        if self.random.chance(0.5):
            return values.value(I1, 2)
        bit = binary("and", values.value(I32, 1), 1 << self.random.randrange(5))
        return compare(self.random.choice(("eq", "ne")), bit, 0)

    def sequence(self, size: int, together: int, depth: int = 0) -> None:
        """About `size` statements."""
        has = self.random.has
        while size > 0:
            nests = depth < MOST_DEPTH and size > 1
            may_loop = nests and len(self.loops) < MOST_LOOP_DEPTH
            options = [
                (9, None),
                (has("branches") * nests * 2, self.choice),
                (has("branches") * nests * 0.5, self.row),
                (has("idioms") * bool(self.effects.launch) * 4, self.idiom),
                (has("loops") * may_loop * 1.5, self.loop),
                (has("switch") * nests * 0.7, self.switch),
                (has("unstructured") * nests * 0.6, self.forward_region),
                (has("irreducible") * may_loop * 0.6, self.tangled_region),
                (bool(self.loops) * 1.5 + has("returns") * 0.3, self.escape),
            ]
            construct = self.random.weighted(options)
            if construct:
                inner = self.random.randint(1, max(1, size * 2 // 3))
                construct(inner, together, depth + 1)
                size -= 1 if construct in (self.escape, self.idiom) else inner
            else:
                self.effects.statement(together)
                size -= 1

    def arm(self, block: Block, size: int, together: int, depth: int) -> None:
        self.scope.start(block)
        self.sequence(size, together, depth)

    def choice(self, size: int, together: int, depth: int) -> None:
        values, inside = self.deciding_values(together)
        join, arms = Block(), [Block() for _ in range(self.random.randint(1, 2))]
        self.branch(self.condition(values), *[*arms, join][:2])
        for arm in arms:
            self.arm(arm, size // len(arms), inside, depth)
            self.jump(join)
        self.scope.start(join)

    def row(self, size: int, together: int, depth: int) -> None:
        """Guarded loads, one straight after another, as at the edge of a tile."""
        scope = self.scope
        values = scope.any_values()
        bits = read(scope.define(values.value(I32, 1)))
        loaded = []
        for step in range(self.random.randint(2, 9)):
            loaded.append(scope.define(values.constant(I32)))
            arm, join = Block(), Block()
            tested = read(self.random.choice(loaded)) if self.random.chance(0.1) else bits
            self.branch(compare("ne", binary("and", tested, 1 << step), 0), arm, join)
            scope.start(arm)
            scope.assign(loaded[-1], scope.load_input(values, I32))
            self.fall_into(join)
        for variable in loaded:
            scope.observe(read(variable))

    def idiom(self, size: int, together: int, depth: int) -> None:
        Idioms(self.effects, self.branch).statement()

    def switch(self, size: int, together: int, depth: int) -> None:
        values, inside = self.deciding_values(together)
        inside = inside if inside == TOGETHER else APART
        type = self.random.choice([I32, *(t for t in [self.random.integer_type()] if t.bits > 3)])
        join, arms = Block(), [Block() for _ in range(self.random.randint(1, 4))]
        block, bias = self.scope.block, self.random.choice((0, 0, self.random.bits(type)))
        block.selector = binary("add", binary("and", values.value(type, 1), 7), bias)
        cases = self.random.sample(range(8), self.random.randint(len(arms), 7))
        block.cases = [(case + bias) % (1 << type.bits) for case in cases]
        block.targets = arms + self.random.choices([*arms, join], k=len(cases) + 1 - len(arms))
        self.random.shuffle(block.targets)
        for arm, following in zip(arms, [*arms[1:], join], strict=True):
            self.arm(arm, size // len(arms), inside, depth)
            self.jump(following if self.random.chance(0.25) else join)
        self.scope.start(join)

    def loop(self, size: int, together: int, depth: int) -> None:
        scope = self.scope
        values, inside = self.deciding_values(together)
        inside = inside if inside == TOGETHER and self.random.chance(0.7) else APART
        rounds = binary("and", values.value(I32, 1), 3 if self.loops else 7)
        limit = scope.define(const(I32, 3) if self.random.chance(0.2) else rounds)
        counter = scope.define(const(I32, 0))
        header, loop = Block(), _Loop(Block(), Block(), inside)
        self.fall_into(header)
        tests_first = self.random.chance(0.3)
        if tests_first:
            self.branch(compare("ult", read(counter), read(limit)), body := Block(), loop.exit)
            scope.start(body)
        pool = scope.invariants if inside == TOGETHER else scope.fixed
        pool.append(counter)
        self.loops.append(loop)
        self.sequence(size, inside, depth)
        self.loops.pop()
        pool.remove(counter)
        self.fall_into(loop.latch)
        scope.assign(counter, binary("add", read(counter), 1))
        if tests_first:
            self.jump(header)
        else:
            self.branch(compare("ule", read(counter), read(limit)), header, loop.exit)
        scope.start(loop.exit)
        if self.random.chance(0.6):  # uniform in the loop, but lanes leave it at different times
            self.effects.keep(binary("add", read(counter), values.operand(I32, 0)))

    def escape(self, size: int, together: int, depth: int) -> None:
        """A conditional break, continue or return, perhaps with statements on the way out."""
        values, inside = self.deciding_values(together)
        loops = [loop for loop in self.loops if inside == TOGETHER or loop.together == APART]
        targets = [block for loop in loops + loops[-1:] for block in (loop.exit, loop.latch)]
        if self.random.has("returns") and (inside == TOGETHER or not self.cooperative):
            targets.append(None)
        if not targets:
            return
        target, rest = self.random.choice(targets), Block()
        condition = binary("and", self.condition(values), self.condition(values))
        if target and self.random.chance(0.5):
            self.branch(condition, target, rest)
        else:
            self.branch(condition, way_out := Block(), rest)
            self.arm(way_out, min(size, 2), APART, MOST_DEPTH)
            if target:
                self.jump(target)
            else:
                self.finish()
        self.scope.start(rest)

    def forward_region(self, size: int, together: int, depth: int) -> None:
        self.region(size, depth, backward=0)

    def tangled_region(self, size: int, together: int, depth: int) -> None:
        self.region(size, depth, backward=0.6)

    def region(self, size: int, depth: int, backward: float) -> None:
        """Blocks that jump among themselves. Each backward jump needs fuel, and burns some."""
        scope, count = self.scope, self.random.randint(3, 6)
        blocks = [Block() for _ in range(count + 1)]
        fuel = scope.define(const(I32, self.random.randint(2, 6)))
        entry = self.random.choice(blocks[1:-1])
        self.branch(self.condition(self.deciding_values(APART)[0]), blocks[0], entry)
        for index, block in enumerate(blocks[:-1]):
            self.arm(block, self.random.randint(0, 2 * size // count + 1), APART, depth + 1)
            condition = self.condition(self.deciding_values(APART)[0])
            if self.random.chance(backward):
                scope.assign(fuel, binary("add", read(fuel), -1))
                condition = binary("and", condition, compare("sgt", read(fuel), 0))
                target = self.random.choice(blocks[: index + 1])
            else:
                target = self.random.choice(blocks[index + 1 :])
            self.branch(condition, target, blocks[index + 1])
        scope.start(blocks[-1])
