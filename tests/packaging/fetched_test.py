"""tapeline as a part of another project, through FetchContent."""

import json
import os
import re
import shutil
from pathlib import Path

from tests.packaging.builds import (
    SOURCE,
    build_project,
    cache_of,
    client_files,
    files_under,
    is_generated,
    run,
    scratch_directory,
)
from tests.packaging.live import LiveTest

PARENT_PROJECT = SOURCE / "tests/packaging/parent"


def not_sources(_folder: str, names: list[str]) -> list[str]:
    """Hidden files, and build trees under any name."""
    if "CMakeCache.txt" in names:
        return names
    return [name for name in names if name.startswith(".") or is_generated(name)]


def make_repository(folder: Path) -> None:
    """From the files as they are, which may be uncommitted or from a tarball."""
    shutil.copytree(SOURCE, folder, ignore=not_sources)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in [["init", "--initial-branch=main"], ["add", "."], [*identity, "commit", "-m", "All"]]:
        run("git", "-C", folder, *command, GIT_CONFIG_GLOBAL=os.devnull)


class FetchedTest(LiveTest):
    build: Path

    @classmethod
    def setUpClass(cls) -> None:
        folder = Path(cls.enterClassContext(scratch_directory()))
        make_repository(folder / "repository")
        cls.build = folder / "build"
        build_project(PARENT_PROJECT, cls.build, REPOSITORY=(folder / "repository").as_uri())

    def installed_files(self) -> set[str]:
        prefix = self.scratch / "prefix"
        run("cmake", "--install", self.build, "--prefix", prefix)
        return files_under(prefix)

    def test_the_examples_work(self) -> None:
        self.check_examples(
            *(self.build / name for name in ["cpp/feed_handler", "cpp/risk_process", "risk_process_c"])
        )

    def test_only_the_client_is_built(self) -> None:
        ours = self.build / "_deps/tapeline-build"
        self.assertEqual({path.relative_to(ours).parts[0] for path in ours.rglob("*.o")}, {"ipc"})
        folders = {name for name in cache_of(self.build) if name.endswith("_DIR")}
        packages = {
            name for name in folders if not re.search("^CMAKE_|^FETCHCONTENT_|_SOURCE_|_BINARY_", name)
        }
        self.assertEqual(packages, {"Boost_DIR", "boost_headers_DIR"})

    def test_the_parent_keeps_its_settings(self) -> None:
        cache = cache_of(self.build)
        self.assertEqual(cache["CMAKE_BUILD_TYPE"], "")
        foreign = ("CMAKE_CXX_COMPILER_LAUNCHER", "CMAKE_PROJECT_VERSION", "CPACK_", "TAPELINE_")
        self.assertEqual([name for name in cache if name.startswith(foreign)], [])

    def test_no_flag_reaches_the_files_of_the_parent(self) -> None:
        commands = json.loads((self.build / "compile_commands.json").read_text())
        [command] = [entry["command"] for entry in commands if entry["file"].endswith("feed_handler.cpp")]
        flags = {word for word in command.split() if word.startswith(("-f", "-w", "-D", "-I", "-O", "-W"))}
        self.assertEqual(flags, {"-Werror", "-Wpadded", "-Wsign-conversion"})

    def test_the_client_is_installed_only_on_request(self) -> None:
        self.assertEqual(self.installed_files(), set())
        # The other tests must not find the request in the cache.
        cache = self.build / "CMakeCache.txt"
        self.addCleanup(cache.write_text, cache.read_text())
        build_project(PARENT_PROJECT, self.build, TAPELINE_INSTALL="ON", CMAKE_INSTALL_LIBDIR="lib64")
        self.assertEqual(self.installed_files(), client_files("lib64", "noconfig"))
