"""Draw docs/speed.svg from the table of headlines in docs/performance.md."""

import math
from dataclasses import dataclass
from html import escape
from pathlib import Path

DOCS = Path(__file__).resolve().parents[1] / "docs"
WIDTH, TOP, ROW = 850, 36, 42
PARITY = 390  # Where a ratio of 1 lies.
DOUBLING = 56
TICKS = (0.25, 0.5, 1, 2, 4, 8, 16)
COLUMNS = (686, 764, 838)  # The right edges of the mean, the median and the lowest.
FASTER, SLOWER, INK, GREY = "#2a7ab0", "#c9722b", "#222", "#666"


@dataclass(frozen=True)
class Headline:
    """The ratios are text, so that the chart shows the table's digits."""

    operator: str
    peer: str
    mean: str
    median: str
    lowest: str


def headlines() -> list[Headline]:
    section = (DOCS / "performance.md").read_text("utf-8").split("## Headlines")[1].split("##")[0]
    _header, _rule, *rows = (line for line in section.splitlines() if line.startswith("|"))
    return [Headline(*(cell.strip() for cell in row.split("|")[1:6])) for row in rows]


def value_of(ratio: str) -> float:
    return float(ratio.removesuffix("\N{MULTIPLICATION SIGN}"))


def x_of(ratio: float) -> float:
    return round(PARITY + DOUBLING * math.log2(ratio), 1)


def text(x: float, y: float, words: str, anchor: str = "start", colour: str = INK) -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{colour}">{escape(words)}</text>'


def bar(start: float, end: float, y: float) -> str:
    colour = FASTER if end >= start else SLOWER
    width = f"{abs(end - start):.1f}"
    return f'<rect x="{min(start, end)}" y="{y - 10}" width="{width}" height="20" fill="{colour}"/>'


def diamond(x: float, y: float) -> str:
    return f'<path d="M{x} {y - 7}l7 7l-7 7l-7 -7z" fill="{INK}" stroke="white"/>'


def ring(x: float, y: float) -> str:
    return f'<circle cx="{x}" cy="{y}" r="4" fill="white" stroke="{INK}" stroke-width="1.5"/>'


def row(headline: Headline, y: float) -> list[str]:
    ratios = (headline.mean, headline.median, headline.lowest)
    mean, median, lowest = (x_of(value_of(ratio)) for ratio in ratios)
    return [
        text(12, y - 3, headline.operator),
        text(12, y + 13, f"against {headline.peer}", colour=GREY),
        bar(PARITY, mean, y),
        diamond(median, y),
        ring(lowest, y),
        *(text(x, y + 5, ratio, "end") for x, ratio in zip(COLUMNS, ratios, strict=True)),
    ]


def legend(y: float) -> list[str]:
    mean, median, lowest = COLUMNS
    return [
        text(12, y + 5, "Peer's time divided by Saltern's", colour=GREY),
        bar(mean - 56, mean - 44, y),
        text(mean, y + 5, "mean", "end"),
        diamond(median - 58, y),
        text(median, y + 5, "median", "end"),
        ring(lowest - 52, y),
        text(lowest, y + 5, "lowest", "end"),
    ]


def tick(ratio: float, bottom: int) -> list[str]:
    return [
        f'<path d="M{x_of(ratio)} {TOP}V{bottom}" stroke="{INK if ratio == 1 else "#ddd"}"/>',
        text(x_of(ratio), bottom + 16, f"{ratio:g}\N{MULTIPLICATION SIGN}", "middle", GREY),
    ]


def main() -> None:
    table = headlines()
    bottom = TOP + ROW * len(table)
    size = f'width="{WIDTH}" height="{bottom + 26}"'
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">',
        f'<rect {size} fill="white"/>',
        *legend(TOP // 2),
    ]
    for ratio in TICKS:
        lines += tick(ratio, bottom)
    for index, headline in enumerate(table):
        lines += row(headline, TOP + ROW * index + ROW // 2)
    (DOCS / "speed.svg").write_text("\n".join([*lines, "</svg>\n"]), encoding="utf-8")


if __name__ == "__main__":
    main()
