"""The inside of the numeric engine. Only `solvers.engine` is public."""
