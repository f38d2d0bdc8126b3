"""The results as a Markdown table and as an SVG chart."""

from dataclasses import dataclass, field
from xml.etree import ElementTree

from workloads import Workload

COLOURS = {
    "serial": "#bbbbbb",
    "OpenMP": "#777777",
    "Polly": "#ccbb44",
    "Devito": "#228833",
    "Pluto": "#ee6677",
    "Girih": "#aa3377",
    "stencilc": "#2266bb",
}


@dataclass
class Result:
    rate: float = 0  # updates a second, in the best run
    setting: str = ""
    checked: bool = False
    failure: str = ""


@dataclass
class Row:
    workload: Workload
    limit: float = 0  # updates a second, if nothing but arithmetic took time
    results: dict[str, Result] = field(default_factory=dict)

    def rates(self) -> dict[str, float]:
        return {tool: result.rate for tool, result in self.results.items() if not result.failure}


def cell(result: Result | None) -> str:
    if result is None:
        return ""
    return "failed" if result.failure else f"{result.rate / 1e9:.2f}" + "*" * (not result.checked)


def table(rows: list[Row], tools: list[str]) -> str:
    lines = [["Workload", *tools, "FP limit", "of limit", "over OpenMP", "over best other"]]
    lines.append(["---"] + ["--:"] * (len(lines[0]) - 1))
    for row in rows:
        others = row.rates()
        ours = others.pop("stencilc", 0)
        bases = [others.get("OpenMP", 0), max(others.values(), default=0)]
        lines.append(
            [
                f"{row.workload.name} {' '.join(row.workload.arguments)}",
                *(cell(row.results.get(tool)) for tool in tools),
                f"{row.limit / 1e9:.1f}",
                f"{ours / row.limit:.0%}" if ours else "",
                *(f"{ours / base:.2f}x" if ours and base else "" for base in bases),
            ]
        )
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def notes(rows: list[Row]) -> str:
    return "".join(
        f"- {row.workload.name}, {tool}: {result.failure.partition(chr(10))[0] or result.setting}\n"
        for row in rows
        for tool, result in row.results.items()
        if result.failure or result.setting
    )


def chart(rows: list[Row], tools: list[str]) -> str:
    """One bar for each workload and tool, as long as its share of the FP limit."""
    left, span, bar, top = 120, 560, 11, 74
    height = top + sum(bar * (len(row.rates()) + 1) for row in rows)
    reach = max([1.0, *(rate / row.limit for row in rows for rate in row.rates().values())])
    size = {"width": str(left + span + 60), "height": str(height)}
    font = {"font-family": "sans-serif", "font-size": "10"}
    svg = ElementTree.Element("svg", {"xmlns": "http://www.w3.org/2000/svg", **size, **font})

    def add(tag: str, text: str = "", **attributes: object) -> None:
        named = {key.replace("_", "-"): str(value) for key, value in attributes.items()}
        ElementTree.SubElement(svg, tag, named).text = text

    add("rect", width="100%", height="100%", fill="white")
    title = "Share of the floating-point limit, and billions of updates a second"
    add("text", title, x=left, y=18, font_size=13)
    for index, tool in enumerate(tools):
        add("rect", x=left + 80 * index, y=30, width=10, height=10, fill=COLOURS[tool])
        add("text", tool, x=left + 80 * index + 14, y=39)
    for percent in range(0, 101, 25):
        x = round(left + span * percent / 100 / reach)
        add("line", x1=x, x2=x, y1=top - 6, y2=height, stroke="#dddddd")
        add("text", f"{percent}%", x=x, y=top - 10, text_anchor="middle")
    y = top
    for row in rows:
        middle = y + bar * len(row.rates()) // 2 + 4
        add("text", row.workload.name, x=left - 8, y=middle, text_anchor="end", font_size=12)
        for tool, rate in row.rates().items():
            length = round(span * rate / row.limit / reach)
            add("rect", x=left, y=y, width=length, height=bar - 1, fill=COLOURS[tool])
            add("text", f"{rate / 1e9:.2f}", x=left + length + 4, y=y + bar - 2)
            y += bar
        y += bar
    ElementTree.indent(svg)
    return ElementTree.tostring(svg, encoding="unicode") + "\n"
