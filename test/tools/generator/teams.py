"""Sweeps that an OpenMP team shares.

None has a race, and only the rounding of a sum depends on the team's size or order.
"""

import re
from dataclasses import dataclass, field

from generator import storage, values
from generator.choices import Choices
from generator.nests import Nest, choose_spans
from generator.world import Result, View, World, is_real


@dataclass
class Team:
    w: World
    construct: str
    """for, region, simd, taskloop or tasks."""
    clauses: list[str] = field(default_factory=list)
    """Of the region, or of each task."""
    loop_clauses: list[str] = field(default_factory=list)
    start: list[str] = field(default_factory=list)
    """Statements before the team starts."""
    before: list[str] = field(default_factory=list)
    """Statements of each thread, or each task, before its points."""
    body: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)
    copied: set[str] = field(default_factory=set)
    """The variables that the region's clauses give each thread a copy of."""
    copied_in_loop: set[str] = field(default_factory=set)
    keeps_last: bool = False
    unnamed: str = ""
    """A variable for `default(firstprivate)` to copy."""

    def variable(
        self, c: Choices, stem: str, kind: str, initial: str, *shapes: str
    ) -> tuple[str, str]:
        """A variable that a clause can name, and a scalar that is all or part of it."""
        scope, name = self.w.scope, f"{stem}{c.tag}"
        shape = c.pick("shape", "scalar", *shapes)
        declarator, parts = f"{kind} @", [f"${name}"]
        if shape == "array":
            declarator, parts = f"{kind} @[2]", [f"${name}[0]", f"${name}[1]"]
        elif shape == "struct":
            scope.define(f"struct {scope.prefix}{name}_type {{ {kind} other, value; }};")
            declarator = f"struct {scope.prefix}{name}_type @"
            parts = [f"${name}.other", f"${name}.value"]
        if name not in scope.variables:
            scope.pin(scope.declare(name, declarator, None, c.pick("home", "loop", "global")))
            scope.setup += [f"{part} = {initial};" for part in parts]
            scope.show(name, parts[-1], kind)
        return f"${name}", parts[-1]

    def clause(self, c: Choices, head: str, name: str) -> str:
        """The variable's name, or the whole clause, may come from a macro."""
        macro = f"{self.w.scope.prefix.upper()}CLAUSE{c.tag}"
        form = c.weighted("macro", {"none": 8, "name": 1, "clause": 1})
        if form == "none":
            return f"{head}{name})"
        text = name if form == "name" else f"{head}{name})"
        self.w.scope.define(f"#define {macro} {text}")
        return f"{head}{macro})" if form == "name" else macro


def private_factor(c: Choices, team: Team) -> str:
    """A value of which each thread or task has its own copy. The original must not change."""
    w = team.w
    name, value = team.variable(c, "own", w.cell, "1", "struct", "array")
    team.copied.add(name)
    sets_up = team.construct in ("region", "tasks")
    if sets_up and c.chance("private", 0.3):
        team.clauses.append(team.clause(c, "private(", name))
        team.before.append(f"{value} = {0.875 if is_real(w.cell) else 2};")
        return value
    if sets_up:
        team.before.append(f"{value} {'*= 0.9375' if is_real(w.cell) else '^= 3'};")
    if team.construct == "region" and not w.scope.is_global(name[1:]) and c.chance("unnamed", 0.3):
        team.unnamed = name
    else:
        team.clauses.append(team.clause(c, "firstprivate(", name))
    return value


def store(c: Choices, team: Team, cell: str, value: str) -> None:
    """Stores a point's value, perhaps through a variable that is declared outside the team."""
    ways = {"direct": 4, "private": 1.5, "lastprivate": 0.4 * (team.construct != "tasks")}
    way = c.weighted("through", ways)
    if way == "direct":
        team.body.append(f"{cell} = {value};")
        return
    shapes = [] if team.construct == "simd" else ["struct", "array"]
    name, spare = team.variable(c, "spare", team.w.cell, "1", *shapes)
    team.copied_in_loop.add(name)
    team.keeps_last |= way == "lastprivate"
    clauses = team.clauses if team.construct == "tasks" else team.loop_clauses
    if way == "lastprivate" and name != spare:
        clauses.append(f"firstprivate({name})")
    clauses.append(team.clause(c, f"{way}(", name))
    team.body += [f"{spare} = {value};", f"{cell} = {spare};"]


