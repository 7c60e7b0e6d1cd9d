"""Prints the tables that explain who runs a model's layers."""


def print_table(rows: list[list[str]], numbers: range = range(0)) -> None:
    """The columns in `numbers` are aligned on the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = [
            f"{cell:{'>' if index in numbers else '<'}{widths[index]}}" for index, cell in enumerate(row)
        ]
        print("  ".join(cells).rstrip())
