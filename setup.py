"""Builds the host library, and puts what target builds need into the package."""

import shutil
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithSources(build_py):
    def run(self) -> None:
        super().run()
        if self.editable_mode:
            return
        data = Path(self.build_lib, "saltpan", "_data")
        shutil.rmtree(data, ignore_errors=True)
        for folder in ("csrc", "asm", "vectors"):
            shutil.copytree(folder, data / folder, ignore=shutil.ignore_patterns("gen"))
        shutil.copy("LICENSE", data)


setup(cffi_modules=["scripts/host_extension.py:ffi"], cmdclass={"build_py": BuildWithSources})
