"""Random pure expressions. Each operation comes with the guard that keeps it defined."""

import math
from collections.abc import Callable

from .choices import Choices, is_storable
from .floats import encode
from .model import (
    BFLOAT,
    I1,
    I32,
    Float,
    Int,
    Node,
    Struct,
    Type,
    Variable,
    Vector,
    binary,
    compare,
    const,
    immediate,
    intrinsic,
    members,
    read,
    scalar_of,
    select,
    settled,
    shaped_like,
)

INTEGER_PREDICATES = "eq ne ult ule ugt uge slt sle sgt sge".split()
FLOAT_PREDICATES = "oeq one olt ole ogt oge ord ueq une ult ule ugt uge uno".split()
INTEGER_INTRINSICS = {
    **dict.fromkeys("smin smax umin umax sadd.sat ssub.sat uadd.sat usub.sat".split(), 2),
    **dict.fromkeys("abs ctlz cttz ctpop bswap bitreverse".split(), 1),
    **dict.fromkeys(("fshl", "fshr"), 3),
}
FLOAT_INTRINSICS = {
    **dict.fromkeys("fabs floor ceil trunc rint roundeven round".split(), 1),
    **dict.fromkeys("minnum maxnum minimum maximum copysign ldexp".split(), 2),
    **dict.fromkeys(("fma", "fmuladd"), 3),
}
FLAGS = {
    **dict.fromkeys("add sub mul shl trunc".split(), ("nuw", "nsw")),
    **dict.fromkeys("lshr ashr udiv sdiv".split(), ("exact",)),
    **dict.fromkeys("fadd fsub fmul fcmp llvm.minnum llvm.maxnum".split(), ("nnan", "ninf")),
    **dict.fromkeys(("zext", "uitofp"), ("nneg",)),
    "or": ("disjoint",),
    "icmp": ("samesign",),
}


def below(node: Node, limit: int) -> Node:
    """The integer, brought under `limit`."""
    mask = (1 << limit.bit_length() - 1) - 1
    if mask + 1 == limit:
        return binary("and", node, mask)
    low = binary("and", node, 2 * mask + 1)
    return select(compare("ult", low, limit), low, binary("and", node, mask))


def small_float(node: Node, type: Type) -> Node:
    """A whole number from -8 to 7, made from the integer. Sums and products of a few are exact."""
    return Node("sitofp", type, [binary("ashr", node, scalar_of(node.type).bits - 4)])