def reduce(c: Choices, team: Team, nest: Nest, cell: str) -> None:
    w = team.w
    form = c.pick("form", "count", *["sum", "max"] * is_real(w.cell))
    kind = "long" if form == "count" else c.pick("type", w.cell, "double")
    ways = {"loop": 3.0, "atomic": 0.3 * (form == "count" and team.construct != "simd")}
    if team.construct == "region":
        ways |= {"region": 1.2, "critical": 2}
    way = "atomic" if team.construct == "tasks" else c.weighted("way", ways)
    if way == "atomic":
        form, kind = "count", "long"
    may_be_array = team.construct != "simd" and c.chance("may-be-array", 0.3)
    name, total = team.variable(c, "share", kind, "3", *["array"] * may_be_array)
    term = f"fabs({cell})"
    if form == "count":
        w.has_ties |= w.is_bitwise
        term = f"({cell} > {0.4 if is_real(w.cell) else 30})"
        term = term if w.is_bitwise else f"(({nest.point[0]}) % 3 == 0)"
    is_running = c.chance("running", 0.3)
    team.start += [f"{total} = 0;"] * (not is_running)
    w.results.append(Result(total, kind, name[1:], form == "sum", is_running, has_open_order=True))

    def step(into: str, term: str) -> str:
        return f"if ({term} > {into})\n{into} = {term};" if form == "max" else f"{into} += {term};"

    if way == "atomic":
        team.body.append(f"#pragma omp atomic\n{total} += {term};")
    elif way == "critical":
        team.before.append(f"{kind} mine = 0;")
        team.body.append(step("mine", term))
        guard = "critical" if form == "max" else c.pick("guard", "critical", "atomic")
        team.after.append(f"#pragma omp {guard}\n{step(total, 'mine')}")
    else:
        # With a section of a static array in a region's clause, Clang 19's own code has a race.
        listed = name + c.pick("section", "", "[:2]") * (name != total and way != "region")
        clause = team.clause(c, f"reduction({'max' if form == 'max' else '+'} : ", listed)
        (team.clauses if way == "region" else team.loop_clauses).append(clause)
        (team.copied if way == "region" else team.copied_in_loop).add(name)
        team.before += [f"{total} = 0;"] * (way == "region" and c.chance("cleared", 0.5))
        team.body.append(step(total, term))


def first_thread(c: Choices) -> str:
    """The head of an `if` that only a team's first thread enters."""
    number = "omp_get_thread_num()"
    if c.chance("named", 0.5):
        return f"int thread{c.tag} = {number};\nif (thread{c.tag} == 0)"
    return f"if ({c.pick('test', f'{number} == 0', f'!{number}')})"


def alone(c: Choices, team: Team, target: View) -> None:
    """A statement that one thread runs, once all have done their points."""
    w = team.w
    cell = storage.element(w, target, storage.any_point(c, w))
    count = w.scope.result(c, f"visits{c.tag}", "long", "0")
    text = c.pick("statement", f"{count} += 2;", f"{cell} = {values.signal(c, w)};")
    directive = c.pick(
        "directive", "single", "master", "single nowait", *["number"] * w.dialect.openmp
    )
    head = first_thread(c) if directive == "number" else f"#pragma omp {directive}"
    team.after.append(f"#pragma omp barrier\n{head}\n{text}")


def directive(words: list[str], statement: str) -> str:
    return f"#pragma omp {' '.join(filter(None, words))}\n{statement}"


