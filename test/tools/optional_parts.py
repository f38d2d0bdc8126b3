"""The parts that only some tests need. A test names one in a `REQUIRES:` line."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Part:
    feature: str
    description: str
    is_present: bool


def optional_parts(build: Path, search_path: str) -> list[Part]:
    def has(*programs: str) -> bool:
        return all(shutil.which(program, path=search_path) for program in programs)

    def links(compiler: str, *flags: str) -> bool:
        if not has(compiler):
            return False
        done = subprocess.run(
            [compiler, "-x", "c", "-", *flags, "-o", os.devnull],
            input=b"int main(void) { return 0; }",
            env=os.environ | {"PATH": search_path},
            capture_output=True,
            check=False,
        )
        return done.returncode == 0

    return [
        Part(
            "arm64",
            "aarch64-linux-gnu-g++, qemu-aarch64, and the runtime that scripts/build-arm64 makes",
            has("aarch64-linux-gnu-g++", "qemu-aarch64")
            and (build / "arm64/lib/libstencilc_runtime.a").exists(),
        ),
        Part(
            "arm64-compiler",
            "aarch64-linux-gnu-gcc and qemu-aarch64",
            has("qemu-aarch64") and links("aarch64-linux-gnu-gcc", "-static"),
        ),
        Part("avx2", "a processor with AVX2", "avx2" in Path("/proc/cpuinfo").read_text().split()),
        Part("ccache", "ccache", has("ccache")),
        Part(
            "dpkg-deb",
            "dpkg's tools, and a build from Debian's packages",
            has("dpkg-deb", "dpkg-shlibdeps", "file") and (build / "CPackConfig.cmake").exists(),
        ),
        Part("libomp", "Clang's OpenMP library", links("clang", "-fopenmp")),
        Part("meson", "Meson", has("meson")),
        Part(
            "mpicc",
            "MPI, with mpicc and mpirun, found when CMake ran",
            has("mpicc", "mpirun") and (build / "lib/libstencilc_mpi.a").exists(),
        ),
        Part(
            "static-libraries",
            "static libraries of FFTW, hwloc and GCC's OpenMP",
            links("gcc", "-static", "-fopenmp", "-lfftw3_threads", "-lfftw3", "-lhwloc"),
        ),
        Part("verilator", "Verilator", has("verilator")),
        Part("yosys", "Yosys", has("yosys")),
    ]
