"""A target's scheduling model, made once: the shipped one, or the user's."""

from __future__ import annotations

from typing import Final

from wavesmith.isa.target import Target
from wavesmith.model.costs import Model
from wavesmith.model.shipped import shipped_description

_SHIPPED: Final[dict[str, Model]] = {}


def load_model(target: Target, path: str = "") -> Model:
    if path:
        from wavesmith.model.reader import read_model  # tomllib is too slow for every compile

        return read_model(path, target)
    model = _SHIPPED.get(target.key)
    if model is None:
        model = Model(shipped_description(target.name), target.wave_size)
        _SHIPPED[target.key] = model
    return model
