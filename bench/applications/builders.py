"""The few buffers that make sense only as their application builds them."""

import functools
import re
from collections.abc import Callable

import numpy as np

from bench.applications.inputs import Fill, Plan, elements
from bench.applications.signature import STRUCT, Layout, struct_layout
from bench.corpus import Entry, opencl

MEMBER = re.compile(r"^ *(\d+) \| +cl_(int|float)\S* (\w+)$", re.M)
SWITCHES = Fill("flag", "positive")
# The corpus builds Mandelbulber with no projection, so rays have no direction, and only end if
# they hit at once. The threshold is above the largest distance that the engine returns.
MANDELBULBER_SETTINGS = {
    "constantDEThreshold": 1,
    "iterThreshMode": 0,
    "DEThresh": 5.5,
    "minN": 0,
    "N": 3,
    "bailout": 100,
    "DEAnalyticFunction": 1,
    "ambientOcclusionQuality": 2,
    "reflectionsMax": 1,
}

# Parameters that index a small private array, by their position, with the limit on their values.
DARKTABLE_INDICES = {
    "basic.highlights_1f_lch_xtrans": (7, "u1", 36, 3),  # position, type, count, limit
    "extended.colormapping_mapping": (5, "i4", 1, 6),
}


def _small_numbers(dtype: str, count: int, limit: int, _: Plan, rng) -> np.ndarray:
    return rng.integers(0, limit, count).astype(dtype).view(np.uint8)


def _hashcat_parameters(plan: Plan, rng: np.random.Generator) -> np.ndarray:
    """kernel_param: short loops, one digest, and all but three work-items in range."""
    position, rounds, candidates = rng.integers(0, 64), 1 + plan.seed % 2, 2
    words = [0, 0, 0, 0, position, rounds, candidates, 1, 0, 0, 0, 0, 0, 0, plan.grid[0] - 3, 0]
    return np.array(words, np.uint32).view(np.uint8)


def _mandelbulber_scene(
    layouts: dict[str, Layout], plan: Plan, rng: np.random.Generator
) -> np.ndarray:
    """A table of offsets, and the lists of structs that they lead to."""
    parts = [np.zeros(256, np.uint8)]

    def place(data: np.ndarray) -> int:
        offset = sum(map(len, parts))
        parts.append(np.pad(data.view(np.uint8), (0, -data.nbytes % 64)))
        return offset

    def words(*values: int) -> int:
        return place(np.array(values, np.int32))

    def structs(name: str) -> int:
        return place(elements(layouts[name], 8, SWITCHES, rng)) if name in layouts else 0

    palette = place(np.sort(rng.random((8, 4), np.float32), 0).ravel())
    materials = [words(structs("sMaterialCl"), palette, 0, 8) for _ in range(2)]
    primitives = words(1, structs("sPrimitiveGlobalPositionCl"), structs("sPrimitiveCl"))
    table = [words(2, *materials), words(2, palette), words(1, structs("sLightCl")), primitives]
    parts[0].view(np.int32)[:5] = [*table, words(8, structs("sObjectDataCl"))]
    return np.concatenate(parts)


def _mandelbulber_settings(
    layout: Layout, members: list[tuple[str, str, str]], plan: Plan, rng: np.random.Generator
) -> np.ndarray:
    data = elements(layout, 1, SWITCHES, rng)
    for offset, type, name in members:
        data.view(f"{type}32")[int(offset) // 4] = MANDELBULBER_SETTINGS[name]
    return data


def _mandelbulber(entry: Entry) -> dict[int, Callable]:
    text = opencl.unoptimised(entry, "-Xclang", "-fdump-record-layouts")
    definitions = dict(STRUCT.findall(text))
    names = "sMaterialCl sPrimitiveGlobalPositionCl sPrimitiveCl sLightCl sObjectDataCl".split()
    layouts = {
        n: struct_layout(f"struct.{n}", definitions) for n in names if f"struct.{n}" in definitions
    }
    dump = text.partition("| sClInConstants")[2].partition("sizeof")[0]
    members = [member for member in MEMBER.findall(dump) if member[2] in MANDELBULBER_SETTINGS]
    settings = struct_layout("struct.sClInConstants", definitions)
    return {
        1: functools.partial(_mandelbulber_scene, layouts),
        3: functools.partial(_mandelbulber_settings, settings, members),
    }


def find_builders(entry: Entry) -> dict[int, Callable]:
    """By the parameter's position. Each takes a plan and a random generator, and pickles."""
    if entry.suite == "hashcat":
        return {24: _hashcat_parameters}
    if entry.suite == "darktable" and entry.name in DARKTABLE_INDICES:
        position, *numbers = DARKTABLE_INDICES[entry.name]
        return {position: functools.partial(_small_numbers, *numbers)}
    return _mandelbulber(entry) if entry.suite == "mandelbulber" else {}
