"""Time one file's launch with both compilers' code, on the same workgroups and the same model."""

import functools
import hashlib
import json
import math
import shlex
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import wavesmith
from bench import llvm
from bench.corpus import Entry
from bench.cycles.launches import Launch, NoLaunch, baseline_of, find_launch
from bench.measure.code import read_weighted, resource_of_scratch
from bench.measure.costs import scratch_dwords
from bench.sweep import describe
from wavesmith.codeobject.reader import CodeObject
from wavesmith.emulator.launch import Result
from wavesmith.errors import ExecutionError, InputError, Unsupported
from wavesmith.files import write_bytes

LATENCY_SCALES = (0.5, 1.0, 2.0)
MOST_FILLS = 4
WAVE_INSTRUCTIONS = 500_000  # of the baseline, beyond which the unit is filled fewer times
HOT_SHARE = 0.01  # of the executed instructions
KEPT_STALLS = 12
MAX_STEPS = 2_000_000

_PACKAGE, _BENCH = Path(wavesmith.__file__).parent, Path(__file__).parents[1]
_SOURCES = {
    _PACKAGE: ("timing/*.py", "emulator/recorder.py", "model/costs.py", "model/shipped.py"),
    _BENCH: ("cycles/launches.py", "cycles/measure.py", "triton_problems.py"),
}


@dataclass(frozen=True)
class Settings:
    scales: tuple[float, ...] = LATENCY_SCALES
    model: str = ""
    compiler: str = ""  # a command that takes `wavesmith compile`'s arguments
    longest: float = math.inf  # launches whose `length` is more are left out


@dataclass
class Timed:
    name: str  # TARGET/SUITE/NAME
    target: str
    suite: str
    not_run: str = ""  # the reason
    error: str = ""
    # Each has `workgroups`, `instructions`, and a result of `_summary` for each latency scale.
    ours: dict = field(default_factory=dict)
    baseline: dict = field(default_factory=dict)  # with `has_loop` and `spills_in_loop` too

    def cycles(self, scale: float) -> tuple[int, int]:
        return self.ours[str(scale)]["cycles"], self.baseline[str(scale)]["cycles"]


@functools.cache
def _simulator(model: str) -> bytes:
    paths = [p for root, names in _SOURCES.items() for n in names for p in sorted(root.glob(n))]
    return b"".join(path.read_bytes() for path in [*paths, *[Path(model)] * bool(model)])


def _cached(entry: Entry, side: str, key: bytes, settings: Settings, compute: Callable) -> dict:
    """Kept until the simulator, the model, the code or the launch changes."""
    path = entry.root / "cache" / "cycles" / f"{entry}.{side}.json"
    digest = hashlib.sha256(_simulator(settings.model) + key).hexdigest()
    known = json.loads(path.read_bytes()).get(digest, {}) if path.exists() else {}
    if missing := [scale for scale in settings.scales if str(scale) not in known]:
        known |= compute(missing)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_bytes(str(path), json.dumps({digest: known}).encode())
    return known


def filling_groups(result: Result, code: CodeObject) -> int:
    """Whole copies of the launch that fill every wave slot, several times if it is short."""
    target = next(iter(code.kernels.values())).target
    copies = target.max_waves * target.simds / result.waves
    fills = max(1, min(MOST_FILLS, WAVE_INSTRUCTIONS // (copies * result.instructions)))
    return result.workgroups * math.ceil(fills * copies)


def _summary(timing) -> dict:
    summary = {"cycles": timing.cycles, "resident_waves": timing.resident_waves}
    worst = {
        f"{address:#x} {each.text}": each.stalls
        for address, each in timing.most_stalled(KEPT_STALLS).items()
    }
    return summary | {"busy": timing.busy, "stalls": timing.stalls, "most_stalled": worst}


def _replays(result: Result, groups: int, scales: list[float]) -> dict:
    replay = functools.partial(result.timing.replay, workgroups=groups)
    found = {str(scale): _summary(replay(latency_scale=scale)) for scale in scales}
    instructions = result.instructions * groups // result.workgroups
    return found | {"workgroups": groups, "instructions": instructions}


def _kind(data: bytes, code: CodeObject, result: Result) -> dict[str, bool]:
    """Whether the run enters a loop, and whether it spills or copies accumulators there."""
    listing, kernels, weights = read_weighted(data)
    resource = resource_of_scratch(listing.instructions, kernels, code.target.name)
    executions = result.timing.executions
    looped = [i for i in listing.instructions if weights[i.address] > 1 and i.address in executions]
    spills = code.kernels[result.timing.kernel].vgpr_spills > 0
    wasted = sum(
        executions[inst.address]
        for inst in looped
        if inst.mnemonic.startswith("v_accvgpr") or (spills and scratch_dwords(inst, resource))
    )
    return {"has_loop": bool(looped), "spills_in_loop": wasted >= HOT_SHARE * result.instructions}


def _run(launch: Launch, code: CodeObject, settings: Settings) -> Result:
    return launch.run(code, timing=True, model=settings.model, strict=False, max_steps=MAX_STEPS)


def _time_baseline(entry: Entry, launch: Launch, settings: Settings) -> dict:
    data = baseline_of(entry, launch)

    def compute(scales: list[float]) -> dict:
        code = CodeObject(data)
        try:
            result = _run(launch, code, settings)
        except (ExecutionError, InputError, Unsupported) as error:
            raise NoLaunch(describe(error)) from None
        return _replays(result, filling_groups(result, code), scales) | _kind(data, code, result)

    return _cached(entry, "baseline", data + launch.identity.encode(), settings, compute)


def _compile(entry: Entry, launch: Launch, settings: Settings) -> bytes:
    text = launch.source or entry.text()
    if not settings.compiler:
        return bytes(wavesmith.compile(text, target=entry.target, fp_contract=entry.fp_contract))
    options = ["--target", entry.target, *["--fp-contract"] * entry.fp_contract]
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "k.hsaco")
        llvm.run(*shlex.split(settings.compiler), "-", *options, "-o", output, stdin=text)
        return output.read_bytes()


def _time_ours(entry: Entry, launch: Launch, settings: Settings, groups: int) -> dict:
    data = _compile(entry, launch, settings)

    def compute(scales: list[float]) -> dict:
        return _replays(_run(launch, CodeObject(data), settings), groups, scales)

    return _cached(entry, "ours", data + f"{launch.identity}{groups}".encode(), settings, compute)


def time_file(entry: Entry, settings: Settings) -> Timed:
    timed = Timed(str(entry), entry.target, entry.suite)
    try:
        launch = find_launch(entry)
        if launch.length > settings.longest:
            raise NoLaunch(f"a wave runs {launch.length:,} instructions")
        timed.baseline = _time_baseline(entry, launch, settings)
        timed.ours = _time_ours(entry, launch, settings, timed.baseline["workgroups"])
    except NoLaunch as reason:
        timed.not_run = str(reason)
    except Exception as error:
        timed.error = describe(error)
    return timed
