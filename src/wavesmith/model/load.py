"""A target's scheduling model, made once: the shipped one, or the user's."""

from __future__ import annotations

from typing import Final

from wavesmith.isa.target import Target
from wavesmith.model.costs import Model
from wavesmith.model.shipped import shipped_description

_SHIPPED: Final[dict[str, Model]] = {}


def open_model(path: str) -> object:
    """A user's file, for `load_model`; None if the path is empty."""
    if not path:
        return None
    from wavesmith.model.reader import ModelFile  # tomllib is too slow for every compile

    return ModelFile(path)


def load_model(target: Target, file: object = None) -> Model:
    if file is not None:
        from wavesmith.model.reader import ModelFile

        assert isinstance(file, ModelFile)
        return file.model_for(target)
    model = _SHIPPED.get(target.key)
    if model is None:
        model = Model(shipped_description(target.name), target.wave_size)
        _SHIPPED[target.key] = model
    return model
