"""Barriers between the statements of a step, and the structures that chains are found in."""

import re

from generator import functions
from generator.choices import Choices
from generator.world import World

STAYS = re.compile(r"\b(break|continue|return|quit|show_\w+|std::c(out|err))\b")
"""What keeps a statement in the time loop's own text."""


def barrier(c: Choices) -> str:
    """A statement that no region can hold. One of them sees every array."""
    return c.pick("kind", "opaque(1);", "show_arrays();", "if (opaque(1) > 9)\nopaque(2);")


def with_barrier(c: Choices, statements: list[str], text: str) -> list[str]:
    place = c.between("place", 0, len(statements))
    return [*statements[:place], text, *statements[place:]]


def enclose(c: Choices, w: World, statements: list[str]) -> str:
    """The statements inside one other, which a barrier among them may break up."""
    if c.chance("barrier", 0.6):
        statements = with_barrier(c, statements, "opaque(1);")
    text, tag = "\n".join(statements), c.tag
    form = c.pick("form", "function", "block", "function", "if", "else", "case", "loop", "label")
    if form == "function":
        return functions.move_away(c / "function", w.scope, text)
    if form == "block":
        return f"{{\n{text}\n}}"
    if form == "label":
        jump = f"if (opaque(1) > 9)\ngoto after{tag};\n{{\n{text}\n}}\nafter{tag}:;"
        return functions.move_away(c / "function", w.scope, jump)
    count = w.scope.scalar("passes", "int", "pick(1, 2)")
    return {
        "if": f"if ({count} > 0) {{\n{text}\n}}",
        "else": f"if ({count} > 2)\nopaque(2);\nelse {{\n{text}\n}}",
        "case": f"switch ({count}) {{\ncase 2:\nopaque(2);\ncase 1: {{\n{text}\n}}\n}}",
        "loop": f"for (int pass{tag} = 0; pass{tag} < {count}; pass{tag}++) {{\n{text}\n}}",
    }[form]


def divide(c: Choices, w: World, statements: list[str]) -> list[str]:
    """The statements of a step that cannot be one region."""
    for number in range(2):
        e = c / number
        first = e.between("first", 0, len(statements) - 1)
        end = e.between("end", first + 1, len(statements))
        if e.chance("present", 0.6) and not STAYS.search("\n".join(statements[first:end])):
            inner = enclose(e, w, statements[first:end])
            statements = [*statements[:first], inner, *statements[end:]]
    if c.chance("declaration", 0.3):
        # It must stay in scope after the chain that holds it.
        declared = f"long held{c.tag} = 3 + {w.time};"
        statements = with_barrier(c / "declaration", statements, declared)
        statements.append(f'show_integer("held", held{c.tag});')
    return with_barrier(c / "barrier", statements, barrier(c / "barrier"))
