"""The HTML report printed to PDF by a browser that is already installed."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from svmbench.errors import InputError

TIME_LIMIT = 180  # seconds; thousands of table rows take a while to lay out
COMMANDS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge")
MACOS_APPS = ("Google Chrome", "Microsoft Edge", "Chromium")
WINDOWS_PROGRAMS = ("Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe")
WINDOWS_ROOTS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
FLAGS = (
    "--headless",
    "--disable-gpu",
    "--no-first-run",
    "--no-pdf-header-footer",
    # Printing needs no network.
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
)


def find_browser() -> str | None:
    if chosen := os.environ.get("SVMBENCH_BROWSER"):
        return shutil.which(chosen)
    macos = [f"/Applications/{app}.app/Contents/MacOS/{app}" for app in MACOS_APPS]
    roots = [os.environ[name] for name in WINDOWS_ROOTS if name in os.environ]
    windows = [str(Path(root, program)) for program in WINDOWS_PROGRAMS for root in roots]
    return next(filter(None, map(shutil.which, (*COMMANDS, *macos, *windows))), None)


def print_page(page: Path) -> bytes:
    by_hand = f"or open {page} and print it to PDF."
    browser = find_browser()
    if browser is None:
        raise InputError(
            "The report is written, but a PDF needs Chrome, Edge or Chromium, and none was found.\n"
            f"Install one, set SVMBENCH_BROWSER to its program, {by_hand}"
        )
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []  # it refuses to start otherwise
    # Beside the page, because a browser installed as a snap cannot reach the system's temporary folder.
    with tempfile.TemporaryDirectory(dir=page.parent, ignore_cleanup_errors=True) as scratch:
        target = Path(scratch, "report.pdf").resolve()
        command = [browser, *FLAGS, *as_root, f"--user-data-dir={target.parent / 'profile'}"]
        command += [f"--print-to-pdf={target}", page.resolve().as_uri()]
        try:
            subprocess.run(command, capture_output=True, timeout=TIME_LIMIT, check=True)
            return target.read_bytes()
        except (OSError, subprocess.SubprocessError) as error:
            raise InputError(
                f"The report is written, but {browser} did not print it.\n"
                f"Set SVMBENCH_BROWSER to another Chrome, Edge or Chromium, {by_hand}"
            ) from error
