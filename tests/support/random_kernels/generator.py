"""Put a random kernel together: arguments, memory, callees, a body, and stores of its results."""

import math
from collections.abc import Collection

from .arithmetic import to_bytes
from .choices import Choices, is_storable
from .control import Control
from .effects import (
    APART,
    CELL_BYTES,
    CELLS,
    SLICE_BYTES,
    TOGETHER,
    Effects,
    Launch,
    cast_pointer,
    store,
)
from .features import FEATURES
from .floats import encode
from .model import (
    CONSTANT,
    FLAT,
    GLOBAL,
    I8,
    I32,
    LDS,
    PRIVATE,
    Access,
    Float,
    Function,
    Global,
    Int,
    Kernel,
    Node,
    Struct,
    Type,
    Variable,
    Vector,
    binary,
    const,
    intrinsic,
    read,
    scalar_of,
    shaped_like,
)
from .reference import GUARDS, evaluate
from .scope import SECTION_BYTES, Array, Scope, dwords, offset_by, section_types

GROUPS = ((64, 1, 1), (128, 1, 1), (40, 1, 1), (70, 1, 1), (8, 8, 1), (32, 2, 1), (5, 3, 5))
VGPR_CAPS = (24, 24, 32, 40, 64)
RECORD_BYTES = 4096  # of `out` for each work-item; results past that overwrite earlier ones


