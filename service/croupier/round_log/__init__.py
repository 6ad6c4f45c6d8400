"""The round log: a file of JSON lines for every settlement and draw, chained by hashes."""