class Expressions:
    """Expressions over the variables in `pool`, and over read-only memory through `load`."""

    def __init__(self, choices: Choices, pool: list[Variable], load: Callable[..., Node]) -> None:
        self.random = choices
        self.pool = pool
        self.load = load

    def value(self, type: Type, depth: int = 2) -> Node:
        if depth <= 0 or self.random.chance(0.1):
            return self.leaf(type)
        node = self.random.weighted(self.productions(type))(type, depth - 1)
        if self.random.has("flags") and node.op in FLAGS:
            node.flags = tuple(flag for flag in FLAGS[node.op] if self.random.chance(0.6))
        return node

    def operand(self, type: Type, depth: int) -> Node:
        """A value that is often a constant."""
        return self.constant(type) if self.random.chance(0.35) else self.value(type, depth)

    def constant(self, type: Type) -> Node:
        return const(type, self.random.bits(type))

    def leaf(self, type: Type) -> Node:
        matching = [variable for variable in self.pool if variable.type == type]
        if matching and self.random.chance(0.75):
            return read(self.random.choice(matching))
        if is_storable(type) and self.random.chance(0.4):
            return self.load(self, type)
        return self.convert(read(self.random.choice(self.pool)), type)

    def index(self, limit: int) -> Node:
        """An i32 under `limit`."""
        if self.random.chance(0.35):
            return const(I32, self.random.randrange(limit))
        return below(self.convert(read(self.random.choice(self.pool)), I32), limit)

    def productions(self, type: Type) -> list[tuple[float, Callable[[Type, int], Node]]]:
        has, element = self.random.has, scalar_of(type)
        options = [(2, self.selection), (2, self.conversion)]
        if isinstance(type, Struct):
            return [*options, (3, self.built), (3, self.insertion)]
        if isinstance(type, Vector):
            options += [(1, self.built), (2, self.insertion), (2, self.shuffle)]
        elif has("vectors"):
            options += [(1, self.extraction)]
        if element == I1:
            return [*options, (10, self.comparison), (4, self.logic)]
        options += [(has("intrinsics") * 0.2, self.frozen), (1, self.reinterpretation)]
        if isinstance(element, Float):
            options += [(8, self.float_arithmetic), (has("intrinsics") * 5, self.float_intrinsic)]
            return [*options, (has("division"), self.float_division)]
        options += [(7, self.arithmetic), (5, self.logic), (4, self.shift), (1, self.bit_field)]
        options += [(has("intrinsics") * 4, self.integer_intrinsic)]
        options += [(has("intrinsics") * isinstance(type, Int) * 0.6, self.overflow)]
        divisible = element.bits <= 64 or has("rare")
        return [*options, (has("division") * divisible * min(1.5, 64 / type.bits), self.division)]

    def operands(self, type: Type, depth: int) -> list[Node]:
        pair = [self.value(type, depth), self.operand(type, depth)]
        return pair[::-1] if self.random.chance(0.15) else pair

    def arithmetic(self, type: Type, depth: int) -> Node:
        return binary(self.random.choice(("add", "add", "sub", "mul")), *self.operands(type, depth))

    def logic(self, type: Type, depth: int) -> Node:
        left, right = self.operands(type, depth)
        if self.random.chance(0.15):
            right = binary("xor", right, -1)
        return binary(self.random.choice(("and", "or", "xor", "xor")), left, right)

    def shift(self, type: Type, depth: int) -> Node:
        bits = scalar_of(type).bits
        amount = self.random.randrange(0, bits, self.random.choice((1, 8)))
        if self.random.chance(0.4):
            amount = below(self.value(type, depth), bits)
        return binary(self.random.choice(("shl", "lshr", "ashr")), self.value(type, depth), amount)

    def bit_field(self, type: Type, depth: int) -> Node:
        """The shapes that selectors look for: extracts, inserts, products of short factors."""
        bits = scalar_of(type).bits
        unit = self.random.choice((1, 8, 8))
        low, high = (self.random.randrange(0, bits, unit) for _ in range(2))
        mask = (1 << (self.random.randrange(0, bits, unit) or 24)) - 1
        a, b = self.value(type, depth), self.value(type, depth)
        kind = self.random.randrange(4)
        if kind == 0:
            return binary("and", binary("lshr", a, low), mask)
        if kind == 1:
            return binary("ashr", binary("shl", a, low), high)
        if kind == 2:
            inserted = binary("shl", binary("and", b, mask), low)
            return binary("or", binary("and", a, ~(mask << low)), inserted)
        op = self.random.choice(("lshr", "ashr"))
        return binary("mul", binary(op, a, low), binary(op, b, low))

    def division(self, type: Type, depth: int) -> Node:
        op = self.random.choice(("udiv", "urem", "sdiv", "srem"))
        bits = scalar_of(type).bits
        dividend, divisor = self.value(type, depth), self.value(type, depth)
        if self.random.chance(0.4):
            known = self.random.bits(scalar_of(type))
            return binary(op, dividend, known if 0 < known < (1 << bits) - 1 else 1)
        if self.random.chance(0.5):
            divisor = binary("ashr", divisor, self.random.randrange(bits))
        unsafe = compare("ult", binary("add", divisor, 1), 2)  # 0 or -1
        return binary(op, dividend, select(unsafe, const(type, 1), divisor))

    def integer_intrinsic(self, type: Type, depth: int) -> Node:
        name, count = self.random.choice(list(INTEGER_INTRINSICS.items()))
        if name == "bswap" and scalar_of(type).bits % 16:
            name = "bitreverse"
        args = [self.value(type, depth), *(self.operand(type, depth) for _ in range(count - 1))]
        if count == 3 and self.random.chance(0.5):
            args[1] = args[0]  # a rotate
        if name in ("abs", "ctlz", "cttz"):
            args.append(immediate(I1, 0))
        return intrinsic(name, type, args)

    def overflow(self, type: Type, depth: int) -> Node:
        name = self.random.choice("us") + self.random.choice(("add", "sub", "mul"))
        args = self.operands(type, depth)
        pair = intrinsic(f"{name}.with.overflow", Struct((type, I1)), args, [type])
        result, overflowed = (Node("extractvalue", t, [pair], n) for n, t in enumerate((type, I1)))
        return binary("add", result, Node("zext", type, [overflowed]))

    def comparison(self, type: Type, depth: int) -> Node:
        in_vector = isinstance(type, Vector)
        element = self.random.choice(self.random.elements if in_vector else self.random.scalars)
        source = shaped_like(type, element)
        if isinstance(element, Int):
            return compare(self.random.choice(INTEGER_PREDICATES), *self.operands(source, depth))
        if self.random.has("intrinsics") and self.random.chance(0.15):
            classes = self.random.getrandbits(8) << 2 | self.random.choice((0, 3))
            args = [self.value(source, depth), immediate(I32, classes)]
            return intrinsic("is.fpclass", type, args, [source])
        return compare(self.random.choice(FLOAT_PREDICATES), *self.operands(source, depth))

    def selection(self, type: Type, depth: int) -> Node:
        condition = shaped_like(type, I1) if self.random.chance(0.6) else I1
        return select(self.value(condition, max(depth, 1)), *self.operands(type, depth))

    def frozen(self, type: Type, depth: int) -> Node:
        return Node("freeze", type, [self.value(type, depth)])

    def float_arithmetic(self, type: Type, depth: int) -> Node:
        args = self.operands(type, depth)
        if self.random.chance(0.25):
            args[0] = Node("fneg", type, [args[0]])
        node = binary(self.random.choice(("fadd", "fsub", "fmul")), *args)
        return Node("fneg", type, [node]) if self.random.chance(0.1) else node

    def float_division(self, type: Type, depth: int) -> Node:
        if self.random.chance(0.3):
            return intrinsic("sqrt", type, [self.value(type, depth)])
        remainder = self.random.has("rare") and self.random.chance(0.2)
        return binary("frem" if remainder else "fdiv", *self.operands(type, depth))

    def float_intrinsic(self, type: Type, depth: int) -> Node:
        name, count = self.random.choice(list(FLOAT_INTRINSICS.items()))
        integers = shaped_like(type, I32)
        if name == "fmuladd":
            args = [small_float(self.value(integers, depth), type) for _ in range(count)]
            return intrinsic(name, type, args)
        if name == "ldexp":
            exponent = binary("ashr", self.value(integers, depth), self.random.choice((20, 27)))
            return intrinsic(name, type, [self.value(type, depth), exponent], [type, integers])
        args = [self.value(type, depth), *(self.operand(type, depth) for _ in range(count - 1))]
        if name == "copysign":
            args[1] = settled(args[1])
        if name in ("minnum", "maxnum"):
            args = [intrinsic("canonicalize", type, [arg]) for arg in args]
        return intrinsic(name, type, args)

    def built(self, type: Type, depth: int) -> Node:
        return Node("build", type, [self.operand(member, depth - 1) for member in members(type)])

    def insertion(self, type: Type, depth: int) -> Node:
        position = self.random.randrange(len(members(type)))
        args = [self.value(type, depth), self.operand(members(type)[position], depth)]
        if isinstance(type, Struct):
            return Node("insertvalue", type, args, position)
        return Node("insertelement", type, [*args, self.index(type.length)])

    def shuffle(self, type: Type, depth: int) -> Node:
        source = Vector(self.random.choice((type.length, 2, 4)), type.element)
        mask = tuple(self.random.randrange(2 * source.length) for _ in range(type.length))
        args = [*self.operands(source, depth), immediate(Vector(type.length, I32), mask)]
        return Node("shufflevector", type, args)

    def extraction(self, type: Type, depth: int) -> Node:
        source = self.random.choice([t for t in self.random.types if isinstance(t, Vector)])
        vector = self.value(source, depth)
        reducible = isinstance(source.element, Int) and self.random.has("intrinsics")
        if reducible and self.random.chance(0.3):
            name = self.random.choice("add mul and or xor smin smax umin umax".split())
            vector = intrinsic(f"vector.reduce.{name}", source.element, [vector], [source])
        return self.convert(vector, type)

    def conversion(self, type: Type, depth: int) -> Node:
        source = self.random.type()
        if isinstance(type, Vector) and scalar_of(source) in self.random.elements:
            source = shaped_like(type, scalar_of(source))
        return self.convert(self.value(source, depth), type)

    def reinterpretation(self, type: Type, depth: int) -> Node:
        sources = [t for t in self.random.types if t.bits == type.bits and t != type]
        if self.random.has("vectors"):
            elements = [t for t in self.random.elements if type.bits % t.bits == 0]
            vectors = [Vector(type.bits // t.bits, t) for t in elements]
            sources += [vector for vector in vectors if 2 <= vector.length <= 16]
        sources = [source for source in sources if not isinstance(source, Struct)]
        if not sources:
            return self.conversion(type, depth)
        return Node("bitcast", type, [settled(self.value(self.random.choice(sources), depth))])

    def convert(self, node: Node, type: Type) -> Node:
        """A value of any type, made from one of any other."""
        source = node.type
        if source == type:
            return node
        if isinstance(source, Struct):
            position = self.random.randrange(len(source.fields))
            member = Node("extractvalue", source.fields[position], [node], position)
            return self.convert(member, type)
        other_length = isinstance(type, Vector) and shaped_like(source, type.element) != type
        if isinstance(type, Struct) or other_length:
            rest = [self.operand(member, 0) for member in members(type)[1:4]]
            parts = [self.convert(node, members(type)[0]), *rest]
            return Node("build", type, (parts * 4)[: len(members(type))])
        if isinstance(source, Vector) and not isinstance(type, Vector):
            element = Node("extractelement", source.element, [node, self.index(source.length)])
            return self.convert(element, type)
        return self.cast(node, type)

    def cast(self, node: Node, type: Type) -> Node:
        """A conversion of each element."""
        old, new = scalar_of(node.type), scalar_of(type)
        if isinstance(old, Int) and isinstance(new, Int):
            op = "trunc" if new.bits < old.bits else self.random.choice(("zext", "sext"))
            return Node(op, type, [node])
        if isinstance(old, Float) and isinstance(new, Float):
            if old.bits == new.bits:
                return Node("bitcast", type, [settled(node)])
            return Node("fptrunc" if new.bits < old.bits else "fpext", type, [node])
        huge = max(old.bits, new.bits) > 64 and not self.random.has("rare")
        if huge or new == I1:  # llc cannot convert a float to i1
            return self.cast(self.cast(node, shaped_like(type, I32)), type)
        sign = self.random.choice("us")
        if isinstance(old, Float):
            return self.to_integer(node, type, sign)
        if old.bits > 8 and (new == BFLOAT or self.random.chance(0.6)):
            # Keep most floats small. llc also rounds twice from over 24 bits to bfloat.
            node = binary("ashr" if sign == "s" else "lshr", node, max(0, old.bits - 10))
        return Node(f"{sign}itofp", type, [node])

    def to_integer(self, node: Node, type: Type, sign: str) -> Node:
        if self.random.has("intrinsics") and self.random.chance(0.25):
            return intrinsic(f"fpto{sign}i.sat", type, [node], [type, node.type])
        element = scalar_of(node.type)
        limit = math.ldexp(1, scalar_of(type).bits - (sign == "s"))
        under = compare("olt", node, encode(element, limit))
        over = compare("ogt", node, encode(element, -limit if sign == "s" else -1))
        safe = select(binary("and", under, over), node, const(node.type, 0))
        return Node(f"fpto{sign}i", type, [safe])
