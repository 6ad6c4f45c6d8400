"""The messages of the v1 API and their codecs, shared by the server and the Python client."""
