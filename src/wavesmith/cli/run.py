"""`wavesmith run`: run a kernel on the CPU. It writes no file that --save does not name."""

from __future__ import annotations

import argparse
import io
import json
import math
import os
import re
import sys
from pathlib import Path
from typing import Any

import numpy as np

import wavesmith
from wavesmith.codeobject.bundle import is_binary
from wavesmith.codeobject.kernel import KernelInfo
from wavesmith.codeobject.reader import CodeObject
from wavesmith.emulator import launch
from wavesmith.emulator.arguments import Local, explicit_parameters
from wavesmith.emulator.faults import KINDS
from wavesmith.emulator.trace import Executed
from wavesmith.errors import Error, ExecutionError, InputError
from wavesmith.files import decode_text, read_bytes, write_bytes

_TYPES = {f"{kind}{8 * size}": f"{kind}{size}" for kind in "iu" for size in (1, 2, 4, 8)}
_TYPES |= {f"f{8 * size}": f"f{size}" for size in (2, 4, 8)}
_COUNTS = ("workgroups", "waves", "instructions")
_FORMS = "FILE.npy, zeros:TYPE:SHAPE, TYPE:VALUE, bytes:HEX, local:BYTES or null"
_EPILOG = f"""\
each ARG is one of:
  data.npy          a buffer with a copy of the file's array
  zeros:f32:4x64    a buffer of zeros
  i32:-5  f32:1.5   a value; f32:1,2,3,4 is a vector
  bytes:00ff        a value, in hexadecimal
  local:1024        that many bytes of LDS
  null              a null pointer
the types are {" ".join(_TYPES)}

example:
  wavesmith run add.hsaco --grid 256 --group 64 a.npy b.npy zeros:f32:256 i32:256 --save 2=sum.npy
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.formatter_class, parser.epilog = argparse.RawDescriptionHelpFormatter, _EPILOG
    add = parser.add_argument
    add("file", metavar="FILE", help="a code object, LLVM IR or assembly")
    # With "*", argparse would take none if an option came first.
    add(
        "args", metavar="ARG", nargs="+", default=[], help="the kernel's arguments"
    ).required = False
    add("-k", "--kernel", metavar="NAME", help="default: the only one")
    add("--grid", type=_sizes, required=True, metavar="X[,Y[,Z]]", help="in work-items")
    add(
        "--group", type=_sizes, metavar="X[,Y[,Z]]", help="default: the required size, or up to 256"
    )
    add("--offset", type=_sizes, default=0, metavar="X[,Y[,Z]]", help="OpenCL's global offset")
    add("--dynamic-lds", type=int, default=0, metavar="BYTES")
    add("--target", default="", help="for IR or assembly that names none")
    add(
        "--save",
        action="append",
        default=[],
        metavar="ARG=OUT.npy",
        help="write a buffer after the run; ARG is its number, from 0, or its name",
    )
    add("--trace", action="store_true", help="print each instruction and the registers it wrote")
    add("--allow", action="append", default=[], choices=KINDS, help="overlook a kind of fault")
    add("--seed", type=int, default=0, help="of the garbage in registers, LDS and scratch")
    add("--perturb", type=int, metavar="SEED", help="let v_rcp and its kin err within their bounds")
    add("--max-steps", type=int, default=launch.MAX_STEPS, metavar="N", help="for each wave")
    add("--stack-bytes", type=int, default=launch.STACK_BYTES, help="for a dynamic stack, per lane")
    add("--resident-groups", type=int, metavar="N", help="workgroups that run at a time")
    add("--format", choices=("text", "json"), default="text")


def execute(args: argparse.Namespace) -> int:
    code = _load(args.file, args.target)
    kernel = launch.find_kernel(code, args.kernel or _only_kernel(code))
    values = [_parse_argument(text) for text in args.args]
    saves = _destinations(args.save, kernel, values, args.file)
    before = {at: x.copy() for at, x in enumerate(values) if isinstance(x, np.ndarray)}
    executed: list[Executed] = []
    as_json = args.format == "json"
    report: dict[str, Any] = {"kernel": kernel.name, "target": kernel.target.id, "fault": None}
    options = ("offset", "dynamic_lds", "allow", "seed", "perturb", "max_steps", "stack_bytes")
    try:
        result = launch.run(
            *(code, kernel.name, args.grid, args.group, values),
            **{name: getattr(args, name) for name in (*options, "resident_groups")},
            trace=(executed.append if as_json else print) if args.trace else None,
        )
    except ExecutionError as error:
        report["fault"] = error.message
    else:
        for index, path in saves.items():
            _save(path, values[index])
        report |= {name: getattr(result, name) for name in _COUNTS}
        report["buffers"] = [
            _buffer_report(index, values[index], old, saves.get(index))
            for index, old in before.items()
        ]
    if as_json:
        report |= {"trace": [step._asdict() for step in executed]} if args.trace else {}
        print(json.dumps(report, default=_as_lists))
    else:
        _print_text(report)
    return int(report["fault"] is not None)


def _sizes(text: str) -> list[int]:
    if not re.fullmatch(r"\d+([,x]\d+)*", text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a size such as 256 or 16,16")
    return [int(size) for size in re.split("[,x]", text)]


def _load(path: str, target: str) -> CodeObject:
    data = read_bytes(path)
    try:
        if not is_binary(data):
            source = Path(path) if os.path.isfile(path) else decode_text(data, path)
            return wavesmith.compile(source, target=target)
        code = CodeObject(data)
        if target.lower().split(":")[0] not in (code.target.name, ""):
            raise InputError(f"it is for {code.target.name}, not {target}")
        return code
    except Error as error:
        error.file = error.file or path
        raise


def _only_kernel(code: CodeObject) -> str:
    if not code.kernels:
        raise InputError("the file has no kernel")
    if len(code.kernels) > 1:
        raise InputError(f"choose a kernel with --kernel: {', '.join(code.kernels)}")
    return next(iter(code.kernels))


def _parse_argument(text: str) -> Any:
    if text.lower().endswith(".npy"):
        return _read_array(text)
    form, _, rest = text.strip().lower().partition(":")
    try:
        if form == "null" and not rest:
            return None
        if form == "local":
            return Local(int(rest, 0))
        if form == "bytes":
            return bytes.fromhex(rest)
        if form == "zeros":
            name, _, shape = rest.partition(":")
            return np.zeros(_sizes(shape), _TYPES[name])
        numbers = _numbers(rest.split(","), np.dtype(_TYPES[form]))
        return numbers[0] if len(numbers) == 1 else numbers.tobytes()
    except (OverflowError, FloatingPointError):
        raise InputError(f"the argument '{text}' does not fit its type") from None
    except MemoryError:
        raise InputError(f"there is not enough memory for the argument '{text}'") from None
    except (KeyError, ValueError, argparse.ArgumentTypeError):
        hint = f"write {_FORMS}; the types are {' '.join(_TYPES)}"
        raise InputError(f"cannot read the argument '{text}': {hint}") from None


def _numbers(words: list[str], dtype: np.dtype[Any]) -> Any:
    with np.errstate(over="raise"):
        return np.array([float(w) if dtype.kind == "f" else int(w, 0) for w in words], dtype)


def _read_array(path: str) -> Any:
    try:
        array = np.lib.format.read_array(io.BytesIO(read_bytes(path)), allow_pickle=False)
    except (ValueError, EOFError, MemoryError, OverflowError) as error:
        raise InputError(f"not a usable .npy file: {error}", file=path) from None
    return array.astype(array.dtype.newbyteorder("="), order="C")


def _destinations(
    requests: list[str], kernel: KernelInfo, values: list[Any], code_path: str
) -> dict[int, str]:
    """Checked before the run, which may be long."""
    names = {str(p.get(".name")): at for at, p in enumerate(explicit_parameters(kernel))}
    numbers = {str(at): at for at in range(len(values))}
    saves: dict[int, str] = {}
    taken = {os.path.realpath(code_path)}
    for request in requests:
        which, _, path = request.partition("=")
        index = (names | numbers).get(which, len(values))
        if index >= len(values) or not isinstance(values[index], np.ndarray):
            raise InputError(f"--save {request}: '{which}' is not the number or name of a buffer")
        real = os.path.realpath(path)
        if not path.lower().endswith(".npy"):
            raise InputError(f"--save {request}: write {which}=FILE.npy")
        if real in taken or index in saves:
            raise InputError(f"--save {request}: that buffer or file is named twice")
        if not os.access(os.path.dirname(real), os.W_OK) or os.path.isdir(real):
            raise InputError(f"--save {request}: cannot write there")
        taken.add(real)
        saves[index] = path
    return saves


def _save(path: str, array: Any) -> None:
    file = io.BytesIO()
    np.save(file, array)
    write_bytes(path, file.getvalue())


def _buffer_report(index: int, array: Any, old: Any, path: str | None) -> dict[str, Any]:
    changed = array.tobytes() != old.tobytes()
    report = {"argument": index, "dtype": str(array.dtype), "shape": array.shape}
    report |= {"changed": changed, "saved": path}
    return report | {"values": array} if changed and not path else report


def _as_lists(value: Any) -> Any:
    """JSON has no infinities, NaN or complex numbers, so those become strings."""
    if isinstance(value, np.ndarray):
        return _as_lists(value.tolist())
    if isinstance(value, list | tuple):
        return [_as_lists(item) for item in value]
    return value if isinstance(value, int | float) and math.isfinite(value) else str(value)


def _print_text(report: dict[str, Any]) -> None:
    if report["fault"]:
        print(f"wavesmith: fault: {report['fault']}", file=sys.stderr)
        return
    counts = ", ".join(f"{key}: {report[key]}" for key in _COUNTS)
    print(f"ran {report['kernel']} on an emulated {report['target']}; {counts}")
    for buffer in report["buffers"]:
        if buffer["saved"]:
            state = "" if buffer["changed"] else ", unchanged,"
            print(f"argument {buffer['argument']}{state} is saved in {buffer['saved']}")
        elif buffer["changed"]:
            print(f"argument {buffer['argument']} (--save {buffer['argument']}=OUT.npy keeps it):")
            print(np.array2string(buffer["values"], threshold=256, max_line_width=100))
