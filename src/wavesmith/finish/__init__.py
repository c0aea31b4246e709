"""From assigned registers to a kernel that is ready to encode."""
