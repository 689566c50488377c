"""`svmbench ui`: MLflow's dashboard, opened on the latest comparison."""

import argparse
import errno
import socket
import threading
import webbrowser
from contextlib import suppress

from svmbench.cli.store_options import add_store_options
from svmbench.errors import InputError
from svmbench.tracking import Store

HOST = "127.0.0.1"
USUAL_PORTS = (5000, 5001, 5002, 0)  # macOS keeps 5000 for itself; 0 is any free port


def main(argv: list[str]) -> int:
    args = _parser().parse_args(argv)
    store = Store(args.tracking_uri, args.results_dir, create=False)
    if store.location.is_server:
        if args.port is not None:
            raise InputError(f"The server at {store.address} has its own dashboard. Leave --port out.")
        _show(f"{store.address.rstrip('/')}/{_prepare(store, args.experiment)[0]}", args.browser)
        return 0
    with suppress(KeyboardInterrupt), _listen(args.port) as listener:
        page, colours = _prepare(store, args.experiment)
        from svmbench.tracking import server

        app = server.application(store.location, store.results_dir, colours)
        _show(f"http://{HOST}:{listener.getsockname()[1]}/{page}", args.browser)
        print("Press Ctrl-C to stop.", flush=True)
        server.serve(app, listener)
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("svmbench ui", description="Open MLflow's dashboard on the latest comparison.")
    parser.add_argument("--port", type=int, help="default: 5000, or another if that is busy")
    parser.add_argument("--experiment", metavar="NAME", help="default: the one with the newest trial")
    parser.add_argument("--no-browser", dest="browser", action="store_false", help="only print the address")
    add_store_options(parser)
    return parser


def _listen(port: int | None) -> socket.socket:
    """Take the port first, so that a busy one is reported at once and a free one cannot be lost meanwhile."""
    for candidate in USUAL_PORTS if port is None else [port]:
        try:
            return socket.create_server((HOST, candidate))
        except OverflowError:
            cause = "is not between 0 and 65535"
        except OSError as error:
            cause = "is already in use" if error.errno == errno.EADDRINUSE else f"cannot be used ({error.strerror})"
    raise InputError(f"Port {port} {cause}. Choose another with --port, or leave that out to get a free one.")


def _prepare(store: Store, experiment: str | None) -> tuple[str, dict[str, str]]:
    """Save the view and the summary. Returns the view's address within the UI, and its colours."""
    name = experiment or store.latest_experiment()
    if not name or not (trials := store.read(name)):
        where = f"experiment {experiment!r} of " if experiment else ""
        raise InputError(f"There are no trials in {where}{store.address}.\nRun some, as in: svmbench -m solver=smo,gd")
    from svmbench.cli.overview import Overview
    from svmbench.tracking import notes, view

    overview = Overview(trials)
    colours = overview.colours()
    with store.session() as client:
        experiment_id = store.experiment_id(client, name)
        notes.describe(client, experiment_id, "summary", overview.summary())
        view.mark_groups(client, trials, overview.groups())
        page = view.save(client, experiment_id, list(colours), overview.shared)
    return page, {view.group_id(group): colour for group, colour in colours.items()}


def _show(url: str, browser: bool) -> None:
    print(f"Dashboard: {url}", flush=True)
    if browser:  # opening may block until the browser closes, and the server must answer meanwhile
        threading.Thread(target=webbrowser.open, args=[url]).start()
