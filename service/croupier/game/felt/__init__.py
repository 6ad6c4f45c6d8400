"""Where a chip may lie: the wheel, the cells, the spots derived from them, and how they are written."""