def _read_only_data(choices: Choices) -> bytes:
    return b"".join(
        to_bytes(type, choices.bits(type))
        for type in section_types(choices)
        for _ in range(SECTION_BYTES * 8 // type.bits)
    )


def _initial_cells(choices: Choices) -> bytes:
    cells = []
    for _, type in CELLS:
        values = [choices.bits(type) for _ in range(4)]
        if isinstance(type, Float):
            values = [encode(type, choices.randint(1, 7)) for _ in values]
        cells.append(to_bytes(Vector(4, type), values).ljust(CELL_BYTES, b"\0"))
    return b"".join(cells)


def _fields(value: Node) -> list[Node]:
    if not isinstance(value.type, Struct):
        return [value]
    return [Node("extractvalue", type, [value], n) for n, type in enumerate(value.type.fields)]


def _is_power_of_two_bytes(type: Type) -> bool:
    return is_storable(type) and type.bits.bit_count() == 1


def _add_arrays(scope: Scope) -> None:
    choices = scope.random
    for _ in range(choices.randint(0, 2) * choices.has("private")):
        element = choices.choice([t for t in choices.types if _is_power_of_two_bytes(t)])
        length = min(choices.choice((2, 3, 4, 8, 16)), 1024 // element.bits)
        access = Access(min(16, element.bits // 8))
        allocation = Node("alloca", PRIVATE, detail=(length, element, access.align_bytes))
        array = Array(scope.define(allocation, rigid=True), length, element)
        for index in range(length):
            pointer = offset_by(read(array.pointer), index, element)
            scope.assign(None, store(scope.any_values().operand(element, 0), pointer, access))
        scope.arrays.append(array)


def _fill_pools(effects: Effects, share: float) -> None:
    """Start variables until they take this share of the dwords that may stay live."""
    scope = effects.scope
    for pool, values, limit in (
        (scope.uniform, scope.uniform_values, effects.uniform_dwords),
        (scope.varying, scope.any_values, effects.varying_dwords),
    ):
        while not pool or sum(dwords(variable.type) for variable in pool) < share * limit:
            # Floats would leave the scalar unit, and so ease the pressure on its registers.
            type = I32 if pool is scope.uniform and limit > 40 else scope.random.type()
            pool.append(scope.define(values().value(type, 1)))


def _callee(caller: Scope, name: str) -> Function:
    choices = caller.random
    types = [choices.type() for _ in range(choices.randint(1, 4))]
    function = Function(name, choices.type(), attributes=choices.choice(("noinline", "nounwind")))
    scope = Scope(choices, function)
    scope.callees = list(caller.callees)
    scope.inputs = [Variable("in", GLOBAL)]
    scope.invariants = [Variable(f"a{n}", type) for n, type in enumerate(types)]
    if caller.slices and choices.chance(0.5):
        space = FLAT if choices.has("flat") else choices.choice(caller.slices).type
        scope.slices = [Variable("own", space)]
    function.parameters = [*scope.inputs, *scope.invariants, *scope.slices]
    digest = scope.define(const(I32, 0))

    def observe(value: Node) -> None:
        word = scope.any_values().convert(value, I32)
        scope.assign(digest, binary("xor", binary("mul", read(digest), 5), word))

    def finish() -> None:
        for variable in scope.varying:
            observe(read(variable))
        scope.block.selector = scope.over([digest, *scope.varying]).convert(
            read(digest), function.result
        )

    scope.observe = observe
    effects = Effects(scope, None)
    _fill_pools(effects, 0.2)
    _add_arrays(scope)
    Control(effects, finish, cooperative=False).sequence(choices.randint(1, 6), APART, depth=2)
    finish()
    return function


class _KernelBuilder:
    def __init__(self, choices: Choices, wave_size: int, permutes_in_halves: bool) -> None:
        self.permutes_in_halves = permutes_in_halves
        self.random = choices
        group = choices.choice(GROUPS) if choices.has("arguments") else GROUPS[0]
        groups = 1 if math.prod(group) > 64 else choices.choice((1, 1, 2))
        self.kernel = Kernel(Function("k"), [], group, groups, wave_size)
        self.kernel.noalias = choices.chance(0.7)
        self.kernel.fixed_group = choices.has("arguments") and choices.chance(0.5)
        self.items = groups * self.kernel.group_size
        self.scope = Scope(choices, self.kernel.main)
        self.scope.observe = self.observe
        self.used_bytes = 0
        self.local_id, self.global_id = self.identify()
        out = self.parameter("out", GLOBAL, bytes(self.items * RECORD_BYTES))
        self.record = self.slice_of(read(out), self.global_id, RECORD_BYTES)

    def parameter(self, name: str, type: Type, value) -> Variable:
        self.kernel.main.parameters.append(Variable(name, type))
        self.kernel.arguments.append(value)
        return self.kernel.main.parameters[-1]

    def define_rigid(self, value: Node) -> Variable:
        for node in value.walk(set()):
            node.rigid = True
        return self.scope.define(value, rigid=True)

    def identify(self) -> tuple[Variable, Variable]:
        """The work-item's number in its workgroup, and in the grid."""
        scope, local, stride = self.scope, None, 1
        for axis, size in zip("xyz", self.kernel.group, strict=True):
            if size > 1:
                id = self.define_rigid(intrinsic(f"amdgcn.workitem.id.{axis}", I32, [], []))
                scope.fixed.append(id)
                local = binary("add", local, binary("mul", read(id), stride)) if local else read(id)
                stride *= size
        local_id = self.define_rigid(local)
        group = self.define_rigid(intrinsic("amdgcn.workgroup.id.x", I32, [], []))
        scope.invariants.append(group)
        if self.kernel.groups == 1:
            return local_id, local_id
        first = binary("mul", read(group), stride)
        return local_id, self.define_rigid(binary("add", first, read(local_id)))

    def slice_of(self, base: Node, id: Variable, size_bytes: int) -> Variable:
        return self.define_rigid(offset_by(base, binary("mul", read(id), size_bytes)))

    def observe(self, whole: Node) -> None:
        """Store the value in a place of its own in the work-item's record."""
        for value in _fields(whole):
            if not is_storable(value.type):
                bits = max(32, 1 << (scalar_of(value.type).bits - 1).bit_length())
                value = Node("zext", shaped_like(value.type, Int(bits)), [value])
            size = value.type.bits // 8
            align = min(16, 1 << (size - 1).bit_length())
            offset = -(-self.used_bytes // align) * align
            offset = offset if offset + size <= RECORD_BYTES else 0
            self.used_bytes = offset + size
            self.scope.assign(
                None, store(value, offset_by(read(self.record), offset), Access(align))
            )

    def add_inputs(self) -> None:
        choices, scope = self.random, self.scope
        scope.inputs.append(self.parameter("in", GLOBAL, _read_only_data(choices)))
        if choices.has("constant"):
            data = _read_only_data(choices)
            table = Node("address", CONSTANT, detail=Global("table", CONSTANT, len(data), data))
            scope.inputs.append(self.define_rigid(table))
            scope.inputs.append(self.parameter("constants", CONSTANT, _read_only_data(choices)))
        if choices.has("flat"):
            scope.inputs.append(self.define_rigid(cast_pointer(read(scope.inputs[0]), FLAT)))
        types = [I32, I32]
        if choices.has("arguments"):
            usable = [type for type in choices.types if _is_power_of_two_bytes(type)]
            types += choices.choices(usable, k=choices.randint(1, 5))
        for index, type in enumerate(types):
            scope.invariants.append(self.parameter(f"a{index}", type, choices.bits(type)))
        mixed = binary("mul", read(self.global_id), choices.getrandbits(32) | 1)
        scope.fixed.append(scope.define(binary("xor", mixed, binary("lshr", mixed, 13))))

    def add_own_memory(self) -> None:
        choices, scope = self.random, self.scope
        if choices.has("global"):
            work = self.parameter("work", GLOBAL, choices.randbytes(self.items * SLICE_BYTES))
            scope.slices.append(self.slice_of(read(work), self.global_id, SLICE_BYTES))
        if choices.has("lds"):
            lds = Global("lds", LDS, self.kernel.group_size * SLICE_BYTES)
            base = Node("address", LDS, detail=lds)
            scope.slices.append(self.slice_of(base, self.local_id, SLICE_BYTES))
        if choices.has("private") and choices.chance(0.6):
            allocation = Node("alloca", PRIVATE, detail=(SLICE_BYTES, I8, 16))
            scope.slices.append(self.define_rigid(allocation))
        for base, offset, type in self.pieces_of_hidden_slices():
            value = scope.any_values().operand(type, 0)
            scope.assign(None, store(value, offset_by(read(base), offset), Access(type.bits // 8)))

    def pieces_of_hidden_slices(self) -> list[tuple[Variable, int, Type]]:
        """LDS and private memory start undefined, and vanish at the end."""
        type = Vector(4, I32) if self.random.has("vectors") else I32
        hidden = [base for base in self.scope.slices if base.type != GLOBAL]
        return [(base, at, type) for base in hidden for at in range(0, SLICE_BYTES, type.bits // 8)]

    def finish(self) -> None:
        scope = self.scope
        for variable in scope.uniform + scope.varying:
            self.observe(read(variable))
        for base, offset, type in self.pieces_of_hidden_slices():
            pointer = offset_by(read(base), offset)
            self.observe(Node("load", type, [pointer], Access(type.bits // 8)))

    def return_early(self) -> None:
        for variable in self.random.sample(self.scope.varying, min(3, len(self.scope.varying))):
            self.observe(read(variable))

    def apply_pressure(self, effects: Effects) -> None:
        choices = self.random
        effects.uniform_dwords = choices.choice((20, 60, 140))
        effects.varying_dwords = choices.choice((24, 40, 80))
        self.kernel.main.attributes = f'"amdgpu-num-vgpr"="{choices.choice(VGPR_CAPS)}"'

    def build(self, size: int) -> Kernel:
        choices, scope = self.random, self.scope
        self.add_inputs()
        self.add_own_memory()
        cells = None
        if choices.has("atomics"):
            cells = self.parameter("cells", GLOBAL, _initial_cells(choices))
        launch = Launch(
            self.kernel.group_size,
            self.kernel.wave_size,
            self.local_id,
            self.parameter("zero", I32, 0) if choices.has("idioms") else None,
            cells,
            self.permutes_in_halves,
        )
        effects = Effects(scope, launch)
        if choices.has("pressure"):
            self.apply_pressure(effects)
        _fill_pools(effects, 0.9 if choices.has("pressure") else 0.4)
        _add_arrays(scope)
        for type in [base.type for base in scope.slices] + [FLAT] * choices.has("flat"):
            if scope.slices and choices.chance(0.5):
                scope.cursors.append(scope.define(effects.cursor_value(type)))
        for index in range(choices.randint(1, 3) * choices.has("calls")):
            scope.callees.append(_callee(scope, f"f{index}"))
        cooperative = (choices.has("crosslane") or choices.has("lds")) and choices.chance(0.8)
        control = Control(effects, self.return_early, cooperative)
        control.sequence(choices.randint(1 + size // 4, size), TOGETHER if cooperative else APART)
        self.finish()
        return self.kernel


def generate(
    seed: int,
    wave_size: int,
    features: Collection[str] = FEATURES,
    size: int = 40,
    permutes_in_halves: bool = False,
) -> Kernel:
    """A kernel of at most about `size` statements, with one right result.

    Flags are first put anywhere, and guards against NaNs everywhere. One run then shows which
    flags hold and which guards are needed.
    """
    kernel = _KernelBuilder(Choices(seed, features), wave_size, permutes_in_halves).build(size)
    outcome = evaluate(kernel)
    for node in kernel.nodes():
        node.flags = tuple(flag for flag in node.flags if (node, flag) not in outcome.broken_flags)
        if node.op in GUARDS and node not in outcome.needed_guards:
            node.op = "copy"
    return kernel
