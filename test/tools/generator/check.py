"""Checks a batch of programs, and finds out which is to blame for a failure."""

import re
import tempfile
from dataclasses import replace
from pathlib import Path

from generator.build import Build, Builder, Installation, StepError
from generator.program import Program
from generator.trial import SLOW_MODEL, Outcome, Trial, choose_trials, slow_model

Settings = dict[str, str]
COMPILER_CRASH = re.compile("Stack dump:|frontend command failed|internal compiler error")


def try_program(
    program: Program, folder: Path, trials: list[Settings], outcome: Outcome, build: str = "ours"
) -> None:
    try:
        trial = Trial(program, folder, outcome)
        for settings in trials:
            if found := trial.compare(build, settings):
                outcome.fault, outcome.details = found.fault, found.details
                outcome.settings = settings
                return
    except StepError as error:
        outcome.fault, outcome.details = error.step, error.details


def check(
    stencilc: Installation, programs: list[Program], build: Build, only: Settings | None = None
) -> list[Outcome]:
    """Runs each program in all its trials, or `only` in one."""
    with tempfile.TemporaryDirectory(dir=stencilc.folder) as name:
        folder = Path(name)
        (folder / SLOW_MODEL).write_text(slow_model())
        builder = Builder(stencilc, programs, build, folder)
        try:
            regions = builder.both()
        except StepError as error:
            return blame(stencilc, programs, builder, error, only)
        outcomes = []
        for program, region in zip(programs, regions, strict=True):
            outcome = Outcome(program.seed, build.level, commands=list(builder.commands))
            outcome.refusal = region.get("refusal", {}).get("id")
            if outcome.refusal == "internal-error":
                outcome.fault, outcome.details = "stencilc", region["reason"]
            else:
                trials = [only] if only else choose_trials(program, region["strategies"])
                try_program(program, folder, trials, outcome)
            outcomes.append(outcome)
        return outcomes


def blame(
    stencilc: Installation,
    programs: list[Program],
    builder: Builder,
    error: StepError,
    only: Settings | None,
) -> list[Outcome]:
    """Halves a batch that does not build."""
    build, first = builder.build, programs[0]
    failure = Outcome(first.seed, build.level, commands=builder.commands)
    failure.fault, failure.details = error.step, error.details
    if len(programs) == 1:
        return [failure]
    halves = programs[: len(programs) // 2], programs[len(programs) // 2 :]
    outcomes = [each for half in halves for each in check(stencilc, half, build, only)]
    if not any(each.fault for each in outcomes):
        failure.details = f"only with the next {len(programs) - 1}: {error.details}"
        outcomes[0] = failure
    return outcomes


def fails_without_stencilc(
    stencilc: Installation, program: Program, build: Build, settings: Settings
) -> bool:
    """Whether the C compiler's optimiser alone breaks the program."""
    with tempfile.TemporaryDirectory(dir=stencilc.folder) as name:
        builder, outcome = Builder(stencilc, [program], build, Path(name)), Outcome(program.seed)
        try:
            builder.plain("-O0", "plain")
            builder.plain(build.level, "optimized")
        except StepError:
            return True
        try_program(program, Path(name), [settings], outcome, "optimized")
        return bool(outcome.fault)


def rule_out_compiler(
    stencilc: Installation, program: Program, build: Build, outcome: Outcome, other_compiler: str
) -> tuple[Build, Outcome]:
    """A program that the C compiler breaks is checked again without its optimiser. One that
    crashes the compiler is checked with another."""
    if outcome.fault in ("plain", "compile") and COMPILER_CRASH.search(outcome.details):
        build = replace(build, compiler=other_compiler)
    elif (
        outcome.fault not in (None, "plain", "stencilc")
        and build.level != "-O0"
        and fails_without_stencilc(stencilc, program, build, outcome.settings)
    ):
        build = replace(build, level="-O0")
    else:
        return build, outcome
    (outcome,) = check(stencilc, [program], build)
    outcome.notes.add("fault-of-c-compiler")
    return build, outcome
