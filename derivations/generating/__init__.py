"""From a loss to a proved derivation, and from that to a solver."""
