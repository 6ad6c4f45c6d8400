"""The parts of the reader, from paths on a disk to records with their rules."""
