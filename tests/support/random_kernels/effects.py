"""Random statements: assignments, memory, atomics, calls and cross-lane operations.

A work-item writes only memory of its own, except in an exchange between barriers and through
atomics that commute. So no result depends on the order in which lanes or waves run.
"""

import math
from dataclasses import dataclass

from .expressions import below, small_float
from .model import (
    DOUBLE,
    FLAT,
    FLOAT,
    GLOBAL,
    I1,
    I8,
    I16,
    I32,
    I64,
    LDS,
    Access,
    Float,
    Global,
    Int,
    Node,
    Pointer,
    Struct,
    Type,
    Variable,
    binary,
    const,
    immediate,
    intrinsic,
    read,
    rigid,
    select,
    settled,
)
from .scope import Scope, dwords, offset_by

SLICE_BYTES = 64
CURSOR_BYTES = 32  # that remain after a cursor, wherever it points
COMMUTING = "add sub and or xor min max umin umax".split()
ATOMICS = [*COMMUTING, "xchg", "nand", "uinc_wrap", "udec_wrap"]
CELLS = [(op, type) for type in (I32, I64) for op in COMMUTING]
CELLS += [(op, type) for type in (FLOAT, DOUBLE) for op in ("fadd", "fmin", "fmax")]
CELL_BYTES = 32  # four values
SCOPES = ("", 'syncscope("agent") ', 'syncscope("agent") ', 'syncscope("workgroup") ')
ORDERINGS = ("monotonic", "monotonic", "acquire", "release", "acq_rel", "seq_cst")

# How surely lanes are together at a point in the code.
APART = 0  # in a loop or a region that lanes may leave one by one
IN_STEP = 1  # under divergent ifs only: which lanes are active is well defined
TOGETHER = 2  # the whole workgroup is active


@dataclass
class Launch:
    """What the kernel's own body knows, and its callees do not."""

    group_size: int
    wave_size: int
    local_id: Variable
    zero: Variable | None  # an argument
    cells: Variable | None  # points to global memory that all work-items update
    permutes_in_halves: bool  # ds_bpermute reaches only the 32 lanes of its own half


def barrier() -> list[Node]:
    release, acquire = (f'syncscope("workgroup") {kind}' for kind in ("release", "acquire"))
    wait = intrinsic("amdgcn.s.barrier", None, [], [])
    return [Node("fence", None, detail=release), wait, Node("fence", None, detail=acquire)]


def store(value: Node, pointer: Node, access: Access) -> Node:
    return Node("store", None, [settled(value), pointer], access)


def cast_pointer(pointer: Node, type: Pointer) -> Node:
    return pointer if pointer.type == type else Node("addrspacecast", type, [pointer])


