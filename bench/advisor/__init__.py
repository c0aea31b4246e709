"""Train the shipped eviction policy, and evaluate it on the suites that training left out."""
