"""The processors that we know, and their features."""

from __future__ import annotations

from typing import Final

from wavesmith.errors import Unsupported


class Target:
    """A processor, with the wave size and the target-id settings chosen."""

    def __init__(self, name: str, wave_size: int, features: frozenset[str]) -> None:
        self.name = name
        self.id = name  # with its settings: gfx942:sramecc+:xnack-
        self.wave_size = wave_size
        self.mask_size = wave_size // 32  # dwords in a lane mask
        self.features = features

    def has(self, feature: str) -> bool:
        return feature in self.features


_FEATURES: Final = {
    "gfx90a": "cdna",
    "gfx942": "cdna",
    "gfx950": "cdna",
    "gfx1100": "rdna",
    "gfx1201": "rdna",
}


def find_target(id: str, wave_size: int = 0) -> Target:
    """The target with this id, at its default wave size unless one is given."""
    name = id.split(":")[0]
    if name not in _FEATURES:
        raise Unsupported(f"unknown target '{id}'; the targets are {', '.join(_FEATURES)}")
    features = frozenset(_FEATURES[name].split())
    return Target(name, wave_size or (64 if "cdna" in features else 32), features)
