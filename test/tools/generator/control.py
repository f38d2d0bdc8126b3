"""The time loop, and the statements that steer it."""

from dataclasses import dataclass

from generator import aliases, host, stages
from generator.choices import Choices
from generator.host import sometimes
from generator.world import Result, Scalar, World, is_real


@dataclass
class TimeLoop:
    """`?` in the text stands for a further test, and `@` for the body."""

    text: str
    declares_counter: bool = False


def range_loop(w: World, kind: str) -> TimeLoop:
    """A range-based loop over the numbers of the steps."""
    times = w.scope.declare("times", f"std::vector<{kind}> @", None)
    w.scope.setup.append(
        f"{times}.clear();\nfor (long k = 0; k < count; k++)\n{times}.push_back(k);"
    )
    w.scope.declare("t", f"{kind} @", None, "loop")
    w.may_continue = True
    return TimeLoop(f"for ({kind} $t : {times}) {{\nif (!(1?))\nbreak;\n@\n}}", True)


def choose_time_loop(c: Choices, w: World) -> TimeLoop:
    kind = c.weighted("type", {"int": 8, "long": 2, "unsigned": 2, "size_t": 2, "short": 0.5})
    w.scope.declare("steps", f"{kind} @", "count")
    first = c.weighted("first", {"0": 6, "1": 2, "pick(0, 2)": 1})
    forms = {"<": 10.0, "<=": 2, "!=": 1, "down": 2, "while": 2, "do": 1, "break": 1, "left": 1}
    form = c.weighted("form", forms | {"twos": 0.5, "clock": 0.7, "range": 1.5 * w.dialect.cxx})
    if form == "range":
        return range_loop(w, kind)
    start = w.scope.scalar("start", kind, first) if "pick" in first else first
    heads = {
        "<": f"= {start}; $t < $steps?; $t++",
        "<=": f"= {start}; $t <= $steps?; ++$t",
        "!=": "= 0; $t != $steps?; $t += 1",
        "down": c.pick("down", "= $steps; $t > 0?; $t--", "= $steps; $t-- > 0?;"),
        "twos": f"= {start}; $t < $steps?; $t += 2",
    }
    if form in heads:
        w.may_continue = True
        if form == "down" and c.chance("elapsed", 0.5):
            w.time = "$steps - $t"
        if not c.chance("outlives", 0.4):
            w.scope.declare("t", f"{kind} @", None, "loop")
            return TimeLoop(f"for ({kind} $t {heads[form]}) {{\n@\n}}", True)
        w.scope.scalar("t", kind, "77")
        return TimeLoop(f"for ($t {heads[form]}) {{\n@\n}}")
    w.scope.scalar("t", kind, start)
    if form == "left":
        w.scope.scalar("left", kind, "count")
    if form == "clock":
        w.scope.scalar("now", "double", "0")
    texts = {
        "while": "while ($t < $steps?) {\n@\n$t++;\n}",
        "do": "do {\n@\n} while (++$t < $steps?);",
        "break": "for (;;) {\n@\nif (!(++$t < $steps?))\nbreak;\n}",
        "left": "while ($left-- > 0?) {\n@\n$t += 1;\n}",
        "clock": "while ($now < 0.1 * $steps - 0.05?) {\n@\n$now += 0.1, $t++;\n}",
    }
    return TimeLoop(texts[form])


@dataclass
class Convergence:
    """A loop that stops on a reduction."""

    result: Result
    rises: bool
    """Whether the loop stops when the result is above its limit."""
    goes_on: str = ""
    """For the loop's head."""
    statement: str = ""
    """Or for the end of its body."""
    at_top: str = ""
    """Or for its start."""


def choose_convergence(c: Choices, w: World) -> Convergence | None:
    # With a team, the step may be any that some order of a sum gives.
    results = [each for each in w.results if not each.has_open_order or w.may_decide(each)]
    if not results or not c.chance("present", 0.5):
        return None
    result = c.pick("result", *results)
    rises = c.chance("rises", 0.9 if result.is_running else 0.1)
    kind = result.kind if is_real(result.kind) else "double"
    limit = w.scope.declare("limit", f"{kind} @", "stopping_limit()")
    value = aliases.scalar(c, w, result.text, result.kind, 0.04)
    form = c.weighted("form", {"head": 4, "break": 3, "sometimes": 1, "flag": 1.5, "top": 1.5})
    if form == "head":
        if not result.is_running:
            w.scope.setup.append(f"{result.text} = {0 if rises else 1000000};")
        return Convergence(result, rises, f" && {value} {'<' if rises else '>'} {limit}")
    test = f"{value} {'>=' if rises else '<='} {limit}"
    if form in ("flag", "top"):
        done = w.scope.scalar("done", "int", "0")
        spellings = [f"if ({test})\n{done} = 1;", f"{done} = {test};", f"{done} |= {test};"]
        sets = c.pick("sets", *spellings)
        if form == "flag":
            return Convergence(result, rises, f" && !{done}", sets)
        return Convergence(result, rises, statement=sets, at_top=f"if ({done})\nbreak;")
    if form == "sometimes":
        test = f"{sometimes(c, w)} && {test}"
    return Convergence(result, rises, statement=f"if ({test})\nbreak;")


