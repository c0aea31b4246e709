"""Differential runs of the applications' kernels: our code against llc's, on generated inputs.

`signature` reads a kernel's parameters, and `inputs` fills them as a `Plan` says, with help from
`builders`. `search` looks for plans under which llc's code runs well, and keeps each with its
results as a `trial`. `edits` changes the few kernels that would otherwise show nothing.
"""
