"""The requests and answers of the API, and their codecs. The Python client shares this package."""