class Effects:
    def __init__(self, scope: Scope, launch: Launch | None) -> None:
        self.scope = scope
        self.random = scope.random
        self.launch = launch
        self.uniform_dwords, self.varying_dwords = 6, 12  # the most that stay live
        self.exchanged = launch and Global("exchange", LDS, 16 * launch.group_size)

    def statement(self, together: int) -> None:
        scope, has = self.scope, self.random.has
        options = [(10, self.compute), (4, self.compute_uniform), (1, self.rotate)]
        options += [(4 * bool(scope.slices), self.access), (bool(scope.cursors), self.move_cursor)]
        options += [(3 * bool(scope.arrays), self.index_array), (bool(scope.callees), self.call)]
        options += [(0.4 * bool(scope.slices), self.fill)]
        if self.launch:
            shared = [s for s in scope.slices if s.type in (GLOBAL, LDS)]
            whole_waves = together == TOGETHER and self.launch.group_size % 64 == 0
            options += [
                (has("atomics") * bool(shared), lambda: self.own_atomic(shared)),
                (has("atomics"), self.shared_atomic),
                (has("lds") * (together == TOGETHER), self.exchange),
                (has("crosslane") * (together >= IN_STEP) * 2, self.vote),
                (has("crosslane") * whole_waves * 2, self.permute),
            ]
        self.random.weighted(options)()

    def keep(self, value: Node, *, uniform: bool = False) -> None:
        """Put the value in a variable, new or old. What it displaces is observed first."""
        scope = self.scope
        pool = scope.uniform if uniform else scope.varying
        matching = [variable for variable in pool if variable.type == value.type]
        if matching and self.random.chance(0.6):
            target = self.random.choice(matching)
            if not any(n.detail is target for n in value.walk(set())) and self.random.chance(0.7):
                scope.observe(read(target))
            scope.assign(target, value)
            return
        pool.append(scope.define(value))
        limit = self.uniform_dwords if uniform else self.varying_dwords
        while len(pool) > 2 and sum(dwords(variable.type) for variable in pool) > limit:
            scope.observe(read(pool.pop(self.random.randrange(len(pool) - 1))))

    def type_for(self, pool: list[Variable]) -> Type:
        reuse = pool and self.random.chance(0.6)
        return self.random.choice(pool).type if reuse else self.random.type()

    def compute(self) -> None:
        values = self.random.weighted([(9, self.scope.any_values), (1, self.scope.uniform_values)])
        self.keep(values().value(self.type_for(self.scope.varying), self.random.randint(1, 3)))

    def compute_uniform(self) -> None:
        type = self.type_for(self.scope.uniform)
        self.keep(self.scope.uniform_values().value(type, self.random.randint(1, 2)), uniform=True)

    def rotate(self) -> None:
        """Variables trade values or take a constant, which leaves only phis to do the work."""
        pool = self.random.choice((self.scope.uniform, self.scope.varying))
        type = self.random.choice(pool).type
        ring = [variable for variable in pool if variable.type == type][:4]
        saved = read(self.scope.define(read(ring[0])))
        last = saved if len(ring) > 1 else self.scope.any_values().constant(type)
        for target, value in zip(ring, [*map(read, ring[1:]), last], strict=True):
            self.scope.assign(target, value)

    def own_memory(self) -> tuple[Node, int]:
        """A pointer to the work-item's own memory, and how many bytes follow it."""
        variable = self.random.choice(self.scope.slices + self.scope.cursors)
        pointer = read(variable)
        if self.random.has("flat") and self.random.chance(0.25):
            pointer = cast_pointer(pointer, FLAT)
        return pointer, SLICE_BYTES if variable in self.scope.slices else CURSOR_BYTES

    def access(self) -> None:
        """One access, or a run of neighbouring ones that a compiler may merge."""
        values, type = self.scope.any_values(), self.random.storable_type()
        base, size = self.own_memory()
        pointer, access = self.scope.place(values, base, size, type)
        places = [(pointer, access)]
        if type.bits in (8, 16, 32, 64) and self.random.chance(0.3):
            step = type.bits // 8
            offsets = self.random.sample(range(0, 4 * step, step), self.random.randint(2, 4))
            places = [(offset_by(base, at), Access(math.gcd(at, 16))) for at in offsets]
        for pointer, access in places:
            if self.random.chance(0.5):
                self.scope.assign(None, store(values.operand(type, 1), pointer, access))
            else:
                self.keep(Node("load", type, [pointer], access))

    def fill(self) -> None:
        base, size = self.own_memory()
        length = self.random.randint(1, size)
        start = offset_by(base, self.random.randint(0, size - length))
        tail = [immediate(I64, length), immediate(I1, 0)]
        if self.random.chance(0.5):
            args = [start, self.scope.any_values().operand(I8, 0), *tail]
            self.scope.assign(None, intrinsic("memset", None, args, [base.type, I64]))
            return
        source = offset_by(read(self.random.choice(self.scope.inputs)), self.random.randrange(64))
        overloads = [base.type, source.type, I64]
        self.scope.assign(None, intrinsic("memcpy", None, [start, source, *tail], overloads))

    def cursor_value(self, type: Pointer) -> Node:
        bases = [base for base in self.scope.slices if type in (FLAT, base.type)]
        pointer = offset_by(read(self.random.choice(bases)), self.random.choice((0, 16, 32)))
        return cast_pointer(pointer, type)

    def move_cursor(self) -> None:
        cursor = self.random.choice(self.scope.cursors)
        value = self.cursor_value(cursor.type)
        if self.random.chance(0.5):
            value = select(self.scope.any_values().value(I1, 1), value, read(cursor))
        self.scope.assign(cursor, value)

    def index_array(self) -> None:
        array = self.random.choice(self.scope.arrays)
        values = self.random.choice((self.scope.any_values, self.scope.uniform_values))()
        pointer = offset_by(read(array.pointer), values.index(array.length), array.element)
        access = Access(min(16, array.element.bits // 8))
        if self.random.chance(0.5):
            value = self.scope.any_values().value(array.element, 1)
            self.scope.assign(None, store(value, pointer, access))
        else:
            self.keep(Node("load", array.element, [pointer], access))

    def call(self) -> None:
        callee = self.random.choice(self.scope.callees)
        values = self.scope.any_values()
        args = [read(self.scope.inputs[0])]
        for parameter in callee.parameters[1:]:
            if isinstance(parameter.type, Pointer):
                bases = [s for s in self.scope.slices if parameter.type in (FLAT, s.type)]
                if not bases:
                    return
                args.append(cast_pointer(read(self.random.choice(bases)), parameter.type))
            else:
                args.append(values.operand(parameter.type, 1))
        self.keep(Node("call", callee.result, args, callee))

    def ordering(self, scopes=SCOPES) -> str:
        return self.random.choice(scopes) + self.random.choice(ORDERINGS)

    def own_atomic(self, bases: list[Variable]) -> None:
        """On the work-item's own memory any atomic has a known result."""
        types = [I32, I32, *[I64] * self.random.has("wide"), *[I8, I16] * self.random.has("rare")]
        values, type = self.scope.any_values(), self.random.choice(types)
        size = type.bits // 8
        pointer = offset_by(read(self.random.choice(bases)), values.index(8), type)
        if self.random.has("flat") and self.random.chance(0.25):
            pointer = cast_pointer(pointer, FLAT)
        operand, scope = values.operand(type, 1), self.random.choice(SCOPES)
        old = Node("load", type, [pointer], Access(size, ordering=f"{scope}acquire"))
        expected = self.random.choice((old, values.value(type, 0)))
        pair = Node("cmpxchg", Struct((type, I1)), [pointer, expected, operand], self.ordering())
        update = (self.random.choice(ATOMICS), self.ordering())
        options = [
            (6, Node("atomicrmw", type, [pointer, operand], update)),
            (1, Node("extractvalue", type, [pair], 0)),
            (1, Node("extractvalue", I1, [pair], 1)),
            (1, old),
            (1, store(operand, pointer, Access(size, ordering=f"{scope}release"))),
        ]
        node = self.random.weighted(options)
        if node.type and self.random.chance(0.8):
            self.keep(node)
        else:
            self.scope.assign(None, node)

    def shared_atomic(self) -> None:
        """Each cell sees one operation that commutes, and nobody looks at the old value."""
        usable = [cell for cell in CELLS if cell[1] in self.random.scalars]
        op, type = cell = self.random.choice(usable)
        values = self.random.choice((self.scope.any_values, self.scope.uniform_values))()
        base = offset_by(read(self.launch.cells), CELLS.index(cell) * CELL_BYTES)
        if isinstance(type, Float):
            operand = rigid(small_float(values.value(I32, 1), type))
            operand.args[0].rigid = operand.args[0].args[1].rigid = True
        else:
            operand = values.value(type, 1)
        args = [offset_by(base, values.index(4), type), operand]
        self.scope.assign(None, Node("atomicrmw", type, args, (op, self.ordering(SCOPES[:2]))))

    def exchange(self) -> None:
        """Each work-item writes to LDS, and after a barrier reads what another wrote."""
        values, type = self.scope.any_values(), self.random.storable_type(16)

        def slot(index: Node) -> Node:
            return offset_by(Node("address", LDS, detail=self.exchanged), index, Int(128))

        own, other = slot(read(self.launch.local_id)), slot(values.index(self.launch.group_size))
        steps = [*barrier(), store(values.value(type, 1), own, Access(16)), *barrier()]
        if type in (I32, I64) and self.random.has("atomics"):
            update = (self.random.choice(COMMUTING), 'syncscope("workgroup") monotonic')
            steps += [Node("atomicrmw", type, [other, values.value(type, 0)], update), *barrier()]
        self.keep(Node("seq", type, [*steps, Node("load", type, [other], Access(16))]))

    def lane_type(self) -> Type:
        return self.random.choice([t for t in self.random.scalars if t.bits in (32, 64)])

    def vote(self) -> None:
        """Operations that are defined for any set of active lanes."""
        values, kind = self.scope.any_values(), self.random.randrange(3)
        if kind == 0:
            type = self.lane_type()
            self.keep(intrinsic("amdgcn.readfirstlane", type, [values.value(type)]), uniform=True)
            return
        mask = intrinsic("amdgcn.ballot", Int(self.launch.wave_size), [values.value(I1)])
        if kind == 1:
            self.keep(mask, uniform=True)
            return
        count = const(I32, 0)
        for index, half in enumerate(("lo", "hi")[: self.launch.wave_size // 32]):
            word = values.convert(binary("lshr", mask, 32 * index), I32)
            count = intrinsic(f"amdgcn.mbcnt.{half}", I32, [word, count], [])
        self.keep(count)

    def permute(self) -> None:
        """Operations that read a lane, which must be active."""
        values, lanes = self.scope.any_values(), self.launch.wave_size
        type, kind = self.lane_type(), self.random.randrange(3)
        if kind == 0:
            args = [values.value(type), self.scope.invariant_values().index(lanes)]
            self.keep(intrinsic("amdgcn.readlane", type, args), uniform=True)
        elif kind == 1:
            lane = below(values.value(I32, 1), lanes)
            if self.launch.permutes_in_halves:
                half = binary("and", read(self.launch.local_id), 32)
                lane = binary("or", below(lane, 32), half)
            args = [binary("shl", lane, 2), values.value(I32)]
            self.keep(intrinsic("amdgcn.ds.bpermute", I32, args, []))
        else:
            shift = self.random.choice((0x100, 0x110, 0x120)) + self.random.randint(1, 15)
            control = self.random.choice((self.random.randrange(256), shift, shift, 0x140))
            masks = [self.random.choice((15, self.random.randrange(16))) for _ in range(2)]
            args = [values.operand(type, 0), values.value(type)]
            args += [immediate(I32, number) for number in (control, *masks)]
            args.append(immediate(I1, self.random.getrandbits(1)))
            self.keep(intrinsic("amdgcn.update.dpp", type, args))