def assemble(c: Choices, team: Team, nest: Nest) -> str:
    w, construct = team.w, team.construct
    text = "\n".join([*nest.locals, *team.body])
    has_simd = "#pragma" not in text and not nest.outlives
    collapse = c.between("collapse", 1, w.dimensions) if c.chance("collapses", 0.3) else 1
    for axis in reversed(w.axes[1:]):
        text = nest.loop(axis, text)
    if construct == "tasks":
        task = directive(["task", *team.clauses], "\n".join(["{", *team.before, text, "}"]))
        return directive(["parallel"], directive(["single"], nest.loop(0, task)))
    text = nest.loop(0, text)
    clauses = [f"collapse({collapse})" * (collapse > 1), *team.loop_clauses]
    if nest.outlives and collapse < w.dimensions:
        clauses.append(f"private({', '.join(nest.counters[collapse:])})")
    if construct == "simd":
        return directive(["simd", *clauses], text)
    if construct == "taskloop":
        loop = directive(["taskloop", *team.clauses, *clauses], text)
        return directive(["parallel"], directive(["single"], loop))
    kind = c.weighted("schedule", {"": 4, "static": 2, "static, 3": 1, "dynamic": 1, "guided": 0.5})
    if team.keeps_last and kind == "dynamic":
        kind = "static"  # With LLVM 19's OpenMP library, another point's value may be kept.
    head = "for simd" if has_simd and c.chance("simd", 0.1) else "for"
    clauses.append(f"schedule({kind})" * bool(kind))
    if construct == "for":
        sharing = default_sharing(c, team, text)
        return directive([f"parallel {head}", *team.clauses, *clauses, sharing], text)
    loop = directive([head, *clauses, "nowait" * c.chance("nowait", 0.3)], text)
    text = "\n".join(["{", *team.before, loop, *team.after, "}"])
    return directive(["parallel", *team.clauses, default_sharing(c, team, text)], text)


def default_sharing(c: Choices, team: Team, text: str) -> str:
    """A `default` clause, and the `shared` clause that it needs."""
    w, names = team.w, dict.fromkeys(re.findall(r"\$\w+", text))
    # `shared` can name neither a lambda's captures nor a method's members.
    may_list = w.loop_place != "lambda"
    has_members = w.dialect.cxx and any(len(w.scope.lineage(name[1:])) > 1 for name in names)
    if team.unnamed and (has_members or not may_list):
        return f"firstprivate({team.unnamed})"
    kinds = {"": 5, "shared": 1, "none": 1.5 * may_list}
    kind = "firstprivate" if team.unnamed else c.weighted("default", kinds)
    if kind in ("", "shared"):
        return f"default({kind})" * bool(kind)
    copied = set(team.copied)
    if team.construct == "for":
        copied |= team.copied_in_loop | set(re.findall(r"for \((\$\w+)", text))
    return f"default({kind}) shared({', '.join(name for name in names if name not in copied)})"


def sweep(c: Choices, w: World, updates: list[tuple[View, list[View]]]) -> str:
    """Gives each target its next values. No target may be among the sources."""
    constructs = {"for": 5, "region": 5, "simd": 0.5, "taskloop": 0.4, "tasks": 0.7}
    team = Team(w, c.weighted("construct", constructs))
    spans = choose_spans(c / "spans", w, may_cross=False)
    for span in spans:
        w.need(span.below + span.above + 1)  # `lastprivate` needs a last point.
    shares_counters = team.construct in ("for", "region") and c.chance("counters", 0.15)
    nest = Nest(c / "nest", w, spans, is_shared=True, outlives=shares_counters)
    factor = ""
    if team.construct != "simd" and c.chance("factor", 0.45):
        factor = private_factor(c / "factor", team)
    for number, (target, sources) in enumerate(updates):
        value = values.update(c / number, nest, sources)
        if factor:
            value = f"{factor} {'*' if is_real(w.cell) else '^'} ({value})"
        store(c / number / "store", team, nest.at(target), value)
    if c.chance("reduces", 0.35):
        reduce(c / "reduction", team, nest, nest.at(target))
    if team.construct == "region" and c.chance("alone", 0.3):
        alone(c / "alone", team, target)
    return "\n".join([*team.start, assemble(c, team, nest)])
