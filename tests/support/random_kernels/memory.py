"""Memory for the reference. A pointer is an Allocation and an offset in bytes."""

from .arithmetic import from_bits, scalar_function, signed, to_bits
from .model import Node, Undefined


class Allocation:
    def __init__(self, size_bytes: int, data: bytes | None = None) -> None:
        self.data = bytearray(data or size_bytes)
        self.written = bytearray([data is not None]) * size_bytes

    def _span(self, offset: int, size_bytes: int, align_bytes: int) -> slice:
        if not 0 <= offset <= len(self.data) - size_bytes or offset % align_bytes:
            raise Undefined("an access is out of bounds or misaligned")
        return slice(offset, offset + size_bytes)

    def read(self, offset: int, size_bytes: int, align_bytes: int = 1) -> bytes:
        span = self._span(offset, size_bytes, align_bytes)
        if 0 in self.written[span]:
            raise Undefined("memory is read before it is written")
        return bytes(self.data[span])

    def write(self, offset: int, data: bytes, align_bytes: int = 1) -> None:
        span = self._span(offset, len(data), align_bytes)
        self.data[span] = data
        self.written[span] = b"\1" * len(data)


def _parts(pointer) -> tuple[Allocation, int]:
    if pointer is None:
        raise Undefined("a null pointer is used")
    return pointer


def _read(type, pointer, align_bytes: int):
    allocation, offset = _parts(pointer)
    data = allocation.read(offset, type.bits // 8, align_bytes)
    return from_bits(type, int.from_bytes(data, "little"))


def _write(type, pointer, align_bytes: int, value) -> None:
    allocation, offset = _parts(pointer)
    allocation.write(offset, to_bits(type, value).to_bytes(type.bits // 8, "little"), align_bytes)


def _element_pointer(node: Node, pointer, index: int):
    allocation, offset = _parts(pointer)
    return allocation, offset + signed(node.args[1].type, index) * node.detail.bits // 8


def _updated(op: str, type, old: int, operand: int) -> int:
    if op == "xchg":
        return operand
    if op == "nand":
        return ~(old & operand) % (1 << type.bits)
    if op == "uinc_wrap":
        return 0 if old >= operand else old + 1
    if op == "udec_wrap":
        return operand if old == 0 or old > operand else old - 1
    name = {"min": "llvm.smin", "max": "llvm.smax", "umin": "llvm.umin", "umax": "llvm.umax"}
    name |= {"fmin": "llvm.minnum", "fmax": "llvm.maxnum"}
    return scalar_function(name.get(op, op), type, type)(old, operand)


def _read_modify_write(node: Node, pointer, operand: int) -> int:
    type, (op, _) = node.type, node.detail
    old = _read(type, pointer, type.bits // 8)
    _write(type, pointer, type.bits // 8, _updated(op, type, old, operand))
    return old


def _compare_exchange(node: Node, pointer, expected: int, new: int) -> tuple[int, int]:
    type = node.args[1].type
    old = _read(type, pointer, type.bits // 8)
    if old == expected:
        _write(type, pointer, type.bits // 8, new)
    return old, int(old == expected)


def _set(_, pointer, byte: int, size_bytes: int, volatile: int) -> None:
    allocation, offset = _parts(pointer)
    allocation.write(offset, bytes([byte]) * size_bytes)


def _copy(_, destination, source, size_bytes: int, volatile: int) -> None:
    allocation, offset = _parts(source)
    data = allocation.read(offset, size_bytes)
    allocation, offset = _parts(destination)
    allocation.write(offset, data)


# Each takes the node and one lane's operands.
MEMORY_OPERATIONS = {
    "getelementptr": _element_pointer,
    "far": _element_pointer,
    "load": lambda node, pointer: _read(node.type, pointer, node.detail.align_bytes),
    "store": lambda node, x, at: _write(node.args[0].type, at, node.detail.align_bytes, x),
    "atomicrmw": _read_modify_write,
    "cmpxchg": _compare_exchange,
    "llvm.memset": _set,
    "llvm.memcpy": _copy,
}
