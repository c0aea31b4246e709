"""The applications' most register-hungry kernels again, under a cap that makes them spill."""

import re
from pathlib import Path

from bench import corpus
from bench.measure.code import measure_baseline
from bench.measure.occupancy import CHIPS, register_cap

LEAST_REGISTERS = 128  # that the baseline takes without a cap
CAP_SHARE = 0.75  # of those
KERNEL_ATTRIBUTES = re.compile(r"^define [^@\n]*amdgpu_kernel .*\).* (#\d+)", re.M)


def with_attribute(text: str, name: str, value: int) -> str:
    """The IR with this attribute set on its kernel."""
    text = re.sub(rf' "{name}"="[^"]*"', "", text)
    group = f"attributes {KERNEL_ATTRIBUTES.search(text)[1]} = {{"
    return text.replace(group, f'{group} "{name}"="{value}"')


def original_of(entry: corpus.Entry) -> corpus.Entry:
    """The application's file that a pressured one was made from. Any other is its own."""
    if entry.suite != corpus.PRESSURED:
        return entry
    files = corpus.entries(entry.root, [entry.target], corpus.APPLICATIONS)
    return next(file for file in files if file.name == entry.name)


def build_pressured(root: Path, target: str, folder: Path) -> None:
    chip = CHIPS[target]
    for entry in corpus.entries(root, [target], corpus.APPLICATIONS):
        if entry.uses_images() or (code := measure_baseline(entry)).registers < LEAST_REGISTERS:
            continue
        for waves in range(1, chip.waves + 1):
            cap = register_cap(chip, waves=waves, group_size=code.group_size)
            if cap <= CAP_SHARE * code.registers:
                text = with_attribute(entry.text(), "amdgpu-waves-per-eu", waves)
                (folder / f"{entry.name}.ll").write_text(text, "utf-8")
                break
