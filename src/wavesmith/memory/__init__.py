"""Memory: private objects, scalar loads, merged accesses and address modes."""
