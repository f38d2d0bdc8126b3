"""Time loops that every thread of an OpenMP team runs."""

from generator import stages, values
from generator.choices import Choices
from generator.nests import Nest, choose_spans
from generator.teams import first_thread
from generator.world import Field, World


def is_possible(w: World) -> bool:
    """Each sweep must write another array than it reads."""
    return w.dialect.openmp and all(
        field.scheme in ("swap", "modulo", "flip", "copy", "structs") for field in w.fields
    )


def sweep(c: Choices, w: World, field: Field) -> str:
    nest = Nest(c / "nest", w, choose_spans(c / "spans", w, may_cross=False), is_shared=True)
    text = f"{nest.at(field.new)} = {values.update(c, nest, field.old)};"
    before, clause, after = "", "", ""
    if c.chance("counts", 0.4):
        total = w.scope.result(c, f"points{c.tag}", "long", "0")
        counted = f"(({nest.point[0]}) % 3 == 0)"
        if c.chance("by-hand", 0.5) or len(w.scope.lineage(total[1:])) > 1:
            mine = f"mine{c.tag}"
            before, after = f"long {mine} = 0;\n", f"\n#pragma omp atomic\n{total} += {mine};"
            text += f"\n{mine} += {counted};"
        else:
            w.scope.pin(total)
            clause, text = f" reduction(+ : {total})", f"{text}\n{total} += {counted};"
    text = "\n".join([*nest.locals, text])
    for axis in reversed(w.axes):
        text = nest.loop(axis, text)
    return f"{before}#pragma omp for{clause}\n{text}{after}\n#pragma omp barrier"


def by_one_thread(c: Choices, statement: str) -> str:
    directive = c.pick("directive", "single", "master", "single nowait", "number")
    head = first_thread(c) if directive == "number" else f"#pragma omp {directive}"
    wait = "\n#pragma omp barrier" * (directive != "single")
    return f"{head}\n{{\n{statement}\n}}{wait}"


def step_text(c: Choices, w: World) -> str:
    """The sweeps, and then each of the other statements on one thread."""
    others = [stages.walls(c / "walls", w)] if c.chance("walls", 0.3) else []
    others += [stages.next_level(c / f"next{k}", w, field) for k, field in enumerate(w.fields)]
    others += [f'printf("step %ld\\n", (long)({w.time}));'] * c.chance("prints", 0.3)
    statements = [sweep(c / f"sweep{k}", w, field) for k, field in enumerate(w.fields)]
    statements += [by_one_thread(c / k, each) for k, each in enumerate(others) if each]
    # A stopping test may read a count, which the next step must not change meanwhile.
    return "\n".join(["#pragma omp barrier", *statements])
