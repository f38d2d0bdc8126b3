"""A program's variables and functions.

Text names a variable as `$name`. Only at the end does that become a local, a global, a
member of a struct, or the parameter of a function that a statement was moved into.
"""

import re
from dataclasses import dataclass, field

from generator.choices import Choices

NAME = re.compile(r"\$(\w+)")


@dataclass
class Variable:
    declarator: str
    """With `@` for the name."""
    is_local: bool
    initial: str | None


@dataclass
class Scope:
    prefix: str
    """Starts each name at file scope, so that programs can share a file."""
    home: str
    """Where variables live unless they must be local: local, global or struct."""
    variables: dict[str, Variable] = field(default_factory=dict)
    setup: list[str | tuple[str]] = field(default_factory=list)
    """Statements, and in tuples the names of variables, in order."""
    shown: list[str] = field(default_factory=list)
    types: list[str] = field(default_factory=list)
    functions: list[str] = field(default_factory=list)
    elsewhere: list[str] = field(default_factory=list)
    """The functions of the program's second file."""

    def declare(self, name: str, declarator: str, initial: str | None, local: bool = False) -> str:
        if name not in self.variables:
            self.variables[name] = Variable(declarator, local or "$" in declarator, initial)
            self.setup.append((name,))
        return f"${name}"

    def scalar(self, name: str, kind: str, initial: str) -> str:
        """A variable whose last value is compared."""
        if name not in self.variables:
            show = "show_real" if kind in ("double", "float") else "show_integer"
            self.shown.append(f'{show}("{name}", ${name});')
        return self.declare(name, f"{kind} @", initial)

    def fresh(self, stem: str) -> str:
        return f"{stem}{len(self.variables)}"

    def function(self, stem: str, signature: str, body: str) -> str:
        """Defines a function that uses no variable. `signature` has `@` for its name."""
        name = f"{self.prefix}{stem}"
        text = f"static inline {signature.replace('@', name)} {{\n{body}\n}}"
        if text not in self.functions:
            self.functions.append(text)
        return name

    def is_local(self, name: str) -> bool:
        return self.home == "local" or self.variables[name].is_local

    def resolve(self, text: str, indirect: frozenset[str] = frozenset()) -> str:
        def spell(match: re.Match[str]) -> str:
            name = match[1]
            if self.is_local(name):
                return f"(*{name})" if name in indirect else name
            return f"s->{name}" if self.home == "struct" else self.prefix + name

        return NAME.sub(spell, text)

    def declaration(self, name: str) -> str:
        return self.variables[name].declarator.replace("@", f"${name}")

    def outline(self, c: Choices, text: str) -> str:
        """Moves statements into a function, and returns its call."""
        used = set(NAME.findall(text))
        for name in list(used):
            used.update(NAME.findall(self.variables[name].declarator))
        passed = [name for name in self.variables if name in used and self.is_local(name)]
        written = frozenset(
            name
            for name in passed
            if re.search(rf"(?<!\*)\${name}\b ?([-+*^]?=[^=]|\+\+|--)|(\+\+|--|&)\${name}\b", text)
        )
        parameters = [self.declaration(name).removeprefix("static ") for name in passed]
        arguments = [f"&${name}" if name in written else f"${name}" for name in passed]
        if self.home == "struct":
            parameters.insert(0, f"struct {self.prefix}state *s")
            arguments.insert(0, "s")
        name = f"{self.prefix}part{len(self.functions)}"
        head = self.resolve(f"void {name}({', '.join(parameters) or 'void'})", written)
        definition = f"{head} {{\n{self.resolve(text, written)}\n}}"
        if self.home != "global" and self.prefix not in text and c.chance("file", 0.2):
            self.functions.append(f"{head};")
            self.elsewhere.append(definition)
        else:
            self.functions.append(f"static {definition}")
        return f"{name}({', '.join(arguments)});"

    def type_text(self) -> list[str]:
        if self.home != "struct":
            return self.types
        members = [
            variable.declarator.replace("@", name) + ";"
            for name, variable in self.variables.items()
            if not variable.is_local
        ]
        return [*self.types, f"struct {self.prefix}state {{", "char first;", *members, "};"]

    def global_text(self) -> list[str]:
        names = [name for name in self.variables if not self.is_local(name)]
        return [f"static {self.declaration(name)};" for name in names if self.home == "global"]

    def setup_text(self) -> list[str]:
        lines = [f"struct {self.prefix}state state, *s = &state;"] if self.home == "struct" else []
        for step in self.setup:
            if isinstance(step, str):
                lines.append(step)
                continue
            (name,) = step
            initial = self.variables[name].initial
            if initial is not None:
                lines.append(
                    f"{self.declaration(name) if self.is_local(name) else '$' + name} = {initial};"
                )
            elif self.is_local(name):
                lines.append(f"{self.declaration(name)};")
        return lines
