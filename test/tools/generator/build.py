"""Builds some programs, plainly and through stencilc."""

import json
import os
import re
import shlex
import subprocess
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from generator import linking
from generator.choices import Choices
from generator.dialect import Dialect
from generator.program import Program, files

HARNESS = Path(__file__).resolve().parents[2] / "random" / "Inputs"
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-DSANITIZE"]
LIMITS = {"stencilc": ["--cpu=20", f"--data={2 << 30}"]}
"""For each step of a build, if not those of a compiler."""


@dataclass(frozen=True)
class Build:
    compiler: str
    """The C compiler, whose name also gives that of the C++ compiler."""
    level: str
    target: str
    options: tuple[str, ...]
    sanitize: bool
    route: str
    """tool: stencilc, and then the compiler. driver: stencil-cc. apart: that, file by file.
    retuned: that, with another macro for the second file. Or one of `linking.ROUTES`."""

    @property
    def flags(self) -> list[str]:
        return [self.target, *self.options, *SANITIZERS * self.sanitize, "-w", f"-I{HARNESS}"]

    def compiler_for(self, dialect: Dialect) -> str:
        if not dialect.cxx:
            return self.compiler
        return re.sub(r"(clang|g|c)(?:cc|c|(?<=clang))(?=[-\d.]*$)", r"\1++", self.compiler)


def choose_build(
    c: Choices, dialect: Dialect, compiler: str, targets: list[str], sanitize: bool
) -> Build:
    level = c.weighted("level", {"-O2": 13, "-O3": 5, "-O1": 1, "-O0": 1})
    if sanitize:
        level = c.pick("level", "-O0", "-O1")
    is_clang = "clang" in Path(compiler).name
    options = ["-ffp-contract=off"]
    if dialect.cxx:
        options.append(c.weighted("standard", {"-std=c++17": 6, "-std=c++20": 1}))
    elif not is_clang and c.chance("iso", 0.1):
        options = ["-std=c11"]  # For GCC this turns contraction off.
    options += ["-fopenmp"] * dialect.openmp
    # Unless it is asked, Clang raises exceptions that the source does not.
    keeps_exceptions = not is_clang or c.chance("trapping", 0.25)
    options += ["-ftrapping-math"] * (is_clang and keeps_exceptions)
    options.append(f"-DKEEPS_EXCEPTIONS={int(keeps_exceptions)}")
    if c.chance("other-width", 0.1):
        options.append(f"-DSTENCILC_VECTOR_BYTES={c.pick('width', 16, 32, 64)}")
    if c.chance("wraps", 0.1):
        options.append("-fwrapv")
    routes = {"tool": 12, "driver": 4, "apart": 3, "retuned": 1} | linking.ROUTES
    route = "tool" if sanitize else c.weighted("route", routes)
    return Build(compiler, level, c.pick("target", *targets), tuple(options), sanitize, route)


class StepError(Exception):
    def __init__(self, step: str, details: str) -> None:
        self.step, self.details = step, details


class Installation:
    """An installed or built stencilc, and a folder for what all builds share."""

    def __init__(self, prefix: Path, folder: Path) -> None:
        self.prefix, self.folder, self.lock = prefix, folder, threading.Lock()
        libraries = ["pkg-config", "--libs", str(prefix / "lib/pkgconfig/stencilc.pc")]
        self.libraries = shlex.split(subprocess.check_output(libraries, text=True))

    def harness(self, build: Build) -> str:
        path = self.folder / f"harness-{Path(build.compiler).name}-{build.sanitize}.o"
        with self.lock:
            if not path.exists():
                flags = ["-O1", "-frounding-math", "-ftrapping-math", *SANITIZERS * build.sanitize]
                source = str(HARNESS / "harness.c")
                subprocess.run([build.compiler, *flags, "-c", source, "-o", path], check=True)
        return str(path)


