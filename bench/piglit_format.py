"""Read the description of a piglit OpenCL program test: a [config] and its [test] sections."""

import re
from dataclasses import dataclass, field

import numpy as np

from wavesmith import Sampler

TYPES = {
    **{"char": "i1", "short": "i2", "int": "i4", "long": "i8"},
    **{"uchar": "u1", "ushort": "u2", "uint": "u4", "ulong": "u8"},
    **{"half": "f2", "float": "f4", "double": "f8"},
}
_ARGUMENT = re.compile(
    r"(?P<index>\d+)\s+(?:buffer\s+)?(?P<type>[a-z]+)(?P<width>\d*)(?:\[(?P<length>\d+)\])?"
    r"\s+(?P<values>.*?)(?:\s+tolerance\s+(?P<tolerance>\S+)(?:\s+ulp)?)?"
)
_IMAGE = re.compile(
    r"(\d+)\s+image\s+([a-z]+4)\s+(.*?)\s+image_type 2d\s+image_width (\d+)\s+image_height (\d+)"
    r"\s+image_channel_order RGBA\s+image_channel_data_type (?:FLOAT|(?:UN)?SIGNED_INT\d+)"
)
_SAMPLER = re.compile(
    r"(\d+)\s+sampler\s+normalized_coords (\d)\s+addressing_mode (\w+)\s+filter_mode (\w+)"
)


@dataclass
class Buffer:
    size_bytes: int
    width: int  # of its vectors; those of three take the room of four
    values: np.ndarray | None = None  # [element, component]
    is_null: bool = False
    tolerance: int | float = 0  # an int counts units in the last place
    image: tuple[tuple[int, int, int], np.dtype] | None = None  # its shape and type, if it is one


@dataclass
class Subtest:
    name: str
    kernel: str
    grid: list[int]
    group: list[int] | None
    offset: list[int]
    inputs: dict[int, Buffer | Sampler | np.ndarray] = field(default_factory=dict)
    outputs: dict[int, Buffer] = field(default_factory=dict)
    unsupported: str = ""

    def argument(self, index: int) -> Buffer | Sampler | np.ndarray:
        if index in self.inputs:
            return self.inputs[index]
        output = self.outputs[index]
        return Buffer(output.size_bytes, output.width, is_null=output.is_null, image=output.image)


def _number(text: str, dtype: np.dtype) -> int | float:
    is_hexadecimal = "x" in text.lower()
    if dtype.kind == "f":
        return float.fromhex(text) if is_hexadecimal else float(text)
    octal = re.fullmatch(r"[-+]?0[0-7]+", text)
    return int(text, 16 if is_hexadecimal else 8 if octal else 10) % 256**dtype.itemsize


def _values(words: list[str], dtype: np.dtype, length: int, width: int) -> np.ndarray:
    stored = dtype if dtype.kind == "f" else np.dtype(f"u{dtype.itemsize}")
    with np.errstate(over="ignore"):
        if words == ["random"]:
            numbers = np.random.default_rng(0).integers(0, 100, length * width).astype(stored)
        else:
            numbers = np.array([_number(word, dtype) for word in words if word != "repeat"], stored)
    values = np.zeros((length, 4 if width == 3 else width), stored)
    values[:, :width] = np.resize(numbers, (length, width))
    return values.view(dtype)


def _argument(match: re.Match[str]) -> Buffer | np.ndarray:
    dtype, width = np.dtype(TYPES[match["type"]]), int(match["width"] or 1)
    words, length = match["values"].split(), int(match["length"] or 1)
    if match["length"] is None:
        return _values(words, dtype, 1, width)
    size_bytes = length * (4 if width == 3 else width) * dtype.itemsize
    if words[0].lower() == "null":
        return Buffer(size_bytes, width, is_null=True)
    tolerance = match["tolerance"] or "0"
    tolerance = float(tolerance) if "." in tolerance else int(tolerance)
    return Buffer(size_bytes, width, _values(words, dtype, length, width), tolerance=tolerance)


def _image(match: re.Match[str]) -> Buffer:
    index, type, values, width, height = match.groups()
    texels = _argument(_ARGUMENT.fullmatch(f"{index} {type}[{int(width) * int(height)}] {values}"))
    texels.image = ((int(height), int(width), 4), texels.values.dtype)
    return texels


def _sampler(match: re.Match[str]) -> Sampler:
    addressing = "clamp" if match[3] == "NONE" else match[3].lower()
    return Sampler(addressing, match[4].lower(), match[2] == "1")


def _subtest(lines: list[tuple[str, str]]) -> Subtest:
    settings = dict(lines)
    rank = int(settings.get("dimensions", 1))

    def sizes(key: str) -> list[int] | None:
        return [int(word) for word in settings[key].split()[:rank]] if key in settings else None

    grid, offset = sizes("global_size") or [1], sizes("global_offset") or [0]
    test = Subtest(settings["name"], settings["kernel_name"], grid, sizes("local_size"), offset)
    for key, text in lines:
        if key in ("arg_in", "arg_out"):
            match = _ARGUMENT.fullmatch(text)
            side = test.inputs if key == "arg_in" else test.outputs
            if image := _IMAGE.fullmatch(text):
                side[int(image[1])] = _image(image)
            elif sampler := _SAMPLER.fullmatch(text):
                side[int(sampler[1])] = _sampler(sampler)
            elif match is None or match["type"] not in TYPES:
                test.unsupported = f"cannot pass the argument '{text[:40]}'"
            else:
                side[int(match["index"])] = _argument(match)
    return test


def parse_subtests(text: str) -> list[Subtest]:
    """Each [test] inherits what the [config] sets."""
    text = re.sub(r"\\[ \t]*\n", " ", re.sub(r"#.*", "", text))
    _, config, *tests = (
        [(key, value.strip()) for key, value in re.findall(r"^\s*(\w+)\s*:(.*)", section, re.M)]
        for section in re.split(r"^\s*\[(?:config|test)\]", text, flags=re.M)
    )
    return [_subtest([("name", ""), *config, *lines]) for lines in tests]
