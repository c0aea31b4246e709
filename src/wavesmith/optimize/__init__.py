"""What LLVM's optimiser would have done, for IR that has not been through it."""
