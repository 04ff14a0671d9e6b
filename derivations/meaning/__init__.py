"""From syntax trees to claims: symbols, shapes, definitions and the role of each relation."""
