"""The structure that every stage works on, and the analyses that they share."""
