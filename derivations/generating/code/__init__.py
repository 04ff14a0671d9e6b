"""From proved formulas to the text of a NumPy module, in passes over SymPy expressions in index notation."""
