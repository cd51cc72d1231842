"""Has CMake build the Python package's one native module."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pybind11
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).resolve().parent


class BuildWithCMake(build_ext):  # type: ignore[misc]
    def build_extension(self, extension: Extension) -> None:
        tree = Path(self.build_temp).resolve()
        module = Path(self.get_ext_fullpath(extension.name))
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(len(os.sched_getaffinity(0)))
        configure = ["-GNinja", "-DCMAKE_BUILD_TYPE=Release", "-DTAPELINE_BUILD=python"]
        configure += [f"-DPython_EXECUTABLE={sys.executable}", f"-Dpybind11_DIR={pybind11.get_cmake_dir()}"]
        try:
            subprocess.run(["cmake", "-S", ROOT, "-B", tree, *configure], check=True)
        except (FileNotFoundError, subprocess.CalledProcessError):
            sys.exit("tapeline needs CMake, a C++20 compiler and some libraries: docs/python.md lists them")
        subprocess.run(
            ["cmake", "--build", tree, "--parallel", jobs, "--target", "tapeline_python"], check=True
        )
        module.parent.mkdir(parents=True, exist_ok=True)
        self.copy_file(tree / "python" / "tapeline" / module.name, module)


setup(
    version=re.findall(r"project\(tapeline VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0],
    ext_modules=[Extension("tapeline._native", sources=[])],
    cmdclass={"build_ext": BuildWithCMake},
)
