"""From a file to located formulas and their syntax trees."""
