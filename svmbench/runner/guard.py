"""A tiny process that kills a worker when its parent dies.

The worker cannot do that itself while native code holds its interpreter lock, and a parent killed outright has no
chance to. So the guard waits on a pipe that the system closes when the parent ends, however it ends.
"""

import os
import signal
import sys
from contextlib import suppress


def kill_tree(pid: int) -> None:
    """Kill a worker, which leads its own process group, and whatever it started."""
    if sys.platform == "win32":
        import subprocess

        subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True, check=False)
    else:
        with suppress(ProcessLookupError, PermissionError):  # macOS gives the second for a group of zombies
            os.killpg(pid, signal.SIGKILL)


if __name__ == "__main__":
    sys.stdin.buffer.read()
    kill_tree(int(sys.argv[1]))
