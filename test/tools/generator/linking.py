"""Ways to build a program whose loop is optimised at link time, or in an included file."""

from collections.abc import Callable
from pathlib import Path

ROUTES = {"archived": 1, "merged": 1, "included": 1, "edited": 1}
"""Routes through stencil-cc, with their weights. See `objects`."""


def objects(
    route: str, folder: Path, sources: list[str], cc: list[str], run: Callable[[list[str]], object]
) -> list[str]:
    """Compiles the sources one by one, and returns the inputs of the link.

    archived: all are in an archive, before a second definition that the linker must pass over.
    merged: `ld -r` joins them. included: each is included by the file that is compiled.
    edited: their macros are changed before the link.
    """
    made = [f"unit{number}.o" for number in range(len(sources))]
    for source, output in zip(sources, made, strict=True):
        copy = folder / f"copy-{source}"
        text = (folder / source).read_text()
        copy.write_text(f'#include "{source}"\n' if route == "included" else text)
        run([*cc, "-c", copy.name, "-o", output])
        if route == "edited":
            copy.write_text(f"#define RETUNED\n{text}")
    if route == "merged":
        run(["ld", "-r", *made, "-o", "merged.o"])
        return ["merged.o"]
    if route != "archived":
        return made
    if len(sources) > 1:
        run([*cc, "-DRETUNED", "-c", sources[1], "-o", "unused.o"])
        made.append("unused.o")
    run(["ar", "rcs", "libunits.a", *made[1:]])
    return [made[0], "libunits.a"]
