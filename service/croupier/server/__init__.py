"""The REST and gRPC doors, and the processes that run them."""
