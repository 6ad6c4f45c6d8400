"""Reads a list of `croupier` command lines, and prints the exit code and the output of each.

Each runs in a fork of this process, so that the imports are paid for once.
"""

import gc
import json
import os
import sys
import tempfile
from importlib.metadata import entry_points

main = entry_points(group="console_scripts")["croupier"].load()
gc.freeze()  # Or each fork's collector would touch, and so copy, every imported object.


def run(arguments):
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        if not (child := os.fork()):
            os.dup2(output.fileno(), sys.stdout.fileno())
            os.dup2(errors.fileno(), sys.stderr.fileno())
            sys.argv = ["croupier", *arguments]
            sys.exit(main())
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        output.seek(0)
        errors.seek(0)
        return {"code": code, "output": output.read(), "errors": errors.read()}


print(json.dumps([run(arguments) for arguments in json.load(sys.stdin)]))
