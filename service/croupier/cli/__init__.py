"""The commands. Each reads its arguments, calls the logic in another package, and prints."""
