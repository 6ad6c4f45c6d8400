"""The parts of the round log's writer. Only `record.writer` decides which thread runs them."""
