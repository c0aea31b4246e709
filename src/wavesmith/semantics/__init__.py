"""What each ALU instruction computes, written once over a small algebra.

`algebra` is the interface and `concrete` its NumPy implementation. `scalar`, `integers`, `floats`,
`scalar_floats`, `conversions`, `small_floats` and `packed` hold the definitions, and
`instruction.bind` adds an instruction's modifiers to its opcode's definition.
"""
