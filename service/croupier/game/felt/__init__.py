"""The places where a chip may lie: the wheel, the cells, the spots derived from them, and their names."""
