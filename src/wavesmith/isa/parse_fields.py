"""Read immediate fields and modifiers: the reverse of `isa.print_fields`, in more spellings."""

from __future__ import annotations

from wavesmith.errors import InputError
from wavesmith.isa import fields, symbolic
from wavesmith.isa.layout import MachineOp
from wavesmith.isa.parse_operands import OperandReader
from wavesmith.isa.print_fields import OUTPUT_MODIFIERS, mask_positions
from wavesmith.isa.symbolic import Names


def read_immediate(reader: OperandReader, style: str) -> int:
    """The bits of a field that has a syntax of its own, or is written as a number."""
    if style == "optional" and not reader.peek():
        return 0
    if style == "hwreg" and reader.take_call("hwreg"):
        return _hardware_register(reader)
    if style == "sendmsg" and reader.take_call("sendmsg"):
        return _message(reader)
    if style == "gpr_idx" and reader.take_call("gpr_idx"):
        return _index_modes(reader)
    if style == "version":
        return _version(reader)
    if style in ("waitcnt", "depctr", "delay_alu") and _at_call(reader):
        return _counters(reader, style)
    return reader.number()


def _at_call(reader: OperandReader) -> bool:
    start = reader.position
    name = reader.word()
    found = bool(name) and name not in reader.functions and reader.peek() == "("
    reader.position = start
    return found


def _counters(reader: OperandReader, style: str) -> int:
    packing = fields.DEPCTR if style == "depctr" else fields.waitcnt(reader.target)
    if style == "delay_alu":
        packing = fields.DELAY_ALU
    values: dict[str, int] = {}
    while reader.peek():
        word = reader.word().lower()
        name = word.removeprefix("depctr_").removesuffix("_sat")
        reader.expect("(")
        if style == "delay_alu":
            choices = fields.DELAY_SKIPS if name == "instskip" else fields.DELAY_IDS
            values[name] = _named(reader, Names("", " ".join(choices)))
        else:
            values[name] = reader.number()
        if word.endswith("_sat") and name in packing.limits:
            values[name] = min(values[name], packing.limits[name])
        reader.expect(")")
        if (reader.take("&") or reader.take(",") or reader.take("|")) and not reader.peek():
            raise reader.expected("a counter")
    return packing.pack(values)


def _named(reader: OperandReader, names: Names, prefix: str = "") -> int:
    """Take one of the names, with or without `prefix`, or else a number."""
    start = reader.position
    word = reader.word()
    for name in (word, word.upper(), word.lower(), prefix + word.upper()):
        if name in names.numbers:
            return names.numbers[name]
    reader.position = start
    value = reader.expression()
    if value is None:
        raise InputError(f"'{reader.unknown}' is not one of {', '.join(names.numbers)}")
    return value


def _hardware_register(reader: OperandReader) -> int:
    values = {"id": _named(reader, symbolic.hardware_registers(reader.target)), "size_minus_1": 31}
    if reader.take(","):
        values["offset"] = reader.number()
        reader.expect(",")
        values["size_minus_1"] = _in_range("the size", reader.number(), 1, 32) - 1
    reader.expect(")")
    return fields.HWREG.pack(values)


def _message(reader: OperandReader) -> int:
    values = {"id": _named(reader, symbolic.messages(reader.target))}
    if reader.take(","):
        values["operation"] = _named(reader, symbolic.message_operations())
    if reader.take(","):
        values["stream"] = reader.number()
    reader.expect(")")
    given = {name: value for name, value in values.items() if value}
    return fields.sendmsg(reader.target).pack(given)


def _index_modes(reader: OperandReader) -> int:
    modes = 0
    while not reader.take(")"):
        modes |= _named(reader, symbolic.index_modes())
        reader.take(",")
    return modes


def _version(reader: OperandReader) -> int:
    value = _named(reader, symbolic.versions())
    while reader.take("|"):
        value |= _named(reader, symbolic.versions())
    return value


