"""The random source of one kernel: its features, types and constants."""

import math
import random
from collections.abc import Collection

from .floats import encode, infinity
from .model import (
    BFLOAT,
    DOUBLE,
    FLOAT,
    HALF,
    I1,
    I8,
    I16,
    I32,
    I64,
    I128,
    Float,
    Int,
    Struct,
    Type,
    Vector,
    members,
)

SCALARS = {
    "narrow": (I8, I16),
    "wide": (I64, I64),
    "huge": (I128,),
    "float": (FLOAT, FLOAT),
    "double": (DOUBLE,),
    "half": (HALF,),
    "bfloat": (BFLOAT,),
}
ODD_WIDTHS = (2, 3, 4, 7, 12, 17, 24, 31, 33, 48, 63, 65, 96)
VECTOR_LENGTHS = (2, 2, 2, 3, 4, 4, 4, 8, 16)
VECTOR_BITS = 256  # at most
PLAIN_FLOATS = (0.0, -0.0, 0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0, 1.5, 2.5, 0.5 / math.pi)
BYTE_MASKS = (0xFF, 0xFF00, 0xFFFF, 0xFF00FF, 0xFFFFFF, 0xFFFF0000, 0xFF00FF00, 0xFFFFFFFF)


class Choices(random.Random):
    """Each kernel uses a random part of the allowed features, so none is always crowded out."""

    def __init__(self, seed: int, allowed: Collection[str]) -> None:
        super().__init__(seed)
        share = self.choice((0.3, 0.5, 0.8)) if len(allowed) > 6 else 0.9
        self.features = {feature for feature in sorted(allowed) if self.chance(share)}
        self.scalars: list[Int | Float] = [I1, I32, I32, I32]
        for feature, types in SCALARS.items():
            self.scalars += types * self.has(feature)
        self.scalars += map(Int, self.sample(ODD_WIDTHS, 2 * self.has("odd")))
        widths = range(65) if self.has("rare") else (1, 8, 16, 32, 64)
        self.elements = [type for type in self.scalars if type.bits in widths]  # of vectors
        self.types: list[Type] = self.scalars * 2
        self.types += [self._vector() for _ in range(len(self.scalars) * self.has("vectors"))]
        self.types += [self._struct() for _ in range(2 * self.has("structs"))]

    def has(self, feature: str) -> bool:
        return feature in self.features

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def weighted(self, options: list[tuple[float, object]]):
        """One of the (weight, option) pairs' options."""
        weights, values = zip(*options, strict=True)
        return self.choices(values, weights)[0]

    def _vector(self) -> Vector:
        element = self.choice(self.elements)
        length = self.choice([n for n in VECTOR_LENGTHS if n * element.bits <= VECTOR_BITS])
        return Vector(length, element)

    def _struct(self) -> Struct:
        return Struct(tuple(self.choices(self.types, k=self.randint(2, 3))))

    def type(self) -> Type:
        return self.choice(self.types)

    def integer_type(self) -> Int:
        return self.choice([type for type in self.scalars if isinstance(type, Int)])

    def storable_type(self, most_bytes: int = 32) -> Type:
        """A type with no padding bits in memory."""
        return self.choice([t for t in self.types if is_storable(t) and t.bits <= 8 * most_bytes])

    def bits(self, type: Type):
        """A value, often one at the edge of something."""
        if isinstance(type, Vector) and self.chance(0.4):
            return (self.bits(type.element),) * type.length
        if isinstance(type, Vector | Struct):
            return tuple(map(self.bits, members(type)))
        if isinstance(type, Float):
            return self._float_bits(type)
        power = 1 << self.randrange(type.bits)
        options = [
            (4, self.getrandbits(type.bits)),
            (3, self.randint(-17, 65)),
            (2, self.choice((power, power - 1, -power))),
            (1, self.choice((0, 1, -1, 1 << type.bits - 1, (1 << type.bits - 1) - 1))),
            (1, self.choice(BYTE_MASKS)),
        ]
        return self.weighted(options) % (1 << type.bits)

    def _float_bits(self, type: Float) -> int:
        least_normal = 1 << type.fraction_bits
        edges = (1, least_normal - 1, least_normal, infinity(type) - 1, infinity(type))
        options = [
            (10, encode(type, self.gauss(0, 1) * 2 ** self.randint(-4, 7))),
            (4, encode(type, self.choice(PLAIN_FLOATS))),
            (2, encode(type, self.randint(-300, 300) / 2)),
            (1, self.getrandbits(type.bits)),
            (0.7, self.choice(edges) | self.getrandbits(1) << type.bits - 1),
            (0.2, encode(type, math.nan)),
        ]
        return self.weighted(options)


def is_storable(type: Type) -> bool:
    if isinstance(type, Vector):
        return type.element.bits in (8, 16, 32, 64)
    return not isinstance(type, Struct) and type.bits % 8 == 0
