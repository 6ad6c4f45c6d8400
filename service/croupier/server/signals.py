import signal


def stop_signals() -> list[signal.Signals]:
    """The signals that start a graceful shutdown. Under `nohup`, a hang-up stays ignored."""
    hang_up = [] if signal.getsignal(signal.SIGHUP) is signal.SIG_IGN else [signal.SIGHUP]
    return [signal.SIGTERM, signal.SIGINT, *hang_up]
