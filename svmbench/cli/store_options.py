"""The options by which a subcommand finds the store."""

from argparse import ArgumentParser
from pathlib import Path


def add_store_options(parser: ArgumentParser) -> None:
    parser.add_argument("--results-dir", type=Path, default=Path("results"), metavar="DIR", help="default: results")
    parser.add_argument("--tracking-uri", metavar="URI", help="default: MLFLOW_TRACKING_URI, else DIR/mlflow.db")
