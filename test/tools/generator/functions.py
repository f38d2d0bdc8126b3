"""Moves statements into functions, methods, lambdas and other files."""

import re

from generator.choices import Choices
from generator.scope import NAME, OBJECTS, Frame, Scope


def assigned(scope: Scope, text: str) -> set[str]:
    """The variables that the text, or a function that it calls, may assign to."""
    names = set(re.findall(r"(?<!\*)\$(\w+) ?(?:[-+*/^|]?=[^=]|\+\+|--)", text))
    names.update(re.findall(r"(?:\+\+|--|&)\$(\w+)", text))
    for arguments in re.findall(r"swap\((.*?)\);", text):
        names.update(NAME.findall(arguments))
    for function, written in scope.writes.items():
        if f"{function}(" in text:
            names |= written
    return names


def may_copy_captures(scope: Scope, text: str) -> bool:
    """Whether `[=]` can stand for `[&]` round the text, given that no variable owns an array."""
    names = NAME.findall(text)
    return not assigned(scope, text) and not any("stats" in scope.lineage(n) for n in names)


def choose_arguments(c: Choices, scope: Scope, used: set[str], owner: str | None) -> list[str]:
    """What a function must be given: variables, or the objects that hold them.

    A global may be given too, and then has two names.
    """
    whole = {
        name
        for name in OBJECTS
        if name in used or (name in scope.variables and not c.chance(f"{name}-in-parts", 0.25))
    }
    passes_globals = c.chance("globals", 0.3)
    given = set()
    for name in used:
        lineage = scope.lineage(name)
        passed = [name, *(each for each in lineage if each in whole)][-1]
        is_visible = scope.is_global(name) and (
            scope.variables[name].is_pinned or not passes_globals
        )
        if owner not in lineage and not is_visible:
            given.add(passed)
    return sorted(
        (name for name in scope.variables if name in given), key=lambda name: name not in OBJECTS
    )


def outline(
    c: Choices, scope: Scope, text: str, owner: str | None = None, holds_loop: bool = False
) -> str:
    """Moves statements into a function, or a method of `owner`, and returns its call."""
    used = set(NAME.findall(text))
    for name in list(used):
        used.update(NAME.findall(scope.variables[name].declarator))
    if holds_loop:
        used = {name for name in used if scope.outermost_home(name) != "loop"}
    given, written = choose_arguments(c, scope, used, owner), assigned(scope, text)
    if any(scope.variables[name].is_pinned for name in given):
        return text

    frame: Frame = {owner: "(*this)"} if owner else {}
    parameters, arguments = [], []
    by_reference = scope.cxx and not c.chance("pointers", 0.2)
    for name in given:
        declarator = scope.variables[name].declarator.removeprefix("static ")
        frame[name], spelled, argument = name, name, f"${name}"
        if "&" in declarator:
            pass
        elif re.search("std::|class ", declarator):
            spelled = f"(&{name})"
        elif name in written or name in OBJECTS:
            spelled = f"(&{name})" if by_reference else f"(*{name})"
            if not by_reference:
                frame[name], argument = spelled, f"&${name}"
        parameter = declarator.replace("@", spelled)
        parameters.append(re.sub(r"\(([*&]\w+)\)$", r"\1", parameter))
        arguments.append(argument)

    name = f"{scope.prefix}part{len(scope.writes)}"
    signature = scope.resolve(f"{name}({', '.join(parameters) or 'void'})", frame)
    body = f" {{\n{scope.resolve(text, frame)}\n}}"
    is_leaf = not holds_loop and not any(each in text for each in scope.writes)
    moves = is_leaf and c.chance("file", 0.2)
    scope.writes[name] = written
    if owner:
        scope.methods.setdefault(owner, []).append(f"void {signature};")
        definition = f"void {scope.prefix}{owner}_type::{signature}{body}"
        if moves:
            scope.elsewhere.append(definition)
        else:
            scope.functions.append(f"inline {definition}")
        return f"${owner}.{name}({', '.join(arguments)});"
    if moves:
        scope.functions.append(f"void {signature};")
        scope.elsewhere.append(f"void {signature}{body}")
    else:
        scope.functions.append(f"static void {signature}{body}")
    return f"{name}({', '.join(arguments)});"


def move_away(c: Choices, scope: Scope, text: str) -> str:
    """The statements as a call of any kind. They must not leave the time loop."""
    place = "function"
    if scope.cxx:
        lambdas = 0 if "#pragma omp" in text else 2
        place = c.weighted("callee", {"function": 2, "lambda": lambdas, "state": 1.5, "mesh": 2})
    if place == "lambda":
        forms = [f"[&] {{\n{text}\n}}();", f"{{\nauto act = [&] {{\n{text}\n}};\nact();\n}}"]
        return c.pick("form", *forms)
    return outline(c, scope, text, None if place == "function" else scope.ensure(place))
