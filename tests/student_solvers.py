"""A user's solver classes that misbehave in each way that a sweep must survive."""

import ctypes
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np


class Means:
    """Classifies by the difference of the class means, after the fault that it is asked for."""

    def __init__(self, fault="none"):
        self.fault = fault

    def fit(self, X, y):
        print("fitting, noisily")
        FAULTS[self.fault]()
        self.direction = X[y > 0].mean(axis=0) - X[y < 0].mean(axis=0)
        return self

    def predict(self, X):
        return np.where(X @ self.direction >= 0, 1, -1)


def spin_in_native_code():
    """Holds the interpreter lock for ever, so that no thread or signal handler of the worker can run."""
    re.match(r"(a+)+$", "a" * 200 + "b")


def hang_while_asked():
    """Hangs, with a child process of its own, for as long as the folder has a file named `hang`."""
    if Path("hang").exists():
        subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
        Path("hanging").touch()
        spin_in_native_code()


def wait_while_asked():
    Path("hanging").touch()
    while Path("hang").exists():
        time.sleep(0.05)


def take_memory():
    block = np.ones(300 * 2**20, np.uint8)
    time.sleep(0.2)
    del block


FAULTS = {
    "none": lambda: None,
    "exception": lambda: 1 / 0,
    "exit": lambda: sys.exit(3),
    "input": input,
    "segfault": lambda: ctypes.string_at(0),
    "killed": lambda: os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM)),
    "spin": spin_in_native_code,
    "hang": hang_while_asked,
    "wait": wait_while_asked,
    "greedy": take_memory,
}
