"""Order the instructions of each block, before register allocation and again after it."""
