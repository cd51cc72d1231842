"""The build under test, which CTest names in the environment, and the tools that make other builds."""

import os
import subprocess
import tempfile
from contextlib import AbstractContextManager
from pathlib import Path

SOURCE = Path(__file__).parents[2]
BUILD = Path(os.environ["TAPELINE_BUILD_DIR"])
LIBDIR = os.environ["TAPELINE_LIBDIR"]
VERSION = os.environ["TAPELINE_VERSION"]
SONAME = "libtapeline.so." + VERSION.rpartition(".")[0]
CC = os.environ["CC"]
CXX = os.environ["CXX"]


class CommandFailed(AssertionError):
    pass


def run(*command: str | Path, stdin: str = "", **environment: str) -> str:
    """Returns standard output."""
    done = subprocess.run(
        command, input=stdin, env=os.environ | environment, capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        raise CommandFailed(f"{command} ended with status {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def scratch_directory() -> AbstractContextManager[str]:
    return tempfile.TemporaryDirectory(prefix="tapeline-packaging-")


def configure(source: Path, build: Path, **variables: str | Path) -> None:
    run("cmake", "-S", source, "-B", build, *(f"-D{name}={value}" for name, value in variables.items()))


def build_project(source: Path, build: Path, **variables: str | Path) -> None:
    configure(source, build, **variables)
    run("cmake", "--build", build, "--parallel", str(len(os.sched_getaffinity(0))))


def cache_of(build: Path) -> dict[str, str]:
    lines = (build / "CMakeCache.txt").read_text().splitlines()
    entries = (line.partition("=") for line in lines if line and not line.startswith(("#", "//")))
    return {typed_name.partition(":")[0]: value for typed_name, _, value in entries}


def files_under(folder: Path) -> set[str]:
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


def client_files(libdir: str, build_type: str) -> set[str]:
    """All that installing the client gives."""
    libraries = ["libtapeline.a", "libtapeline.so", SONAME, f"libtapeline.so.{VERSION}"]
    package = ["config", "config-version", "targets", f"targets-{build_type}"]
    manual = [f"docs/{name}" for name in files_under(SOURCE / "docs") if not is_generated(name)]
    return {
        *(f"include/{name}" for name in files_under(SOURCE / "ipc/include")),
        *(f"{libdir}/{name}" for name in [*libraries, "pkgconfig/tapeline.pc"]),
        *(f"{libdir}/cmake/tapeline/tapeline-{name}.cmake" for name in package),
        *(f"share/doc/tapeline/{name}" for name in ["LICENSE", "README.md", *manual]),
    }


def is_generated(path: str) -> bool:
    return not {"__pycache__", "build"}.isdisjoint(Path(path).parts)


def needed_libraries(binary: Path) -> set[str]:
    lines = run("objdump", "--private-headers", binary).splitlines()
    return {line.split()[1] for line in lines if line.split()[:1] == ["NEEDED"]}
