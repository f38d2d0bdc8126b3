"""C++ objects that own an array."""

from generator.world import Shape, World, product


def grid_class(w: World, element: str, rank: int) -> str:
    """A class with private cells, which `operator()` indexes."""
    name = f"{w.scope.prefix}Grid{rank}_{element.split()[-1].removeprefix(w.scope.prefix)}"
    name += "_u" * element.startswith("unsigned")
    sizes, counters = [f"size{k}" for k in range(rank)], [f"i{k}" for k in range(rank)]
    index = counters[0]
    for size, counter in zip(sizes[1:], counters[1:], strict=True):
        index = f"({index}) * {size} + {counter}"
    access = (w.scope.c / "grid").pick(
        "access",
        f"return cells[{index}];",
        f"return (*this)[{index}];",
        f"auto at = [&](long k) -> {element} & {{ return cells[k]; }};\nreturn at({index});",
        f"return [this] {{ return cells.data(); }}()[{index}];",
    )
    lines = [
        f"class {name} {{",
        f"long {', '.join(sizes)};",
        f"std::vector<{element}> cells;",
        "public:",
        f"{name}() = default;",
        f"{name}({', '.join(f'long {size}' for size in sizes)})",
        f": {''.join(f'{size}({size}), ' for size in sizes)}cells({product(sizes)}) {{}}",
        f"{element} *data() {{ return cells.data(); }}",
        f"{element} &operator[](long k) {{ return cells[k]; }}",
        f"{element} &operator()({', '.join(f'long {i}' for i in counters)}) {{\n{access}\n}}",
        "};",
    ]
    w.scope.define("\n".join(lines))
    return name


def nested_vector(element: str, rank: int) -> str:
    return "std::vector<" * rank + element + ">" * rank


def type_of(w: World, shape: Shape, element: str, sizes: list[str]) -> str:
    if shape.holder == "vector":
        return nested_vector(element, len(sizes) if shape.layout == "rows" else 1)
    if shape.holder == "unique_ptr":
        return f"std::unique_ptr<{element}[]>"
    if shape.holder == "class":
        return f"class {grid_class(w, element, len(sizes))}"
    return "std::array<" * len(sizes) + element + "".join(f", {n}>" for n in reversed(sizes))


def filling(
    w: World, target: str, shape: Shape, element: str, sizes: list[str], contents: str
) -> str:
    """Statements that give a container its size, and the cells that the call `contents` makes."""
    count = product(sizes)
    if shape.layout == "rows":
        value, row, loops = "", target, ""
        for rank, size in enumerate(reversed(sizes), 1):
            value = f"{nested_vector(element, rank)}({size}{f', {value}' * (rank > 1)})"
        for depth in range(len(sizes) - 1):
            loops += f"for (auto &row{depth} : {row})\n"
            row = f"row{depth}"
        move = f"relocate({row}.data(), {row}.size() * sizeof({element}));"
        return f"{target} = {value};\n{contents};\n{loops}{move}"
    sizing = ""
    if shape.holder == "vector":
        sizing = f"{target}.assign({count}, {{}});\n"
    elif shape.holder == "unique_ptr":
        sizing = f"{target}.reset(new {element}[{count}]);\n"
    elif shape.holder == "class":
        sizing = f"{target} = {grid_class(w, element, len(sizes))}({', '.join(sizes)});\n"
    return f"{sizing}{contents};\nrelocate({shape.start(target)}, {count} * sizeof({element}));"
