"""The kernels of `wavesmith demo`, with their inputs and what NumPy makes of those."""
