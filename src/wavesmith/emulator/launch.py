"""Launch a kernel: check the request, set up memory, and run the grid batch by batch."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from wavesmith.codeobject import elf
from wavesmith.codeobject.kernel import KernelInfo
from wavesmith.codeobject.reader import CodeObject
from wavesmith.emulator.arguments import Kernarg, Local, count
from wavesmith.emulator.dispatch import Dispatch, Geometry, initial_mode
from wavesmith.emulator.faults import KINDS
from wavesmith.emulator.machine import Garbage, Machine
from wavesmith.emulator.memory import IMAGE_BASE, GlobalMemory, Lds, Region, Scratch
from wavesmith.emulator.program import Program
from wavesmith.emulator.races import Races
from wavesmith.emulator.recorder import Recorder
from wavesmith.emulator.scheduler import Observer, Scheduler
from wavesmith.emulator.trace import Executed, Tracer
from wavesmith.errors import InputError
from wavesmith.files import StrPath
from wavesmith.model.load import load_model, open_model
from wavesmith.timing.report import Timing

__all__ = ["Local", "Result", "run"]

MAX_STEPS = 10_000_000
STACK_BYTES = 16384

_BATCH_LANES = 32768  # enough to hide Python's overhead, and few enough to stay in the cache
_BATCH_BYTES = 256 << 20
_MOST_RESIDENT_BYTES = 4 << 30
_LARGE_BLOCK_BYTES = 30 << 20
_RACE_BYTES_PER_LDS_BYTE = 16

# Translations are kept for later launches, by kernel and options.
_PROGRAMS: WeakKeyDictionary[CodeObject, dict[tuple[object, ...], Program]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Result:
    instructions: int  # executed, counting each once for every wave
    waves: int
    workgroups: int
    addresses: frozenset[int] = field(repr=False)  # of the instructions that some wave executed
    timing: Timing | None = None

    @property
    def cycles(self) -> int | None:
        """Simulated, on one compute unit. None unless the run was timed."""
        return self.timing.cycles if self.timing else None


def run(
    code: CodeObject,
    name: str,
    grid: int | Sequence[int],
    group: int | Sequence[int] | None = None,
    args: Sequence[Any] = (),
    *,
    dynamic_lds: int = 0,
    offset: int | Sequence[int] = 0,
    strict: bool = True,
    allow: Collection[str] = (),
    seed: int = 0,
    perturb: int | None = None,
    max_steps: int = MAX_STEPS,
    stack_bytes: int = STACK_BYTES,
    resident_groups: int | None = None,
    trace: Callable[[Executed], object] | None = None,
    timing: bool = False,
    model: StrPath | None = None,
) -> Result:
    """Run a kernel on the CPU. Arrays among `args` are its buffers, and are updated in place.

    `grid` counts work-items. NumPy scalars and bytes go by value, None is a null pointer, and
    `Local(n)` is n bytes of LDS. Raises ExecutionError when the kernel does something that is wrong
    on hardware; `allow` names kinds to overlook ("wait", "hazard", "race"), and `strict=False`
    overlooks all three. `timing=True` also simulates the cycles that one compute unit takes, under
    the scheduling model in the file `model` or else the target's own (docs/timing.md).
    docs/emulator.md describes the other options.
    """
    kernel = find_kernel(code, name)
    if model and not (timing and isinstance(model, str | os.PathLike)):
        raise InputError("model is the path of a scheduling model, and needs timing=True")
    if trace and not callable(trace):
        raise InputError("trace is a function that takes each instruction, such as print")
    geometry = Geometry(kernel, grid, group, offset)
    allowed = _allowed(allow if strict else KINDS)
    perturb = None if perturb is None else count(perturb, "perturb")
    programs, key = _PROGRAMS.setdefault(code, {}), (name, allowed, perturb)
    program = programs.get(key) or programs.setdefault(key, Program(code, kernel, allowed, perturb))

    memory = _load_image(program)
    if isinstance(args, np.ndarray | bytes | str) or not isinstance(args, Sequence):
        raise InputError(f"args must be a list, not {type(args).__name__}")
    kernarg = Kernarg(kernel, args, memory, kernel.lds_bytes + count(dynamic_lds, "dynamic_lds"))
    scratch_bytes = kernel.scratch_bytes
    if kernel.descriptor["uses_dynamic_stack"]:
        scratch_bytes += count(stack_bytes, "stack_bytes")
    _check_room(kernel, kernarg.lds_bytes, scratch_bytes)
    dispatch = Dispatch(kernel, geometry, kernarg, memory, scratch_bytes)

    batch = _batch_groups(kernel, geometry, kernarg.lds_bytes, scratch_bytes, resident_groups)
    garbage, room = Garbage(count(seed, "seed")), batch * geometry.waves_per_group
    machine = Machine(room, kernel.wave_size, kernel.descriptor["next_free_vgpr"], garbage)
    machine.memory = memory
    machine.lds = Lds(batch, kernarg.lds_bytes, garbage)
    machine.scratch = Scratch(room, kernel.wave_size, scratch_bytes, garbage)

    limit = count(max_steps, "max_steps", 1)
    observers: list[Observer] = [Tracer(program, geometry, trace)] if trace else []
    recorder = None
    if timing:
        costs = load_model(kernel.target, open_model(os.fspath(model or "")))
        recorder = Recorder(program, geometry, machine, costs)
        observers.append(recorder)
    watches_lds = kernarg.lds_bytes and "race" not in allowed
    instructions = waves = 0
    # Once glibc has freed one large block it keeps smaller ones. Otherwise it would hand every
    # temporary array back to the system, which makes some kernels five times slower.
    np.empty(_LARGE_BLOCK_BYTES, np.uint8)
    with np.errstate(all="ignore"):
        for first in range(0, geometry.groups, batch):
            groups = min(batch, geometry.groups - first)
            waves += dispatch.start(machine, first, groups)
            machine.races = Races(machine, groups, program) if watches_lds else None
            if recorder:
                recorder.start_batch()
            scheduler = Scheduler(program, machine, geometry, limit, observers)
            instructions += scheduler.run(initial_mode(kernel))
    timed = Timing(recorder.finish(), costs, geometry.groups) if recorder else None
    return Result(instructions, waves, geometry.groups, frozenset(machine.visited), timed)


def find_kernel(code: CodeObject, name: str) -> KernelInfo:
    if not isinstance(code, CodeObject):
        raise InputError(f"expected a code object from compile or load, not {type(code).__name__}")
    if not isinstance(name, str) or name not in code.kernels:
        raise InputError(
            f"there is no kernel {name!r}; there is: {', '.join(code.kernels) or 'none'}"
        )
    return code.kernels[name]


def _allowed(kinds: Collection[str]) -> frozenset[str]:
    chosen = frozenset([kinds] if isinstance(kinds, str) else kinds)
    if unknown := sorted(chosen.difference(KINDS)):
        raise InputError(f"cannot allow {unknown[0]!r}; the kinds are {', '.join(KINDS)}")
    return chosen


def _load_image(program: Program) -> GlobalMemory:
    """Each launch starts with fresh copies of the variables."""
    memory = GlobalMemory()
    for section in program.sections:
        data = np.frombuffer(program.image, np.uint8, section.size_bytes, section.address)
        data = data.copy() if section.flags & elf.WRITE else data
        memory.regions.append(Region(f"section {section.name}", IMAGE_BASE + section.address, data))
    return memory


def _check_room(kernel: KernelInfo, lds_bytes: int, scratch_bytes: int) -> None:
    target = kernel.target
    for what, wanted, limit in (
        ("LDS", lds_bytes, target.lds_bytes),
        ("scratch for each lane", scratch_bytes, target.max_scratch_bytes),
    ):
        if wanted > limit:
            raise InputError(
                f"'{kernel.name}' would need {wanted} bytes of {what}; {target.name} has {limit}"
            )


def _batch_groups(
    kernel: KernelInfo, geometry: Geometry, lds_bytes: int, scratch_bytes: int, wanted: int | None
) -> int:
    """How many workgroups run at a time."""
    lanes = geometry.waves_per_group * kernel.wave_size
    lane_bytes = 4 * kernel.descriptor["next_free_vgpr"] + scratch_bytes
    group_bytes = lanes * lane_bytes + lds_bytes * (1 + _RACE_BYTES_PER_LDS_BYTE)
    if wanted is None:
        return max(1, min(geometry.groups, _BATCH_LANES // lanes, _BATCH_BYTES // group_bytes))
    groups = min(count(wanted, "resident_groups", 1), geometry.groups)
    if groups * group_bytes > _MOST_RESIDENT_BYTES:
        most = _MOST_RESIDENT_BYTES // group_bytes
        raise InputError(f"at most {most} workgroups of '{kernel.name}' can be resident")
    return groups
