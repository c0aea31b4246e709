"""A kernel with its launch and its right result: all that is needed to run it again later."""

import base64
import json
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .arithmetic import to_bytes
from .generator import RECORD_BYTES
from .model import Kernel, Pointer, Undefined
from .printer import print_kernel
from .reference import evaluate

MAX_STEPS = 300_000  # instructions for one wave


@dataclass
class Case:
    text: str
    grid: tuple[int, ...]
    group: tuple[int, ...]
    arguments: dict[str, bytes]
    expected: dict[str, bytes]  # for each argument that is a buffer

    def run(self, code) -> str | None:
        """Run a code object on the emulator, and describe the first wrong result if any."""
        from wavesmith.emulator.launch import run

        buffers = {
            name: np.frombuffer(self.arguments[name], np.uint32).copy() for name in self.expected
        }
        args = list((self.arguments | buffers).values())
        run(code, "k", grid=self.grid, group=self.group, args=args, max_steps=MAX_STEPS)
        for name, actual in buffers.items():
            expected = np.frombuffer(self.expected[name], np.uint32)
            if len(wrong := np.flatnonzero(actual != expected)):
                first = int(wrong[0])
                item, offset = divmod(4 * first, RECORD_BYTES)
                place = (
                    f"work-item {item}, out+{offset}" if name == "out" else f"{name}+{4 * first}"
                )
                values = f"{actual[first]:#010x}, not {expected[first]:#010x}"
                return f"wrong result: {place} is {values} ({len(wrong)} dwords differ)"
        return None

    def save(self, path: Path) -> None:
        """Write the IR to `path`, and the rest beside it."""
        path.write_text(self.text, "utf-8")
        rest = {"grid": self.grid, "group": self.group}
        rest |= {"arguments": self.arguments, "expected": self.expected}
        path.with_suffix(".json").write_text(json.dumps(rest, default=_pack), "utf-8")

    @staticmethod
    def load(path: Path) -> "Case":
        rest = json.loads(path.with_suffix(".json").read_bytes())
        arguments, expected = (
            {name: _unpack(text) for name, text in rest[key].items()}
            for key in ("arguments", "expected")
        )
        grid, group = tuple(rest["grid"]), tuple(rest["group"])
        return Case(path.read_text("utf-8"), grid, group, arguments, expected)


def _pack(data: bytes) -> str:
    return base64.b64encode(zlib.compress(data)).decode()


def _unpack(text: str) -> bytes:
    return zlib.decompress(base64.b64decode(text))


def make_case(kernel: Kernel) -> Case:
    """Raises Undefined unless the kernel has exactly one right result."""
    outcome = evaluate(kernel)
    if outcome.broken_flags:
        raise Undefined("a flag does not hold")
    arguments = {}
    for parameter, value in zip(kernel.main.parameters, kernel.arguments, strict=True):
        if not isinstance(parameter.type, Pointer):
            value = to_bytes(parameter.type, value)
        arguments[parameter.name] = value
    width, height, depth = kernel.group
    grid = (width * kernel.groups, height, depth)
    return Case(print_kernel(kernel), grid, kernel.group, arguments, outcome.buffers)
