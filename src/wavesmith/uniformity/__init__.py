"""Which values are the same in all active lanes, and so which unit computes each."""
