"""A program's variables, and where they live.

Text names a variable as `$name`. Only at the end does that become a local, a global, a
member of an object, or the parameter of a function that a statement was moved into.
"""

import re
from dataclasses import dataclass, field

from generator.choices import Choices

NAME = re.compile(r"\$(\w+)")
OBJECTS = ("mesh", "stats", "state")
"""`mesh` is a member of `state`. `stats` stands alone, and may have a destructor."""

Frame = dict[str, str]
"""How a function spells the variables that it is given, such as `(*u)` or `(*this)`."""


@dataclass
class Variable:
    declarator: str
    """With `@` for the name."""
    initial: str | None
    home: str
    """local, global, the name of an object, or loop: a local of the time loop's function."""
    is_pinned: bool = False
    """Whether it must be spelled as it was declared, as in an OpenMP clause or a capture."""
    is_default_initialized: bool = False
    """Whether its initial value stands in its class."""


@dataclass
class Scope:
    c: Choices
    prefix: str
    """Starts each name at file scope, so that programs can share a file."""
    cxx: bool
    usual_home: str
    variables: dict[str, Variable] = field(default_factory=dict)
    setup: list[str | tuple[str]] = field(default_factory=list)
    """Statements, and in tuples the names of variables, in order."""
    shown: list[str] = field(default_factory=list)
    """Statements that show what the loop may have changed."""
    types: list[str] = field(default_factory=list)
    """The types, macros and inline functions that every file has."""
    library: list[str] = field(default_factory=list)
    """Those that come from a system header."""
    methods: dict[str, list[str]] = field(default_factory=dict)
    functions: list[str] = field(default_factory=list)
    elsewhere: list[str] = field(default_factory=list)
    """The definitions in the program's second file."""
    writes: dict[str, set[str]] = field(default_factory=dict)
    """The variables that each function assigns to."""

    def declare(
        self, name: str, declarator: str, initial: str | None, home: str | None = None
    ) -> str:
        if name in self.variables:
            return f"${name}"
        if "$" in declarator:
            home = "local"
        if not home:
            homes = {"usual": 14, "local": 1, "global": 1, "state": 0.5, "mesh": 0.5}
            if self.usual_home == "state":
                homes["mesh"] = 5
            home = self.c.weighted(name.rstrip("0123456789"), homes)
            home = self.usual_home if home == "usual" else home
        if home == "local" and self.is_late(initial or ""):
            home = "loop"
        variable = self.variables[name] = Variable(declarator, initial, self.ensure(home))
        # A global object outlives the case, so its members must be assigned.
        if self.cxx and home in OBJECTS and not self.is_global(name):
            variable.is_default_initialized = bool(re.fullmatch(r"[\d.]+", initial or ""))
        self.setup.append((name,))
        return f"${name}"

    def ensure(self, home: str) -> str:
        """Declares the object that a home names."""
        if home in OBJECTS and home not in self.variables:
            homes = {"state": {"local": 4, "global": 1}, "mesh": {"state": 1}, "stats": {"loop": 1}}
            where = self.c.weighted(home, homes[home])
            self.declare(home, f"struct {self.prefix}{home}_type @", None, where)
        return home

    def show(self, label: str, text: str, kind: str) -> None:
        line = f'show_{"real" if kind in ("double", "float") else "integer"}("{label}", {text});'
        if line not in self.shown:
            self.shown.append(line)

    def scalar(self, name: str, kind: str, initial: str, home: str | None = None) -> str:
        """A variable whose last value is compared."""
        self.show(name, f"${name}", kind)
        return self.declare(name, f"{kind} @", initial, home)

    def result(self, c: Choices, name: str, kind: str, initial: str) -> str:
        """The same for one that no array depends on, which can be declared beside the loop."""
        home = c.weighted("home", {None: 5, "loop": 1, "stats": 3 if self.cxx else 1})
        return self.scalar(name, kind, initial, home)

    def pin(self, text: str) -> str:
        self.variables[text[1:]].is_pinned = True
        return text

    def fresh(self, stem: str) -> str:
        return f"{stem}{len(self.variables)}"

    def define(self, text: str) -> None:
        if text not in self.types:
            self.types.append(text)

    def function(self, stem: str, signature: str, body: str) -> str:
        """Defines a function that uses no variable. `signature` has `@` for its name."""
        name = f"{self.prefix}{stem}"
        self.define(f"static inline {signature.replace('@', name)} {{\n{body}\n}}")
        return name

    def lineage(self, name: str) -> list[str]:
        """The variable, and then the objects that hold it."""
        home = self.variables[name].home
        return [name, *self.lineage(home)] if home in OBJECTS else [name]

    def outermost_home(self, name: str) -> str:
        return self.variables[self.lineage(name)[-1]].home

    def is_global(self, name: str) -> bool:
        return self.outermost_home(name) == "global"

    def is_late(self, text: str) -> bool:
        """Whether the text can only stand in the time loop's function."""
        return any(self.outermost_home(name) == "loop" for name in NAME.findall(text))

    def spell(self, name: str, frame: Frame) -> str:
        home = self.variables[name].home
        if name in frame:
            return frame[name]
        if home in OBJECTS:
            return f"{self.spell(home, frame)}.{name}"
        return self.prefix + name if home == "global" else name

    def resolve(self, text: str, frame: Frame) -> str:
        def shared(match: re.Match[str]) -> str:
            """OpenMP's clause takes whole variables, and not their members."""
            spelled = (self.spell(name, frame) for name in NAME.findall(match[0]))
            roots = dict.fromkeys(each.split(".")[0].strip("(*)") for each in spelled)
            roots.pop("this", None)
            return f" shared({', '.join(roots)})" if roots else ""

        text = re.sub(r" shared\([^)]*\)", shared, text)
        text = NAME.sub(lambda match: self.spell(match[1], frame), text)
        return re.sub(r"\(\*(\w+)\)\.", r"\1->", text.replace("(*this).", ""))

    def declaration(self, name: str) -> str:
        return self.variables[name].declarator.replace("@", f"${name}")

    def shown_by_destructor(self) -> list[str]:
        if not (self.cxx and "stats" in self.variables and self.c.chance("destructor", 0.7)):
            return []
        return [
            line
            for line in self.shown
            if all(self.variables[name].home == "stats" for name in NAME.findall(line))
        ]

    def object_text(self, owner: str) -> str:
        lines = [f"struct {self.prefix}{owner}_type {{", "double first;"]
        for name, variable in self.variables.items():
            if variable.home == owner:
                initial = f" = {variable.initial}" * variable.is_default_initialized
                lines.append(f"{self.declaration(name)}{initial};")
        if owner == "stats" and (shown := self.shown_by_destructor()):
            lines += [f"~{self.prefix}stats_type() {{", *shown, "}"]
        lines += [*self.methods.get(owner, []), "};"]
        return self.resolve("\n".join(lines), {owner: "(*this)"})

    def type_text(self) -> list[str]:
        objects = [name for name in OBJECTS if name in self.variables]
        forward = [f"struct {self.prefix}{name}_type;" for name in objects if self.methods]
        return (
            [self.resolve(text, {}) for text in self.types]
            + forward
            + [self.object_text(name) for name in objects]
        )

    def global_text(self, storage: str) -> list[str]:
        names = [name for name, each in self.variables.items() if each.home == "global"]
        texts = (self.declaration(name).removeprefix("static ") for name in names)
        return [self.resolve(f"{storage}{text};", {}) for text in texts]

    def setup_text(self) -> list[str]:
        lines = []
        for step in self.setup:
            if isinstance(step, str):
                lines.append(step)
                continue
            (name,) = step
            variable = self.variables[name]
            if variable.home in ("local", "loop"):
                initial = f" = {variable.initial}" if variable.initial else ""
                lines.append(f"{self.declaration(name)}{initial};")
            elif variable.initial and not variable.is_default_initialized:
                lines.append(f"${name} = {variable.initial};")
        return lines