class Builder:
    """Programs share their files, since starting a compiler costs more than most of them."""

    def __init__(
        self, stencilc: Installation, programs: list[Program], build: Build, folder: Path
    ) -> None:
        self.stencilc, self.build, self.folder = stencilc, build, folder
        self.dialect = programs[0].dialect
        self.compiler = build.compiler_for(self.dialect)
        self.commands: list[str] = []
        sources = files(programs)
        for name, text in sources.items():
            (folder / name).write_text(text)
        self.main, *self.parts = (name for name in sources if not name.endswith(".h"))
        self.parts_flags = ["-DRETUNED"] * (build.route == "retuned")

    def step(self, name: str, *words: str, **settings: str) -> str:
        self.commands.append(command_line(settings, words))
        done = subprocess.run(
            ["prlimit", *LIMITS.get(name, ["--cpu=120"]), "--core=0", *words],
            cwd=self.folder,
            env=os.environ | settings,
            capture_output=True,
            text=True,
            errors="replace",
        )
        if done.returncode or (name == "compile" and re.search("rejects|crashed", done.stderr)):
            raise StepError(name, f"status {done.returncode}\n{done.stderr[:3000]}")
        return done.stdout

    def compile_parts(self, name: str, cc: list[str], **settings: str) -> list[str]:
        if not self.parts:
            return []
        self.step(name, *cc, *self.parts_flags, "-c", *self.parts, "-o", "parts.o", **settings)
        return ["parts.o"]

    def plain(self, level: str, name: str) -> None:
        cc = [self.compiler, *self.build.flags, level]
        objects = [*self.compile_parts("plain", cc), self.stencilc.harness(self.build)]
        self.step("plain", *cc, self.main, *objects, "-lm", "-o", name)

    def transform(self) -> list[dict[str, Any]]:
        """Returns the report on each program's loop."""
        options = ["--report=json", *(f"--with={name}" for name in self.parts)]
        if self.build.route == "tool":
            options += ["-o", f"text{self.dialect.suffix}", "--kernels=kernels.c"]
        tool = str(self.stencilc.prefix / "bin/stencilc")
        report = self.step("stencilc", tool, self.main, *options, "--", *self.build.flags)
        # The instantiations of a template share a line. The first is the one that runs.
        by_line = {region["line"]: region for region in reversed(json.loads(report)["regions"])}
        return [by_line[line] for line in sorted(by_line)]

    def compile_generated(self, has_kernels: bool) -> None:
        build = self.build
        flags = [*build.flags, build.level, f"-I{self.stencilc.prefix}/include"]
        cc = [self.compiler, *flags]
        objects = [*self.compile_parts("compile", cc), self.stencilc.harness(build)]
        if has_kernels:
            c_flags = [flag for flag in flags if not flag.startswith("-std=c++")]
            self.step("compile", build.compiler, *c_flags, "-fopenmp", "-c", "kernels.c")
            objects.append("kernels.o")
        self.step("compile", *cc, "-c", f"text{self.dialect.suffix}")
        libraries = self.stencilc.libraries
        self.step("compile", *cc, "-fopenmp", "text.o", *objects, *libraries, "-o", "ours")

    def compile_by_driver(self) -> None:
        cxx, build = self.dialect.cxx, self.build
        driver = self.stencilc.prefix / "bin" / ("stencil-c++" if cxx else "stencil-cc")
        cc = [str(driver), *build.flags, build.level]
        settings = {"STENCILC_CXX" if cxx else "STENCILC_CC": self.compiler}
        inputs = [self.main, *self.parts]
        if build.route in linking.ROUTES:
            inputs = linking.objects(
                build.route,
                self.folder,
                inputs,
                cc,
                lambda words: self.step("compile", *words, **settings),
            )
        elif build.route != "driver":
            inputs = ["main.o", *self.compile_parts("compile", cc, **settings)]
            self.step("compile", *cc, "-c", self.main, **settings)
        inputs.append(self.stencilc.harness(build))
        self.step("compile", *cc, *inputs, "-lm", "-o", "ours", **settings)

    def both(self) -> list[dict[str, Any]]:
        """Builds `plain` and `ours`, and returns the report on each program's loop."""
        self.plain("-O0", "plain")
        regions = self.transform()
        if self.build.route == "tool":
            self.compile_generated(any(region["strategies"] for region in regions))
        else:
            self.compile_by_driver()
        return regions


def command_line(settings: dict[str, str], words: tuple[str, ...] | list[str]) -> str:
    assignments = [f"{name}={shlex.quote(value)}" for name, value in settings.items()]
    return " ".join([*assignments, shlex.join(words)])