def snapshot(c: Choices, w: World) -> str:
    calls = [
        "show_arrays();",
        *(line for line in w.scope.shown if c.chance(line.split('"')[1], 0.7)),
    ]
    if w.may_continue and c.chance("continue", 0.1):
        return f"if ({sometimes(c, w)})\ncontinue;"
    return f"if ({sometimes(c, w)}) {{\n" + "\n".join(calls) + "\n}"


def progress(c: Choices, w: World) -> str:
    text = f'printf("step %ld\\n", (long)({w.time}));'
    return f"if ({sometimes(c, w)})\n{text}" if c.chance("sometimes", 0.5) else text


def leave(c: Choices, w: World) -> str:
    stop = w.scope.declare("stop", "long @", "pick(0, 12)")
    tests = [f"{w.time} == {stop}", f"{w.time} > {stop} + 3"]
    if c.chance("on-value", 0.2):
        tests = [host.test_of_values(c, w)]
    leaving = "return;" if w.holder == "pointer" else "{\nfinish();\nreturn;\n}"
    how = c.pick("how", "break;", "quit();", leaving)
    return f"if ({c.pick('test', *tests)})\n{how}"


def check(c: Choices, w: World) -> str:
    return f"assert({c.pick('test', f'{w.size(0)} > 0', f'{w.time} <= $steps + 2')});"


def tally(c: Choices, w: World) -> str:
    kind = c.pick("type", "long", "unsigned char", "unsigned", "short", "float")
    name = w.scope.fresh("tally")
    r = w.scope.result(c, name, kind, "pick(240, 255)")
    w.counters.append(Scalar(r, kind, name))
    r = aliases.scalar(c, w, r, kind)
    forms = [f"{r} += 3;", f"{r}--;", f"{r} += {w.time};", f"{r} = {w.time};", f"{r} = 9 - {r};"]
    text = c.pick("form", *forms, f"{r} = {r} / 2 + 7;")
    return f"if ({sometimes(c, w)})\n{text}" if c.chance("sometimes", 0.3) else text


def wrapping_tally(c: Choices, w: World) -> str:
    """A signed counter that passes its largest value, through a conversion."""
    r, sum_ = w.scope.scalar("turns", "int", "pick(0, 9)"), w.scope.scalar("turned", "long", "0")
    use = c.pick("use", f"{sum_} = {r};", f"{sum_} += {r} < 0;", f"if ({r} < 0)\nshow_arrays();")
    return f"{r} += {c.pick('by', '500000000u', '700000000L')};\n{use}"


def move_margin(c: Choices, w: World) -> str:
    names = [name for name in ("margin", "shift", "mode") if name in w.scope.variables]
    if not names:
        return ""
    name = c.pick("what", *names)
    return f"if ({sometimes(c, w)})\n${name} = (${name} + 1) % 3;"


def occasional_stage(c: Choices, w: World) -> str:
    return f"if ({sometimes(c, w)}) {{\n{c.weighted('kind', stages.STAGES)(c / 'stage', w)}\n}}"


def modes(c: Choices, w: World) -> str:
    mode = w.scope.scalar("mode", "int", "pick(0, 2)")
    a, b = ((c / arm).weighted("kind", stages.STAGES)(c / arm, w) for arm in "ab")
    return c.pick(
        "form",
        f"if ({mode}) {{\n{a}\n}}",
        f"if ({mode} == 1) {{\n{a}\n}} else {{\n{b}\n}}",
        f"switch ({mode}) {{\ncase 0: {{\n{a}\n}} break;\ncase 1: {{\n{b}\n}}\n}}",
    )


CONTROL: dict[stages.Maker, float] = {
    snapshot: 3,
    progress: 1.5,
    leave: 1.5,
    check: 0.5,
    tally: 1.5,
    wrapping_tally: 0.4,
    move_margin: 0.5,
    occasional_stage: 0.7,
    modes: 0.5,
}
