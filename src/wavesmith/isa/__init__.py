"""Facts about the hardware: targets, opcodes, encodings and their spelling."""
