"""Global variables: their places in LDS, and the bytes of those in device memory."""

from __future__ import annotations

from typing import Final

from wavesmith.codeobject.elf import MAX_IMAGE_BYTES
from wavesmith.codeobject.program import Variable
from wavesmith.errors import Unsupported
from wavesmith.ir import generic as g
from wavesmith.ir.evaluate import signed
from wavesmith.lower.context import Context
from wavesmith.reader import syntax, types
from wavesmith.reader.syntax import Global, Module, Value
from wavesmith.reader.types import round_up

MAX_DATA_BYTES: Final = 1 << 28


def place_in_lds(c: Context, variables: list[Global]) -> bool:
    """Give each its offset. Says whether any is dynamic: those all start where the rest end."""
    dynamic = [v for v in variables if v.type.size_bytes == 0]
    end = 0
    for variable in sorted(variables, key=lambda v: (v in dynamic, -v.align_bytes)):
        initializer = variable.initializer
        if initializer is not None and initializer.kind != syntax.UNDEFINED:
            raise Unsupported(f"@{variable.name}: LDS cannot have an initial value", variable.line)
        c.lds_offsets[variable.name] = end = round_up(end, variable.align_bytes)
        end += variable.type.size_bytes
    c.kernel.lds_bytes = end
    target = c.b.target
    if end > target.lds_bytes:
        needs = f"@{c.kernel.name} needs {end} bytes of LDS"
        raise Unsupported(f"{needs}; {target.name} has {target.lds_bytes}", c.kernel.line)
    return bool(dynamic)


def device_variables(module: Module, used: set[str]) -> list[Variable]:
    """Those that are exported or in `used`, and those that they point to."""
    for name in ("llvm.global_ctors", "llvm.global_dtors"):
        if name in module.globals and module.globals[name].type.size_bytes:
            raise Unsupported(f"@{name} is not supported", module.globals[name].line)
    work = [
        variable
        for name, variable in module.globals.items()
        if variable.space != g.LDS_SPACE and not name.startswith("llvm.")
        if name in used or (variable.exported and variable.initializer is not None)
    ]
    needed: dict[str, Global] = {}
    for variable in work:
        if variable.name not in needed:
            needed[variable.name] = variable
            for name, line in variable.references.items():
                if name not in module.globals or module.globals[name].space == g.LDS_SPACE:
                    raise Unsupported(f"a stored address of @{name} is not supported", line)
                work.append(module.globals[name])
    _check_sizes(list(needed.values()))
    made = [_lay_out(variable) for variable in needed.values()]
    for stored in made:
        stored.pointers = [(at, module.globals[to].symbol, by) for at, to, by in stored.pointers]
    return made


def _check_sizes(variables: list[Global]) -> None:
    total_bytes = 0
    for variable in variables:
        name, line = variable.name, variable.line
        total_bytes += variable.type.size_bytes
        if variable.type.size_bytes > MAX_DATA_BYTES:
            raise Unsupported(f"@{name} is larger than {MAX_DATA_BYTES} bytes", line)
        if total_bytes > MAX_IMAGE_BYTES:
            raise Unsupported(f"with @{name}, variables take over {MAX_IMAGE_BYTES} bytes", line)


def _lay_out(variable: Global) -> Variable:
    name, line = variable.name, variable.line
    if variable.initializer is None:
        raise Unsupported(f"@{name} is not defined here, and we link nothing in", line)
    made = Variable(variable.symbol, b"", variable.align_bytes)
    data = bytearray(variable.type.size_bytes)
    _write(made, data, 0, variable.initializer, line)
    made.data = bytes(data)
    made.writable = not variable.constant
    made.exported = variable.exported
    return made


def _write(variable: Variable, data: bytearray, offset: int, value: Value, line: int) -> None:
    type = value.type
    if value.kind == syntax.STRING:
        data[offset : offset + type.count] = value.name.encode("latin-1")
    elif value.kind == syntax.GLOBAL or value.kind == syntax.EXPRESSION:
        name, addend = _symbol_plus_number(value, line)
        variable.pointers.append((offset, name, addend))
    elif value.kind == syntax.NUMBER or (type.kind == types.VECTOR and type.element.bits % 8):
        bits = value.number
        for index, element in enumerate(value.elements):
            bits |= element.number << index * type.element.bits
        data[offset : offset + type.store_bytes] = bits.to_bytes(type.store_bytes, "little")
    else:
        stride = type.element.store_bytes if type.kind == types.VECTOR else type.element.size_bytes
        for index, element in enumerate(value.elements):
            place = type.offsets[index] if type.kind == types.STRUCT else index * stride
            _write(variable, data, offset + place, element, line)


def _symbol_plus_number(value: Value, line: int) -> tuple[str, int]:
    s = value.statement
    if value.type.bits == 64 and value.kind == syntax.GLOBAL:
        return value.name, 0
    if value.type.bits == 64 and s is not None and len(s.operands) == 1:  # a cast
        return _symbol_plus_number(s.operands[0], line)
    if s is None or s.opcode != "getelementptr":
        raise Unsupported("this constant expression is not supported in an initial value", line)
    name, addend = _symbol_plus_number(s.operands[0], line)
    type = s.subject
    for position, index in enumerate(s.operands[1:]):
        if position and index.number < len(type.fields):
            addend += type.offsets[index.number]
            type = type.fields[index.number]
        else:
            type = type.element if position else type
            addend += signed(index.number, index.type.bits) * type.size_bytes
    return name, addend
