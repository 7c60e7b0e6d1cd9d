"""Draw docs/models.svg from the table of whole models in docs/performance.md."""

from speed_chart import DOCS, FASTER, GREY, text

WIDTH, TOP, PANELS_ACROSS = 850, 34, 3
PANEL_WIDTH, PANEL_HEIGHT, BAR, LONGEST_BAR = 280, 96, 16, 220
#: The table's columns that are drawn, each with its label and its colour.
SERIES = {
    "Eager": ("Eager PyTorch", "#b8b8b8"),
    "Inductor": ("torch.compile's own back end", "#7d7d7d"),
    "ONNX Runtime": ("ONNX Runtime", "#d9a36a"),
    "Compile, frozen": ("Saltern's back end", FASTER),
}


def models() -> dict[str, dict[str, str]]:
    """Each model's times as text, by column. A training step has no frozen time, and is left out."""
    section = (DOCS / "performance.md").read_text("utf-8").split("## Whole models")[1]
    table = next(block for block in section.split("\n\n") if block.startswith("|"))
    header, _rule, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines())
    cells = {
        row[0]: {name: cell.partition(" ")[0] for name, cell in zip(header, row, strict=True)} for row in rows
    }
    return {model: times for model, times in cells.items() if times["Eager"] and times["Compile, frozen"]}


def block(x: float, y: float, width: float, colour: str) -> str:
    return f'<rect x="{x}" y="{y}" width="{width:.1f}" height="{BAR - 3}" fill="{colour}"/>'


def panel(model: str, times: dict[str, str], x: int, y: int) -> list[str]:
    longest = max(float(times[column] or 0) for column in SERIES)
    lines = [text(x, y + 12, model)]
    for index, (column, (_, colour)) in enumerate(SERIES.items()):
        top, width = y + 19 + BAR * index, LONGEST_BAR * float(times[column] or 0) / longest
        label = text(round(x + width + 4, 1), top + 11, times[column] or "not exportable", colour=GREY)
        lines += [block(x, top, width, colour), label]
    return lines


def main() -> None:
    table = models()
    size = f'width="{WIDTH}" height="{TOP + PANEL_HEIGHT * -(-len(table) // PANELS_ACROSS)}"'
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">',
        f'<rect {size} fill="white"/>',
        text(12, 21, "Milliseconds", colour=GREY),
    ]
    for x, (label, colour) in zip((120, 262, 500, 650), SERIES.values(), strict=True):
        lines += [block(x, 10, BAR - 3, colour), text(x + 19, 21, label)]
    for index, (model, times) in enumerate(table.items()):
        row, column = divmod(index, PANELS_ACROSS)
        lines += panel(model, times, 12 + PANEL_WIDTH * column, TOP + PANEL_HEIGHT * row)
    (DOCS / "models.svg").write_text("\n".join([*lines, "</svg>\n"]), encoding="utf-8")


if __name__ == "__main__":
    main()
