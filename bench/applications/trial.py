"""One launch of a kernel with the right results known, and the file that keeps them."""

import hashlib
import math
import pickle
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from bench.applications.inputs import Plan, make_arguments
from bench.applications.results import Writes, differences
from bench.applications.signature import IMAGE_TYPE, Signature
from bench.corpus import Entry
from wavesmith.codeobject.reader import CodeObject
from wavesmith.emulator.image_arguments import Image
from wavesmith.emulator.launch import Local, Result, run
from wavesmith.files import write_bytes

IMAGE_SHAPE = (131, 139, 4)
LOCAL_BYTES = 48 << 10  # shared out among the LDS parameters


@dataclass
class Trial:
    plan: Plan
    writes: dict[str, dict[int, Writes]]  # llc's, by target and parameter
    unstable: dict[int, set[int]]  # offsets of results that hang on rounding, by parameter
    steps: int  # that llc's code took, over all waves


@dataclass
class Study:
    """What the search found for one kernel, on all targets."""

    signature: Signature
    builders: dict[int, Callable]
    edit: Callable[[str], str] | None = None  # of the IR
    trials: list[Trial] = field(default_factory=list)
    coverage: float = 0  # the share of llc's instructions that the trials execute
    obstacle: str = ""  # why there is no trial

    def source(self, entry: Entry) -> str:
        return self.edit(entry.text()) if self.edit else entry.text()

    def arguments(self, plan: Plan) -> list:
        return make_arguments(self.signature, plan, self.builders)

    def mismatch(self, trial: Trial, target: str, after: list) -> str | None:
        """Describe the first of the buffers `after` that is not as llc's code leaves it."""
        before = self.arguments(trial.plan)
        # The search ran on targets that agreed, so the first of them can stand for any other.
        written = trial.writes.get(target) or next(iter(trial.writes.values()))
        for index, parameter in enumerate(self.signature.parameters):
            if parameter.kind != "buffer":
                continue
            writes = written.get(index)
            expected = writes.applied_to(before[index]) if writes else before[index]
            found = differences(parameter.layout, before[index], expected, after[index])
            if wrong := sorted(found.keys() - trial.unstable.get(index, set())):
                actual, wanted = found[wrong[0]]
                place = f"argument {index} ({parameter.type_name.split(' __')[0]}*) + {wrong[0]}"
                return f"wrong result: {place} is {actual!s}, not {wanted!s} ({len(wrong)} differ)"
        return None


def local_bytes(signature: Signature) -> int:
    count = sum(parameter.kind == "local" for parameter in signature.parameters)
    return LOCAL_BYTES // max(count, 1) & -256


def texels_of(data):
    """The start of a buffer, as an image of RGBA floats."""
    return data.view("f4")[: math.prod(IMAGE_SHAPE)].reshape(IMAGE_SHAPE)


def emulate(
    code: CodeObject, signature: Signature, plan: Plan, arguments: list, **options
) -> Result:
    """Run the kernel. The buffers among `arguments` are updated in place."""
    args = []
    for parameter, data in zip(signature.parameters, arguments, strict=True):
        if parameter.kind == "local":
            args.append(Local(local_bytes(signature)))
        elif parameter.kind == "buffer" and parameter.type_name == IMAGE_TYPE:
            args.append(Image(texels_of(data)))
        else:
            args.append(data.tobytes() if parameter.kind == "value" else data)
    return run(code, signature.name, plan.grid, plan.group, args, **options)


def _cache_path(entries: list[Entry]) -> Path:
    first = entries[0]
    return first.root / "cache" / "studies" / first.suite / f"{first.name}.study"


def _fingerprint(entries: list[Entry], study: Study) -> bytes:
    """Results hold only for the same IR and the same inputs."""
    digest = hashlib.sha256()
    for entry in entries:
        digest.update(study.source(entry).encode())
    for trial in study.trials:
        for data in study.arguments(trial.plan):
            digest.update(b"" if data is None else data)
    return digest.digest()


def save_study(entries: list[Entry], study: Study) -> None:
    path = _cache_path(entries)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_bytes(str(path), zlib.compress(pickle.dumps((study, _fingerprint(entries, study))), 1))


def load_study(entries: list[Entry]) -> Study | None:
    try:
        study, fingerprint = pickle.loads(zlib.decompress(_cache_path(entries).read_bytes()))
        return study if fingerprint == _fingerprint(entries, study) else None
    except (FileNotFoundError, zlib.error, pickle.UnpicklingError, AttributeError, ImportError):
        return None  # none yet, damaged, or saved by other code
