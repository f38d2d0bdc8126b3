"""Builds programs plainly and transformed, and compares every strategy that applies."""

import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from generator.choices import Choices
from generator.program import Program, files

HARNESS = Path(__file__).resolve().parents[2] / "random" / "Inputs"
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-DSANITIZE"]
CPU_SECONDS = {"stencilc": 20}


@dataclass(frozen=True)
class Build:
    compiler: str
    level: str
    target: tuple[str, ...]
    sanitize: bool
    through_driver: bool

    @property
    def flags(self) -> list[str]:
        checks = SANITIZERS if self.sanitize else []
        return [*self.target, *checks, "-ffp-contract=off", "-w", f"-I{HARNESS}"]


@dataclass
class Outcome:
    seed: int
    refusal: str | None = None
    ran: set[str] = field(default_factory=set)
    """The strategies that took steps."""
    guards: set[str] = field(default_factory=set)
    fault: str | None = None
    """The step that failed: plain, stencilc, compile or run."""
    details: str = ""
    settings: dict[str, str] = field(default_factory=dict)


class StepError(Exception):
    def __init__(self, step: str, details: str) -> None:
        self.step, self.details = step, details


def choose_build(c: Choices, compilers: list[str], targets: list[str], sanitize: bool) -> Build:
    level = c.weighted("level", {"-O0": 45, "-O1": 1, "-O2": 2, "-O3": 0.7})
    target = [c.pick("target", *targets)]
    if c.chance("other-width", 0.1):
        target.append(f"-DSTENCILC_VECTOR_BYTES={c.pick('width', 16, 32, 64)}")
    if c.chance("wraps", 0.1):
        target.append("-fwrapv")
    driver = level in ("-O2", "-O3") and c.chance("driver", 0.7)
    return Build(c.pick("compiler", *compilers), level, tuple(target), sanitize, driver)


def choose_settings(c: Choices, strategy: str) -> dict[str, str]:
    sizes = [c.pick(f"tile{place}", 0, 0, 1, 2, 3, 4, 5, 6, 8, 11, 16, 23) for place in range(4)]
    cache = c.pick("cache", 1, 4, 32)
    return {
        "STENCILC_STRATEGY": strategy,
        "STENCILC_TILE": ",".join(map(str, sizes)),
        "STENCILC_GROUP": str(c.between("group", 0, 3)),
        "OMP_NUM_THREADS": str(c.pick("threads", 1, 1, 2, 3, 4)),
        # Caches so small that tiny grids are cut as real ones are.
        "HWLOC_SYNTHETIC": f"l3:1(size={64 * cache}kB) l2:4(size={4 * cache}kB) "
        f"l1d:1(size={cache}kB) core:1 pu:1",
    }


class Bench:
    """An installed or built stencilc, and a folder to work in."""

    def __init__(self, prefix: Path, folder: Path) -> None:
        self.prefix, self.folder = prefix, folder
        libraries = ["pkg-config", "--libs", str(prefix / "lib/pkgconfig/stencilc.pc")]
        self.libraries = shlex.split(subprocess.check_output(libraries, text=True))

    def harness(self, build: Build) -> str:
        path = self.folder / f"harness-{Path(build.compiler).name}-{build.sanitize}.o"
        if not path.exists():
            flags = ["-O2", *SANITIZERS * build.sanitize, "-c", str(HARNESS / "harness.c")]
            subprocess.run([build.compiler, *flags, "-o", path], check=True)
        return str(path)

    def check(
        self,
        programs: list[Program],
        build: Build,
        only: dict[str, str] | None = None,
        seed: int = 0,
    ) -> list[Outcome]:
        """Programs share their files, since starting a compiler costs more than most of them."""
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        try:
            return Trial(self, programs, build, folder).outcomes(Choices(seed), only)
        except StepError as error:
            if len(programs) == 1:
                return [Outcome(programs[0].seed, fault=error.step, details=error.details)]
            half = len(programs) // 2
            parts = programs[:half], programs[half:]
            outcomes = [each for part in parts for each in self.check(part, build, only, seed)]
            if not any(each.fault for each in outcomes):
                outcomes[0].fault = error.step
                outcomes[0].details = f"only with the next {len(programs) - 1}: {error.details}"
            return outcomes
        finally:
            shutil.rmtree(folder)


