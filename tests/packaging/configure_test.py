"""What configuring tapeline at the top level gives."""

import unittest
from pathlib import Path

from tests.packaging.builds import SOURCE, CommandFailed, cache_of, configure, scratch_directory


class ConfigureTest(unittest.TestCase):
    def setUp(self) -> None:
        self.build = Path(self.enterContext(scratch_directory()))

    def installs_the_client(self) -> bool:
        return "libtapeline.a" in (self.build / "cmake_install.cmake").read_text()

    def test_the_client_alone_is_optimised_and_installs(self) -> None:
        configure(SOURCE, self.build, TAPELINE_BUILD="client")
        self.assertEqual(cache_of(self.build)["CMAKE_BUILD_TYPE"], "Release")
        self.assertTrue(self.installs_the_client())
        self.assertNotIn("absl_DIR", cache_of(self.build))

    def test_an_unknown_kind_of_build_is_refused(self) -> None:
        with self.assertRaisesRegex(CommandFailed, r"TAPELINE_BUILD is 'clients', but must be client"):
            configure(SOURCE, self.build, TAPELINE_BUILD="clients")
