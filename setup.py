"""Builds the host library, our cores and the trackers, and packs what builds and exports need."""

import shutil
from pathlib import Path

from setuptools import setup
from setuptools.command.build_ext import build_ext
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
        # A check is planned from these.
        (data / "docs").mkdir()
        shutil.copy("docs/figures.json", data / "docs")


class BuildWithCores(build_ext):
    """A checkout builds them on first use instead, so that they follow their sources."""

    def build_extensions(self) -> None:
        super().build_extensions()
        if self.editable_mode:
            return
        # scripts/host_extension.py has put the package on the path.
        from saltpan.engines.cores import OPTIMISE, OUR_PROGRAMS

        flags = link_flags = list(OPTIMISE)
        if self.compiler.compiler_type == "msvc":
            # setuptools optimises. /MT, since only Python itself is sure to find vcruntime140.dll.
            flags, link_flags = ["/std:c11", "/MT"], []
        folder = str(Path(self.build_lib, "saltpan", "_data", "cores"))
        for program, names in OUR_PROGRAMS.items():
            sources = [f"csrc/{name}" for name in names]
            objects = self.compiler.compile(sources, self.build_temp, extra_postargs=flags)
            self.compiler.link_executable(objects, program, folder, extra_postargs=link_flags)


setup(
    cffi_modules=["scripts/host_extension.py:ffi"],
    cmdclass={"build_py": BuildWithSources, "build_ext": BuildWithCores},
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
