"""The round log: its format, its writer, its reader, and replay, audit and report."""
