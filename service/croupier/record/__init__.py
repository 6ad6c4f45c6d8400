"""The round log: its format, its writer, and replay."""
