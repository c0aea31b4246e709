"""The applications' most register-hungry kernels again, under a cap that makes them spill."""

import re
from pathlib import Path

from bench import corpus
from bench.measure.code import measure_baseline
from bench.measure.occupancy import CHIPS, register_cap

LEAST_REGISTERS = 128  # that the baseline takes without a cap
CAP_SHARE = 0.75  # of those
KERNEL_ATTRIBUTES = re.compile(r"^define [^@\n]*amdgpu_kernel .*\).* (#\d+)", re.M)


def ask_for_waves(text: str, waves: int) -> str:
    """The IR with its kernel asking for at least this many waves on a SIMD."""
    text = re.sub(r' "amdgpu-waves-per-eu"="[^"]*"', "", text)
    group = f"attributes {KERNEL_ATTRIBUTES.search(text)[1]} = {{"
    return text.replace(group, f'{group} "amdgpu-waves-per-eu"="{waves}"')


def build_pressured(root: Path, target: str, folder: Path) -> None:
    chip = CHIPS[target]
    for entry in corpus.entries(root, [target], corpus.APPLICATIONS):
        if entry.uses_images() or (code := measure_baseline(entry)).registers < LEAST_REGISTERS:
            continue
        for waves in range(1, chip.waves + 1):
            cap = register_cap(chip, waves=waves, group_size=code.group_size)
            if cap <= CAP_SHARE * code.registers:
                text = ask_for_waves(entry.text(), waves)
                (folder / f"{entry.name}.ll").write_text(text, "utf-8")
                break
