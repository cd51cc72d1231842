"""Installs the peers that are not Debian packages, each version in a directory of its own."""

import shutil
import sys
from pathlib import Path

from .processes import Command, Failure, output_of

CHDB_VERSION = "3.4.0"
DUCKDB_VERSION = "1.5.1"


def chdb(cache: Path) -> Path:
    """Returns the node_modules that hold ClickHouse, as its makers package it for Node."""
    home = cache / f"chdb-{CHDB_VERSION}"
    command: Command = ["npm", "install", "--prefix", home, "--ignore-scripts", f"chdb@{CHDB_VERSION}"]
    _install_once(home, command, "ClickHouse needs Node.js 18 or later, with npm")
    return home / "node_modules"


def duckdb(cache: Path) -> Path:
    """Returns DuckDB's program."""
    home = cache / f"duckdb-{DUCKDB_VERSION}"
    package = f"duckdb-cli={DUCKDB_VERSION}"
    command: Command = ["micromamba", "create", "--yes", "--prefix", home, "-c", "conda-forge", package]
    _install_once(home, command, "DuckDB comes from conda-forge; see https://mamba.readthedocs.io")
    return home / "bin" / "duckdb"


def _install_once(home: Path, command: Command, hint: str) -> None:
    finished = home / "installed"
    if finished.exists():
        return
    if shutil.which(command[0]) is None:
        raise Failure(f"{command[0]} is not on the PATH. {hint}")
    print(f"installing {command[-1]} in {home}", file=sys.stderr)
    shutil.rmtree(home, ignore_errors=True)  # an installation that was cut short
    output_of(command)
    finished.touch()
