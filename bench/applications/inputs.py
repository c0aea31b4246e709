"""Plans for a launch, and the arguments that a plan stands for."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from bench.applications.signature import Layout, Parameter, Signature

BUFFER_BYTES = (1 << 20, 1 << 24)
FRESH_BYTES = 1 << 18  # a buffer repeats after about this many
UNUSED_BYTES = 64
GROUPS = {
    1: ((64, 1, 1), (128, 1, 1), (256, 1, 1), (32, 1, 1), (8, 1, 1)),
    2: ((8, 8, 1), (16, 8, 1), (16, 16, 1), (64, 1, 1), (1, 64, 1), (2, 32, 1)),
    3: ((4, 4, 4), (8, 8, 1), (8, 4, 2), (64, 1, 1), (1, 1, 64)),
}
NUMBERS = (0, 0, 0, 1, 1, 1, 2, 2, 3, 4, 5, 8, 13, 16, 27, 32, 45, 64, 100, 128, 256, 1000)
INTEGER_FILLS = {
    "zero": lambda rng, shape: np.zeros(shape, int),
    "flag": lambda rng, shape: rng.integers(0, 2, shape),
    "few": lambda rng, shape: rng.integers(1, 4, shape),
    "small": lambda rng, shape: rng.integers(0, 8, shape),
    "index": lambda rng, shape: rng.integers(0, 64, shape),
    "ramp": lambda rng, shape: rng.integers(0, 12, shape).cumsum(0),
    "bits": lambda rng, shape: rng.integers(-(2**63), 2**63, shape),
}
FLOAT_FILLS = {
    "positive": lambda rng, shape: rng.uniform(0.1, 1.1, shape),
    "signed": lambda rng, shape: rng.standard_normal(shape),
    "large": lambda rng, shape: rng.uniform(1, 20, shape),
    "sparse": lambda rng, shape: rng.uniform(0.1, 1.1, shape) * rng.integers(0, 2, shape),
    "zero": lambda rng, shape: np.zeros(shape),
}


@dataclass(frozen=True)
class Fill:
    integers: str | int  # a key of INTEGER_FILLS, or the value itself
    floats: str


@dataclass(frozen=True)
class Plan:
    seed: int
    group: tuple[int, ...]
    groups: tuple[int, ...]
    fills: tuple[Fill, ...]  # for each parameter
    buffer_bytes: int = BUFFER_BYTES[0]

    @property
    def grid(self) -> tuple[int, ...]:
        return tuple(size * count for size, count in zip(self.group, self.groups, strict=True))

    def __str__(self) -> str:
        return f"grid {self.grid}, group {self.group}"


def group_shapes(signature: Signature) -> tuple[tuple[int, ...], ...]:
    return (signature.group,) if signature.group else GROUPS[signature.dimensions]


def plain_plan(signature: Signature, number: int, integers: str) -> Plan:
    """Every integer argument is `number`, but for the single bytes, which tend to be switches."""
    fills = []
    for parameter in signature.parameters:
        value = 1 if parameter.layout.align_bytes <= 2 else number
        fills.append(Fill(value if parameter.kind == "value" else integers, "positive"))
    groups = (2, 2 if signature.dimensions > 1 else 1, 1)
    return Plan(number, group_shapes(signature)[0], groups, tuple(fills))


def first_plans(signature: Signature) -> list[Plan]:
    starts = ((128, "bits"), (27, "ramp"), (13, "few"), (3, "small"), (32, "flag"), (1, "zero"))
    return [plain_plan(signature, *start) for start in starts]


def _other_fill(parameter: Parameter, fill: Fill, rng: random.Random) -> Fill:
    layout = parameter.layout
    if layout.has_floats and (not layout.has_integers or rng.random() < 0.5):
        return replace(fill, floats=rng.choice(list(FLOAT_FILLS)))
    choices = NUMBERS if parameter.kind == "value" else list(INTEGER_FILLS)
    return replace(fill, integers=rng.choice(choices))


def mutate(signature: Signature, plan: Plan, rng: random.Random) -> Plan:
    """A plan with fresh data and a few other choices."""
    fills = list(plan.fills)
    for index, parameter in enumerate(signature.parameters):
        likely = parameter.layout.has_integers and parameter.kind != "local"
        if parameter.used and rng.random() < (0.3 if likely else 0.1):
            fills[index] = _other_fill(parameter, fills[index], rng)
    plan = replace(plan, seed=rng.getrandbits(32), fills=tuple(fills))
    if rng.random() < 0.4:
        plan = replace(plan, group=rng.choice(group_shapes(signature)))
    if rng.random() < 0.3:
        counts = [rng.choice((1, 1, 2, 3)) for _ in range(signature.dimensions)]
        plan = replace(plan, groups=(*counts, 1, 1)[:3])
    return plan


def fields_of(data: np.ndarray, layout: Layout):
    """For each kind of field: its key, the buffer as rows of its dtype, and its columns."""
    rows = data[: len(data) - len(data) % layout.size_bytes].reshape(-1, layout.size_bytes)
    for key, offsets in layout.fields.items():
        dtype = np.dtype(key[0])
        yield key, rows.view(dtype), np.array(offsets) // dtype.itemsize


def elements(layout: Layout, count: int, fill: Fill, rng: np.random.Generator) -> np.ndarray:
    """The bytes of `count` elements."""
    data = np.zeros(count * layout.size_bytes, np.uint8)
    for (dtype, in_array), rows, columns in fields_of(data, layout):
        shape = (count, len(columns))
        if dtype[0] == "f":
            rows[:, columns] = FLOAT_FILLS[fill.floats](rng, shape)
        elif isinstance(fill.integers, int):
            rows[:, columns] = np.array(fill.integers).astype(dtype)
        else:
            # Beside a struct's arrays, a lone integer is mostly a length or an index.
            lone = fill.integers == "bits" and not in_array
            rows[:, columns] = INTEGER_FILLS["index" if lone else fill.integers](rng, shape)
    return data


def make_arguments(signature: Signature, plan: Plan, builders: dict[int, Callable]) -> list:
    """The bytes of each value and buffer, some by their own builders. LDS and images have none."""
    arguments = []
    for index, (parameter, fill) in enumerate(zip(signature.parameters, plan.fills, strict=True)):
        rng, layout = np.random.default_rng([plan.seed, index]), parameter.layout
        if parameter.kind in ("local", "image"):
            arguments.append(None)
        elif parameter.kind == "value" and index not in builders:
            arguments.append(elements(layout, 1, fill, rng))
        elif not parameter.used:
            arguments.append(np.zeros(UNUSED_BYTES, np.uint8))
        elif index in builders:
            arguments.append(builders[index](plan, rng))
        else:
            # An odd period, so that an address that is wrong by a power of two shows.
            fresh = elements(layout, FRESH_BYTES // layout.size_bytes // 2 * 2 + 1, fill, rng)
            arguments.append(np.tile(fresh, math.ceil(plan.buffer_bytes / len(fresh))))
    return arguments


def jitter(signature: Signature, arguments: list, seed: int) -> None:
    """Move each float that is not zero by a last place or two, as other roundings would."""
    rng = np.random.default_rng(seed)
    for parameter, data in zip(signature.parameters, arguments, strict=True):
        if data is None or not parameter.layout.has_floats:
            continue
        for (dtype, _), rows, columns in fields_of(data, parameter.layout):
            if dtype[0] == "f":
                steps = rng.integers(-2, 3, (len(rows), len(columns)), np.int8)
                rows[:, columns] *= (1 + steps * np.finfo(dtype).eps).astype(dtype)
