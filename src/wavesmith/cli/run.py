"""`wavesmith run`: run a kernel on the CPU. It writes only the files that options name."""

from __future__ import annotations

import argparse
import io
import json
import math
import os
import sys
from pathlib import Path
from typing import Any

import numpy as np

import wavesmith
from wavesmith.cli.launch_options import (
    ARGUMENT_HELP,
    add_launch_options,
    chosen_kernel,
    launch_from,
    parse_argument,
)
from wavesmith.cli.shared_options import add_source_options, source_keywords
from wavesmith.codeobject.bundle import is_binary, only_code_object
from wavesmith.codeobject.kernel import KernelInfo
from wavesmith.codeobject.reader import CodeObject
from wavesmith.emulator.arguments import explicit_parameters
from wavesmith.emulator.trace import Executed
from wavesmith.errors import Error, ExecutionError, InputError
from wavesmith.files import decode_text, read_bytes, write_bytes
from wavesmith.timing.report import Timing

_COUNTS = ("workgroups", "waves", "instructions")
_SHOWN_STALLS = 8
_SHOWN_SHARE = 0.005
_EPILOG = f"""\
{ARGUMENT_HELP}
example:
  wavesmith run add.hsaco --grid 256 --group 64 a.npy b.npy zeros:f32:256 i32:256 --save 2=sum.npy
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.formatter_class, parser.epilog = argparse.RawDescriptionHelpFormatter, _EPILOG
    add = parser.add_argument
    add("file", metavar="FILE", help="a code object, or any input of compile")
    add_launch_options(parser)
    add("--target", default="", help="for IR or assembly that names none")
    add_source_options(parser)
    add(
        "--save",
        action="append",
        default=[],
        metavar="ARG=OUT.npy",
        help="write a buffer after the run; ARG is its number, from 0, or its name",
    )
    add("--trace", action="store_true", help="print each instruction and the registers it wrote")
    add("--timing", action="store_true", help="simulate the cycles that one compute unit takes")
    add("--timeline", metavar="OUT.json", help="write a trace of the timing, for Perfetto")
    add("--model", default="", metavar="FILE", help="a scheduling model to time with, in TOML")
    add("--format", choices=("text", "json"), default="text")


def execute(args: argparse.Namespace) -> int:
    code = _load(args.file, args.target, source_keywords(args))
    kernel = chosen_kernel(code, args)
    values = [parse_argument(text) for text in args.args]
    saves = _destinations(args.save, kernel, values, args.file)
    if args.timeline is not None:
        _check_timeline(args.timeline, [args.file, args.model])
    before = {at: x.copy() for at, x in enumerate(values) if isinstance(x, np.ndarray)}
    executed: list[Executed] = []
    as_json = args.format == "json"
    report: dict[str, Any] = {"kernel": kernel.name, "target": kernel.target.id, "fault": None}
    result = None
    try:
        trace = (executed.append if as_json else print) if args.trace else None
        timing = args.timing or bool(args.timeline or args.model)
        result = launch_from(code, args, values, trace=trace, timing=timing, model=args.model)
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
        if args.timeline and result.timing and not result.timing.write_trace(args.timeline):
            print(f"wavesmith: {args.timeline} holds only the start of the run", file=sys.stderr)
    if as_json:
        report |= {"timing": result.timing.as_dict()} if result and result.timing else {}
        report |= {"trace": [step._asdict() for step in executed]} if args.trace else {}
        print(json.dumps(report, default=_as_lists))
    else:
        _print_text(report)
        if result and result.timing:
            _print_timing(result.timing)
    return int(report["fault"] is not None)


def _load(path: str, target: str, keywords: dict[str, Any]) -> CodeObject:
    data = read_bytes(path)
    try:
        if not is_binary(data):
            source = Path(path) if os.path.isfile(path) else decode_text(data, path)
            return wavesmith.compile(source, target, **keywords)
        processor = target.lower().partition(":")[0]
        code = CodeObject(only_code_object(data, processor))
        if processor not in (code.target.name, ""):
            raise InputError(f"it is for {code.target.name}, not {target}")
        return code
    except Error as error:
        error.file = error.file or path
        raise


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
        if not _is_writable(real):
            raise InputError(f"--save {request}: cannot write there")
        taken.add(real)
        saves[index] = path
    return saves


def _check_timeline(path: str, inputs: list[str]) -> None:
    real = os.path.realpath(path)
    if not path.lower().endswith(".json"):
        raise InputError(f"--timeline {path}: name a .json file")
    if real in map(os.path.realpath, inputs) or not _is_writable(real):
        raise InputError(f"--timeline {path}: cannot write there")


def _is_writable(path: str) -> bool:
    return os.access(os.path.dirname(path), os.W_OK) and not os.path.isdir(path)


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


def _print_timing(timing: Timing) -> None:
    waves = timing.resident_waves
    print(f"{timing.cycles:,} simulated cycles on one compute unit; waves at a time: {waves}")
    busy = sorted(timing.busy.items(), key=lambda item: -item[1])
    print("busy:", ", ".join(f"{name} {x:.0%}" for name, x in busy if x >= _SHOWN_SHARE) or "-")
    print("stalls, as a share of the waves' time:")
    for cause, cycles in timing.stalls.items():
        if (share := cycles / timing.wave_cycles) >= _SHOWN_SHARE:
            print(f"{share:8.1%}  {cause:20}{timing.causes[cause]}")
    print("where:")
    for address, (text, _, stalls) in timing.most_stalled(_SHOWN_STALLS).items():
        if (share := sum(stalls.values()) / timing.wave_cycles) >= _SHOWN_SHARE:
            print(f"{share:8.1%}  {max(stalls, key=stalls.__getitem__):20}{address:#x}  {text}")
