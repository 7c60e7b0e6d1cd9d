"""Draw docs/speed.svg from the table of headlines in docs/performance.md."""

import math
import re
from html import escape
from pathlib import Path

DOCS = Path(__file__).resolve().parents[1] / "docs"
WIDTH, ROW = 720, 30
PARITY = 400  # Where a ratio of 1 lies.
DOUBLING = 56


def x_of(ratio: float) -> float:
    return round(PARITY + DOUBLING * math.log2(ratio), 1)


def bar(row: int, operator: str, peer: str, ratio: float) -> str:
    top, (left, right) = 14 + ROW * row, sorted((PARITY, x_of(ratio)))
    colour = "#2a7ab0" if ratio >= 1 else "#c9722b"
    return (
        f'<text x="12" y="{top + 15}">{escape(operator)} <tspan fill="#666">/ {escape(peer)}</tspan></text>'
        f'<rect x="{left}" y="{top}" width="{right - left:.1f}" height="20" fill="{colour}"/>'
        f'<text x="{right + 6:.1f}" y="{top + 15}" font-weight="bold">{ratio:g}&#215;</text>'
    )


def tick(ratio: int, bottom: int) -> str:
    return (
        f'<path d="M{x_of(ratio)} 8V{bottom}" stroke="{"#333" if ratio == 1 else "#ddd"}"/>'
        f'<text x="{x_of(ratio)}" y="{bottom + 16}" text-anchor="middle" fill="#666">{ratio}&#215;</text>'
    )


def main() -> None:
    section = (DOCS / "performance.md").read_text().split("## Headlines")[1].split("##")[0]
    rows = re.findall(r"^\| (.+?) \| (.+?) \| ([\d.]+)\D \|$", section, re.MULTILINE)
    bottom = 12 + ROW * len(rows)
    shapes = [tick(2**power, bottom) for power in range(6)]
    shapes += [bar(row, operator, peer, float(ratio)) for row, (operator, peer, ratio) in enumerate(rows)]
    with (DOCS / "speed.svg").open("w") as file:
        size = f'width="{WIDTH}" height="{bottom + 26}"'
        print(
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="14">',
            file=file,
        )
        print(f'<rect {size} fill="white"/>', *shapes, "</svg>", sep="\n", file=file)


if __name__ == "__main__":
    main()
