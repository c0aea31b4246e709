"""The options that describe a launch, for the commands that run a kernel."""

from __future__ import annotations

import argparse
import io
import re
from typing import Any

import numpy as np

from wavesmith.codeobject.kernel import KernelInfo
from wavesmith.codeobject.reader import CodeObject
from wavesmith.emulator import launch
from wavesmith.emulator.arguments import Local
from wavesmith.emulator.faults import KINDS
from wavesmith.errors import InputError
from wavesmith.files import read_bytes

_TYPES = {f"{kind}{8 * size}": f"{kind}{size}" for kind in "iu" for size in (1, 2, 4, 8)}
_TYPES |= {f"f{8 * size}": f"f{size}" for size in (2, 4, 8)}
_FORMS = "FILE.npy, zeros:TYPE:SHAPE, TYPE:VALUE, bytes:HEX, local:BYTES or null"
_PASSED_ON = "offset dynamic_lds allow seed perturb max_steps stack_bytes resident_groups".split()
ARGUMENT_HELP = f"""\
each ARG is one of:
  data.npy          a buffer with a copy of the file's array
  zeros:f32:4x64    a buffer of zeros
  i32:-5  f32:1.5   a value; f32:1,2,3,4 is a vector
  bytes:00ff        a value, in hexadecimal
  local:1024        that many bytes of LDS
  null              a null pointer
the types are {" ".join(_TYPES)}
"""


def add_launch_options(parser: argparse.ArgumentParser, required: bool = True) -> None:
    """`required` says whether --grid is."""
    add = parser.add_argument
    # With "*", argparse would take none if an option came first.
    add(
        "args", metavar="ARG", nargs="+", default=[], help="the kernel's arguments"
    ).required = False
    add("-k", "--kernel", metavar="NAME", help="default: the only one")
    add("--grid", type=_sizes, required=required, metavar="X[,Y[,Z]]", help="in work-items")
    add(
        "--group", type=_sizes, metavar="X[,Y[,Z]]", help="default: the required size, or up to 256"
    )
    add("--offset", type=_sizes, default=0, metavar="X[,Y[,Z]]", help="OpenCL's global offset")
    add("--dynamic-lds", type=int, default=0, metavar="BYTES", help="after the kernel's own")
    add("--allow", action="append", default=[], choices=KINDS, help="overlook a kind of fault")
    add("--seed", type=int, default=0, help="of the garbage in registers, LDS and scratch")
    add("--perturb", type=int, metavar="SEED", help="let v_rcp and its kin err within their bounds")
    add("--max-steps", type=int, default=launch.MAX_STEPS, metavar="N", help="for each wave")
    add("--stack-bytes", type=int, default=launch.STACK_BYTES, help="for a dynamic stack, per lane")
    add("--resident-groups", type=int, metavar="N", help="workgroups that run at a time")


def chosen_kernel(code: CodeObject, args: argparse.Namespace) -> KernelInfo:
    return launch.find_kernel(code, args.kernel or _only_kernel(code))


def launch_from(
    code: CodeObject, args: argparse.Namespace, values: list[Any], **options: Any
) -> launch.Result:
    """`values` are those of `parse_argument` for `args.args`."""
    options |= {name: getattr(args, name) for name in _PASSED_ON}
    return launch.run(
        code, chosen_kernel(code, args).name, args.grid, args.group, values, **options
    )


def _sizes(text: str) -> list[int]:
    if not re.fullmatch(r"\d+([,x]\d+)*", text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a size such as 256 or 16,16")
    return [int(size) for size in re.split("[,x]", text)]


def _only_kernel(code: CodeObject) -> str:
    if not code.kernels:
        raise InputError("the file has no kernel")
    if len(code.kernels) > 1:
        raise InputError(f"choose a kernel with --kernel: {', '.join(code.kernels)}")
    return next(iter(code.kernels))


def parse_argument(text: str) -> Any:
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
