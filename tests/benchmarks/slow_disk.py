"""The `croupier` command, with every sync made to last at least a millisecond, as on most real disks."""

import os
import time

from croupier.cli.main import main

LEAST_SECONDS = 0.001


def padded(sync):
    def wait_for(file):
        due = time.perf_counter() + LEAST_SECONDS
        sync(file)
        time.sleep(max(0, due - time.perf_counter()))

    return wait_for


if __name__ == "__main__":
    os.fsync, os.fdatasync = padded(os.fsync), padded(os.fdatasync)
    main()
