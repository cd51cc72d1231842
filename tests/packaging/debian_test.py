"""The Debian package, unpacked but not installed."""

import grp
import os
import re
import shutil
import unittest
from pathlib import Path

from tests.packaging.builds import BUILD, LIBDIR, SONAME, client_files, files_under, run, scratch_directory
from tests.packaging.live import LiveTest

CONFIGURATION = {"etc/tapeline/service.env", "etc/tapeline/tapeline.toml"}
UNIT = "usr/lib/systemd/system/tapeline.service"


@unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "it takes dpkg-dev")
class DebianTest(LiveTest):
    package: Path
    root: Path
    control: Path

    @classmethod
    def setUpClass(cls) -> None:
        folder = Path(cls.enterClassContext(scratch_directory()))
        run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
        [cls.package] = folder.glob("*.deb")
        cls.root, cls.control = folder / "root", folder / "control"
        run("dpkg-deb", "--extract", cls.package, cls.root)
        run("dpkg-deb", "--control", cls.package, cls.control)

    def test_it_holds_the_program_the_client_and_the_service(self) -> None:
        under_usr = {"bin/tapeline", "share/doc/tapeline/copyright", *client_files(LIBDIR, "release")}
        self.assertEqual(files_under(self.root), {UNIT, *CONFIGURATION, *(f"usr/{n}" for n in under_usr)})

    def test_an_upgrade_keeps_the_edited_configuration(self) -> None:
        conffiles = (self.control / "conffiles").read_text().split()
        self.assertEqual(set(conffiles), {f"/{name}" for name in CONFIGURATION})

    def test_it_depends_on_its_libraries_and_the_time_zones(self) -> None:
        depends = run("dpkg-deb", "--field", self.package, "Depends")
        for name in ["adduser", "libarchive", "libc6", "libmimalloc", "libstdc++6", "libzstd", "tzdata"]:
            self.assertIn(name, depends)
        self.assertRegex(depends, "ca-certificates.*libcurl4")  # which is loaded at run time
        self.assertNotRegex(depends, "boost|-dev")

    def test_the_binaries_are_stripped(self) -> None:
        for binary in ["bin/tapeline", f"{LIBDIR}/{SONAME}"]:
            sections = run("readelf", "--wide", "--sections", self.root / "usr" / binary)
            self.assertIn(".dynsym", sections)
            self.assertNotIn(".symtab", sections)

    def test_the_maintainer_scripts_are_there_and_parse(self) -> None:
        for name in ["postinst", "prerm", "postrm"]:
            self.assertTrue(os.access(self.control / name, os.X_OK), name)
            run("sh", "-n", self.control / name)

    def test_the_command_of_the_unit_serves_a_group_and_stops_in_good_order(self) -> None:
        [line] = re.findall(r"^ExecStart=(.*)", (self.root / UNIT).read_text(), re.MULTILINE)
        line = line.replace("--group tapeline", f"--group {grp.getgrgid(os.getegid()).gr_name}")
        line = line.replace("$TAPELINE_OPTIONS", f"--name {self.name} --data data --idle sleep")
        engine = self.start(*(self.root / word[1:] if word[0] == "/" else word for word in line.split()))
        engine.wait_for("with the views outliers, candles, average;")
        self.assertEqual(Path(f"/dev/shm/tapeline.{self.name}").stat().st_mode & 0o777, 0o660)
        engine.process.terminate()
        self.assertEqual(engine.process.wait(), 0)

    def test_the_settings_that_are_commented_out_are_accepted_too(self) -> None:
        example = (self.root / "etc/tapeline/tapeline.toml").read_text()
        switched_on = self.scratch / "switched_on.toml"
        switched_on.write_text(re.sub(r"^#(?=\S)", "", example, flags=re.MULTILINE))
        engine = self.serve("--config", switched_on)
        engine.wait_for("with the views outliers, candles, new_york, average, vwma;")
