class StartupError(Exception):
    """The server cannot start. The message is one line for the operator."""
