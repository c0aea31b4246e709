"""Order the instructions of each block."""
