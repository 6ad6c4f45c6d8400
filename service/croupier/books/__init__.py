"""The books: a SQLite database of what the round log holds, from which replay, audit and report work."""