def _in_range(what: str, value: int, low: int, high: int) -> int:
    if not low <= value <= high:
        raise InputError(f"{what} goes from {low} to {high}, not to {value}")
    return value


def read_modifier(reader: OperandReader, name: str, op: MachineOp, mods: dict[str, int]) -> None:
    """Put into `mods` the modifier whose name has just been taken."""
    token = _layout_token(reader, name, op)
    key = "neg" if token == "neg_lo" else token
    if token == "dpp_ctrl":
        value = _dpp_control(reader, name)
    elif name.removeprefix("no") == token and reader.peek() != ":":
        if op.layout.modifiers[key].high != 1 or key in ("op_sel", "neg", "neg_hi"):
            raise reader.expected(f"':' and a value for {name}")
        value = int(name == token)
    else:
        reader.expect(":")
        value = _modifier_value(reader, name, op, mods)
    if key == "op_sel":  # registers may have named their halves already
        value |= mods.get(key, 0)
    elif key in mods and name not in ("dfmt", "nfmt"):
        raise InputError(f"{key} is given twice")
    mods[key] = value


def _layout_token(reader: OperandReader, name: str, op: MachineOp) -> str:
    token = name
    if name in ("mul", "div"):
        token = "omod"
    elif name in ("dfmt", "nfmt") and reader.target.has("cdna"):
        token = "format"
    elif name == "quad_perm" or name in [
        entry[0] for entry in symbolic.dpp_controls(reader.target)
    ]:
        token = "dpp_ctrl"
    elif name.startswith("no"):
        token = name[2:]
    modifier = op.layout.modifiers.get(token)
    stores_halves = token == "op_sel" and modifier is not None and modifier.field.covered != 0
    if token not in op.layout.trailing and not stores_halves:
        raise InputError(f"{op.mnemonic} has no modifier '{name}' on {reader.target.name}")
    return token


def _modifier_value(reader: OperandReader, name: str, op: MachineOp, mods: dict[str, int]) -> int:
    if name in ("op_sel", "op_sel_hi", "neg_lo", "neg_hi", "neg"):
        return _mask(reader, name, op)
    if name in ("mul", "div"):
        text = f"{name}:{reader.number()}"
        if text not in OUTPUT_MODIFIERS and not text.endswith(":1"):
            raise InputError(f"there is no {text}; there are mul:2, mul:4 and div:2")
        return OUTPUT_MODIFIERS.index(text) if text in OUTPUT_MODIFIERS else 0
    if name == "dpp8":
        return _lanes(reader, 8, 3)
    if name == "bound_ctrl":  # an old slip made :0 set the bit, and both spellings stayed
        value = _in_range(name, reader.number(), 0, 1)
        return 1 if "dpp" in op.form else value
    if name == "offset" and op.base == "ds_swizzle_b32" and reader.take_call("swizzle"):
        return _swizzle(reader)
    if name == "format" and reader.take("["):
        return _buffer_format(reader)
    if name == "dfmt":
        return mods.get("format", 1) & ~15 | _in_range(name, reader.number(), 0, 15)
    if name == "nfmt":
        return mods.get("format", 1) & 15 | _in_range(name, reader.number(), 0, 7) << 4
    names = symbolic.modifier_values(name, op)
    return reader.number() if names is None else _named(reader, names, "SQ_RSRC_IMG_")


def _list(reader: OperandReader, highest: int) -> list[int]:
    reader.expect("[")
    values = [_in_range("an entry", reader.number(), 0, highest)]
    while reader.take(","):
        values.append(_in_range("an entry", reader.number(), 0, highest))
    reader.expect("]")
    return values


def _mask(reader: OperandReader, name: str, op: MachineOp) -> int:
    positions = mask_positions(op, "neg" if name == "neg_lo" else name)
    values = _list(reader, 1)
    if len(values) > 4 or (any(values[len(positions) :]) and name != "op_sel_hi"):
        raise InputError(f"{name} has {len(positions)} entries here")
    return sum([value << position for value, position in zip(values, positions, strict=False)])


