"""`cmake --install`, and programs built against its prefix after that has been moved."""

import re
from pathlib import Path

from tests.packaging.builds import (
    BUILD,
    CC,
    CXX,
    LIBDIR,
    SONAME,
    SOURCE,
    VERSION,
    CommandFailed,
    build_project,
    client_files,
    configure,
    files_under,
    needed_libraries,
    run,
    scratch_directory,
)
from tests.packaging.live import LiveTest

C_ONLY_PROJECT = SOURCE / "tests/packaging/c_only"
PUBLIC_SYMBOL = re.compile(
    r"tapeline_\w+$"
    r"|tapeline::(Producer|Subscriber<tapeline::\w+>|Counts|Cursor)::(?!Impl)"
    r"|tapeline::(describe|name_of)\(tapeline::(Outcome|EngineState)\)"
    r"|typeinfo (name )?for tapeline::(Error|UsageError|MustResume)$"
)


def global_symbols(*arguments: str | Path) -> set[str]:
    """Leaves out those that the compiler hid, which are inline functions."""
    rows = (line.split(None, 7) for line in run("readelf", "--wide", "--demangle", *arguments).splitlines())
    return {
        row[7]
        for row in rows
        if len(row) == 8 and row[4] != "LOCAL" and row[5] == "DEFAULT" and row[6] != "UND"
    }


class InstalledTest(LiveTest):
    prefix: Path
    libraries: Path
    example_sources: Path
    examples: Path

    @classmethod
    def setUpClass(cls) -> None:
        folder = Path(cls.enterClassContext(scratch_directory()))
        run("cmake", "--install", BUILD, "--prefix", folder / "first")
        cls.prefix = (folder / "first").rename(folder / "moved")
        cls.libraries = cls.prefix / LIBDIR
        cls.example_sources = cls.prefix / "share/doc/tapeline/docs/examples"
        cls.examples = folder / "examples"
        build_project(cls.example_sources, cls.examples, CMAKE_PREFIX_PATH=cls.prefix)

    def build_with_pkg_config(self, source: str, *, static: bool = False) -> Path:
        query = ["pkg-config", "--cflags", "--libs", *(["--static"] if static else []), "tapeline"]
        flags = run(*query, PKG_CONFIG_LIBDIR=str(self.libraries / "pkgconfig")).split()
        flags.append("-static" if static else f"-Wl,-rpath,{self.libraries}")
        compiler = [CC] if source.endswith(".c") else [CXX, "-std=c++20"]
        program = self.scratch / f"{source}.{'static' if static else 'shared'}"
        run(*compiler, self.example_sources / source, "-o", program, *flags)
        self.assertEqual(SONAME in needed_libraries(program), not static)
        return program

    def test_the_prefix_holds_the_program_and_the_client(self) -> None:
        self.assertEqual(files_under(self.prefix), {"bin/tapeline", *client_files(LIBDIR, "release")})
        self.assertEqual(run(self.prefix / "bin/tapeline", "--version"), f"tapeline {VERSION}\n")

    def test_the_package_files_name_no_dependency_and_no_source_or_build_folder(self) -> None:
        for path in [*self.libraries.glob("cmake/tapeline/*"), self.libraries / "pkgconfig/tapeline.pc"]:
            for word in ["Boost", "mimalloc", "tapeline_records", f"{SOURCE}/", f"{BUILD}/"]:
                self.assertNotIn(word, path.read_text(), path)

    def test_each_header_compiles_alone_without_boost_or_mimalloc(self) -> None:
        flags = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only", f"-I{self.prefix}/include"]
        included = self.scratch / "included"
        for header in sorted(files_under(self.prefix / "include")):
            with self.subTest(header):
                compiler = [CC, "-xc", "-std=c99"] if header.endswith(".h") else [CXX, "-xc++", "-std=c++20"]
                run(*compiler, *flags, "-MD", "-MF", included, "-", stdin=f"#include <{header}>\n")
                self.assertIn(f"{self.prefix}/include/{header}", included.read_text())
                self.assertNotRegex(included.read_text(), "/boost/|mimalloc")

    def test_the_shared_library_exports_all_of_the_api_and_nothing_else(self) -> None:
        in_archive = global_symbols("--syms", self.libraries / "libtapeline.a")
        exported = global_symbols("--dyn-syms", self.libraries / "libtapeline.so")
        self.assertIn("typeinfo for tapeline::Error", exported)
        self.assertEqual(exported, set(filter(PUBLIC_SYMBOL.match, in_archive)))

    def test_the_shared_library_needs_only_the_runtimes(self) -> None:
        for name in needed_libraries(self.libraries / "libtapeline.so"):
            self.assertRegex(name, r"^(ld-linux.*|lib(c|m|pthread|gcc_s|stdc\+\+))\.so")

    def test_the_examples_work_with_find_package(self) -> None:
        self.check_examples(
            *(self.examples / name for name in ["feed_handler", "risk_process", "risk_process_c"])
        )

    def test_the_examples_work_with_pkg_config(self) -> None:
        feed_handler = self.build_with_pkg_config("feed_handler.cpp")
        self.check_examples(
            feed_handler,
            self.build_with_pkg_config("risk_process.c"),
            self.build_with_pkg_config("risk_process.c", static=True),
        )
        # The library throws a UsageError, which the program catches as an Error.
        with self.assertRaisesRegex(CommandFailed, "status 1:\nfeed_handler: an engine's name is"):
            run(feed_handler, "no/such/name")

    def test_a_project_without_cpp_links_either_library(self) -> None:
        build = self.scratch / "build"
        build_project(C_ONLY_PROJECT, build, CMAKE_PREFIX_PATH=self.prefix, WANTED_VERSION=VERSION)
        self.assertNotIn(SONAME, needed_libraries(build / "risk_with_client"))
        self.assertIn(SONAME, needed_libraries(build / "risk_with_client_shared"))
        self.check_examples(
            self.examples / "feed_handler", build / "risk_with_client", build / "risk_with_client_shared"
        )

    def test_the_package_is_found_through_a_link_as_from_lib_to_usr_lib(self) -> None:
        top = Path(LIBDIR).parts[0]
        (self.scratch / top).symlink_to(self.prefix / top)
        build = self.scratch / "build"
        configure(C_ONLY_PROJECT, build, CMAKE_PREFIX_PATH=self.scratch, CMAKE_EXPORT_COMPILE_COMMANDS="ON")
        self.assertIn(f"-isystem {self.prefix}/include", (build / "compile_commands.json").read_text())

    def test_another_minor_version_is_not_compatible(self) -> None:
        with self.assertRaisesRegex(CommandFailed, rf"tapeline-config.cmake, version: {VERSION}"):
            configure(C_ONLY_PROJECT, self.scratch, CMAKE_PREFIX_PATH=self.prefix, WANTED_VERSION="0.0")

    def test_the_examples_miss_and_repeat_nothing_when_all_are_killed(self) -> None:
        feed_handler, risk_process = self.examples / "feed_handler", self.examples / "risk_process"
        engine = self.serve()
        risk = self.start(risk_process, self.name)
        self.assertEqual(self.feed(feed_handler, 3), "resumed at 0, applied 3\n")
        risk.wait_for("user3 traded 20 BTC-USDT, total 3000\n")
        engine.kill()
        risk.wait_for("the engine is dead\n")
        risk.kill()

        self.serve()
        self.assertEqual(self.feed(feed_handler, 5), "resumed at 4, applied 2\n")
        risk = self.start(risk_process, self.name)
        self.assertEqual(risk.wait_for("\n"), "user5 traded 40 BTC-USDT, total 7000\n")