class Trial:
    def __init__(self, bench: Bench, programs: list[Program], build: Build, folder: Path) -> None:
        self.bench, self.build, self.folder = bench, build, folder
        self.results = {program.seed: Outcome(program.seed) for program in programs}
        self.sources = files(programs)
        for name, text in self.sources.items():
            (folder / name).write_text(text)

    def execute(
        self, step: str, words: list[str], **settings: str
    ) -> subprocess.CompletedProcess[str]:
        quiet = {"OMP_WAIT_POLICY": "passive", "ASAN_OPTIONS": "detect_leaks=0"}
        return subprocess.run(
            ["prlimit", f"--cpu={CPU_SECONDS.get(step, 60)}", "--core=0", *words],
            cwd=self.folder,
            env=os.environ | quiet | settings,
            capture_output=True,
            text=True,
            errors="replace",
        )

    def step(self, name: str, *words: str, **settings: str) -> str:
        done = self.execute(name, list(words), **settings)
        if done.returncode or (name == "compile" and re.search("rejects|crashed", done.stderr)):
            raise StepError(name, f"status {done.returncode}\n{done.stderr[-3000:]}")
        return done.stdout

    def compile(self) -> dict[int, list[str]]:
        """Builds `plain` and `ours`, and returns the strategies of each program."""
        build, prefix = self.build, self.bench.prefix
        cc, harness = [build.compiler, *build.flags], self.bench.harness(build)
        parts = [name for name in self.sources if name != "main.c"]
        self.step("plain", *cc, "main.c", *parts, harness, "-lm", "-o", "plain")
        options = ["--report=json", "-o", "text.c", "--kernels=kernels.c"]
        options += [f"--with={name}" for name in parts]
        stencilc = str(prefix / "bin/stencilc")
        report = self.step("stencilc", stencilc, "main.c", *options, "--", *build.flags)
        strategies = {}
        for outcome, region in zip(
            self.results.values(), json.loads(report)["regions"], strict=True
        ):
            strategies[outcome.seed] = region["strategies"]
            outcome.refusal = region.get("refusal", {}).get("id")
            if outcome.refusal == "internal-error":
                raise StepError("stencilc", region["reason"])
        if build.through_driver:
            words = [str(prefix / "bin/stencil-cc"), *build.flags, build.level, "main.c", *parts]
            self.step("compile", *words, harness, "-lm", "-o", "ours", STENCILC_CC=build.compiler)
            return strategies
        # The programs' own OpenMP pragmas stay asleep, as in the plain build.
        cc += [build.level, f"-I{prefix}/include"]
        objects = [harness]
        if any(strategies.values()):
            self.step("compile", *cc, "-fopenmp", "-c", "kernels.c")
            objects.append("kernels.o")
        self.step("compile", *cc, "-c", "text.c", *parts)
        objects += ["text.o", *(name.replace(".c", ".o") for name in parts)]
        self.step("compile", *cc, "-fopenmp", *objects, *self.bench.libraries, "-o", "ours")
        return strategies

    def compare(self, seeds: list[int], settings: dict[str, str], printed: dict[int, str]) -> None:
        while seeds := [seed for seed in seeds if not self.results[seed].fault]:
            words = ["./ours", "compare", ".", *map(str, seeds)]
            done = self.execute("run", words, STENCILC_LOG="1", **settings)
            outcome, rest = self.results[seeds[0]], ""
            for line in done.stderr.splitlines():
                if line.startswith("case: "):
                    outcome, rest = self.results[int(line.split()[1])], ""
                outcome.ran.update(set(re.findall(r" strategy=(\S+)", line)) - {"original"})
                outcome.guards.update(re.findall(r" reason=(\S+)", line))
                rest += line + "\n"
            if done.returncode:
                outcome.fault, outcome.settings = "run", settings
                outcome.details = f"status {done.returncode}\n{rest[:3000]}"
            for seed, text in split_output(done.stdout).items():
                if text != printed[seed] and not self.results[seed].fault:
                    self.results[seed].fault, self.results[seed].settings = "run", settings
                    self.results[seed].details = "it prints something else"
            seeds = seeds[seeds.index(outcome.seed) + 1 :]

    def outcomes(self, c: Choices, only: dict[str, str] | None) -> list[Outcome]:
        strategies = self.compile()
        seeds = list(self.results)
        printed = split_output(self.step("plain", "./plain", "record", ".", *map(str, seeds)))
        if only:
            self.compare(seeds, only, printed)
            return list(self.results.values())
        self.compare(seeds, choose_settings(c, ""), printed)
        for name in sorted({name for names in strategies.values() for name in names}):
            for attempt in range(1 if name in ("fft", "chebyshev") else 2):
                takers = [seed for seed in seeds if name in strategies[seed]]
                self.compare(takers, choose_settings(c / name / attempt, name), printed)
        return list(self.results.values())


def split_output(text: str) -> dict[int, str]:
    parts = re.split(r"^program (\d+)\n", text, flags=re.MULTILINE)
    return dict(zip(map(int, parts[1::2]), parts[2::2], strict=True))