def _lanes(reader: OperandReader, count: int, width: int) -> int:
    values = _list(reader, count - 1)
    if len(values) != count:
        raise InputError(f"the list needs {count} lanes, not {len(values)}")
    return sum([value << width * index for index, value in enumerate(values)])


def _dpp_control(reader: OperandReader, name: str) -> int:
    if name == "quad_perm":
        reader.expect(":")
        return _lanes(reader, 4, 2)
    argument = reader.number() if reader.take(":") else -1
    for control, code, first, last in symbolic.dpp_controls(reader.target):
        if control == name and first <= argument <= last:
            return code + argument - first
    raise InputError(
        f"{name} needs an amount" if argument < 0 else f"there is no {name}:{argument}"
    )


def _swizzle(reader: OperandReader) -> int:
    mode = reader.word().upper()
    reader.expect(",")
    if mode == "BITMASK_PERM" and reader.peek() == '"':
        bits = _bitmask_swizzle(reader.quoted()[1:-1])
    else:
        arguments = [reader.number()]
        while reader.take(","):
            arguments.append(reader.number())
        bits = _numbered_swizzle(mode, arguments)
    reader.expect(")")
    return bits


def _bitmask_swizzle(letters: str) -> int:
    """For each bit of the lane number: 0 clears it, 1 sets it, p preserves it, i inverts it."""
    if len(letters) != 5 or letters.strip("01pi"):
        raise InputError("a BITMASK_PERM mask is five of 0, 1, p and i")
    effects = {"0": 0, "1": 1 << 5, "p": 1, "i": 1 | 1 << 10}
    return sum([effects[letter] << 4 - index for index, letter in enumerate(letters)])


def _numbered_swizzle(mode: str, arguments: list[int]) -> int:
    first, last, count = arguments[0], arguments[-1], len(arguments)
    if mode == "QUAD_PERM" and count == 4 and 0 <= min(arguments) <= max(arguments) < 4:
        return 0x8000 | sum([lane << 2 * index for index, lane in enumerate(arguments)])
    if mode == "SWAP" and count == 1 and first in (1, 2, 4, 8, 16):
        return first << 10 | 31
    if mode == "REVERSE" and count == 1 and first in (2, 4, 8, 16, 32):
        return first - 1 << 10 | 31
    if mode == "BROADCAST" and count == 2 and first in (2, 4, 8, 16, 32) and 0 <= last < first:
        return last << 5 | 32 - first
    if mode == "FFT" and count == 1 and 0 <= first < 32:
        return 0xE000 | first
    if mode == "ROTATE" and count == 2 and first in (0, 1) and 0 <= last < 32:
        return 0xC000 | first << 10 | last << 5
    raise InputError(f"there is no swizzle {mode} with these arguments")


def _buffer_format(reader: OperandReader) -> int:
    words = [reader.word().upper()]
    if reader.take(","):
        words.append(reader.word().upper())
    reader.expect("]")
    data, number = "BUF_DATA_FORMAT_8", "BUF_NUM_FORMAT_UNORM"
    for word in words:
        if word in symbolic.data_formats().numbers:
            data = word
        elif word in symbolic.number_formats().numbers:
            number = word
        elif word in symbolic.unified_formats().numbers and reader.target.has("rdna"):
            return symbolic.unified_formats().numbers[word]
        else:
            raise InputError(f"{reader.target.name} has no buffer format {word}")
    if reader.target.has("cdna"):
        return (
            symbolic.data_formats().numbers[data] | symbolic.number_formats().numbers[number] << 4
        )
    name = f"BUF_FMT_{data.partition('FORMAT_')[2]}_{number.partition('FORMAT_')[2]}"
    if name not in symbolic.unified_formats().numbers:
        raise InputError(f"{reader.target.name} has no buffer format {name}")
    return symbolic.unified_formats().numbers[name]
